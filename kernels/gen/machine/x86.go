package machine

import "fmt"

// x86 holds the integer instructions that SSE2, AVX2 and AVX-512 share. AX is scratch.
type x86 struct{ m *Machine }

var x86Names = []string{"BX", "CX", "DX", "SI", "DI", "R8", "R9", "R10", "R11", "R12", "R13", "R14", "R15"}

// x86Ops names the operations in SSE2. AVX puts a V in front.
var x86Ops = map[Op]string{
	Add: "ADDPS", Sub: "SUBPS", Mul: "MULPS", Min: "MINPS", Max: "MAXPS",
	And: "ANDPS", Or: "ORPS", Xor: "XORPS", ZipLow: "UNPCKLPS", ZipHigh: "UNPCKHPS",
}

func (x86) address(a Addr) string {
	text := fmt.Sprintf("%d(%s)", a.offset, x86Names[a.base])
	if a.scale > 0 {
		text += fmt.Sprintf("(%s*%d)", x86Names[a.index], a.scale)
	}
	return text
}

func (x x86) Set(dst Reg, value int)      { x.m.emit("MOVQ $%d, %s", value, x86Names[dst]) }
func (x x86) Move(dst, src Reg)           { x.m.emit("MOVQ %s, %s", x86Names[src], x86Names[dst]) }
func (x x86) AddConst(dst Reg, value int) { x.m.emit("ADDQ $%d, %s", value, x86Names[dst]) }
func (x x86) AndConst(dst Reg, value int) { x.m.emit("ANDQ $%d, %s", value, x86Names[dst]) }
func (x x86) SubReg(dst, src Reg)         { x.m.emit("SUBQ %s, %s", x86Names[src], x86Names[dst]) }
func (x x86) MulReg(dst, src Reg)         { x.m.emit("IMULQ %s, %s", x86Names[src], x86Names[dst]) }
func (x x86) LoadInt32(dst Reg, src Addr) { x.m.emit("MOVLQSX %s, %s", x.address(src), x86Names[dst]) }
func (x x86) Jump(to Label)               { x.m.emit("JMP %s", to) }
func (x x86) saveArg(dst slot, src Reg)   { x.m.emit("MOVQ %s, %s", x86Names[src], dst) }

func (x x86) AddScaled(dst, a, b Reg, shift int) {
	x.m.emit("LEAQ (%s)(%s*%d), %s", x86Names[a], x86Names[b], 1<<shift, x86Names[dst])
}

func (x x86) Shift(dst Reg, bits int) {
	if bits < 0 {
		x.m.emit("SARQ $%d, %s", -bits, x86Names[dst])
		return
	}
	x.m.emit("SHLQ $%d, %s", bits, x86Names[dst])
}

func (x x86) JumpIf(a Reg, c Cond, value int, to Label) {
	x.m.emit("CMPQ %s, $%d", x86Names[a], value)
	x.m.emit("J%s %s", c, to)
}

func (x x86) countDown(counter Reg, again Label) {
	x.m.emit("DECQ %s", x86Names[counter])
	x.m.emit("JNE %s", again)
}

func (x x86) loadArg(dst Reg, src slot) {
	if src.size == FloatSize {
		x.m.emit("MOVL %s, %s", src, x86Names[dst])
		return
	}
	x.m.emit("MOVQ %s, %s", src, x86Names[dst])
}

// A factor is a broadcast on x86.
func (x x86) LoadFactor(dst Vec, src Addr)      { x.m.Broadcast(dst, src) }
func (x x86) MulAddFactor(acc, a Vec, f Factor) { x.m.MulAdd(acc, a, f.Vec) }
func (x x86) Zero(dst Vec)                      { x.m.Do(Xor, dst, dst, dst) }
