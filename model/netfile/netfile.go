// Package netfile stores a network inside a model file.
package netfile

import (
	"glimpse/kernels"
	"glimpse/model/codec"
	"glimpse/solver/network"
)

// Precision is the bits in which each weight is stored. Biases and slopes always have 32.
type Precision int

// Each output channel's weights are stored as multiples of a step of its own.
const (
	Bits8  Precision = 8
	Bits16 Precision = 16
)

// Encode writes the network. Weights that Decode read are written again without further loss.
func Encode(w *codec.Writer, n *network.Network, precision Precision) {
	w.Bool(precision == Bits16)
	w.Int(n.Channels(network.Input))
	layers := n.Layers()
	w.Int(len(layers))
	for i := range layers {
		encodeLayer(w, &layers[i], precision)
	}
	w.Int(len(n.Outputs()))
	for _, v := range n.Outputs() {
		w.Int(int(v))
	}
}

func encodeLayer(w *codec.Writer, l *network.Layer, precision Precision) {
	w.Ints([]int{int(l.Op), int(l.Input), int(l.Residual), l.Channels, int(l.Activation)})
	for _, size := range windowSizes(&l.Window) {
		w.Int(*size)
	}
	taps := len(l.Weights) / l.Channels
	if rows := transposed(l.Weights, l.Channels); precision == Bits16 {
		w.Rows16(rows, taps)
	} else {
		w.Rows8(rows, taps)
	}
	w.Floats(l.Bias)
	w.Floats(l.Slopes)
}

func windowSizes(w *network.Window) []*int {
	return []*int{&w.Height, &w.Width, &w.Stride, &w.Top, &w.Left, &w.Bottom, &w.Right}
}

// Decode reads a network. It returns nil after reporting a fault through r.
// The caller still has to check that the network's input and outputs are what it expects.
func Decode(r *codec.Reader) *network.Network {
	rows := r.Rows8
	if r.Bool() {
		rows = r.Rows16
	}
	channels := []int{r.Int("the number of input channels", 1, network.MaxChannels)}
	layers := make([]network.Layer, r.Int("the number of layers", 1, network.MaxLayers))
	room := network.MaxWeights
	for i := range layers {
		l := decodeSizes(r, i)
		if r.Err() != nil {
			return nil
		}
		r.Fail(l.CheckSizes(channels[l.Input]))
		if taps := l.Taps(channels[l.Input]); r.Err() == nil && taps > 0 {
			if room -= taps * l.Channels; room < 0 {
				r.Fail(network.ErrTooManyWeights)
			}
			l.Weights, l.Bias = transposed(rows(l.Channels, taps), taps), r.Floats(1, l.Channels)
		}
		if l.Activation == network.PReLU {
			l.Slopes = r.Floats(1, l.Channels)
		}
		layers[i], channels = l, append(channels, l.Channels)
	}
	outputs := make([]network.Value, r.Int("the number of outputs", 1, network.MaxLayers))
	for i := range outputs {
		outputs[i] = network.Value(r.Int("an output", 1, len(layers)))
	}
	if r.Err() != nil {
		return nil
	}
	n, err := network.New(channels[0], layers, outputs...)
	r.Fail(err)
	return n
}

func decodeSizes(r *codec.Reader, index int) network.Layer {
	l := network.Layer{
		Op:         network.Op(r.Int("a layer's operation", 0, int(network.MaxPool))),
		Input:      network.Value(r.Int("a layer's input", 0, index)),
		Residual:   network.Value(r.Int("a layer's residual", 0, index)),
		Channels:   r.Int("a layer's channels", 1, network.MaxChannels),
		Activation: network.Activation(r.Int("a layer's activation", 0, int(network.Tanh))),
	}
	for _, size := range windowSizes(&l.Window) {
		*size = r.Int("a size of a layer's window", 0, network.MaxWindow)
	}
	return l
}

// transposed swaps the rows and columns of a matrix with so many columns.
func transposed(matrix []float32, columns int) []float32 {
	out, rows := make([]float32, len(matrix)), len(matrix)/columns
	_ = kernels.Transpose(kernels.Matrix(columns, rows, out), kernels.Matrix(rows, columns, matrix)) // the shapes fit
	return out
}
