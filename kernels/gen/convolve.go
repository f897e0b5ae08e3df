package main

import (
	"fmt"

	vm "glimpse/kernels/gen/machine"
)

const indirectSignature = "(a, b, c, scales, add, bias, slopes []float32, rows, runs []place, columns, length, aStep, bStep int, ceiling float32)"

var convolutionKernels = []vm.Kernel{
	{Name: "sumShared", Signature: indirectSignature, Body: func(m *vm.Machine) { indirect{Machine: m}.product() }},
	{Name: "sumDepthwise", Signature: indirectSignature, Body: func(m *vm.Machine) { indirect{Machine: m, depthwise: true}.product() }},
}

// The inner loop needs every integer register, so the outer loops keep their state in arguments that are not otherwise read.
const (
	columnOffset = "a_cap" // of the tile, in bytes
	nextRow      = "b_cap"
	rowsLeft     = "c_cap"
)

// A place is two 32-bit offsets.
const placeSize, secondOffset = 8, 4

// indirect is a tile of a product whose operands are reached through tables of places.
type indirect struct {
	*vm.Machine
	depthwise, paired bool
	height, width     int // in rows and in vectors
}

// product covers the columns with the widest panels that fit, and each panel with the tallest tiles.
// The widest is panelColumns in package kernels.
func (t indirect) product() {
	heights, widest := []int{6, 4, 1}, 4
	switch {
	case t.Registers < 32 && t.ByLane:
		heights, widest = []int{3, 1}, 3
	case t.Registers < 32:
		widest = 2
	}
	t.Scope(func() {
		zero := t.Reg()
		t.Set(zero, 0)
		t.Save(columnOffset, zero)
	})
	for t.width = widest; t.width > 0; t.width-- {
		t.spilledLoop("columns", t.width*t.Lanes, func() {
			t.panel(heights)
			t.addToArg(columnOffset, t.width*t.VecSize())
		})
	}
	t.width = 1
	left := t.Arg("columns")
	// The count of lanes takes the register of one row.
	t.Unless(left, vm.Equal, 0, func() { t.Partial(left, func() { t.panel([]int{heights[0] - 1, 1}) }) })
}

// spilledLoop is [vm.Machine.Loop] with its counter in an argument.
func (t indirect) spilledLoop(left string, step int, body func()) {
	again, done := t.NewLabel(), t.NewLabel()
	t.Mark(again)
	t.Scope(func() {
		n := t.Arg(left)
		t.JumpIf(n, vm.Less, step, done)
		t.AddConst(n, -step)
		t.Save(left, n)
	})
	t.Scope(body)
	t.Jump(again)
	t.Mark(done)
}

func (t indirect) addToArg(name string, value int) {
	t.Scope(func() {
		r := t.Arg(name)
		t.AddConst(r, value)
		t.Save(name, r)
	})
}

func (t indirect) panel(heights []int) {
	t.Scope(func() {
		t.Save(nextRow, t.Arg("rows"))
		t.Save(rowsLeft, t.Len("rows"))
	})
	for _, t.height = range heights {
		t.spilledLoop(rowsLeft, t.height, func() {
			t.Comment(fmt.Sprintf("Tile of %d×%d.", t.height, t.width*t.Lanes))
			sums := make([][]vm.Vec, t.height)
			for i := range sums {
				sums[i] = t.Zeros(t.width)
			}
			t.Scope(func() { t.accumulate(sums) })
			t.Scope(func() { t.finish(sums) })
			t.addToArg(nextRow, t.height*placeSize)
		})
	}
}

// column points at the tile's first column in a slice.
func (t indirect) column(slice string) vm.Reg {
	p := t.Arg(slice)
	t.Scope(func() { t.AddScaled(p, p, t.Arg(columnOffset), 0) })
	return p
}

// rowOffsets loads one half of each of the tile's places.
func (t indirect) rowOffsets(half int) []vm.Reg {
	offsets := make([]vm.Reg, t.height)
	for i := range offsets {
		offsets[i] = t.Reg()
	}
	t.Scope(func() {
		places := t.Arg(nextRow)
		for i, offset := range offsets {
			t.LoadInt32(offset, vm.At(places, i*placeSize+half))
		}
	})
	return offsets
}

func (t indirect) accumulate(sums [][]vm.Vec) {
	rows := t.rowOffsets(0)
	t.Scope(func() {
		a := t.Arg("a")
		if t.depthwise {
			a = t.column("a")
		}
		for _, row := range rows {
			t.AddScaled(row, row, a, 0)
		}
	})
	run, aStep, bStep := t.Arg("runs"), t.Arg("aStep"), t.Arg("bStep")
	t.Repeat(t.Len("runs"), func() {
		b, along := t.column("b"), t.Reg()
		t.LoadInt32(along, vm.At(run, secondOffset))
		t.AddScaled(b, b, along, 0)
		t.LoadInt32(along, vm.At(run, 0))
		t.AddConst(run, placeSize)
		t.Repeat(t.Arg("length"), func() {
			weights := make([]vm.Vec, t.width)
			for j := range weights {
				weights[j] = t.Loaded(nth(t.Machine, b, j))
			}
			if t.depthwise {
				t.addOwnTerms(sums, weights, rows, along)
			} else {
				t.addSharedTerms(sums, weights, rows, along)
			}
			t.AddScaled(along, along, aStep, 0)
			t.AddScaled(b, b, bStep, 0)
		})
	})
}

// addSharedTerms multiplies the weights by one number a row. For cores that issue in order, it loads a row ahead.
func (t indirect) addSharedTerms(sums [][]vm.Vec, weights []vm.Vec, rows []vm.Reg, along vm.Reg) {
	factors := []vm.Vec{t.FactorVec()}
	if t.InOrder {
		factors = append(factors, t.FactorVec())
	}
	for i := 1 - len(factors); i < len(rows); i++ {
		if next := i + len(factors) - 1; next < len(rows) {
			t.Scope(func() { t.LoadFactor(factors[next%len(factors)], t.Indexed(rows[next], along)) })
		}
		for j := 0; i >= 0 && j < len(weights); j++ {
			if factor := factors[i%len(factors)]; t.paired {
				t.MulAddPairs(sums[i][j], weights[j], factor)
			} else {
				t.MulAddFactor(sums[i][j], weights[j], vm.Factor{Vec: factor})
			}
		}
	}
}

// addOwnTerms multiplies each weight by a number of its own.
func (t indirect) addOwnTerms(sums [][]vm.Vec, weights []vm.Vec, rows []vm.Reg, along vm.Reg) {
	for i, row := range rows {
		t.Scope(func() {
			at, values := t.Indexed(row, along), t.Vecs(1)
			if t.InOrder {
				values = append(values, t.Vecs(t.width-1)...)
			}
			for first := 0; first < t.width; first += len(values) {
				for j, v := range values {
					t.Load(v, at.Plus((first+j)*t.VecSize()))
				}
				for j, v := range values {
					t.MulAdd(sums[i][first+j], v, weights[first+j])
				}
			}
		})
	}
}

// ifGiven runs body, with a pointer to the tile's first column, unless the slice is empty.
func (t indirect) ifGiven(slice string, body func(p vm.Reg)) {
	t.Scope(func() { t.Unless(t.Len(slice), vm.Equal, 0, func() { body(t.column(slice)) }) })
}

func (t indirect) finish(sums [][]vm.Vec) {
	rows, v := t.rowOffsets(secondOffset), t.Vec()
	eachSum := func(p vm.Reg, do func(sum vm.Vec, at vm.Addr)) {
		for i, row := range rows {
			t.Scope(func() {
				at := t.Indexed(p, row)
				for j, sum := range sums[i] {
					do(sum, at.Plus(j*t.VecSize()))
				}
			})
		}
	}
	// byColumn gives each sum its column's number from p, in v.
	byColumn := func(p vm.Reg, do func(sum vm.Vec)) {
		for j := range t.width {
			t.Load(v, nth(t.Machine, p, j))
			for _, row := range sums {
				do(row[j])
			}
		}
	}
	if t.paired {
		t.Scope(func() {
			byColumn(t.column("scales"), func(sum vm.Vec) {
				t.Map(vm.ToFloat, sum, sum)
				t.Do(vm.Mul, sum, sum, v)
			})
		})
	}
	t.ifGiven("bias", func(bias vm.Reg) { byColumn(bias, func(sum vm.Vec) { t.Do(vm.Add, sum, sum, v) }) })
	t.ifGiven("add", func(add vm.Reg) {
		eachSum(add, func(sum vm.Vec, at vm.Addr) {
			t.Load(v, at)
			t.Do(vm.Add, sum, sum, v)
		})
	})
	t.ifGiven("slopes", func(slopes vm.Reg) {
		bound, negative := t.Zeros(1)[0], t.Vec()
		byColumn(slopes, func(sum vm.Vec) {
			t.Do(vm.Min, negative, sum, bound)
			t.Do(vm.Max, sum, sum, bound)
			t.MulAdd(sum, negative, v)
		})
		t.Splat(bound, t.Arg("ceiling"))
		for _, row := range sums {
			for _, sum := range row {
				t.Do(vm.Min, sum, sum, bound)
			}
		}
	})
	eachSum(t.column("c"), func(sum vm.Vec, at vm.Addr) { t.Store(at, sum) })
}
