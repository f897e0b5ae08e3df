// Package machine is a small abstract vector machine. A kernel is written once
// against it, and each back end turns the calls into Go assembly.
//
// Destinations come first, and may be the same register as any source.
// Addresses and strides count bytes.
package machine

import (
	"fmt"
	"slices"
)

const (
	// FloatSize is the size of a lane in bytes.
	FloatSize = 4
	// GroupLanes is the size of a group: the lanes that every back end shuffles cheaply.
	GroupLanes = 4
)

// Reg is an integer or pointer register. Every target has at least 11.
type Reg int

// Vec is a vector register. Every target has at least 15.
type Vec int

// Label is a place to jump to.
type Label string

// Addr is a place in memory. Make one with [At] or [Rows.At].
type Addr struct {
	base   Reg
	offset int
	index  Reg
	scale  int // 0 without an index
}

// At is the address offset bytes past p.
func At(p Reg, offset int) Addr { return Addr{base: p, offset: offset} }

// Plus moves the address on by some bytes.
func (a Addr) Plus(bytes int) Addr {
	a.offset += bytes
	return a
}

// Cond compares signed integers. Its value is the suffix of a branch.
type Cond string

// The conditions.
const (
	Less    Cond = "LT"
	AtLeast Cond = "GE"
	Equal   Cond = "EQ"
	Differs Cond = "NE"
	Greater Cond = "GT"
)

// Op is a lane-wise operation of two vectors, for [Instructions.Do].
type Op int

// The binary operations. Min and Max of a NaN differ between targets.
const (
	Add Op = iota
	Sub
	Mul
	Min
	Max
	And
	Or
	Xor
	ZipLow  // a0 b0 a1 b1 in each group
	ZipHigh // a2 b2 a3 b3 in each group
)

// UnaryOp is a lane-wise operation of one vector, for [Instructions.Map].
type UnaryOp int

// The unary operations.
const (
	Copy          UnaryOp = iota
	EstimateRSqrt         // 1/√x to Target.EstimateBits
	ToInt                 // rounds towards zero
	ToFloat
)

// Factor is one number, held as the target multiplies by it fastest.
type Factor struct {
	Vec  Vec
	Lane int
}

// Instructions is what a back end provides.
type Instructions interface {
	Set(dst Reg, value int)
	Move(dst, src Reg)
	AddConst(dst Reg, value int)
	AndConst(dst Reg, value int)
	// AddScaled sets dst = a + b<<shift, for shifts up to 3.
	AddScaled(dst, a, b Reg, shift int)
	SubReg(dst, src Reg)
	MulReg(dst, src Reg)
	// Shift shifts left, or right if bits is negative.
	Shift(dst Reg, bits int)
	// LoadInt32 loads a signed 32-bit integer.
	LoadInt32(dst Reg, src Addr)
	JumpIf(a Reg, c Cond, value int, to Label)
	Jump(to Label)

	Zero(dst Vec)
	// Splat copies the low 32 bits of src to every lane.
	Splat(dst Vec, src Reg)
	// Broadcast loads one number into every lane.
	Broadcast(dst Vec, src Addr)
	// BroadcastGroup loads four numbers into every group.
	BroadcastGroup(dst Vec, src Addr)
	// LoadGroup loads one group of dst. Load group 0 first: it may clear the others.
	LoadGroup(dst Vec, group int, src Addr)
	// StoreGroup stores group 0.
	StoreGroup(dst Addr, src Vec)
	// StoreOne stores lane 0.
	StoreOne(dst Addr, src Vec)
	Do(op Op, dst, a, b Vec)
	Map(op UnaryOp, dst, src Vec)
	// MulAdd adds a·b to acc, and MulSub subtracts it.
	MulAdd(acc, a, b Vec)
	MulSub(acc, a, b Vec)
	// LoadFactor loads Factor{dst, 0}. Get dst from [Machine.FactorVec].
	LoadFactor(dst Vec, src Addr)
	// MulAddFactor adds a·f to acc. Lanes past 0 need Target.ByLane.
	MulAddFactor(acc, a Vec, f Factor)
	// SelectLess sets dst to yes where a < b, and to no elsewhere.
	SelectLess(dst, a, b, yes, no Vec)
	// ShiftLanes shifts the bits of each lane left.
	ShiftLanes(dst, src Vec, bits int)
	// Slide sets each group of dst to lanes n to n+3 of a's group followed by b's.
	Slide(dst, a, b Vec, n int)

	// StoreMeans stores half a vector of bytes: the rounded mean of each 2×2 block of
	// bytes in above and below, which it overwrites.
	StoreMeans(dst Addr, above, below Vec)

	loadArg(dst Reg, src slot)
	saveArg(dst slot, src Reg)
	saveFloat(dst slot, src Vec)
	countDown(counter Reg, again Label)
	load(dst Vec, src Addr)
	store(dst Addr, src Vec)
	// loadOne loads lane 0 and clears the others.
	loadOne(dst Vec, src Addr)
	setMask(count Reg)
	loadPartial(dst Vec, src Addr, count Reg)
	storePartial(dst Addr, src Vec, count Reg)
	loadBytes(dst Vec, src Addr, single bool)
	storeBytes(dst Addr, src Vec, single bool)
	// swapGroups exchanges each group g with group g xor distance.
	swapGroups(dst, src Vec, distance int)
	leave()
}

// extent is how much of a vector loads and stores touch.
type extent int

const (
	whole extent = iota
	partial
	single
)

// Machine writes one kernel for one target.
type Machine struct {
	Target
	Instructions
	// IntSize is the size of an int in bytes.
	IntSize int

	frame    frame
	lines    []string
	labels   int
	freeRegs []Reg
	freeVecs []Vec
	extent   extent
	count    Reg // of the lanes in a partial vector
	mask     Vec // of those lanes, on AVX2
}

func (m *Machine) emit(format string, args ...any) {
	m.lines = append(m.lines, "\t"+fmt.Sprintf(format, args...))
}

// Comment writes a comment into the assembly.
func (m *Machine) Comment(text string) { m.emit("// %s", text) }

// VecSize is the size of a vector in bytes.
func (m *Machine) VecSize() int { return m.Lanes * FloatSize }

// Reg takes a free integer register.
func (m *Machine) Reg() Reg {
	if len(m.freeRegs) == 0 {
		panic("out of integer registers")
	}
	r := m.freeRegs[0]
	m.freeRegs = m.freeRegs[1:]
	return r
}

// Clone takes a free register and copies src to it.
func (m *Machine) Clone(src Reg) Reg {
	r := m.Reg()
	m.Move(r, src)
	return r
}

// Vec takes a free vector register. SelectLess, Fold, Partial and the like
// borrow one or two more.
func (m *Machine) Vec() Vec { return m.takeVec(len(m.freeVecs) - 1) }

// FactorVec takes a vector register that can hold factors: on ARMv7 only the first eight can.
func (m *Machine) FactorVec() Vec { return m.takeVec(0) }

func (m *Machine) takeVec(i int) Vec {
	if len(m.freeVecs) == 0 {
		panic("out of vector registers")
	}
	v := m.freeVecs[i]
	m.freeVecs = slices.Delete(m.freeVecs, i, i+1)
	return v
}

// Vecs takes n vector registers.
func (m *Machine) Vecs(n int) []Vec {
	vecs := make([]Vec, n)
	for i := range vecs {
		vecs[i] = m.Vec()
	}
	return vecs
}

// Zeros takes n vector registers and clears them.
func (m *Machine) Zeros(n int) []Vec {
	vecs := m.Vecs(n)
	for _, v := range vecs {
		m.Zero(v)
	}
	return vecs
}

// Scope runs body, and then frees every register that it took.
func (m *Machine) Scope(body func()) {
	regs, vecs := slices.Clone(m.freeRegs), slices.Clone(m.freeVecs)
	body()
	m.freeRegs, m.freeVecs = regs, vecs
}

// Arg loads an int argument, the bits of a float32, or the address of a slice or pointer.
func (m *Machine) Arg(name string) Reg {
	r := m.Reg()
	m.Reload(r, name)
	return r
}

// Len loads the length of a slice argument.
func (m *Machine) Len(name string) Reg { return m.Arg(name + "_len") }

// Stride loads an int argument that counts float32s, as bytes.
func (m *Machine) Stride(name string) Reg {
	r := m.Arg(name)
	m.Shift(r, 2)
	return r
}

// Reload loads an argument into dst.
func (m *Machine) Reload(dst Reg, name string) { m.loadArg(dst, m.frame.slot(name)) }

// Save overwrites an argument, which so serves as a spare register, or sets an int result.
func (m *Machine) Save(name string, src Reg) { m.saveArg(m.frame.slot(name), src) }

// SaveFloat sets a float32 result to lane 0. An unnamed result is called "ret".
func (m *Machine) SaveFloat(name string, src Vec) { m.saveFloat(m.frame.slot(name), src) }

// FloatArg takes a vector and fills it with a float32 argument.
func (m *Machine) FloatArg(name string) Vec {
	v := m.Vec()
	m.Scope(func() { m.Splat(v, m.Arg(name)) })
	return v
}
