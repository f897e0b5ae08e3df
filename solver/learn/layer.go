package learn

import (
	"errors"
	"math"
	"slices"

	"glimpse/kernels"
	"glimpse/solver/network"
)

// Ending is what follows a layer's weights: Activation(normalised sum + bias + Residual).
type Ending struct {
	// Normalise applies batch normalisation.
	Normalise bool
	Residual  *Value
	// Activation may be anything but ReLU6. PReLU learns its slopes.
	Activation network.Activation
}

// Conv adds a convolution.
func (n *Net) Conv(in *Value, channels int, window network.Window, ending Ending) *Value {
	return n.addWeighted(in, network.Layer{Op: network.Conv, Window: window, Channels: channels}, ending)
}

// Dense adds a layer in which each output reads the whole input.
func (n *Net) Dense(in *Value, channels int, ending Ending) *Value {
	return n.Conv(in, channels, network.Whole(in.Shape), ending)
}

// Depthwise adds a convolution of each channel alone.
func (n *Net) Depthwise(in *Value, window network.Window, ending Ending) *Value {
	return n.addWeighted(in, network.Layer{Op: network.Depthwise, Window: window, Channels: in.Shape.Channels}, ending)
}

// weighted is a layer that learns. Its output is activation(scale·sum + shift + residual).
type weighted struct {
	Ending
	net     *Net
	in, out *Value
	layer   network.Layer

	weights, bias, gain, slopes *Parameter
	sums                        []float32 // of the weights times the input
	scale, shift                []float32
	batch, running              statistics
	batches                     int
	totals                      [3][]float32 // scratch, one number a channel
}

// statistics describes each channel's sums.
type statistics struct{ mean, variance []float32 }

func (s statistics) inverseDeviation(channel int) float32 {
	const leastVariance = 1e-5
	return float32(1 / math.Sqrt(float64(s.variance[channel])+leastVariance))
}

func (n *Net) addWeighted(in *Value, layer network.Layer, ending Ending) *Value {
	layer.Activation = ending.Activation
	shape, err := layer.OutputShape(in.Shape)
	n.fail(err)
	if r := ending.Residual; r != nil && (r.Shape != shape || r.constant) {
		n.fail(errors.New("a residual must come from a layer that learns, and have the shape of the output"))
	}
	if ending.Activation == network.ReLU6 {
		n.fail(errors.New("ReLU6 cannot be trained"))
	}
	out := &Value{Shape: shape}
	if n.err != nil {
		return out
	}
	filled := func(v float32) []float32 { return slices.Repeat([]float32{v}, shape.Channels) }
	l := &weighted{
		Ending: ending, net: n, in: in, out: out, layer: layer,
		weights: NewParameter(n.randomWeights(layer.Taps(in.Shape.Channels), shape.Channels, ending), true),
		bias:    NewParameter(filled(0), false),
		gain:    NewParameter(filled(1), false),
		slopes:  NewParameter(filled(firstSlope(ending.Activation)), false),
		scale:   filled(1), shift: filled(0),
		batch: statistics{filled(0), filled(1)}, running: statistics{filled(0), filled(1)},
		totals: [3][]float32{filled(0), filled(0), filled(0)},
	}
	n.parameters = append(n.parameters, l.weights, l.bias)
	if ending.Normalise {
		n.parameters = append(n.parameters, l.gain)
	}
	if ending.Normalise && ending.Residual != nil {
		// A block that starts close to its shortcut trains faster.
		kernels.Scale(0.25, l.gain.Data)
	}
	if ending.Activation == network.PReLU {
		n.parameters = append(n.parameters, l.slopes)
	}
	return n.add(l, out)
}

// randomWeights keeps the variance of the values about the same from layer to layer.
func (n *Net) randomWeights(taps, channels int, ending Ending) []float32 {
	variance := 1 / float64(taps)
	if firstSlope(ending.Activation) < 1 && !ending.Normalise {
		variance *= 2
	}
	weights := make([]float32, taps*channels)
	for i := range weights {
		weights[i] = float32(math.Sqrt(variance) * n.random.NormFloat64())
	}
	return weights
}

// firstSlope is what negative values are multiplied by, so that one pass serves every activation.
func firstSlope(activation network.Activation) float32 {
	switch activation {
	case network.ReLU:
		return 0
	case network.PReLU:
		return 0.2
	default:
		return 1
	}
}

func (l *weighted) forward(training bool) {
	l.sums = resized(l.sums, len(l.out.Data))
	conv := l.layer.Convolution(l.in.Shape, l.in.samples())
	l.net.convolver.Forward(&conv, l.sums, l.in.Data, l.weights.Data, &kernels.Ending{})
	if training && l.Normalise {
		l.measureBatch()
		l.fold(l.scale, l.shift, l.batch)
	} else {
		l.fold(l.scale, l.shift, l.running)
	}
	activation := l.activation()
	activation.Forward(l.out.Data, l.sums)
	if l.Activation == network.Tanh {
		network.ApplyTanh(l.out.Data)
	}
}

func (l *weighted) activation() kernels.Activation {
	a := kernels.Activation{Scale: l.scale, Shift: l.shift, Slopes: l.slopes.Data}
	if l.Residual != nil {
		a.Residual = l.Residual.Data
	}
	return a
}

// measureBatch sets the batch's statistics, and moves the running ones towards them.
func (l *weighted) measureBatch() {
	const memory = 50 // batches
	channels := l.layer.Channels
	// Measuring from one of the values keeps a large mean from swamping the variance.
	origin, total, squares := l.sums[:channels], l.totals[0], l.totals[1]
	kernels.Moments(total, squares, l.sums, origin)
	l.batches++
	count, share := float32(len(l.sums)/channels), 1/float32(min(l.batches, memory))
	for c := range channels {
		offset := total[c] / count
		l.batch.mean[c], l.batch.variance[c] = origin[c]+offset, max(0, squares[c]/count-offset*offset)
		l.running.mean[c] += share * (l.batch.mean[c] - l.running.mean[c])
		l.running.variance[c] += share * (l.batch.variance[c] - l.running.variance[c])
	}
}

// fold reduces normalisation and bias to a scale and a shift.
func (l *weighted) fold(scale, shift []float32, s statistics) {
	for c, bias := range l.bias.Data {
		scale[c], shift[c] = 1, bias
		if l.Normalise {
			scale[c] = l.gain.Data[c] * s.inverseDeviation(c)
			shift[c] -= scale[c] * s.mean[c]
		}
	}
}

// backward turns the output's gradient, in place, into that of the sums, and passes it on.
func (l *weighted) backward() {
	gradient := l.out.Gradient
	if l.Activation == network.Tanh {
		for i, y := range l.out.Data {
			gradient[i] *= 1 - y*y
		}
	}
	total, weightedTotal, slopeTotal := l.totals[0], l.totals[1], l.totals[2]
	activation := l.activation()
	activation.Backward(gradient, l.sums, total, weightedTotal, slopeTotal)
	kernels.Axpy(1, total, l.bias.Gradient)
	kernels.Axpy(1, slopeTotal, l.slopes.Gradient)
	if r := l.Residual; r != nil && r.reached {
		kernels.Axpy(1, gradient, r.Gradient)
	} else if r != nil {
		copy(r.Gradient, gradient)
		r.reached = true
	}
	if l.Normalise {
		l.normaliseBack(total, weightedTotal)
	}
	n, conv := l.net, l.layer.Convolution(l.in.Shape, l.in.samples())
	n.convolver.AddWeightGradient(&conv, l.weights.Gradient, l.in.Data, gradient)
	if !l.in.constant {
		l.in.startSum()
		n.scratch = resized(n.scratch, len(l.weights.Data))
		n.convolver.AddInputGradient(&conv, l.in.Gradient, l.weights.Data, gradient, n.scratch)
	}
}

// normaliseBack takes each channel's total of the gradient, and of the gradient times the sums.
func (l *weighted) normaliseBack(total, weightedTotal []float32) {
	count := float32(len(l.sums) / l.layer.Channels)
	perSum, constant := weightedTotal, total
	for c, mean := range l.batch.mean {
		inverse := l.batch.inverseDeviation(c)
		gainGradient := (weightedTotal[c] - mean*total[c]) * inverse
		l.gain.Gradient[c] += gainGradient
		perSum[c] = -l.scale[c] * gainGradient * inverse / count
		constant[c] = -l.scale[c]*total[c]/count - perSum[c]*mean
	}
	kernels.BlendChannels(l.out.Gradient, l.scale, l.sums, perSum, constant)
}

func (l *weighted) export(layers []network.Layer, values map[*Value]network.Value) []network.Layer {
	layer, scale := l.layer, make([]float32, l.layer.Channels)
	layer.Input, layer.Residual = values[l.in], values[l.Residual]
	layer.Weights, layer.Bias = slices.Clone(l.weights.Data), make([]float32, layer.Channels)
	l.fold(scale, layer.Bias, l.running)
	for i := range layer.Weights {
		layer.Weights[i] *= scale[i%layer.Channels]
	}
	if l.Activation == network.PReLU {
		layer.Slopes = slices.Clone(l.slopes.Data)
	}
	values[l.out] = network.Value(len(layers) + 1)
	return append(layers, layer)
}
