package onnx

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"glimpse/model/near"
	"glimpse/solver/network"
)

// form is how a node's output relates to a layer's.
type form int

const (
	known  form = iota // a constant: no layer is involved
	whole              // the layer's output, as channels, rows and columns
	flat               // the same, in one row
	length             // the length of that row
	unit               // the row divided by its length, which changes no cosine
)

// operand is the output of a node.
type operand struct {
	form     form
	constant *constant
	value    network.Value
	// shared is true if several nodes read the value, so that none may fold itself into its layer.
	shared bool
}

// maxFolded keeps a long chain of scalings after a large layer from taking hours.
const maxFolded = 8 * network.MaxWeights

// compiler turns nodes into layers, one by one.
type compiler struct {
	operands map[string]operand
	layers   []network.Layer
	shapes   []network.Shape // by network.Value
	weights  int
	folded   int64 // weights rescaled so far
}

func compile(g *graph, channels, side int) (*network.Network, error) {
	c := &compiler{operands: map[string]operand{}, shapes: []network.Shape{{Height: side, Width: side, Channels: 1}}}
	for name, constant := range g.constants {
		c.operands[name] = operand{constant: constant}
	}
	readers := map[string]int{g.outputs[0].name: 1}
	for _, n := range g.nodes {
		for _, name := range n.inputs {
			if n.op != "Shape" {
				readers[name]++
			}
		}
	}
	define := func(name string, o operand) {
		o.shared = o.shared || readers[name] > 1
		c.operands[name] = o
	}

	// The first layer copies grey into each colour, and collects whatever scaling the graph starts with.
	colours, err := c.emit(network.Layer{Op: network.Conv, Window: network.Square(1, 1), Channels: channels}, ones)
	if err != nil {
		return nil, err
	}
	define(g.inputs[0].name, colours)
	for _, n := range g.nodes {
		out, err := operators[n.op].compile(c, n)
		if err == nil && len(n.outputs) == 0 {
			err = errDamaged
		}
		if err != nil {
			return nil, fmt.Errorf("%s node %.80q: %w", n.op, n.name, err)
		}
		define(n.outputs[0], out)
	}
	out := c.operands[g.outputs[0].name]
	if out.form == known || out.form == length {
		return nil, fmt.Errorf("%w: its output is no vector computed from the picture", near.ErrNoEmbedder)
	}
	scaleInput(&c.layers[0])
	c.keepGrey()
	return network.New(1, c.layers, out.value)
}

func ones(_, _ int) float32 { return 1 }

// emit appends a layer with no bias. It calls weight only once the layer is known to be within the limits.
func (c *compiler) emit(l network.Layer, weight func(tap, channel int) float32) (operand, error) {
	in := c.shapes[l.Input]
	shape, err := l.OutputShape(in)
	if err != nil {
		return operand{}, err
	}
	if len(c.layers) == network.MaxLayers {
		return operand{}, fmt.Errorf("more layers than the limit of %d", network.MaxLayers)
	}
	if taps := l.Taps(in.Channels); taps > 0 {
		if c.weights += taps * l.Channels; c.weights > network.MaxWeights {
			return operand{}, network.ErrTooManyWeights
		}
		l.Weights, l.Bias = make([]float32, taps*l.Channels), make([]float32, l.Channels)
		for i := range l.Weights {
			l.Weights[i] = weight(i/l.Channels, i%l.Channels)
		}
	}
	c.layers, c.shapes = append(c.layers, l), append(c.shapes, shape)
	return operand{form: whole, value: network.Value(len(c.layers))}, nil
}

func (c *compiler) layer(o operand) *network.Layer { return &c.layers[o.value-1] }

// operand returns a node's i-th input, which must have one of the given forms.
func (c *compiler) operand(n *node, i int, forms ...form) (operand, error) {
	if !n.has(i) {
		return operand{}, fmt.Errorf("input %d is missing", i+1)
	}
	o, found := c.operands[n.inputs[i]]
	switch {
	case !found:
		return o, fmt.Errorf("its input %.80q is not computed before it, or is a node's second output", n.inputs[i])
	case !slices.Contains(forms, o.form):
		kind := [...]string{"a constant", "a computed picture", "a computed vector", "a vector's length", "a normalised vector"}[o.form]
		return o, fmt.Errorf("%s is not supported as input %d", kind, i+1)
	case o.form == known:
		return o, o.constant.fault
	}
	return o, nil
}

func (c *compiler) constant(n *node, i int) (*constant, error) {
	o, err := c.operand(n, i, known)
	return o.constant, err
}

// dims returns an operand's size as ONNX sees it, for a batch of one.
func (c *compiler) dims(o operand) []int {
	s := c.shapes[o.value]
	switch o.form {
	case known:
		return o.constant.dims
	case whole:
		return []int{1, s.Channels, s.Height, s.Width}
	case length:
		return []int{1, 1}
	default:
		return []int{1, s.Len()}
	}
}

// scaleInput makes the first layer take brightness in 0…1. Networks expect 0…255, 0…1 or −1…1,
// and a file does not say which. The right one is that which the network's own first steps bring
// nearest to −1…1, so one that does not scale its input gets −1…1.
func scaleInput(first *network.Layer) {
	type span struct{ black, width float32 }
	misfit := func(s span) float64 {
		width := math.Abs(float64(first.Weights[0] * s.width))
		grey := math.Abs(float64(first.Weights[0]*(s.black+s.width/2) + first.Bias[0]))
		return grey/width + math.Abs(math.Log(width/2))/2
	}
	best := span{-1, 2}
	for _, s := range []span{{0, 255}, {0, 1}} {
		if misfit(s) < misfit(best) {
			best = s
		}
	}
	for i, w := range first.Weights {
		first.Weights[i], first.Bias[i] = w*best.width, first.Bias[i]+w*best.black
	}
}

// keepGrey narrows the first layer to one channel if its colours are all alike, and only
// convolutions read it. They then have a third of the work.
func (c *compiler) keepGrey() {
	const colours network.Value = 1
	first := &c.layers[0]
	differ := func(values []float32) bool { return slices.Min(values) != slices.Max(values) }
	needsColours := func(l network.Layer) bool { return l.Residual == colours || l.Input == colours && l.Op != network.Conv }
	if differ(first.Weights) || differ(first.Bias) || first.Activation != network.Linear || slices.ContainsFunc(c.layers, needsColours) {
		return
	}
	for i := range c.layers {
		if l := &c.layers[i]; l.Input == colours {
			summed := make([]float32, len(l.Weights)/first.Channels)
			for j, w := range l.Weights {
				summed[j/l.Channels/first.Channels*l.Channels+j%l.Channels] += w
			}
			l.Weights = summed
		}
	}
	*first = network.Layer{Op: network.Depthwise, Window: first.Window, Channels: 1, Weights: first.Weights[:1], Bias: first.Bias[:1]}
}

var errShapes = errors.New("the sizes of its inputs do not fit together")
