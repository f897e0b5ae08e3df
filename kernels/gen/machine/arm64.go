package machine

var arm64Target = Target{
	Name: "NEON", Lanes: 4, Registers: 32, ByLane: true, InOrder: true, EstimateBits: 8,
	integers: append(sequence[Reg](16), 19, 20, 21, 22, 23, 24, 25), rowsPerPointer: 1,
	instructions: func(m *Machine) Instructions { return arm64{arm{m, "MOVD", "x", 26}} },
}

type arm64 struct{ arm }

var arm64Ops = map[Op]encoding{
	Add: {"fadd", 0x4E20D400}, Sub: {"fsub", 0x4EA0D400}, Mul: {"fmul", 0x6E20DC00},
	Min: {"fmin", 0x4EA0F400}, Max: {"fmax", 0x4E20F400},
	And: {"and", 0x4E201C00}, Or: {"orr", 0x4EA01C00}, Xor: {"eor", 0x6E201C00},
	ZipLow: {"zip1", 0x4E803800}, ZipHigh: {"zip2", 0x4E807800},
}

var arm64UnaryOps = map[UnaryOp]encoding{
	EstimateRSqrt: {"frsqrte", 0x6EA1D800}, ToInt: {"fcvtzs", 0x4EA1B800}, ToFloat: {"scvtf", 0x4E21D800},
}

// fields places the destination and the first source.
func fields[R Reg | Vec](dst Vec, src R) uint32 { return uint32(dst) | uint32(src)<<5 }

func (x arm64) ternary(e encoding, lanes string, dst, a, b Vec) {
	x.word(e.bits|fields(dst, a)|uint32(b)<<16, "%s v%d.%s, v%d.%[3]s, v%[5]d.%[3]s", e.name, dst, lanes, a, b)
}

func (x arm64) unary(e encoding, dst Vec, dstLanes string, src Vec, srcLanes string) {
	x.word(e.bits|fields(dst, src), "%s v%d.%s, v%d.%s", e.name, dst, dstLanes, src, srcLanes)
}

func (x arm64) Shift(dst Reg, bits int) {
	if bits < 0 {
		x.m.emit("ASR $%d, R%d", -bits, dst)
		return
	}
	x.m.emit("LSL $%d, R%d", bits, dst)
}

func (x arm64) countDown(counter Reg, again Label) {
	x.m.emit("SUBS $1, R%d // subs x%[1]d, x%[1]d, #1", counter)
	x.branch(Differs, again)
}

func (x arm64) loadArg(dst Reg, src slot) {
	if src.size == FloatSize {
		x.m.emit("MOVWU %s, R%d", src, dst)
		return
	}
	x.m.emit("MOVD %s, R%d", src, dst)
}

func (x arm64) Do(op Op, dst, a, b Vec) {
	lanes := "4s"
	if op == And || op == Or || op == Xor {
		lanes = "16b"
	}
	x.ternary(arm64Ops[op], lanes, dst, a, b)
}

func (x arm64) Map(op UnaryOp, dst, src Vec) {
	if op == Copy {
		x.Do(Or, dst, src, src)
		return
	}
	x.unary(arm64UnaryOps[op], dst, "4s", src, "4s")
}

func (x arm64) MulAdd(acc, a, b Vec) { x.ternary(encoding{"fmla", 0x4E20CC00}, "4s", acc, a, b) }
func (x arm64) MulSub(acc, a, b Vec) { x.ternary(encoding{"fmls", 0x4EA0CC00}, "4s", acc, a, b) }

func (x arm64) MulAddFactor(acc, a Vec, f Factor) {
	lane := uint32(f.Lane)
	x.word(0x4F801000|fields(acc, a)|uint32(f.Vec)<<16|lane&1<<21|lane>>1<<11,
		"fmla v%d.4s, v%d.4s, v%d.s[%d]", acc, a, f.Vec, lane)
}

func (x arm64) SelectLess(dst, a, b, yes, no Vec) {
	x.m.Scope(func() {
		less := x.m.Vec()
		x.ternary(encoding{"fcmgt", 0x6EA0E400}, "4s", less, b, a)
		x.ternary(encoding{"bsl", 0x6E601C00}, "16b", less, yes, no)
		x.Map(Copy, dst, less)
	})
}

func (x arm64) ShiftLanes(dst, src Vec, bits int) {
	x.word(0x4F205400|fields(dst, src)|uint32(bits)<<16, "shl v%d.4s, v%d.4s, #%d", dst, src, bits)
}

func (x arm64) Slide(dst, a, b Vec, n int) {
	bytes := uint32(n * FloatSize)
	x.word(0x6E000000|fields(dst, a)|uint32(b)<<16|bytes<<11, "ext v%d.16b, v%d.16b, v%d.16b, #%d", dst, a, b, bytes)
}

func (x arm64) Splat(dst Vec, src Reg) {
	x.word(0x4E040C00|fields(dst, src), "dup v%d.4s, w%d", dst, src)
}

func (x arm64) Broadcast(dst Vec, src Addr) {
	p := x.pointer(src)
	x.word(0x4D40C800|fields(dst, p), "ld1r {v%d.4s}, [x%d]", dst, p)
}

func (x arm64) load(dst Vec, src Addr) {
	x.m.emit("FMOVQ %d(R%d), F%d // ldr q%[3]d, [x%[2]d, #%[1]d]", src.offset, src.base, dst)
}

func (x arm64) loadOne(dst Vec, src Addr) {
	x.m.emit("FMOVS %d(R%d), F%d // ldr s%[3]d, [x%[2]d, #%[1]d]", src.offset, src.base, dst)
}

func (x arm64) LoadFactor(dst Vec, src Addr) { x.loadOne(dst, src) }
func (x arm64) store(dst Addr, src Vec)      { x.m.emit("FMOVQ F%d, %d(R%d)", src, dst.offset, dst.base) }
func (x arm64) StoreOne(dst Addr, src Vec)   { x.m.emit("FMOVS F%d, %d(R%d)", src, dst.offset, dst.base) }
func (x arm64) saveFloat(dst slot, src Vec)  { x.m.emit("FMOVS F%d, %s", src, dst) }

func (x arm64) moveLane(e encoding, v Vec, lane int, a Addr) {
	p := x.pointer(a.Plus(lane * FloatSize))
	x.word(e.bits|fields(v, p)|uint32(lane>>1<<30|lane&1<<12), "%s {v%d.s}[%d], [x%d]", e.name, v, lane, p)
}

func (x arm64) loadPartial(dst Vec, src Addr, count Reg) {
	x.Zero(dst)
	x.m.laneByLane(count, func(lane int) { x.moveLane(encoding{"ld1", 0x0D408000}, dst, lane, src) })
}

func (x arm64) storePartial(dst Addr, src Vec, count Reg) {
	x.m.laneByLane(count, func(lane int) { x.moveLane(encoding{"st1", 0x0D008000}, src, lane, dst) })
}

func (x arm64) loadBytes(dst Vec, src Addr, single bool) {
	if single {
		x.m.emit("MOVBU %d(R%d), R%d", src.offset, src.base, x.scratch)
		x.m.emit("FMOVS R%d, F%d", x.scratch, dst)
		return
	}
	x.loadOne(dst, src)
	x.unary(encoding{"uxtl", 0x2F08A400}, dst, "8h", dst, "8b")
	x.unary(encoding{"uxtl", 0x2F10A400}, dst, "4s", dst, "4h")
}

func (x arm64) storeBytes(dst Addr, src Vec, single bool) {
	x.unary(encoding{"sqxtun", 0x2E612800}, src, "4h", src, "4s")
	x.unary(encoding{"uqxtn", 0x2E214800}, src, "8b", src, "8h")
	if single {
		p := x.pointer(dst)
		x.word(0x0D000000|fields(src, p), "st1 {v%d.b}[0], [x%d]", src, p)
		return
	}
	x.StoreOne(dst, src)
}
