package onnx

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"glimpse/solver/network"
)

// window reads the attributes that convolution and pooling share.
func (n *node) window(in network.Shape, height, width int) (network.Window, error) {
	size, sizeErr := n.sizes("kernel_shape", height, width)
	strides, strideErr := n.sizes("strides", 1, 1)
	pads, padErr := n.sizes("pads", 0, 0, 0, 0)
	if err := cmp.Or(sizeErr, strideErr, padErr, n.only(1, "dilations"), n.only(0, "ceil_mode")); err != nil {
		return network.Window{}, err
	}
	stride := strides[0]
	if stride != strides[1] || stride < 1 {
		return network.Window{}, n.unsupported("strides")
	}
	switch mode := n.attribute("auto_pad").text; mode {
	case "", "NOTSET", "VALID":
	case "SAME_UPPER", "SAME_LOWER":
		for axis, side := range []int{in.Height, in.Width} {
			total := max(0, (side-1)/stride*stride+size[axis]-side)
			pads[axis], pads[axis+2] = total/2, total-total/2
			if mode == "SAME_LOWER" {
				pads[axis], pads[axis+2] = pads[axis+2], pads[axis]
			}
		}
	default:
		return network.Window{}, fmt.Errorf("auto_pad = %.80q is not supported", mode)
	}
	return network.Window{
		Height: size[0], Width: size[1], Stride: stride,
		Top: pads[0], Left: pads[1], Bottom: pads[2], Right: pads[3],
	}, nil
}

func (c *compiler) conv(n *node) (operand, error) {
	x, inputErr := c.operand(n, 0, whole)
	weights, weightErr := c.constant(n, 1)
	if err := cmp.Or(inputErr, weightErr); err != nil {
		return x, err
	}
	in, dims, groups := c.shapes[x.value], weights.dims, integer(n.number("group", 1))
	if len(dims) != 4 || groups < 1 || dims[0]%groups != 0 || in.Channels%groups != 0 || dims[1] != in.Channels/groups {
		return x, errShapes
	}
	window, err := n.window(in, dims[2], dims[3])
	if err != nil {
		return x, err
	}
	if window.Height != dims[2] || window.Width != dims[3] {
		return x, errShapes
	}
	out, err := c.groupedConv(network.Layer{Input: x.value, Window: window, Channels: dims[0]}, weights.values, groups)
	if err != nil {
		return x, err
	}
	return out, c.setBias(n, out, 1)
}

// groupedConv emits a convolution whose weights are in the order output, input within its group, row, column.
func (c *compiler) groupedConv(l network.Layer, weights []float32, groups int) (operand, error) {
	inputs := c.shapes[l.Input].Channels
	groupInputs, groupOutputs := inputs/groups, l.Channels/groups
	weight := func(place, from, to int) float32 {
		if from/groupInputs != to/groupOutputs {
			return 0
		}
		return weights[(to*groupInputs+from%groupInputs)*l.Window.Height*l.Window.Width+place]
	}
	if groups == 1 || groupInputs != groupOutputs || groupInputs > 2 {
		return c.emit(l, func(tap, to int) float32 { return weight(tap/inputs, tap%inputs, to) })
	}
	l.Op = network.Depthwise
	own, err := c.emit(l, func(place, to int) float32 { return weight(place, to, to) })
	if err != nil || groupInputs == 1 {
		return own, err
	}
	// InsightFace's MobileFaceNet has groups of two, which as one full convolution would double its
	// work. So each channel's partner is moved into its place, and convolved there.
	partners, err := c.emit(network.Layer{Input: l.Input, Window: network.Square(1, 1), Channels: inputs}, func(from, to int) float32 {
		if from == to^1 {
			return 1
		}
		return 0
	})
	if err != nil {
		return own, err
	}
	l.Input, l.Residual = partners.value, own.value
	return c.emit(l, func(place, to int) float32 { return weight(place, to^1, to) })
}

// setBias gives a new layer the node's third input, times a factor, if there is one.
func (c *compiler) setBias(n *node, out operand, factor float32) error {
	if !n.has(2) {
		return nil
	}
	out.form = flat // a bias is a plain list, whatever it is added to
	bias, err := c.perChannel(n, 2, out)
	for i, b := range bias {
		c.layer(out).Bias[i] = factor * b
	}
	return err
}

func (c *compiler) dense(n *node) (operand, error) {
	x, inputErr := c.operand(n, 0, flat)
	weights, weightErr := c.constant(n, 1)
	if err := cmp.Or(inputErr, weightErr, n.only(0, "transA")); err != nil {
		return x, err
	}
	if len(weights.dims) != 2 {
		return x, errShapes
	}
	in, alpha := c.shapes[x.value], n.number("alpha", 1)
	inputs, outputs := weights.dims[0], weights.dims[1]
	inputStep, outputStep := outputs, 1
	if n.number("transB", 0) != 0 {
		inputs, outputs = outputs, inputs
		inputStep, outputStep = 1, inputs
	}
	if inputs != in.Len() {
		return x, errShapes
	}
	out, err := c.emit(network.Layer{Input: x.value, Window: network.Whole(in), Channels: outputs}, func(tap, to int) float32 {
		from := tap%in.Channels*in.Height*in.Width + tap/in.Channels // ONNX flattens channel by channel
		return alpha * weights.values[from*inputStep+to*outputStep]
	})
	if err != nil {
		return x, err
	}
	out.form = flat
	return out, c.setBias(n, out, n.number("beta", 1))
}

func (c *compiler) pool(n *node) (operand, error) {
	x, err := c.operand(n, 0, whole)
	if err != nil {
		return x, err
	}
	in := c.shapes[x.value]
	w, err := n.window(in, in.Height, in.Width)
	if err != nil {
		return x, err
	}
	l := network.Layer{Op: network.Depthwise, Input: x.value, Window: w, Channels: in.Channels}
	if n.op == "MaxPool" {
		l.Op = network.MaxPool
	} else if slices.Max([]int{w.Top, w.Left, w.Bottom, w.Right}) > 0 && n.number("count_include_pad", 0) == 0 {
		return x, errors.New("padding with count_include_pad = 0 is not supported")
	}
	return c.emit(l, func(_, _ int) float32 { return 1 / float32(w.Height*w.Width) })
}
