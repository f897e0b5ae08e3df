package onnx

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"glimpse/solver/network"
)

// The operators here work value by value, and are folded into the layer before them where possible.

// open reports whether the layer of x has weights and no activation, and is read by one node alone.
func (c *compiler) open(x operand) bool {
	l := c.layer(x)
	return !x.shared && l.Weights != nil && l.Activation == network.Linear
}

// foldInto returns x if its layer can take more, and otherwise a new layer that copies x.
func (c *compiler) foldInto(x operand, possible bool) (operand, error) {
	if possible {
		return x, nil
	}
	out, err := c.emit(network.Layer{
		Op: network.Depthwise, Input: x.value, Window: network.Square(1, 1), Channels: c.shapes[x.value].Channels,
	}, ones)
	out.form = x.form
	return out, err
}

// perChannel spreads a node's constant input over the channels of x, by ONNX's rules of broadcasting.
func (c *compiler) perChannel(n *node, i int, x operand) ([]float32, error) {
	k, err := c.constant(n, i)
	if err != nil {
		return nil, err
	}
	channels, rank := c.shapes[x.value].Channels, len(c.dims(x))
	if len(k.values) == 1 && len(k.dims) <= rank {
		return slices.Repeat(k.values, channels), nil
	}
	axis := len(k.dims) - rank + 1
	if len(k.dims) > rank || axis < 0 || k.dims[axis] != channels || len(k.values) != channels {
		return nil, fmt.Errorf("a constant of size %v is not supported: it must hold one value, or one for each channel", k.dims)
	}
	return k.values, nil
}

// affine multiplies each channel of x by a scale, and adds a shift.
func (c *compiler) affine(x operand, of func(channel int) (scale, shift float32)) (operand, error) {
	out, err := c.foldInto(x, c.open(x) && c.layer(x).Residual == 0)
	if err != nil {
		return x, err
	}
	l := c.layer(out)
	if c.folded += int64(len(l.Weights)); c.folded > maxFolded {
		return x, errors.New("too many operators follow one another without a convolution")
	}
	scales := make([]float32, l.Channels)
	for channel := range scales {
		scale, shift := of(channel)
		scales[channel], l.Bias[channel] = scale, l.Bias[channel]*scale+shift
	}
	for row := range slices.Chunk(l.Weights, l.Channels) {
		for channel, scale := range scales {
			row[channel] *= scale
		}
	}
	return out, nil
}

func (c *compiler) batchNorm(n *node) (operand, error) {
	x, err := c.operand(n, 0, whole, flat)
	if err = cmp.Or(err, n.only(0, "training_mode")); err != nil {
		return x, err
	}
	// With one value a channel, the attribute spatial makes no difference.
	var lists [4][]float32
	for i := range lists {
		if lists[i], err = c.perChannel(n, i+1, operand{form: flat, value: x.value}); err != nil {
			return x, err
		}
	}
	gain, bias, mean, variance, epsilon := lists[0], lists[1], lists[2], lists[3], n.number("epsilon", 1e-5)
	return c.affine(x, func(i int) (float32, float32) {
		scale := gain[i] / float32(math.Sqrt(float64(variance[i]+epsilon)))
		return scale, bias[i] - scale*mean[i]
	})
}

func (c *compiler) arithmetic(n *node) (operand, error) {
	a, aErr := c.operand(n, 0, known, whole, flat)
	b, bErr := c.operand(n, 1, known, whole, flat, length)
	switch err := cmp.Or(aErr, bErr); {
	case err != nil:
		return a, err
	case n.op == "Div" && a.form == flat && b.form == length && a.value == b.value:
		return operand{form: unit, value: a.value}, nil
	case n.op == "Add" && a.form != known && a.form == b.form:
		return c.sum(a, b)
	case a.form != known && b.form == known:
		return c.withConstant(n, a, 1)
	case a.form == known && (b.form == whole || b.form == flat) && (n.op == "Add" || n.op == "Mul"):
		return c.withConstant(n, b, 0)
	}
	return a, errors.New("it is supported only between a computed tensor and a constant")
}

func (c *compiler) withConstant(n *node, x operand, constantInput int) (operand, error) {
	k, err := c.perChannel(n, constantInput, x)
	if err != nil {
		return x, err
	}
	return c.affine(x, func(i int) (scale, shift float32) {
		switch n.op {
		case "Add":
			return 1, k[i]
		case "Sub":
			return 1, -k[i]
		case "Mul":
			return k[i], 0
		default:
			return 1 / k[i], 0
		}
	})
}

// sum makes the earlier operand the residual of the later.
func (c *compiler) sum(a, b operand) (operand, error) {
	if c.shapes[a.value] != c.shapes[b.value] {
		return a, errShapes
	}
	if a.value > b.value {
		a, b = b, a
	}
	out, err := c.foldInto(b, c.open(b) && c.layer(b).Residual == 0)
	if err == nil {
		c.layer(out).Residual = a.value
	}
	return out, err
}

func (c *compiler) activation(n *node) (operand, error) {
	// Exporters clip a length to keep it from 0, before they divide by it.
	if x, err := c.operand(n, 0, length); err == nil && n.op == "Clip" {
		return x, nil
	}
	x, err := c.operand(n, 0, whole, flat)
	if err != nil {
		return x, err
	}
	out, err := c.foldInto(x, c.open(x))
	if err != nil {
		return x, err
	}
	switch l := c.layer(out); n.op {
	case "Relu":
		l.Activation = network.ReLU
	case "Tanh":
		l.Activation = network.Tanh
	case "Clip":
		l.Activation, err = c.clip(n)
	case "LeakyRelu":
		l.Activation, l.Slopes = network.PReLU, slices.Repeat([]float32{n.number("alpha", 0.01)}, l.Channels)
	default:
		l.Activation = network.PReLU
		l.Slopes, err = c.perChannel(n, 1, x)
	}
	return out, err
}

// clip reads bounds that are attributes in older files, and inputs in newer ones.
func (c *compiler) clip(n *node) (network.Activation, error) {
	bounds := []float32{n.number("min", -math.MaxFloat32), n.number("max", math.MaxFloat32)}
	for i := range bounds {
		if !n.has(i + 1) {
			continue
		}
		k, err := c.constant(n, i+1)
		if err != nil || len(k.values) != 1 {
			return 0, cmp.Or(err, errShapes)
		}
		bounds[i] = k.values[0]
	}
	switch {
	case bounds[0] == 0 && bounds[1] == 6:
		return network.ReLU6, nil
	case bounds[0] == 0 && bounds[1] >= math.MaxFloat32:
		return network.ReLU, nil
	}
	return 0, fmt.Errorf("min = %g with max = %g is not supported", bounds[0], bounds[1])
}
