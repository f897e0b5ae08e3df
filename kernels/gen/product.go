package main

import (
	"fmt"
	"slices"

	vm "glimpse/kernels/gen/machine"
)

const productSignature = "(a, b, c []float32, m, n, k, lda, ldb, ldc int, alpha, beta float32)"

var productKernels = []vm.Kernel{
	{Name: "multiply", Signature: productSignature, Body: func(m *vm.Machine) { product(m, false) }},
	{Name: "multiplyTransposed", Signature: productSignature, Body: func(m *vm.Machine) { product(m, true) }},
	{Name: "transposeBlocks", Signature: "(dst, src []float32, rows, cols, dstStride, srcStride int)", Body: transposeBlocks},
}

// tile is a block of c that stays in registers while k runs.
type tile struct {
	*vm.Machine
	transposed    bool   // a is stored k × m
	height, width int    // in rows and in vectors
	offset        vm.Reg // of its first column, in bytes
}

// tileHeights lists the heights to try, tallest first.
func tileHeights(m *vm.Machine) []int {
	switch {
	case m.Registers >= 32:
		return []int{8, 4, 1}
	case m.ByLane:
		return []int{4, 1}
	default:
		return []int{6, 4, 2, 1}
	}
}

// cover loops over what is left in steps of size·unit. It leaves alone a rest
// of 4/3 steps, which two smaller pieces cover faster than a step and a sliver.
func cover(m *vm.Machine, left vm.Reg, size, unit int, body func()) {
	done, step := m.NewLabel(), size*unit
	m.Loop(left, step, func() {
		if size%3 == 0 {
			m.JumpIf(left, vm.Equal, step/3*4, done)
		}
		body()
	})
	m.Mark(done)
}

// product covers c with strips of rows, and each strip with the widest tiles that fit.
func product(m *vm.Machine, transposed bool) {
	left, done := m.Arg("m"), m.NewLabel()
	for _, height := range tileHeights(m) {
		cover(m, left, height, 1, func() {
			m.Scope(tile{Machine: m, transposed: transposed, height: height}.strip)
			m.JumpIf(left, vm.Equal, height, done)
			advance := func(pointer string, bytesPerRow vm.Reg) {
				p, rows := m.Arg(pointer), m.Reg()
				m.Set(rows, height)
				m.MulReg(rows, bytesPerRow)
				m.AddScaled(p, p, rows, 0)
				m.Save(pointer, p)
			}
			advance("c", m.Stride("ldc"))
			step := m.Stride("lda")
			if transposed {
				m.Set(step, vm.FloatSize)
			}
			advance("a", step)
		})
	}
	m.Mark(done)
}

func (t tile) strip() {
	left := t.Arg("n")
	t.offset = t.Reg()
	t.Set(t.offset, 0)
	widest := min(4, (t.Registers-t.factorRegisters())/(t.height+1))
	for _, t.width = range slices.Compact([]int{widest, 2, 1}) {
		cover(t.Machine, left, t.width, t.Lanes, func() {
			t.compute()
			t.AddConst(t.offset, t.width*t.VecSize())
		})
	}
	t.width = 1
	rest := func() { t.Unless(left, vm.Equal, 0, func() { t.Partial(left, t.compute) }) }
	if t.Lanes == 16 {
		t.IfElse(left, vm.Equal, 8, func() { t.HalfWidth(t.compute) }, rest)
	} else {
		rest()
	}
}

// column points at the tile's first column in b or c.
func (t tile) column(matrix string) vm.Reg {
	p := t.Arg(matrix)
	t.AddScaled(p, p, t.offset, 0)
	return p
}

// factorsPerLoad is how many rows' factors one load fetches.
func (t tile) factorsPerLoad() int {
	if t.ByLane && t.transposed && t.height%t.Lanes == 0 {
		return t.Lanes
	}
	return 1
}

func (t tile) factorRegisters() int {
	if t.ByLane {
		return t.height / t.factorsPerLoad()
	}
	return 1
}

func (t tile) compute() {
	t.Comment(fmt.Sprintf("Tile of %d×%d.", t.height, t.width*t.Lanes))
	sums := make([][]vm.Vec, t.height)
	for i := range sums {
		sums[i] = t.Zeros(t.width)
	}
	t.Scope(func() { t.accumulate(sums) })
	t.Scope(func() { t.store(sums) })
}

// operands walks down the rows of b, and along a.
type operands struct {
	a, lda, b, ldb vm.Reg
	rows           vm.Rows // of a, unless it is transposed
}

func (t tile) accumulate(sums [][]vm.Vec) {
	in := operands{a: t.Arg("a"), lda: t.Stride("lda"), b: t.column("b"), ldb: t.Stride("ldb")}
	if !t.transposed {
		in.rows = t.Rows(in.a, in.lda, t.height)
	}
	left := t.Arg("k")
	if !t.ByLane {
		t.Repeat(left, func() { t.stepByBroadcast(in, sums) })
		return
	}
	if t.height == tileHeights(t.Machine)[0] && t.width > 1 {
		t.Loop(left, t.Lanes, func() { t.fourSteps(in, sums) })
	}
	t.Loop(left, 1, func() { t.stepByLane(in, sums) })
}

func (t tile) factorAt(in operands, row int) vm.Addr {
	if t.transposed {
		return vm.At(in.a, row*vm.FloatSize)
	}
	return in.rows.At(row)
}

func (t tile) advanceA(in operands) {
	if t.transposed {
		t.AddScaled(in.a, in.a, in.lda, 0)
	} else {
		in.rows.Advance(vm.FloatSize)
	}
}

// nextB loads the tile's part of the next row of b.
func (t tile) nextB(in operands) []vm.Vec {
	b := t.Vecs(t.width)
	for j, v := range b {
		t.Load(v, nth(t.Machine, in.b, j))
	}
	t.AddScaled(in.b, in.b, in.ldb, 0)
	return b
}

func (t tile) stepByBroadcast(in operands, sums [][]vm.Vec) {
	b, factor := t.nextB(in), t.FactorVec()
	for i, row := range sums {
		t.LoadFactor(factor, t.factorAt(in, i))
		for j, sum := range row {
			t.MulAddFactor(sum, b[j], vm.Factor{Vec: factor})
		}
	}
	t.advanceA(in)
}

// stepByLane keeps its loads together, as fourSteps does. A Cortex-A53 cannot
// issue a vector load beside a multiply-add, so spreading them out gains nothing.
func (t tile) stepByLane(in operands, sums [][]vm.Vec) {
	per := t.factorsPerLoad()
	var factors, b []vm.Vec
	for row := 0; row < t.height; row += per {
		v := t.FactorVec()
		if factors = append(factors, v); per > 1 {
			t.Whole(func() { t.Load(v, t.factorAt(in, row)) })
		} else {
			t.LoadFactor(v, t.factorAt(in, row))
		}
		if row == 0 {
			b = t.nextB(in)
		}
	}
	t.advanceA(in)
	t.addOuterProduct(sums, b, func(row int) vm.Factor { return vm.Factor{Vec: factors[row/per], Lane: row % per} })
}

// fourSteps fetches four factors a row with one load, unless a is transposed.
func (t tile) fourSteps(in operands, sums [][]vm.Vec) {
	if t.transposed {
		for range t.Lanes {
			t.Scope(func() { t.stepByLane(in, sums) })
		}
		return
	}
	factors := make([]vm.Vec, t.height)
	for row := range factors {
		factors[row] = t.FactorVec()
	}
	batch := (t.Registers - t.height*(t.width+1)) / t.width // rows of b that fit at once
	for first := 0; first < t.Lanes; first += batch {
		t.Scope(func() {
			var b [][]vm.Vec
			for step := range batch {
				b = append(b, t.nextB(in))
				for row := step * t.height / batch; first == 0 && row < (step+1)*t.height/batch; row++ {
					t.Load(factors[row], in.rows.At(row))
					in.rows.AdvanceRow(row, t.VecSize())
				}
			}
			for step := range b {
				t.addOuterProduct(sums, b[step], func(row int) vm.Factor { return vm.Factor{Vec: factors[row], Lane: first + step} })
			}
		})
	}
}

func (t tile) addOuterProduct(sums [][]vm.Vec, b []vm.Vec, factor func(row int) vm.Factor) {
	for j, v := range b {
		for i, row := range sums {
			t.MulAddFactor(row[j], v, factor(i))
		}
	}
}

func (t tile) store(sums [][]vm.Vec) {
	c, ldc, alpha, betaBits := t.column("c"), t.Stride("ldc"), t.FloatArg("alpha"), t.Arg("beta")
	each := func(finish func(sum vm.Vec, at vm.Addr)) {
		for _, row := range sums {
			for j, sum := range row {
				at := nth(t.Machine, c, j)
				t.Do(vm.Mul, sum, sum, alpha)
				t.Scope(func() { finish(sum, at) })
				t.Store(at, sum)
			}
			t.AddScaled(c, c, ldc, 0)
		}
	}
	t.AndConst(betaBits, 1<<31-1)
	t.IfElse(betaBits, vm.Equal, 0, func() {
		each(func(vm.Vec, vm.Addr) {})
	}, func() {
		beta := t.FloatArg("beta")
		each(func(sum vm.Vec, at vm.Addr) { t.MulAdd(sum, t.Loaded(at), beta) })
	})
}

// transposeBlocks turns four columns at a time, of as many rows as fill a vector and then of four.
func transposeBlocks(m *vm.Machine) {
	srcStride, dstStride, left := m.Stride("srcStride"), m.Stride("dstStride"), m.Arg("rows")
	strips := func(height int, store func(vm.Addr, vm.Vec)) {
		m.Loop(left, height, func() {
			src, dst := m.Arg("src"), m.Arg("dst")
			m.Scope(func() {
				nextSrc, nextDst := m.Clone(src), m.Clone(dst)
				for range height / vm.GroupLanes {
					m.AddScaled(nextSrc, nextSrc, srcStride, 2)
				}
				m.AddConst(nextDst, height*vm.FloatSize)
				m.Save("src", nextSrc)
				m.Save("dst", nextDst)
			})
			rows := m.Rows(src, srcStride, height)
			m.Loop(m.Arg("cols"), vm.GroupLanes, func() {
				block := m.Vecs(vm.GroupLanes)
				for row := range height {
					m.LoadGroup(block[row%vm.GroupLanes], row/vm.GroupLanes, rows.At(row))
				}
				m.Transpose(block)
				for _, v := range block {
					store(vm.At(dst, 0), v)
					m.AddScaled(dst, dst, dstStride, 0)
				}
				rows.Advance(vm.GroupLanes * vm.FloatSize)
			})
		})
	}
	strips(m.Lanes, m.Store)
	if m.Lanes > vm.GroupLanes {
		strips(vm.GroupLanes, m.StoreGroup)
	}
}
