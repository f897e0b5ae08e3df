package machine

// MulAddPairs takes each lane of a and b for two int16s, and adds both products to the int32 in acc.
// It needs Target.Pairs.
func (m *Machine) MulAddPairs(acc, a, b Vec) {
	m.Instructions.(interface{ mulAddPairs(acc, a, b Vec) }).mulAddPairs(acc, a, b)
}

func (x sse2) mulAddPairs(acc, a, b Vec) {
	x.ternary("PMADDWL", sse2Scratch, a, b)
	x.binary("PADDL", acc, sse2Scratch)
}

func (x avx2) mulAddPairs(acc, a, b Vec) {
	x.m.Scope(func() {
		products := x.m.Vec()
		x.ternary("VPMADDWD", products, a, b)
		x.ternary("VPADDD", acc, acc, products)
	})
}

// This needs the VNNI extension.
func (x avx512) mulAddPairs(acc, a, b Vec) { x.ternary("VPDPWSSD", acc, a, b) }
