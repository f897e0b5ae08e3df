package onnx

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"math"

	"google.golang.org/protobuf/encoding/protowire"
)

var (
	errNotONNX  = errors.New("it is not an ONNX file")
	errCutShort = errors.New("the file is cut short")
	errDamaged  = errors.New("the file is damaged")
)

// field is one field of a protocol buffer.
type field struct {
	kind   protowire.Type
	number uint64 // if it is a number
	bytes  []byte // if it is not
}

// parser walks protocol buffers. After the first fault, its loops end at once.
type parser struct {
	err   error
	parts int
}

func (p *parser) fail(err error) {
	if p.err == nil {
		p.err = err
	}
}

// count keeps a file of tiny messages from growing into a huge graph.
func (p *parser) count() {
	if p.parts++; p.parts > maxParts {
		p.fail(fmt.Errorf("it has more than the limit of %d nodes, names and attributes", maxParts))
	}
}

// consume returns the value at the start of data, and its length or protowire's negative code.
func consume(data []byte, kind protowire.Type) (f field, n int) {
	f.kind = kind
	switch kind {
	case protowire.VarintType:
		f.number, n = protowire.ConsumeVarint(data)
	case protowire.Fixed32Type:
		var bits uint32
		bits, n = protowire.ConsumeFixed32(data)
		f.number = uint64(bits)
	case protowire.Fixed64Type:
		f.number, n = protowire.ConsumeFixed64(data)
	case protowire.BytesType:
		f.bytes, n = protowire.ConsumeBytes(data)
	default:
		n = math.MinInt
	}
	return f, n
}

// fields yields the fields of a message. If one runs past its end, the fault is overrun.
func (p *parser) fields(message []byte, overrun error) iter.Seq2[protowire.Number, field] {
	return func(yield func(protowire.Number, field) bool) {
		for len(message) > 0 && p.err == nil {
			var f field
			number, kind, n := protowire.ConsumeTag(message)
			if n >= 0 {
				message = message[n:]
				f, n = consume(message, kind)
			}
			switch {
			case errors.Is(protowire.ParseError(n), io.ErrUnexpectedEOF):
				p.fail(overrun)
			case n < 0:
				p.fail(errDamaged)
			case !yield(number, f):
				return
			default:
				message = message[n:]
			}
		}
	}
}

// inside yields the fields of a message that is itself a field.
func (p *parser) inside(f field) iter.Seq2[protowire.Number, field] {
	p.count()
	return p.fields(f.bytes, errDamaged)
}

// descend returns the field at the end of a path of field numbers, or an empty one.
func (p *parser) descend(f field, path ...protowire.Number) field {
	for _, want := range path {
		var found field
		for number, inner := range p.inside(f) {
			if number == want {
				found = inner
			}
		}
		f = found
	}
	return f
}

// appendNumbers appends a repeated field of the given element type, packed or not.
func (p *parser) appendNumbers(values []float32, f field, kind protowire.Type) []float32 {
	if f.kind != protowire.BytesType {
		return append(values, f.float())
	}
	for data := f.bytes; len(data) > 0; {
		element, n := consume(data, kind)
		if n < 0 {
			p.fail(errDamaged)
			break
		}
		values, data = append(values, element.float()), data[n:]
	}
	return values
}

// float reads a number. ONNX uses varints for integers and fixed widths for floats.
// The integers that matter here are sizes, which a float32 holds exactly.
func (f field) float() float32 {
	switch f.kind {
	case protowire.Fixed32Type:
		return math.Float32frombits(uint32(f.number))
	case protowire.Fixed64Type:
		return float32(math.Float64frombits(f.number))
	default:
		return float32(int64(f.number))
	}
}
