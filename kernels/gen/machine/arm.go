package machine

import (
	"fmt"
	"strings"
)

// arm holds what the 32-bit and 64-bit back ends share. Go's assemblers know
// little NEON, so it is written as words. Each word, and each instruction that
// an inner loop uses, carries its standard syntax as a comment for llvm-mc and
// llvm-mca to read.
type arm struct {
	m       *Machine
	move    string // Go's name for moving a register
	prefix  string // of a register in standard syntax
	scratch Reg
}

// encoding is an instruction's name and its bits without operands.
type encoding struct {
	name string
	bits uint32
}

func (x arm) word(bits uint32, format string, args ...any) {
	x.m.emit("WORD $0x%08x // %s", bits, fmt.Sprintf(format, args...))
}

func (x arm) Set(dst Reg, value int)      { x.m.emit("%s $%d, R%d", x.move, value, dst) }
func (x arm) Move(dst, src Reg)           { x.m.emit("%s R%d, R%d", x.move, src, dst) }
func (x arm) AddConst(dst Reg, value int) { x.addConst(dst, dst, value) }
func (x arm) AndConst(dst Reg, value int) { x.m.emit("AND $%d, R%d", value, dst) }
func (x arm) SubReg(dst, src Reg)         { x.m.emit("SUB R%d, R%d", src, dst) }
func (x arm) MulReg(dst, src Reg)         { x.m.emit("MUL R%d, R%d", src, dst) }
func (x arm) LoadInt32(dst Reg, src Addr) { x.m.emit("MOVW %d(R%d), R%d", src.offset, src.base, dst) }
func (x arm) Jump(to Label)               { x.m.emit("B %s", to) }
func (x arm) saveArg(dst slot, src Reg)   { x.m.emit("%s R%d, %s", x.move, src, dst) }
func (x arm) leave()                      { x.m.emit("RET") }

func (x arm) addConst(dst, src Reg, value int) {
	op := "ADD"
	if value < 0 {
		op, value = "SUB", -value
	}
	x.m.emit("%s $%d, R%d, R%d // %s %s%[4]d, %[6]s%[3]d, #%[2]d", op, value, src, dst, strings.ToLower(op), x.prefix)
}

func (x arm) AddScaled(dst, a, b Reg, shift int) {
	if shift == 0 {
		x.m.emit("ADD R%d, R%d, R%d // add %s%[3]d, %[4]s%[2]d, %[4]s%[1]d", b, a, dst, x.prefix)
		return
	}
	x.m.emit("ADD R%d<<%d, R%d, R%d", b, shift, a, dst)
}

func (x arm) JumpIf(a Reg, c Cond, value int, to Label) {
	x.m.emit("CMP $%d, R%d // cmp %s%[2]d, #%[1]d", value, a, x.prefix)
	x.branch(c, to)
}

func (x arm) branch(c Cond, to Label) {
	x.m.emit("B%s %s // b%s %[2]s", c, to, strings.ToLower(string(c)))
}

// pointer returns a register that holds the address.
func (x arm) pointer(a Addr) Reg {
	if a.offset == 0 {
		return a.base
	}
	x.addConst(x.scratch, a.base, a.offset)
	return x.scratch
}

// NEON's vectors are single groups, and it has no masks.
func (x arm) Zero(dst Vec)                       { x.m.Do(Xor, dst, dst, dst) }
func (x arm) LoadGroup(dst Vec, _ int, src Addr) { x.m.load(dst, src) }
func (x arm) BroadcastGroup(dst Vec, src Addr)   { x.m.load(dst, src) }
func (x arm) StoreGroup(dst Addr, src Vec)       { x.m.store(dst, src) }
func (x arm) swapGroups(dst, src Vec, _ int)     { x.m.Map(Copy, dst, src) }
func (x arm) setMask(Reg)                        {}
