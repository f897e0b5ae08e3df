package network

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"glimpse/kernels"
)

// Network is a checked list of layers. It runs at any input size that its windows fit.
type Network struct {
	channels int
	layers   []Layer           // without weights
	filters  []*kernels.Filter // nil for pooling
	endings  []kernels.Ending
	outputs  []Value
}

// New checks the layers, for an input with so many channels. Each may read only earlier ones.
// The outputs are the values that callers can read after a run. It may keep the weights, so leave them as they are.
func New(channels int, layers []Layer, outputs ...Value) (*Network, error) {
	if !within(1, MaxLayers, len(layers), len(outputs)) {
		return nil, fmt.Errorf("network: %d layers and %d outputs: the limit is 1 to %d", len(layers), len(outputs), MaxLayers)
	}
	if slices.Min(outputs) <= Input || int(slices.Max(outputs)) > len(layers) {
		return nil, errors.New("network: an output is not a layer")
	}
	n := &Network{channels: channels, layers: slices.Clone(layers), outputs: slices.Clone(outputs)}
	weights := 0
	for i := range layers {
		if err := n.checkLayer(i); err != nil {
			return nil, fmt.Errorf("network: layer %d: %w", i, err)
		}
		if weights += len(layers[i].Weights); weights > MaxWeights {
			return nil, fmt.Errorf("network: %w", ErrTooManyWeights)
		}
	}
	for i := range n.layers {
		l := &n.layers[i]
		var filter *kernels.Filter
		if l.Op != MaxPool {
			filter = kernels.NewFilter(l.Weights, l.Taps(n.Channels(l.Input))/(l.Window.Height*l.Window.Width), l.Channels)
		}
		l.Weights, l.Bias, l.Slopes = nil, slices.Clone(l.Bias), slices.Clone(l.Slopes)
		n.filters, n.endings = append(n.filters, filter), append(n.endings, l.ending())
	}
	return n, nil
}

func (l *Layer) ending() kernels.Ending {
	e := kernels.Ending{Bias: l.Bias, Ceiling: math.MaxFloat32}
	switch l.Activation {
	case PReLU:
		e.Slopes = l.Slopes
	case ReLU:
		e.Slopes = make([]float32, l.Channels)
	case ReLU6:
		e.Slopes, e.Ceiling = make([]float32, l.Channels), 6
	case Linear, Tanh:
	}
	return e
}

func (n *Network) checkLayer(i int) error {
	l := &n.layers[i]
	if !within(0, i, int(l.Input), int(l.Residual)) {
		return errors.New("it reads a value that is not yet computed")
	}
	if err := l.CheckSizes(n.Channels(l.Input)); err != nil {
		return err
	}
	return l.checkWeights(n.Channels(l.Input))
}

// Channels is the number of channels in a value.
func (n *Network) Channels(v Value) int {
	if v == Input {
		return n.channels
	}
	return n.layers[v-1].Channels
}

// Layers returns what New was given, with a fresh copy of the weights. The caller must not change the rest.
func (n *Network) Layers() []Layer {
	layers := slices.Clone(n.layers)
	for i, filter := range n.filters {
		if filter != nil {
			layers[i].Weights = filter.Weights()
		}
	}
	return layers
}

// Outputs returns what New was given. The caller must not change it.
func (n *Network) Outputs() []Value { return n.outputs }

// Shapes returns the shape of every Value for an input of this size, and the multiply-adds of a run.
// It fails where Workspace would, without taking the memory.
func (n *Network) Shapes(height, width int) (shapes []Shape, work int64, err error) {
	shapes = make([]Shape, len(n.layers)+1)
	if work, err = n.measure(shapes, height, width); err == nil {
		_, _, err = n.shareBuffers(shapes)
	}
	return shapes, work, err
}

func (n *Network) measure(shapes []Shape, height, width int) (work int64, err error) {
	shapes[Input] = Shape{Height: height, Width: width, Channels: n.channels}
	if err := CheckShape(shapes[Input]); err != nil {
		return 0, fmt.Errorf("network: input: %w", err)
	}
	for i := range n.layers {
		l := &n.layers[i]
		out, err := l.OutputShape(shapes[l.Input])
		if err != nil {
			return 0, fmt.Errorf("network: layer %d: %w", i, err)
		}
		if l.Residual != 0 && shapes[l.Residual] != out {
			return 0, fmt.Errorf("network: layer %d: cannot add %v to %v", i, shapes[l.Residual], out)
		}
		shapes[i+1] = out
		each := l.Taps(shapes[l.Input].Channels)
		if l.Op == MaxPool {
			each = l.Window.Height * l.Window.Width
		}
		if work += int64(out.Len()) * int64(each); work > MaxWork {
			return 0, fmt.Errorf("network: a run takes more than the limit of %d multiply-adds", int64(MaxWork))
		}
	}
	return work, nil
}
