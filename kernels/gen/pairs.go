package main

import vm "glimpse/kernels/gen/machine"

var pairKernels = []vm.Kernel{
	{Name: "sumPairs", Signature: indirectSignature, Body: func(m *vm.Machine) { indirect{Machine: m, paired: true}.product() }, Suits: hasPairs},
	{Name: "pairRows", Signature: "(dst, src, scales []float32, rows, stride, apart int)", Body: pairRows, Suits: hasPairs},
	{Name: "addMagnitudes", Signature: "(sums, tops, rows []float32)", Body: addMagnitudes, Suits: hasPairs},
}

func hasPairs(t vm.Target) bool { return t.Pairs }

func pairRows(m *vm.Machine) {
	dst, row, stride, apart := m.Arg("dst"), m.Arg("src"), m.Stride("stride"), m.Stride("apart")
	// Adding this rounds a number, and leaves it in the low bits.
	rounder, lowHalf := m.Const(3<<22), m.Bits(1<<16-1)
	m.Repeat(m.Arg("rows"), func() {
		src, scales := m.Clone(row), m.Arg("scales")
		m.Each(m.Len("scales"), 2, func(i int) {
			scale, halves := m.Loaded(nth(m, scales, i)), m.Vecs(2)
			for half, at := range []vm.Addr{nth(m, src, i), m.Indexed(src, apart).Plus(i * m.VecSize())} {
				m.Map(vm.Copy, halves[half], rounder)
				m.MulAdd(halves[half], m.Loaded(at), scale)
			}
			m.Do(vm.And, halves[0], halves[0], lowHalf)
			m.ShiftLanes(halves[1], halves[1], 16)
			m.Store(nth(m, dst, i), m.Result(vm.Or, halves[0], halves[1]))
		}, vm.Floats(dst), vm.Floats(src), vm.Floats(scales))
		m.AddScaled(row, row, stride, 0)
	})
}

func addMagnitudes(m *vm.Machine) {
	row, left, magnitude := m.Arg("rows"), m.Len("rows"), m.Bits(1<<31-1)
	again := m.NewLabel()
	m.Mark(again)
	sums, tops, columns := m.Arg("sums"), m.Arg("tops"), m.Len("sums")
	m.SubReg(left, columns)
	m.Each(columns, 1, func(int) {
		v := m.Result(vm.And, m.Loaded(vm.At(row, 0)), magnitude)
		m.Store(vm.At(sums, 0), m.Result(vm.Add, m.Loaded(vm.At(sums, 0)), v))
		m.Store(vm.At(tops, 0), m.Result(vm.Max, m.Loaded(vm.At(tops, 0)), v))
	}, vm.Floats(row), vm.Floats(sums), vm.Floats(tops))
	m.JumpIf(left, vm.Greater, 0, again)
}
