package main

import vm "glimpse/kernels/gen/machine"

var pixelKernels = []vm.Kernel{
	{Name: "halve", Signature: "(dst, above, below []byte) (done int)", Body: halve},
	{Name: "stops", Signature: "(dst []float32, src []byte, black, unit, zero float32)", Body: stops},
	{Name: "floatStops", Signature: "(x []float32, black, unit, zero float32)", Body: floatStops},
	{Name: "difference", Signature: "(a, b []byte) (sum, largest float32)", Body: difference},
}

// halve does nothing to a row that is shorter than a step, and ends a longer one with a step that overlaps the last.
func halve(m *vm.Machine) {
	dst, above, below, left := m.Arg("dst"), m.Arg("above"), m.Arg("below"), m.Len("dst")
	step, done := m.VecSize()/2, m.Reg()
	means := func() { m.StoreMeans(vm.At(dst, 0), m.Loaded(vm.At(above, 0)), m.Loaded(vm.At(below, 0))) }
	m.Set(done, 0)
	m.Unless(left, vm.Less, step, func() {
		m.Move(done, left)
		m.Loop(left, step, func() {
			means()
			m.AddConst(dst, step)
			m.AddConst(above, 2*step)
			m.AddConst(below, 2*step)
		})
		m.Unless(left, vm.Equal, 0, func() {
			m.AddConst(left, -step)
			m.AddScaled(dst, dst, left, 0)
			m.AddScaled(above, above, left, 1)
			m.AddScaled(below, below, left, 1)
			means()
		})
	})
	m.Save("done", done)
}

// inStops returns a function that turns brightness into stops. It reads a float32's bits as an
// integer, which grows about as its logarithm.
func inStops(m *vm.Machine) func(vm.Vec) {
	black, unit, zero := m.FloatArg("black"), m.FloatArg("unit"), m.FloatArg("zero")
	return func(v vm.Vec) {
		m.Do(vm.Add, v, v, black)
		m.Map(vm.ToFloat, v, v)
		m.Do(vm.Sub, v, v, zero)
		m.Do(vm.Mul, v, v, unit)
	}
}

// stops starts with a vector that overlaps the next, where it can, since single bytes are slow.
func stops(m *vm.Machine) {
	dst, src, left, convert := m.Arg("dst"), m.Arg("src"), m.Len("dst"), inStops(m)
	vector := func(i int) {
		v := m.Vec()
		m.LoadBytes(v, vm.At(src, i*m.Lanes))
		convert(v)
		m.Store(nth(m, dst, i), v)
	}
	m.Unless(left, vm.Less, m.Lanes, func() {
		odd := m.Clone(left)
		m.AndConst(odd, m.Lanes-1)
		vector(0)
		m.AddScaled(dst, dst, odd, 2)
		m.AddScaled(src, src, odd, 0)
		m.SubReg(left, odd)
	})
	m.Each(left, unroll, vector, vm.Floats(dst), vm.Bytes(src))
}

func floatStops(m *vm.Machine) {
	x, convert := m.Arg("x"), inStops(m)
	m.Each(m.Len("x"), unroll, func(i int) {
		v := m.Loaded(nth(m, x, i))
		convert(v)
		m.Store(nth(m, x, i), v)
	}, vm.Floats(x))
}

func difference(m *vm.Machine) {
	a, b, magnitude := m.Arg("a"), m.Arg("b"), m.Bits(1<<31-1)
	sums, tops := m.Zeros(unroll), m.Zeros(unroll)
	m.Each(m.Len("a"), unroll, func(i int) {
		x, y := m.Vec(), m.Vec()
		m.LoadBytes(x, vm.At(a, i*m.Lanes))
		m.LoadBytes(y, vm.At(b, i*m.Lanes))
		m.Do(vm.Sub, x, x, y)
		m.Do(vm.And, x, x, magnitude)
		m.Do(vm.Add, sums[i], sums[i], x)
		m.Do(vm.Max, tops[i], tops[i], x)
	}, vm.Bytes(a), vm.Bytes(b))
	m.Fold(vm.Add, m.Combine(vm.Add, sums))
	m.Fold(vm.Max, m.Combine(vm.Max, tops))
	m.SaveFloat("sum", sums[0])
	m.SaveFloat("largest", tops[0])
}
