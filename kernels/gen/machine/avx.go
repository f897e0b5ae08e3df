package machine

import "fmt"

var avx2Target = Target{
	Name: "AVX2", Lanes: 8, Registers: 16, Pairs: true, EstimateBits: 11,
	integers: sequence[Reg](len(x86Names)), rowsPerPointer: 3,
	instructions: func(m *Machine) Instructions { return avx2{avx{x86{m}, "Y", "VRSQRTPS"}} },
}

var avx512Target = Target{
	Name: "AVX512", Lanes: 16, Registers: 32, Pairs: true, EstimateBits: 14,
	integers: sequence[Reg](len(x86Names)), rowsPerPointer: 3,
	instructions: func(m *Machine) Instructions { return avx512{avx{x86{m}, "Z", "VRSQRT14PS"}} },
}

// HalfWidth runs body with vectors of eight lanes. It is for AVX-512, where that is quicker than a mask.
// Only lane-wise arithmetic and whole loads and stores may be used.
func (m *Machine) HalfWidth(body func()) {
	full := m.Instructions
	m.Instructions, m.Lanes = avx512{avx{x86{m}, "Y", "VRSQRT14PS"}}, avx2Target.Lanes
	m.Scope(body)
	m.Instructions, m.Lanes = full, avx512Target.Lanes
}

// avx holds what AVX2 and AVX-512 share.
type avx struct {
	x86
	prefix, rsqrt string
}

func (x avx) name(v Vec) string { return fmt.Sprint(x.prefix, int(v)) }

func (x avx) ternary(op string, dst, a, b Vec) {
	x.m.emit("%s %s, %s, %s", op, x.name(b), x.name(a), x.name(dst))
}

func (x avx) Do(op Op, dst, a, b Vec) { x.ternary("V"+x86Ops[op], dst, a, b) }
func (x avx) MulAdd(acc, a, b Vec)    { x.ternary("VFMADD231PS", acc, a, b) }
func (x avx) MulSub(acc, a, b Vec)    { x.ternary("VFNMADD231PS", acc, a, b) }

func (x avx) Map(op UnaryOp, dst, src Vec) {
	names := map[UnaryOp]string{Copy: "VMOVAPS", EstimateRSqrt: x.rsqrt, ToInt: "VCVTTPS2DQ", ToFloat: "VCVTDQ2PS"}
	x.m.emit("%s %s, %s", names[op], x.name(src), x.name(dst))
}

func (x avx) ShiftLanes(dst, src Vec, bits int) {
	x.m.emit("VPSLLD $%d, %s, %s", bits, x.name(src), x.name(dst))
}

func (x avx) Slide(dst, a, b Vec, n int) {
	x.ternary(fmt.Sprintf("VPALIGNR $%d,", n*FloatSize), dst, b, a)
}

func (x avx) Broadcast(dst Vec, src Addr) {
	x.m.emit("VBROADCASTSS %s, %s", x.address(src), x.name(dst))
}

func (x avx) load(dst Vec, src Addr)       { x.m.emit("VMOVUPS %s, %s", x.address(src), x.name(dst)) }
func (x avx) store(dst Addr, src Vec)      { x.m.emit("VMOVUPS %s, %s", x.name(src), x.address(dst)) }
func (x avx) loadOne(dst Vec, src Addr)    { x.m.emit("VMOVSS %s, X%d", x.address(src), dst) }
func (x avx) StoreOne(dst Addr, src Vec)   { x.m.emit("VMOVSS X%d, %s", src, x.address(dst)) }
func (x avx) StoreGroup(dst Addr, src Vec) { x.m.emit("VMOVUPS X%d, %s", src, x.address(dst)) }
func (x avx) saveFloat(dst slot, src Vec)  { x.m.emit("VMOVSS X%d, %s", src, dst) }

func (x avx) BroadcastGroup(dst Vec, src Addr) {
	broadcast := map[string]string{"Y": "VBROADCASTF128", "Z": "VBROADCASTF32X4"}[x.prefix]
	x.m.emit("%s %s, %s", broadcast, x.address(src), x.name(dst))
}

func (x avx) LoadGroup(dst Vec, group int, src Addr) {
	insert := map[string]string{"Y": "VINSERTF128", "Z": "VINSERTF32X4"}[x.prefix]
	if group == 0 {
		x.m.emit("VMOVUPS %s, X%d", x.address(src), dst)
		return
	}
	x.m.emit("%s $%d, %s, %s, %[4]s", insert, group, x.address(src), x.name(dst))
}

func (x avx) loadBytes(dst Vec, src Addr, single bool) {
	if single {
		x.m.emit("MOVBLZX %s, AX", x.address(src))
		x.m.emit("VMOVD AX, X%d", dst)
		return
	}
	x.m.emit("VPMOVZXBD %s, %s", x.address(src), x.name(dst))
}

func (x avx) leave() {
	x.m.emit("VZEROUPPER")
	x.m.emit("RET")
}

// avx2 takes a vector register for the mask of a partial vector.
type avx2 struct{ avx }

func (x avx2) Splat(dst Vec, src Reg) {
	x.m.emit("VMOVD %s, X%d", x86Names[src], dst)
	x.m.emit("VPBROADCASTD X%d, Y%[1]d", dst)
}

func (x avx2) SelectLess(dst, a, b, yes, no Vec) {
	x.m.Scope(func() {
		less := x.m.Vec()
		x.ternary("VCMPPS $1,", less, a, b)
		x.ternary("VBLENDVPS "+x.name(less)+",", dst, no, yes)
	})
}

func (x avx2) setMask(count Reg) {
	x.m.mask = x.m.Vec()
	x.m.Scope(func() {
		counts := x.m.Vec()
		x.Splat(counts, count)
		x.m.emit("MOVQ $0x0706050403020100, AX")
		x.m.emit("VMOVQ AX, X%d", x.m.mask)
		x.m.emit("VPMOVZXBD X%d, Y%[1]d", x.m.mask)
		x.ternary("VPCMPGTD", x.m.mask, counts, x.m.mask)
	})
}

func (x avx2) loadPartial(dst Vec, src Addr, _ Reg) {
	x.m.emit("VMASKMOVPS %s, Y%d, Y%d", x.address(src), x.m.mask, dst)
}

func (x avx2) storePartial(dst Addr, src Vec, _ Reg) {
	x.m.emit("VMASKMOVPS Y%d, Y%d, %s", src, x.m.mask, x.address(dst))
}

func (x avx2) storeBytes(dst Addr, src Vec, single bool) {
	x.m.Scope(func() {
		high := x.m.Vec()
		x.m.emit("VEXTRACTI128 $1, Y%d, X%d", src, high)
		x.m.emit("VPACKSSDW X%d, X%d, X%[2]d", high, src)
	})
	x.m.emit("VPACKUSWB X%d, X%[1]d, X%[1]d", src)
	if single {
		x.m.emit("VPEXTRB $0, X%d, %s", src, x.address(dst))
		return
	}
	x.m.emit("VMOVQ X%d, %s", src, x.address(dst))
}

func (x avx2) swapGroups(dst, src Vec, _ int) { x.ternary("VPERM2F128 $1,", dst, src, src) }

// avx512 keeps the mask of a partial vector in K1. K2 is scratch.
type avx512 struct{ avx }

func (x avx512) Splat(dst Vec, src Reg) { x.m.emit("VPBROADCASTD %s, Z%d", x86Names[src], dst) }

func (x avx512) SelectLess(dst, a, b, yes, no Vec) {
	x.m.emit("VCMPPS $1, Z%d, Z%d, K2", b, a)
	x.m.emit("VBLENDMPS Z%d, Z%d, K2, Z%d", yes, no, dst)
}

func (x avx512) setMask(count Reg) {
	x.m.emit("MOVL $-1, AX")
	x.m.emit("BZHIL %s, AX, AX", x86Names[count])
	x.m.emit("KMOVW AX, K1")
}

func (x avx512) loadPartial(dst Vec, src Addr, _ Reg) {
	x.m.emit("VMOVUPS.Z %s, K1, Z%d", x.address(src), dst)
}

func (x avx512) storePartial(dst Addr, src Vec, _ Reg) {
	x.m.emit("VMOVUPS Z%d, K1, %s", src, x.address(dst))
}

func (x avx512) storeBytes(dst Addr, src Vec, single bool) {
	x.m.Scope(func() { x.ternary("VPMAXSD", src, src, x.m.Zeros(1)[0]) })
	if single {
		x.m.emit("VPMOVUSDB Z%d, X%[1]d", src)
		x.m.emit("VPEXTRB $0, X%d, %s", src, x.address(dst))
		return
	}
	x.m.emit("VPMOVUSDB Z%d, %s", src, x.address(dst))
}

func (x avx512) swapGroups(dst, src Vec, distance int) {
	order := map[int]string{1: "0xB1", 2: "0x4E", 3: "0x1B"}[distance]
	x.ternary("VSHUFF32X4 $"+order+",", dst, src, src)
}
