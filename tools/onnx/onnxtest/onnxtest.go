// Package onnxtest writes small ONNX files for tests.
package onnxtest

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// Field is one or more encoded fields of a protocol buffer.
type Field []byte

// Number is an integer field.
func Number(number protowire.Number, v int) Field {
	return protowire.AppendVarint(protowire.AppendTag(nil, number, protowire.VarintType), uint64(v))
}

// Message is a field that holds other fields.
func Message(number protowire.Number, fields ...Field) Field {
	return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), slices.Concat(fields...))
}

// Text is a string field.
func Text(number protowire.Number, s string) Field { return Message(number, Field(s)) }

func numbers(number protowire.Number, values []int) (list Field) {
	for _, v := range values {
		list = append(list, Number(number, v)...)
	}
	return list
}

// attribute takes the number that onnx.proto gives its type.
func attribute(name string, kind int, value Field) Field {
	return Message(5, Text(1, name), value, Number(20, kind))
}

// Float is an attribute.
func Float(name string, v float32) Field {
	return attribute(name, 1, protowire.AppendFixed32(protowire.AppendTag(nil, 2, protowire.Fixed32Type), math.Float32bits(v)))
}

// Int is an attribute.
func Int(name string, v int) Field { return attribute(name, 2, Number(3, v)) }

// String is an attribute.
func String(name, v string) Field { return attribute(name, 3, Text(4, v)) }

// Ints is an attribute.
func Ints(name string, values ...int) Field { return attribute(name, 7, numbers(8, values)) }

// Graph collects nodes and constants. Its methods return the name of what they add.
type Graph struct {
	fields []Field
	random *rand.Rand
}

// New starts a graph whose input, "input", has the given size.
func New(dims ...int) *Graph {
	return &Graph{fields: []Field{Text(2, "test"), port(11, "input", dims)}, random: rand.New(rand.NewPCG(1, 2))}
}

func port(number protowire.Number, name string, dims []int) Field {
	var shape []Field
	for _, d := range dims {
		shape = append(shape, Message(1, Number(1, d)))
	}
	return Message(number, Text(1, name), Message(2, Message(1, Number(1, 1), Message(2, shape...))))
}

func (g *Graph) add(number, nameNumber protowire.Number, fields ...Field) string {
	name := fmt.Sprint("v", len(g.fields))
	g.fields = append(g.fields, Message(number, append(fields, Text(nameNumber, name))...))
	return name
}

// Tensor adds a constant made of any fields.
func (g *Graph) Tensor(dims []int, fields ...Field) string {
	return g.add(5, 8, append(fields, numbers(1, dims))...)
}

// Floats adds a constant.
func (g *Graph) Floats(dims []int, values ...float32) string {
	raw, _ := binary.Append(nil, binary.LittleEndian, values) // floats always encode
	return g.Tensor(dims, Number(2, 1), Message(9, raw))
}

// List adds a constant list of integers.
func (g *Graph) List(values ...int) string {
	return g.Tensor([]int{len(values)}, Number(2, 7), numbers(7, values))
}

// Random adds a constant of uniform numbers.
func (g *Graph) Random(low, high float32, dims ...int) string {
	count := 1
	for _, d := range dims {
		count *= d
	}
	values := make([]float32, count)
	for i := range values {
		values[i] = low + (high-low)*g.random.Float32()
	}
	return g.Floats(dims, values...)
}

// Node adds an operator.
func (g *Graph) Node(op string, inputs []string, attributes ...Field) string {
	var fields []Field
	for _, in := range inputs {
		fields = append(fields, Text(1, in))
	}
	return g.add(1, 2, slices.Concat(fields, attributes, []Field{Text(4, op)})...)
}

// Apply adds an operator without attributes.
func (g *Graph) Apply(op string, inputs ...string) string { return g.Node(op, inputs) }

// File returns the graph's file, in version 13 of the operators.
func (g *Graph) File(outputs ...string) []byte {
	fields := slices.Clone(g.fields)
	for _, name := range outputs {
		fields = append(fields, Message(12, Text(1, name), Message(2, Message(1, Number(1, 1)))))
	}
	return slices.Concat(Number(1, 7), Message(7, fields...), Message(8, Number(2, 13)))
}
