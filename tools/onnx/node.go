package onnx

import (
	"fmt"
	"slices"
)

// operator compiles one kind of node.
type operator struct {
	compile func(c *compiler, n *node) (operand, error)
	// attributes lists those that compile understands, or that matter only in training.
	attributes string
}

const windowAttributes = "auto_pad dilations kernel_shape pads strides"

var operators = map[string]operator{
	"Conv":               {(*compiler).conv, windowAttributes + " group"},
	"Gemm":               {(*compiler).dense, "alpha beta transA transB broadcast"},
	"MatMul":             {(*compiler).dense, ""},
	"MaxPool":            {(*compiler).pool, windowAttributes + " ceil_mode storage_order"},
	"AveragePool":        {(*compiler).pool, windowAttributes + " ceil_mode count_include_pad"},
	"GlobalAveragePool":  {(*compiler).pool, ""},
	"BatchNormalization": {(*compiler).batchNorm, "epsilon momentum spatial training_mode"},
	"Add":                {(*compiler).arithmetic, ""},
	"Sub":                {(*compiler).arithmetic, ""},
	"Mul":                {(*compiler).arithmetic, ""},
	"Div":                {(*compiler).arithmetic, ""},
	"Relu":               {(*compiler).activation, ""},
	"LeakyRelu":          {(*compiler).activation, "alpha"},
	"PRelu":              {(*compiler).activation, ""},
	"Clip":               {(*compiler).activation, "min max"},
	"Tanh":               {(*compiler).activation, ""},
	"Identity":           {(*compiler).identity, ""},
	"Dropout":            {(*compiler).identity, "ratio seed"},
	"Flatten":            {(*compiler).reshape, "axis"},
	"Reshape":            {(*compiler).reshape, "allowzero"},
	"Squeeze":            {(*compiler).reshape, "axes"},
	"Unsqueeze":          {(*compiler).reshape, "axes"},
	"Constant":           {(*compiler).literal, "value"},
	"Shape":              {(*compiler).shape, ""},
	"Gather":             {(*compiler).gather, "axis"},
	"Concat":             {(*compiler).concat, "axis"},
	"ReduceL2":           {(*compiler).length, "axes keepdims noop_with_empty_axes"},
	"Expand":             {(*compiler).expand, ""},
}

func (n *node) attribute(name string) attribute {
	if i := slices.IndexFunc(n.attributes, func(a attribute) bool { return a.name == name }); i >= 0 {
		return n.attributes[i]
	}
	return attribute{}
}

// number returns an attribute that is one number.
func (n *node) number(name string, absent float32) float32 {
	if numbers := n.attribute(name).numbers; len(numbers) > 0 {
		return numbers[0]
	}
	return absent
}

// sizes returns an attribute that must have as many integers as absent has.
func (n *node) sizes(name string, absent ...int) ([]int, error) {
	numbers := n.attribute(name).numbers
	switch len(numbers) {
	case 0:
		return absent, nil
	case len(absent):
		return integers(numbers), nil
	default:
		return nil, n.unsupported(name)
	}
}

// only refuses the attributes unless they are absent or hold nothing but the given value.
func (n *node) only(value float32, names ...string) error {
	for _, name := range names {
		if slices.ContainsFunc(n.attribute(name).numbers, func(v float32) bool { return v != value }) {
			return n.unsupported(name)
		}
	}
	return nil
}

func (n *node) unsupported(name string) error {
	numbers := n.attribute(name).numbers
	return fmt.Errorf("%s = %v is not supported", name, numbers[:min(len(numbers), maxRank)])
}

// has reports whether the node is given its i-th input.
func (n *node) has(i int) bool { return i < len(n.inputs) && n.inputs[i] != "" }
