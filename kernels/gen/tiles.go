package main

import vm "glimpse/kernels/gen/machine"

var tileKernels = []vm.Kernel{
	{Name: "blendTiles", Signature: "(dst *[64]byte, tiles *[64][64]float32, terms []Term, base float32)", Body: blendTiles},
}

// blendTiles keeps as much of the sum in registers as leaves room for the loads.
func blendTiles(m *vm.Machine) {
	const tileShift, termBytes = 8, 8
	vectors := 64 / m.Lanes
	each := vectors
	if each+unroll+1 > m.Registers {
		each /= 2
	}
	for first := 0; first < vectors; first += each {
		m.Scope(func() {
			dst, tiles, term := m.Arg("dst"), m.Arg("tiles"), m.Arg("terms")
			sums := append(m.Vecs(each-1), m.FloatArg("base"))
			for _, sum := range sums[:each-1] {
				m.Map(vm.Copy, sum, sums[each-1])
			}
			m.Loop(m.Len("terms"), 1, func() {
				tile, weight, loaded := m.Reg(), m.Vec(), m.Vecs(unroll)
				m.LoadInt32(tile, vm.At(term, 0))
				m.Broadcast(weight, vm.At(term, 4))
				m.AndConst(tile, 63)
				m.Shift(tile, tileShift)
				m.AddScaled(tile, tiles, tile, 0)
				for i := 0; i < each; i += unroll {
					for k, v := range loaded {
						m.Load(v, nth(m, tile, first+i+k))
					}
					for k, v := range loaded {
						m.MulAdd(sums[i+k], v, weight)
					}
				}
				m.AddConst(term, termBytes)
			})
			for i, sum := range sums {
				m.StoreBytes(vm.At(dst, (first+i)*m.Lanes), sum)
			}
		})
	}
}
