package main

import vm "glimpse/kernels/gen/machine"

var choleskyKernels = []vm.Kernel{
	{Name: "factorFour", Signature: "(rows []float32, diagonal, cols, stride int)", Body: factorFour},
}

// factorFour factors the 4×4 block on the diagonal with each number in a whole
// vector, and then has all that it needs to finish the four rows in one pass.
func factorFour(m *vm.Machine) {
	const n = 4
	stride := m.Stride("stride")
	var u [n][n]vm.Vec // above the diagonal, and on it the reciprocals
	// reduce takes the earlier rows from v, which lies in row i.
	reduce := func(v vm.Vec, i int, above func(k int) vm.Vec) {
		for k := range i {
			m.MulSub(v, u[k][i], above(k))
		}
	}
	corner := m.Arg("rows")
	m.AddScaled(corner, corner, m.Arg("diagonal"), 2)
	for i := range n {
		for j := i; j < n; j++ {
			u[i][j] = m.Vec()
			m.Broadcast(u[i][j], vm.At(corner, j*vm.FloatSize))
			reduce(u[i][j], i, func(k int) vm.Vec { return u[k][j] })
			if j > i {
				m.Do(vm.Mul, u[i][j], u[i][j], u[i][i])
				continue
			}
			m.Scope(func() {
				pivot := m.Vec()
				m.Map(vm.Copy, pivot, u[i][i])
				m.RSqrt(u[i][i], pivot, 22)
			})
		}
		m.AddScaled(corner, corner, stride, 0)
	}
	rows := m.Rows(m.Arg("rows"), stride, n)
	m.Each(m.Arg("cols"), 1, func(int) {
		v := m.Vecs(n)
		for i := range n {
			m.Load(v[i], rows.At(i))
		}
		for i := range n {
			reduce(v[i], i, func(k int) vm.Vec { return v[k] })
			m.Do(vm.Mul, v[i], v[i], u[i][i])
			m.Store(rows.At(i), v[i])
		}
	}, rows.Streams()...)
}
