package machine

var sse2Target = Target{
	Name: "SSE2", Lanes: 4, Registers: 15, Pairs: true, EstimateBits: 11,
	integers: sequence[Reg](len(x86Names)), rowsPerPointer: 3,
	instructions: func(m *Machine) Instructions { return sse2{x86{m}} },
}

// sse2 has two-operand instructions, and no masks or fused multiply-add.
type sse2 struct{ x86 }

const sse2Scratch Vec = 15

func (x sse2) binary(op string, dst, src Vec) { x.m.emit("%s X%d, X%d", op, src, dst) }

func (x sse2) copy(dst, src Vec) {
	if dst != src {
		x.binary("MOVAPS", dst, src)
	}
}

func (x sse2) ternary(op string, dst, a, b Vec) {
	if dst == b && dst != a {
		x.copy(sse2Scratch, b)
		b = sse2Scratch
	}
	x.copy(dst, a)
	x.binary(op, dst, b)
}

func (x sse2) Do(op Op, dst, a, b Vec) { x.ternary(x86Ops[op], dst, a, b) }

func (x sse2) MulAdd(acc, a, b Vec) {
	x.Do(Mul, sse2Scratch, a, b)
	x.Do(Add, acc, acc, sse2Scratch)
}

func (x sse2) MulSub(acc, a, b Vec) {
	x.Do(Mul, sse2Scratch, a, b)
	x.Do(Sub, acc, acc, sse2Scratch)
}

func (x sse2) Map(op UnaryOp, dst, src Vec) {
	x.binary(map[UnaryOp]string{Copy: "MOVAPS", EstimateRSqrt: "RSQRTPS", ToInt: "CVTTPS2PL", ToFloat: "CVTPL2PS"}[op], dst, src)
}

func (x sse2) SelectLess(dst, a, b, yes, no Vec) {
	x.m.Scope(func() {
		change := x.m.Result(Xor, yes, no)
		x.copy(sse2Scratch, a)
		x.m.emit("CMPPS X%d, X%d, $1", b, sse2Scratch)
		x.Do(And, change, change, sse2Scratch)
		x.Do(Xor, dst, no, change)
	})
}

func (x sse2) ShiftLanes(dst, src Vec, bits int) {
	x.copy(dst, src)
	x.m.emit("PSLLL $%d, X%d", bits, dst)
}

func (x sse2) Slide(dst, a, b Vec, n int) {
	if a == b {
		x.m.emit("PSHUFL $%d, X%d, X%d", 0xE4E4>>(2*n)&0xFF, a, dst)
		return
	}
	x.copy(sse2Scratch, b)
	x.m.emit("PSLLO $%d, X%d", (GroupLanes-n)*FloatSize, sse2Scratch)
	x.copy(dst, a)
	x.m.emit("PSRLO $%d, X%d", n*FloatSize, dst)
	x.binary("POR", dst, sse2Scratch)
}

func (x sse2) Splat(dst Vec, src Reg) {
	x.m.emit("MOVL %s, X%d", x86Names[src], dst)
	x.binary("PSHUFL $0,", dst, dst)
}

func (x sse2) Broadcast(dst Vec, src Addr) {
	x.loadOne(dst, src)
	x.binary("SHUFPS $0,", dst, dst)
}

func (x sse2) load(dst Vec, src Addr)             { x.m.emit("MOVUPS %s, X%d", x.address(src), dst) }
func (x sse2) store(dst Addr, src Vec)            { x.m.emit("MOVUPS X%d, %s", src, x.address(dst)) }
func (x sse2) loadOne(dst Vec, src Addr)          { x.m.emit("MOVSS %s, X%d", x.address(src), dst) }
func (x sse2) StoreOne(dst Addr, src Vec)         { x.m.emit("MOVSS X%d, %s", src, x.address(dst)) }
func (x sse2) saveFloat(dst slot, src Vec)        { x.m.emit("MOVSS X%d, %s", src, dst) }
func (x sse2) LoadGroup(dst Vec, _ int, src Addr) { x.load(dst, src) }
func (x sse2) BroadcastGroup(dst Vec, src Addr)   { x.load(dst, src) }
func (x sse2) StoreGroup(dst Addr, src Vec)       { x.store(dst, src) }
func (x sse2) swapGroups(dst, src Vec, _ int)     { x.copy(dst, src) }
func (x sse2) setMask(Reg)                        {}
func (x sse2) leave()                             { x.m.emit("RET") }

func (x sse2) loadPartial(dst Vec, src Addr, count Reg) {
	x.m.laneByLane(count, func(lane int) {
		if lane == 0 {
			x.loadOne(dst, src)
			return
		}
		x.loadOne(sse2Scratch, src.Plus(lane*FloatSize))
		x.binary(map[int]string{1: "UNPCKLPS", 2: "MOVLHPS"}[lane], dst, sse2Scratch)
	})
}

func (x sse2) storePartial(dst Addr, src Vec, count Reg) {
	x.m.laneByLane(count, func(lane int) {
		x.Slide(sse2Scratch, src, src, lane)
		x.StoreOne(dst.Plus(lane*FloatSize), sse2Scratch)
	})
}

func (x sse2) loadBytes(dst Vec, src Addr, single bool) {
	if single {
		x.m.emit("MOVBLZX %s, AX", x.address(src))
		x.m.emit("MOVL AX, X%d", dst)
		return
	}
	x.loadOne(dst, src)
	x.Zero(sse2Scratch)
	x.binary("PUNPCKLBW", dst, sse2Scratch)
	x.binary("PUNPCKLWL", dst, sse2Scratch)
}

func (x sse2) storeBytes(dst Addr, src Vec, single bool) {
	x.binary("PACKSSLW", src, src)
	x.binary("PACKUSWB", src, src)
	if single {
		x.m.emit("MOVL X%d, AX", src)
		x.m.emit("MOVB AX, %s", x.address(dst))
		return
	}
	x.StoreOne(dst, src)
}
