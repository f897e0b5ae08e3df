package main

import vm "glimpse/kernels/gen/machine"

var vectorKernels = []vm.Kernel{
	{Name: "dot", Signature: "(x, y []float32) float32", Body: dot},
	{Name: "combine", Signature: "(dst, x, y []float32, alpha, beta float32)", Body: combine},
	{Name: "largest", Signature: "(x []float32) float32", Body: largest},
	{Name: "copyRows", Signature: "(dst, src []float32, rows, cols, dstStride, srcStride int)", Body: copyRows},
	{Name: "scaleRows", Signature: "(dst, src, factors []float32, cols, dstStride, srcStride int)", Body: scaleRows},
	{Name: "gatherRows", Signature: "(dst, src, centre, factors []float32, rows []int, dstStride, srcStride int)", Body: gatherRows},
	{Name: "rowDots", Signature: "(dst, a, x []float32, stride int)", Body: perRow((*vm.Machine).MulAdd)},
	{Name: "rowDistances", Signature: "(dst, a, x []float32, stride int)", Body: perRow(addSquaredDifference)},
}

// unroll is enough independent vectors to hide the latency of an addition.
const unroll = 4

// nth addresses the i-th vector past p.
func nth(m *vm.Machine, p vm.Reg, i int) vm.Addr { return vm.At(p, i*m.VecSize()) }

func dot(m *vm.Machine) {
	x, y, sums := m.Arg("x"), m.Arg("y"), m.Zeros(unroll)
	m.Each(m.Len("x"), unroll, func(i int) {
		m.MulAdd(sums[i], m.Loaded(nth(m, x, i)), m.Loaded(nth(m, y, i)))
	}, vm.Floats(x), vm.Floats(y))
	m.Fold(vm.Add, m.Combine(vm.Add, sums))
	m.SaveFloat("ret", sums[0])
}

func combine(m *vm.Machine) {
	dst, x, y := m.Arg("dst"), m.Arg("x"), m.Arg("y")
	alpha, beta := m.FloatArg("alpha"), m.FloatArg("beta")
	m.Each(m.Len("dst"), unroll, func(i int) {
		first, sum := m.Loaded(nth(m, x, i)), m.Loaded(nth(m, y, i))
		m.Do(vm.Mul, sum, sum, beta)
		m.MulAdd(sum, first, alpha)
		m.Store(nth(m, dst, i), sum)
	}, vm.Floats(dst), vm.Floats(x), vm.Floats(y))
}

func largest(m *vm.Machine) {
	x, tops, magnitude := m.Arg("x"), m.Zeros(unroll), m.Bits(1<<31-1)
	m.Each(m.Len("x"), unroll, func(i int) {
		v := m.Loaded(nth(m, x, i))
		m.Do(vm.And, v, v, magnitude)
		m.Do(vm.Max, tops[i], tops[i], v)
	}, vm.Floats(x))
	m.Fold(vm.Max, m.Combine(vm.Max, tops))
	m.SaveFloat("ret", tops[0])
}

// mapRows stores each vector of src in dst, after the change that startRow returns.
func mapRows(m *vm.Machine, rows vm.Reg, startRow func() (change func(vm.Vec))) {
	dstRow, srcRow, dstStride, srcStride := m.Arg("dst"), m.Arg("src"), m.Stride("dstStride"), m.Stride("srcStride")
	m.Loop(rows, 1, func() {
		dst, src, change := m.Clone(dstRow), m.Clone(srcRow), startRow()
		m.Each(m.Arg("cols"), unroll, func(i int) {
			v := m.Loaded(nth(m, src, i))
			change(v)
			m.Store(nth(m, dst, i), v)
		}, vm.Floats(dst), vm.Floats(src))
		m.AddScaled(dstRow, dstRow, dstStride, 0)
		m.AddScaled(srcRow, srcRow, srcStride, 0)
	})
}

func copyRows(m *vm.Machine) {
	mapRows(m, m.Arg("rows"), func() func(vm.Vec) { return func(vm.Vec) {} })
}

func scaleRows(m *vm.Machine) {
	factors := m.Arg("factors")
	mapRows(m, m.Len("factors"), func() func(vm.Vec) {
		factor := m.Vec()
		m.Broadcast(factor, vm.At(factors, 0))
		m.AddConst(factors, vm.FloatSize)
		return func(v vm.Vec) { m.Do(vm.Mul, v, v, factor) }
	})
}

func gatherRows(m *vm.Machine) {
	dstRow, factors, rows := m.Arg("dst"), m.Arg("factors"), m.Arg("rows")
	dstStride, srcStride := m.Stride("dstStride"), m.Stride("srcStride")
	m.Loop(m.Len("rows"), 1, func() {
		dst, src, centre, factor := m.Clone(dstRow), m.Reg(), m.Arg("centre"), m.Vec()
		m.LoadInt32(src, vm.At(rows, 0)) // The low half of an int comes first on every target.
		m.MulReg(src, srcStride)
		m.Scope(func() { m.AddScaled(src, src, m.Arg("src"), 0) })
		m.Broadcast(factor, vm.At(factors, 0))
		m.Each(m.Len("centre"), unroll, func(i int) {
			v := m.Loaded(nth(m, src, i))
			m.Do(vm.Sub, v, v, m.Loaded(nth(m, centre, i)))
			m.Do(vm.Mul, v, v, factor)
			m.Store(nth(m, dst, i), v)
		}, vm.Floats(dst), vm.Floats(src), vm.Floats(centre))
		m.AddConst(factors, vm.FloatSize)
		m.AddConst(rows, m.IntSize)
		m.AddScaled(dstRow, dstRow, dstStride, 0)
	})
}

func addSquaredDifference(m *vm.Machine, sum, row, x vm.Vec) {
	m.Do(vm.Sub, row, row, x)
	m.MulAdd(sum, row, row)
}

// perRow sums a term over each row of a and x. Four rows share the loads of x, and one reduction.
func perRow(add func(m *vm.Machine, sum, row, x vm.Vec)) func(*vm.Machine) {
	return func(m *vm.Machine) {
		dst, a, stride, left := m.Arg("dst"), m.Arg("a"), m.Stride("stride"), m.Len("dst")
		sumRows := func(count int) []vm.Vec {
			sums, rows, x := m.Zeros(count), m.Rows(m.Clone(a), stride, count), m.Arg("x")
			m.Each(m.Len("x"), 2, func(i int) {
				shared, loaded := m.Loaded(nth(m, x, i)), m.Vecs(count)
				for r, v := range loaded {
					m.Load(v, rows.At(r).Plus(i*m.VecSize()))
				}
				for r, v := range loaded {
					add(m, sums[r], v, shared)
				}
			}, append(rows.Streams(), vm.Floats(x))...)
			return sums
		}
		m.Loop(left, vm.GroupLanes, func() {
			sums := sumRows(vm.GroupLanes)
			m.Transpose(sums)
			m.FoldGroups(vm.Add, m.Combine(vm.Add, sums))
			m.StoreGroup(vm.At(dst, 0), sums[0])
			m.AddConst(dst, vm.GroupLanes*vm.FloatSize)
			m.AddScaled(a, a, stride, 2)
		})
		m.Loop(left, 1, func() {
			sum := sumRows(1)[0]
			m.Fold(vm.Add, sum)
			m.StoreOne(vm.At(dst, 0), sum)
			m.AddConst(dst, vm.FloatSize)
			m.AddScaled(a, a, stride, 0)
		})
	}
}
