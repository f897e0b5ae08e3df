package onnx

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// The operators here make no layer: they rename values, or work out sizes.

func (c *compiler) identity(n *node) (operand, error) {
	if n.has(2) {
		return operand{}, errors.New("training_mode is not supported")
	}
	return c.operand(n, 0, known, whole, flat, unit)
}

func (c *compiler) literal(n *node) (operand, error) {
	k := n.attribute("value").tensor
	if k == nil {
		return operand{}, errDamaged
	}
	return operand{constant: k}, nil
}

func list(values []float32) operand {
	return operand{constant: &constant{dims: []int{len(values)}, values: values}}
}

// sizeList returns a constant input that is short enough to be a list of sizes.
func (c *compiler) sizeList(n *node, i int) ([]float32, error) {
	k, err := c.constant(n, i)
	if err != nil || len(k.dims) > 1 || len(k.values) > maxRank {
		return nil, cmp.Or(err, fmt.Errorf("input %d must be a list of sizes", i+1))
	}
	return k.values, nil
}

func (c *compiler) shape(n *node) (operand, error) {
	x, err := c.operand(n, 0, known, whole, flat)
	if err != nil {
		return x, err
	}
	var sizes []float32
	for _, d := range c.dims(x) {
		sizes = append(sizes, float32(d))
	}
	return list(sizes), nil
}

func (c *compiler) gather(n *node) (operand, error) {
	sizes, sizeErr := c.sizeList(n, 0)
	index, indexErr := c.constant(n, 1)
	if err := cmp.Or(sizeErr, indexErr, n.only(0, "axis")); err != nil {
		return operand{}, err
	}
	if len(index.values) != 1 {
		return operand{}, errors.New("only one index is supported")
	}
	i, ok := fromEnd(integer(index.values[0]), len(sizes))
	if !ok {
		return operand{}, errShapes
	}
	return operand{constant: &constant{dims: index.dims, values: sizes[i : i+1]}}, nil
}

// fromEnd resolves an index that counts from the end if it is negative.
func fromEnd(i, count int) (int, bool) {
	if i < 0 {
		i += count
	}
	return i, i >= 0 && i < count
}

func (c *compiler) concat(n *node) (operand, error) {
	var all []float32
	for i := range n.inputs {
		sizes, err := c.sizeList(n, i)
		if err != nil {
			return operand{}, err
		}
		all = append(all, sizes...)
	}
	return list(all), nil
}

// axes returns a node's axes, in order. They are an attribute in older files, and an input in newer ones.
func (c *compiler) axes(n *node, rank func(axes int) int) ([]int, error) {
	numbers := n.attribute("axes").numbers
	if n.has(1) {
		var err error
		if numbers, err = c.sizeList(n, 1); err != nil {
			return nil, err
		}
	}
	if len(numbers) == 0 || len(numbers) > maxRank {
		return nil, errors.New("it must name its axes")
	}
	axes := integers(numbers)
	for i := range axes {
		var ok bool
		if axes[i], ok = fromEnd(axes[i], rank(len(axes))); !ok || slices.Contains(axes[:i], axes[i]) {
			return nil, errShapes
		}
	}
	slices.Sort(axes)
	return axes, nil
}

// reshape gives a constant any new size, but can only flatten a computed tensor.
func (c *compiler) reshape(n *node) (operand, error) {
	x, err := c.operand(n, 0, known, whole, flat)
	if err != nil {
		return x, err
	}
	old := c.dims(x)
	dims, err := c.newDims(n, old)
	switch {
	case err != nil:
		return x, err
	case len(dims) > maxRank || elements(dims) != elements(old):
		return x, errShapes
	case x.form == known:
		x.constant = &constant{dims: dims, values: x.constant.values}
	case len(dims) == 2 && dims[0] == 1:
		x.form = flat
	case slices.Equal(dims, c.dims(operand{form: whole, value: x.value})):
		x.form = whole
	default:
		return x, fmt.Errorf("turning %v into %v is not supported", old, dims)
	}
	return x, nil
}

func (c *compiler) newDims(n *node, old []int) ([]int, error) {
	switch n.op {
	case "Flatten":
		axis, ok := fromEnd(integer(n.number("axis", 1)), len(old))
		if !ok {
			return nil, n.unsupported("axis")
		}
		return []int{elements(old[:axis]), elements(old[axis:])}, nil
	case "Squeeze":
		axes, err := c.axes(n, func(int) int { return len(old) })
		dims := slices.Clone(old)
		for _, axis := range slices.Backward(axes) {
			dims = slices.Delete(dims, axis, axis+1)
		}
		return dims, err
	case "Unsqueeze":
		axes, err := c.axes(n, func(added int) int { return len(old) + added })
		dims := slices.Clone(old)
		for _, axis := range axes {
			dims = slices.Insert(dims, axis, 1)
		}
		return dims, err
	default:
		sizes, err := c.sizeList(n, 1)
		return resolved(integers(sizes), old, n.number("allowzero", 0) == 0), err
	}
}

// resolved fills in Reshape's sizes: 0 copies the old size, and -1 takes what is left.
func resolved(dims, old []int, zeroCopies bool) []int {
	for i := range min(len(dims), len(old)) {
		if dims[i] == 0 && zeroCopies {
			dims[i] = old[i]
		}
	}
	if i := slices.Index(dims, -1); i >= 0 {
		dims[i] = 1
		dims[i] = elements(old) / max(1, elements(dims))
	}
	return dims
}

// length compiles the ReduceL2 with which a network scales its output to unit length.
func (c *compiler) length(n *node) (operand, error) {
	x, inputErr := c.operand(n, 0, flat)
	axes, axesErr := c.axes(n, func(int) int { return 2 })
	if err := cmp.Or(inputErr, axesErr); err != nil {
		return x, err
	}
	if !slices.Contains(axes, 1) {
		return x, fmt.Errorf("axes = %v is not supported", axes)
	}
	x.form = length
	return x, nil
}

// expand is supported only for a length, which a division would spread over its vector anyway.
func (c *compiler) expand(n *node) (operand, error) { return c.operand(n, 0, length) }
