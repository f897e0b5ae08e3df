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
		return []int{6, 2, 1}
	}
}

// product covers c with strips of rows, and each strip with the widest tiles that fit.
func product(m *vm.Machine, transposed bool) {
	left := m.Arg("m")
	for _, height := range tileHeights(m) {
		m.Loop(left, height, func() {
			m.Scope(tile{Machine: m, transposed: transposed, height: height}.strip)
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
}

func (t tile) strip() {
	left := t.Arg("n")
	t.offset = t.Reg()
	t.Set(t.offset, 0)
	widest := min(4, (t.Registers-t.factorRegisters())/(t.height+1))
	for _, t.width = range slices.Compact([]int{widest, 2, 1}) {
		t.Loop(left, t.width*t.Lanes, func() {
			t.compute()
			t.AddConst(t.offset, t.width*t.VecSize())
		})
	}
	t.width = 1
	t.Unless(left, vm.Equal, 0, func() { t.Partial(left, t.compute) })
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
	if t.InOrder {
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
	t.Scope(func() {
		if t.InOrder {
			t.accumulatePipelined(sums)
		} else {
			t.accumulate(sums)
		}
	})
	t.Scope(func() { t.store(sums) })
}

// operands walks down the rows of b, and along a.
type operands struct {
	factor  func(row int) vm.Addr
	b, left vm.Reg
	advance func()
}

func (t tile) operands() operands {
	a, lda, b, ldb := t.Arg("a"), t.Stride("lda"), t.column("b"), t.Stride("ldb")
	factor := func(row int) vm.Addr { return vm.At(a, row*vm.FloatSize) }
	advanceA := func() { t.AddScaled(a, a, lda, 0) }
	if !t.transposed {
		rows := t.Rows(a, lda, t.height)
		factor, advanceA = rows.At, func() { rows.Advance(vm.FloatSize) }
	}
	return operands{factor, b, t.Arg("k"), func() {
		advanceA()
		t.AddScaled(b, b, ldb, 0)
	}}
}

func (t tile) accumulate(sums [][]vm.Vec) {
	in, b, factor := t.operands(), t.Vecs(t.width), t.FactorVec()
	t.Repeat(in.left, func() {
		for j, v := range b {
			t.Load(v, nth(t.Machine, in.b, j))
		}
		for i, row := range sums {
			t.LoadFactor(factor, in.factor(i))
			for j, sum := range row {
				t.MulAddFactor(sum, b[j], vm.Factor{Vec: factor})
			}
		}
		in.advance()
	})
}

// accumulatePipelined reloads each register for the next step just after its last use in this one.
func (t tile) accumulatePipelined(sums [][]vm.Vec) {
	in, b, per := t.operands(), t.Vecs(t.width), t.factorsPerLoad()
	factors := make([]vm.Vec, t.factorRegisters())
	loadFactors := func(i int) {
		if per > 1 {
			t.Whole(func() { t.Load(factors[i], in.factor(i*per)) })
		} else {
			t.LoadFactor(factors[i], in.factor(i))
		}
	}
	step := func(reload bool) {
		for j := range b {
			for i, row := range sums {
				t.MulAddFactor(row[j], b[j], vm.Factor{Vec: factors[i/per], Lane: i % per})
				if reload && j == len(b)-1 && (i+1)%per == 0 {
					loadFactors(i / per)
				}
			}
			if reload {
				t.Load(b[j], nth(t.Machine, in.b, j))
			}
		}
	}
	for i := range factors {
		factors[i] = t.FactorVec()
		loadFactors(i)
	}
	for j, v := range b {
		t.Load(v, nth(t.Machine, in.b, j))
	}
	t.AddConst(in.left, -1)
	t.Loop(in.left, 1, func() {
		in.advance()
		step(true)
	})
	step(false)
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
