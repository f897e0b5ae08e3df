package machine

var armv7Target = Target{
	Name: "NEON", Lanes: 4, Registers: 16, ByLane: true, InOrder: true, EstimateBits: 8,
	integers: append(sequence[Reg](10), 12), rowsPerPointer: 1,
	instructions: func(m *Machine) Instructions { return armv7{arm{m, "MOVW", "r", 11}} },
}

// armv7 uses only what every NEON has, so its multiply-add is not fused.
// Vector n is the pair of doublewords 2n and 2n+1.
type armv7 struct{ arm }

var armv7Ops = map[Op]encoding{
	Add: {"vadd.f32", 0xF2000D00}, Sub: {"vsub.f32", 0xF2200D00}, Mul: {"vmul.f32", 0xF3000D10},
	Min: {"vmin.f32", 0xF2200F00}, Max: {"vmax.f32", 0xF2000F00},
	And: {"vand", 0xF2000110}, Or: {"vorr", 0xF2200110}, Xor: {"veor", 0xF3000110},
}

var armv7UnaryOps = map[UnaryOp]encoding{
	EstimateRSqrt: {"vrsqrte.f32", 0xF3BB0580}, ToInt: {"vcvt.s32.f32", 0xF3BB0700}, ToFloat: {"vcvt.f32.s32", 0xF3BB0600},
}

// quad marks an instruction as working on whole vectors.
const quad = 1 << 6

// These place a doubleword in the manual's fields D:Vd, N:Vn and M:Vm.
func fieldD(d Vec) uint32 { return uint32(d&15<<12 | d>>4<<22) }
func fieldN(d Vec) uint32 { return uint32(d&15<<16 | d>>4<<7) }
func fieldM(d Vec) uint32 { return uint32(d&15 | d>>4<<5) }

func (x armv7) ternary(e encoding, dst, a, b Vec) {
	x.word(e.bits|quad|fieldD(2*dst)|fieldN(2*a)|fieldM(2*b), "%s q%d, q%d, q%d", e.name, dst, a, b)
}

func (x armv7) unary(e encoding, dst, src Vec) {
	x.word(e.bits|quad|fieldD(2*dst)|fieldM(2*src), "%s q%d, q%d", e.name, dst, src)
}

func (x armv7) Shift(dst Reg, bits int) {
	if bits < 0 {
		x.m.emit("SRA $%d, R%d", -bits, dst)
		return
	}
	x.m.emit("SLL $%d, R%d", bits, dst)
}

func (x armv7) countDown(counter Reg, again Label) {
	x.m.emit("SUB.S $1, R%d // subs r%[1]d, r%[1]d, #1", counter)
	x.branch(Differs, again)
}

func (x armv7) loadArg(dst Reg, src slot) { x.m.emit("MOVW %s, R%d", src, dst) }

func (x armv7) saveFloat(dst slot, src Vec) {
	x.word(0xEE100B10|fieldN(2*src)|uint32(x.scratch)<<12, "vmov.32 r%d, d%d[0]", x.scratch, 2*src)
	x.saveArg(dst, x.scratch)
}

func (x armv7) Do(op Op, dst, a, b Vec) {
	switch op {
	case ZipLow:
		x.zip(dst, 2*a, 2*b)
	case ZipHigh:
		x.zip(dst, 2*a+1, 2*b+1)
	default:
		x.ternary(armv7Ops[op], dst, a, b)
	}
}

// zip interleaves the doublewords a and b.
func (x armv7) zip(dst, a, b Vec) {
	move := func(to, from Vec) {
		x.word(armv7Ops[Or].bits|fieldD(to)|fieldN(from)|fieldM(from), "vorr d%d, d%d, d%[2]d", to, from)
	}
	low, high := 2*dst, 2*dst+1
	if b == low {
		move(high, b)
		move(low, a)
	} else {
		move(low, a)
		move(high, b)
	}
	x.word(0xF3BA0080|fieldD(low)|fieldM(high), "vtrn.32 d%d, d%d", low, high)
}

func (x armv7) Map(op UnaryOp, dst, src Vec) {
	if op == Copy {
		x.Do(Or, dst, src, src)
		return
	}
	x.unary(armv7UnaryOps[op], dst, src)
}

func (x armv7) MulAdd(acc, a, b Vec) { x.ternary(encoding{"vmla.f32", 0xF2000D10}, acc, a, b) }
func (x armv7) MulSub(acc, a, b Vec) { x.ternary(encoding{"vmls.f32", 0xF2200D10}, acc, a, b) }

func (x armv7) MulAddFactor(acc, a Vec, f Factor) {
	d, lane := 2*f.Vec+Vec(f.Lane/2), uint32(f.Lane%2)
	if d > 15 {
		panic("a factor must be in one of the first eight vectors")
	}
	x.word(0xF3A00140|fieldD(2*acc)|fieldN(2*a)|uint32(d)|lane<<5, "vmla.f32 q%d, q%d, d%d[%d]", acc, a, d, lane)
}

func (x armv7) SelectLess(dst, a, b, yes, no Vec) {
	x.m.Scope(func() {
		less := x.m.Vec()
		x.ternary(encoding{"vcgt.f32", 0xF3200E00}, less, b, a)
		x.ternary(encoding{"vbsl", 0xF3100110}, less, yes, no)
		x.Map(Copy, dst, less)
	})
}

func (x armv7) ShiftLanes(dst, src Vec, bits int) {
	x.word(0xF2A00510|quad|fieldD(2*dst)|fieldM(2*src)|uint32(bits)<<16, "vshl.i32 q%d, q%d, #%d", dst, src, bits)
}

func (x armv7) Slide(dst, a, b Vec, n int) {
	bytes := uint32(n * FloatSize)
	x.word(0xF2B00000|quad|fieldD(2*dst)|fieldN(2*a)|fieldM(2*b)|bytes<<8, "vext.8 q%d, q%d, q%d, #%d", dst, a, b, bytes)
}

func (x armv7) Splat(dst Vec, src Reg) {
	x.word(0xEEA00B10|fieldN(2*dst)|uint32(src)<<12, "vdup.32 q%d, r%d", dst, src)
}

// transfer loads or stores from doubleword d on. The format takes d, d+1 and the pointer.
func (x armv7) transfer(bits uint32, format string, d Vec, a Addr) {
	p := x.pointer(a)
	x.word(bits|fieldD(d)|uint32(p)<<16, format+", [r%[3]d]", d, d+1, p)
}

func (x armv7) load(dst Vec, src Addr)  { x.transfer(0xF4200A8F, "vld1.32 {d%d, d%d}", 2*dst, src) }
func (x armv7) store(dst Addr, src Vec) { x.transfer(0xF4000A8F, "vst1.32 {d%d, d%d}", 2*src, dst) }

func (x armv7) Broadcast(dst Vec, src Addr) {
	x.transfer(0xF4A00CAF, "vld1.32 {d%d[], d%d[]}", 2*dst, src)
}

func (x armv7) LoadFactor(dst Vec, src Addr) { x.transfer(0xF4A00C8F, "vld1.32 {d%d[]}", 2*dst, src) }

func (x armv7) moveLane(e encoding, v Vec, lane int, a Addr) {
	format := e.name + []string{" {d%d[0]}", " {d%d[1]}"}[lane%2]
	x.transfer(e.bits|uint32(lane%2)<<7, format, 2*v+Vec(lane/2), a.Plus(lane*FloatSize))
}

var (
	armv7LoadLane  = encoding{"vld1.32", 0xF4A0080F}
	armv7StoreLane = encoding{"vst1.32", 0xF480080F}
)

func (x armv7) StoreOne(dst Addr, src Vec) { x.moveLane(armv7StoreLane, src, 0, dst) }

func (x armv7) loadOne(dst Vec, src Addr) {
	x.Zero(dst)
	x.moveLane(armv7LoadLane, dst, 0, src)
}

func (x armv7) loadPartial(dst Vec, src Addr, count Reg) {
	x.Zero(dst)
	x.m.laneByLane(count, func(lane int) { x.moveLane(armv7LoadLane, dst, lane, src) })
}

func (x armv7) storePartial(dst Addr, src Vec, count Reg) {
	x.m.laneByLane(count, func(lane int) { x.moveLane(armv7StoreLane, src, lane, dst) })
}

func (x armv7) loadBytes(dst Vec, src Addr, single bool) {
	if single {
		x.Zero(dst)
		x.transfer(0xF4A0000F, "vld1.8 {d%d[0]}", 2*dst, src)
		return
	}
	x.LoadFactor(dst, src)
	x.word(0xF3880A10|fieldD(2*dst)|fieldM(2*dst), "vmovl.u8 q%d, d%d", dst, 2*dst)
	x.word(0xF3900A10|fieldD(2*dst)|fieldM(2*dst), "vmovl.u16 q%d, d%d", dst, 2*dst)
}

func (x armv7) storeBytes(dst Addr, src Vec, single bool) {
	x.word(0xF3B60240|fieldD(2*src)|fieldM(2*src), "vqmovun.s32 d%d, q%d", 2*src, src)
	x.word(0xF3B202C0|fieldD(2*src)|fieldM(2*src), "vqmovn.u16 d%d, q%d", 2*src, src)
	if single {
		x.transfer(0xF480000F, "vst1.8 {d%d[0]}", 2*src, dst)
		return
	}
	x.StoreOne(dst, src)
}
