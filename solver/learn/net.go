// Package learn trains the networks that package network runs.
//
// Build a Net from layers, then repeat: Forward on a batch, write the loss's gradient into each
// output's Gradient, Backward, and Adam's Step. Export gives the finished network.
// A Net uses one core, and the same seed and batches give the same weights.
package learn

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"glimpse/kernels"
	"glimpse/solver/network"
)

// Value is a batch of tensors inside a Net, one after another.
type Value struct {
	Shape network.Shape
	// Data is what the last Forward or Predict computed.
	Data []float32
	// Gradient is as long as Data. For an output, Forward clears it and the caller fills it.
	// Backward overwrites it.
	Gradient []float32

	reached  bool // Gradient holds this pass's sum so far
	constant bool // nothing before it learns, so it needs no gradient
}

// Sample returns the i-th tensor of Data.
func (v *Value) Sample(i int) []float32 { return v.Data[i*v.Shape.Len():][:v.Shape.Len()] }

// SampleGradient returns the i-th tensor of Gradient.
func (v *Value) SampleGradient(i int) []float32 { return v.Gradient[i*v.Shape.Len():][:v.Shape.Len()] }

func (v *Value) samples() int { return len(v.Data) / v.Shape.Len() }

// startSum makes Gradient ready to be added to.
func (v *Value) startSum() {
	if !v.reached {
		clear(v.Gradient)
	}
	v.reached = true
}

// step computes one Value from earlier ones.
type step interface {
	forward(training bool)
	backward()
	// export appends the step's layer, if it has one, and records which value the step's output is.
	export(layers []network.Layer, values map[*Value]network.Value) []network.Layer
}

// Net is a network in training. It is not safe for concurrent use.
type Net struct {
	values     []*Value // the input, then one for each step
	steps      []step
	outputs    []*Value
	parameters []*Parameter
	random     *rand.Rand
	convolver  kernels.Convolver
	scratch    []float32
	err        error
}

// New starts a network whose samples have the given shape.
func New(input network.Shape, seed uint64) *Net {
	return &Net{
		values: []*Value{{Shape: input, constant: true}},
		random: rand.New(rand.NewPCG(seed, 0)),
		err:    network.CheckShape(input),
	}
}

// Input is the value that the first layer reads.
func (n *Net) Input() *Value { return n.values[0] }

// Finish names the values that the loss is computed from, and returns the first fault in building the net.
func (n *Net) Finish(outputs ...*Value) error {
	n.outputs = outputs
	if len(outputs) == 0 || slices.Contains(outputs, n.Input()) {
		n.fail(errors.New("the outputs must be layers"))
	}
	return n.err
}

func (n *Net) fail(err error) {
	if n.err == nil && err != nil {
		n.err = fmt.Errorf("learn: layer %d: %w", len(n.steps), err)
	}
}

func (n *Net) add(s step, out *Value) *Value {
	n.steps, n.values = append(n.steps, s), append(n.values, out)
	return out
}

// Parameters lists what the net learns.
func (n *Net) Parameters() []*Parameter { return n.parameters }

// Forward computes every value for a batch of samples, which must stay unchanged until Backward.
// It allocates only for a batch larger than any before, and panics if the last sample is cut short.
func (n *Net) Forward(batch []float32) {
	n.run(batch, true)
	for _, v := range n.values[1:] {
		v.Gradient, v.reached = resized(v.Gradient, len(v.Data)), false
	}
	for _, v := range n.outputs {
		v.startSum()
	}
}

// Predict is Forward as the exported network would do it: without dropout, and with the running
// statistics in place of the batch's.
func (n *Net) Predict(batch []float32) { n.run(batch, false) }

func (n *Net) run(batch []float32, training bool) {
	input := n.Input()
	if len(batch) == 0 || len(batch)%input.Shape.Len() != 0 {
		panic(fmt.Sprintf("learn: a batch of %d values is not made of %v samples", len(batch), input.Shape))
	}
	input.Data = batch
	for i, s := range n.steps {
		out := n.values[i+1]
		out.Data = resized(out.Data, input.samples()*out.Shape.Len())
		s.forward(training)
	}
}

// Backward adds the gradient of the loss to each Parameter's Gradient. Several batches may share one step of the optimiser.
func (n *Net) Backward() {
	for i, s := range slices.Backward(n.steps) {
		if out := n.values[i+1]; out.reached && !out.constant {
			s.backward()
		}
	}
}

// Export returns the network as it stands, with batch normalisation folded into the weights.
// Its outputs may be any values of the net, and layers after the last of them are left out.
// It fails if training has diverged.
func (n *Net) Export(outputs ...*Value) (*network.Network, error) {
	var layers []network.Layer
	values := map[*Value]network.Value{n.Input(): network.Input}
	for _, s := range n.steps {
		layers = s.export(layers, values)
	}
	exported, last := make([]network.Value, len(outputs)), network.Input
	for i, v := range outputs {
		exported[i], last = values[v], max(last, values[v])
	}
	return network.New(n.Input().Shape.Channels, layers[:last], exported...)
}

// resized returns a slice of the given length, whose contents are arbitrary.
func resized(s []float32, length int) []float32 { return slices.Grow(s[:0], length)[:length] }
