package onnx

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"glimpse/solver/network"
)

// The field numbers in this file are those of onnx.proto.

// graph is what we need of an ONNX file.
type graph struct {
	nodes           []*node
	constants       map[string]*constant
	inputs, outputs []port
}

// port is an input or output of the graph. A size that the file leaves open is 0.
type port struct {
	name string
	dims []int
}

type node struct {
	name, op        string
	inputs, outputs []string
	attributes      []attribute
}

type attribute struct {
	name    string
	numbers []float32
	text    string
	tensor  *constant
}

// constant is a tensor whose values are known. fault says why they cannot be used, if so.
type constant struct {
	dims   []int
	values []float32
	fault  error
}

// The element types that we read.
const (
	typeFloat  = 1
	typeInt32  = 6
	typeInt64  = 7
	typeDouble = 11
)

// maxRank is far more dimensions than any tensor of a face network has.
const maxRank = 8

func parse(data []byte) (*graph, error) {
	// Writers put the fields in order, and the first is the small version number of the format.
	const versionTag = 1 << 3
	switch {
	case len(data) == 0:
		return nil, errors.New("the file is empty")
	case len(data) < 2 || data[0] != versionTag || data[1] == 0 || data[1] > 0x7f:
		return nil, errNotONNX
	}
	var p parser
	var g *graph
	hasOperatorSet := false
	for number, f := range p.fields(data, errCutShort) {
		switch number {
		case 7:
			g = p.graph(f)
		case 8:
			hasOperatorSet = true
		}
	}
	if g == nil || !hasOperatorSet {
		p.fail(errCutShort)
	}
	return g, p.err
}

func (p *parser) graph(message field) *graph {
	g := &graph{constants: map[string]*constant{}}
	for number, f := range p.inside(message) {
		switch number {
		case 1:
			g.nodes = append(g.nodes, p.node(f))
		case 5:
			name, c := p.tensor(f)
			g.constants[name] = c
		case 11:
			g.inputs = append(g.inputs, p.port(f))
		case 12:
			g.outputs = append(g.outputs, p.port(f))
		case 15:
			p.fail(errors.New("sparse weights are not supported"))
		}
	}
	// Older files list their weights among the inputs.
	g.inputs = slices.DeleteFunc(g.inputs, func(in port) bool { return g.constants[in.name] != nil })
	return g
}

func (p *parser) port(message field) port {
	const valueType, tensorType, shape, dimension, size = 2, 1, 2, 1, 1
	result := port{name: string(p.descend(message, 1).bytes)}
	for number, f := range p.inside(p.descend(message, valueType, tensorType, shape)) {
		if number == dimension {
			result.dims = append(result.dims, max(0, integer(p.descend(f, size).float())))
		}
	}
	return result
}

func (p *parser) node(message field) *node {
	n, domain := &node{}, ""
	for number, f := range p.inside(message) {
		p.count()
		switch number {
		case 1:
			n.inputs = append(n.inputs, string(f.bytes))
		case 2:
			n.outputs = append(n.outputs, string(f.bytes))
		case 3:
			n.name = string(f.bytes)
		case 4:
			n.op = string(f.bytes)
		case 5:
			n.attributes = append(n.attributes, p.attribute(f))
		case 7:
			domain = string(f.bytes)
		}
	}
	if domain != "" && domain != "ai.onnx" {
		n.op = domain + "." + n.op
	}
	return n
}

func (p *parser) attribute(message field) (a attribute) {
	for number, f := range p.inside(message) {
		switch number {
		case 1:
			a.name = string(f.bytes)
		case 2, 7:
			a.numbers = p.appendNumbers(a.numbers, f, protowire.Fixed32Type)
		case 3, 8:
			a.numbers = p.appendNumbers(a.numbers, f, protowire.VarintType)
		case 4:
			a.text = string(f.bytes)
		case 5:
			_, a.tensor = p.tensor(f)
		}
	}
	return a
}

func (p *parser) tensor(message field) (name string, c *constant) {
	c = &constant{}
	var dims []float32
	var raw []byte
	var elementType uint64
	for number, f := range p.inside(message) {
		switch number {
		case 1:
			dims = p.appendNumbers(dims, f, protowire.VarintType)
		case 2:
			elementType = f.number
		case 4:
			c.values = p.appendNumbers(c.values, f, protowire.Fixed32Type)
		case 5, 7:
			c.values = p.appendNumbers(c.values, f, protowire.VarintType)
		case 10:
			c.values = p.appendNumbers(c.values, f, protowire.Fixed64Type)
		case 8:
			name = string(f.bytes)
		case 9:
			raw = f.bytes
		case 14:
			if f.number != 0 {
				p.fail(errors.New("it keeps its weights in other files: save it as one file"))
			}
		}
	}
	if len(dims) > maxRank {
		c.fault = fmt.Errorf("the tensor %.80q has more than the limit of %d dimensions", name, maxRank)
		return name, c
	}
	c.dims = integers(dims)
	if err := c.decode(raw, elementType); err != nil {
		c.fault = fmt.Errorf("the tensor %.80q %w", name, err)
	}
	return name, c
}

// decode checks the constant's size, and reads its values from raw unless they came as a list.
func (c *constant) decode(raw []byte, elementType uint64) error {
	width, known := map[uint64]int{typeFloat: 4, typeInt32: 4, typeInt64: 8, typeDouble: 8}[elementType]
	count := elements(c.dims)
	switch {
	case !known:
		return fmt.Errorf("has the unsupported element type %d: export the network in float32", elementType)
	case count < 0:
		return fmt.Errorf("of size %v is outside the limit of %d values", c.dims, network.MaxWeights)
	case len(raw) == 0 && len(c.values) == count:
		return nil
	case len(raw) != count*width:
		return fmt.Errorf("does not hold the %d values of its size %v", count, c.dims)
	}
	c.values = make([]float32, count)
	for i := range c.values {
		var f field
		switch element := raw[i*width:]; elementType {
		case typeFloat:
			f = field{kind: protowire.Fixed32Type, number: uint64(binary.LittleEndian.Uint32(element))}
		case typeDouble:
			f = field{kind: protowire.Fixed64Type, number: binary.LittleEndian.Uint64(element)}
		case typeInt32:
			f.number = uint64(int32(binary.LittleEndian.Uint32(element)))
		default:
			f.number = binary.LittleEndian.Uint64(element)
		}
		c.values[i] = f.float()
	}
	return nil
}

// elements returns the product of dims, or -1 if one is negative or the product is past the limit.
func elements(dims []int) int {
	count := int64(1)
	for _, d := range dims {
		if count *= int64(d); d < 0 || count > network.MaxWeights {
			return -1
		}
	}
	return int(count)
}

// integer converts a size. One that is huge or no number becomes a value past every limit.
func integer(v float32) int {
	const huge = 2 * network.MaxWeights
	if v > -huge && v < huge {
		return int(v)
	}
	return huge
}

func integers(values []float32) []int {
	converted := make([]int, len(values))
	for i, v := range values {
		converted[i] = integer(v)
	}
	return converted
}
