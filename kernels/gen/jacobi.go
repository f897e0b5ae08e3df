package main

import (
	"math/bits"

	vm "glimpse/kernels/gen/machine"
)

// The Jacobi kernels rotate pairs of columns until they are orthogonal.
//
// Columns are stored in quads: four side by side, row after row, so that a
// vector holds one or more rows of a quad. Two quads, left and right, make a
// block, and pair up lane by lane. Dot products therefore run down the lanes,
// and all rotations of a round run side by side. Between rounds every column
// but one moves on round a ring, as in a round-robin tournament (Brent and Luk).
var jacobiKernels = []vm.Kernel{
	{
		Name: "sweep", Body: sweep,
		Signature: "(quads, records, nextRecords []float32, blocks, stride, long, short int, floor float32) (cosine, sine float32)",
	},
	{
		Name: "sweepBlock", Body: sweepBlock,
		Signature: "(quads []float32, stride, long, short int, floor float32) (cosine, sine float32)",
	},
}

const signBit = 1 << 31

// A block's record is five groups: the cosines and sines of its rotations, and its dots.
const (
	groupSize  = vm.GroupLanes * vm.FloatSize
	cosineAt   = 0
	sineAt     = groupSize
	dotsAt     = 2 * groupSize
	recordSize = 5 * groupSize
)

// jacobi holds what lasts for a whole sweep.
type jacobi struct {
	*vm.Machine
	pass         int    // vectors of a quad that a loop takes at once
	stride       vm.Reg // from a quad to the next
	cosine, sine vm.Vec // the largest squares so far
}

// pairDots are left·left, right·right and left·right.
type pairDots struct{ left, right, cross vm.Vec }

func (d pairDots) all() []vm.Vec { return []vm.Vec{d.cross, d.left, d.right} }

func newJacobi(m *vm.Machine, pass int) jacobi {
	largest := m.Zeros(2)
	return jacobi{m, pass, m.Stride("stride"), largest[0], largest[1]}
}

func (j jacobi) finish() {
	j.Fold(vm.Max, j.cosine)
	j.Fold(vm.Max, j.sine)
	j.SaveFloat("cosine", j.cosine)
	j.SaveFloat("sine", j.sine)
}

// passesOver loads the number of passes that cover a count of rows.
func (j jacobi) passesOver(rows string) vm.Reg {
	n := j.Arg(rows)
	if shift := bits.TrailingZeros(uint(j.pass * j.Lanes / vm.GroupLanes)); shift > 0 {
		j.Shift(n, -shift)
	}
	return n
}

func (j jacobi) newDots() pairDots {
	v := j.Zeros(3)
	return pairDots{v[0], v[1], v[2]}
}

func (j jacobi) addDots(d pairDots, left, right vm.Vec) {
	j.MulAdd(d.cross, left, right)
	j.MulAdd(d.left, left, left)
	j.MulAdd(d.right, right, right)
}

func (j jacobi) foldDots(d pairDots) {
	for _, v := range d.all() {
		j.FoldGroups(vm.Add, v)
	}
}

// measure returns the dots of the block at p.
func (j jacobi) measure(p vm.Reg) pairDots {
	dots := []pairDots{j.newDots()}
	j.Scope(func() {
		for range j.pass - 1 {
			dots = append(dots, j.newDots())
		}
		block := j.Rows(j.Clone(p), j.stride, 2)
		j.Repeat(j.passesOver("long"), func() {
			for i, d := range dots {
				left, right := j.loaded(block, i)
				j.addDots(d, left, right)
			}
			block.Advance(j.pass * j.VecSize())
		})
		for _, d := range dots[1:] {
			for i, sum := range dots[0].all() {
				j.Do(vm.Add, sum, sum, d.all()[i])
			}
		}
	})
	return dots[0]
}

// loaded loads the i-th vector of each quad of a block.
func (j jacobi) loaded(block vm.Rows, i int) (left, right vm.Vec) {
	return j.Loaded(block.At(0).Plus(i * j.VecSize())), j.Loaded(block.At(1).Plus(i * j.VecSize()))
}

// track raises largest to (a·b)², and overwrites b.
func (j jacobi) track(largest, a, b vm.Vec) {
	j.Do(vm.Mul, b, a, b)
	j.Do(vm.Mul, b, b, b)
	j.Do(vm.Max, largest, largest, b)
}

// angle sets c and s to the rotations that make the pairs orthogonal, and uses d up.
// It calls meanwhile when c and s lack only their scale, which takes long to find.
func (j jacobi) angle(c, s vm.Vec, d pairDots, meanwhile func()) {
	// With c = right − left and s = 2·cross, the tangent is ±s / (|c| + √(c² + s²)).
	j.Do(vm.Sub, c, d.right, d.left)
	j.Do(vm.Add, s, d.cross, d.cross)
	j.Scope(func() {
		square, inverse := j.Const(1e-18), j.Vec()
		j.MulAdd(square, s, s)
		j.MulAdd(square, c, c)
		j.RSqrt(inverse, square, 11) // A slightly wrong angle costs nothing.
		sign := j.Bits(signBit)
		j.Do(vm.And, sign, sign, c)
		j.Do(vm.Xor, c, c, sign)
		j.Do(vm.Xor, s, s, sign)
		j.MulAdd(c, square, inverse)
		j.track(j.sine, d.cross, inverse)
	})
	j.Scope(func() {
		floor := j.FloatArg("floor")
		j.Do(vm.Add, d.left, d.left, floor)
		j.Do(vm.Add, d.right, d.right, floor)
		j.Do(vm.Mul, d.left, d.left, d.right)
		j.Map(vm.EstimateRSqrt, d.left, d.left)
		j.track(j.cosine, d.cross, d.left)
	})
	square, inverse := d.left, d.right
	j.Do(vm.Mul, square, s, s)
	j.MulAdd(square, c, c)
	j.RSqrt(inverse, square, 22)
	j.Scope(meanwhile)
	j.Do(vm.Mul, c, c, inverse)
	j.Do(vm.Mul, s, s, inverse)
}

// tradeFirstPair replaces (c, s) with (s, −c) in lane 0 of each group. That pair
// then trades places as it turns, which keeps one column out of the ring.
func (j jacobi) tradeFirstPair(c, s vm.Vec) {
	mask, change := j.Bits(1<<32-1), j.Zeros(1)[0]
	j.Slide(mask, mask, change, 3)
	j.Do(vm.Xor, change, c, s)
	j.Do(vm.And, change, change, mask)
	j.ShiftLanes(mask, mask, 31)
	j.Do(vm.Xor, s, s, mask)
	j.Do(vm.Xor, c, c, change)
	j.Do(vm.Xor, s, s, change)
}

// rotated is loaded, with the rotation applied.
func (j jacobi) rotated(block vm.Rows, i int, c, s vm.Vec) (left, right vm.Vec) {
	left, right = j.Vec(), j.Vec()
	j.Scope(func() {
		oldLeft, oldRight := j.loaded(block, i)
		j.Do(vm.Mul, left, c, oldLeft)
		j.Do(vm.Mul, right, c, oldRight)
		j.MulSub(left, s, oldRight)
		j.MulAdd(right, s, oldLeft)
	})
	return left, right
}

// Left quads move up the ring, and right quads down. These two join its ends.

func (j jacobi) enterLeft(left, right vm.Vec) vm.Vec {
	moved := j.Vec()
	j.Slide(moved, right, right, 1)
	j.Slide(moved, moved, left, 3)
	return moved
}

func (j jacobi) enterRight(left, right vm.Vec) vm.Vec {
	moved := j.Vec()
	j.Slide(moved, left, left, 3)
	j.Slide(moved, right, moved, 1)
	return moved
}

// sweepBlock sweeps a single block. Its rounds wait on each other, so it
// keeps the angles in registers and measures the columns as it turns them.
func sweepBlock(m *vm.Machine) {
	j := newJacobi(m, 1)
	quads, rounds := m.Arg("quads"), m.Reg()
	d, c, s := j.measure(quads), m.Vec(), m.Vec()
	m.Set(rounds, 7)
	m.Repeat(rounds, func() {
		j.foldDots(d)
		j.angle(c, s, d, func() { j.tradeFirstPair(c, s) })
		m.Zero(d.left)
		m.Zero(d.right)
		m.Zero(d.cross)
		block := m.Rows(m.Clone(quads), j.stride, 2)
		turn := func() (vm.Vec, vm.Vec) {
			left, right := j.rotated(block, 0, c, s)
			left, right = j.enterLeft(left, right), j.enterRight(left, right)
			m.Store(block.At(0), left)
			m.Store(block.At(1), right)
			block.Advance(m.VecSize())
			return left, right
		}
		m.Repeat(j.passesOver("long"), func() {
			left, right := turn()
			j.addDots(d, left, right)
		})
		m.Repeat(j.passesOver("short"), func() { turn() })
	})
	j.finish()
}

// sweep sweeps two blocks or more. Only the long rows decide the next angles,
// so the short ones are turned while those are being worked out.
func sweep(m *vm.Machine) {
	j := newJacobi(m, 2)
	rounds := m.Arg("blocks")
	m.Shift(rounds, 3)
	m.AddConst(rounds, -1)
	m.Scope(func() { j.findAngles(m.Arg("records")) })
	m.Repeat(rounds, func() {
		row := m.Arg("quads")
		turn := func(rows string) {
			m.Scope(func() {
				m.Repeat(j.passesOver(rows), func() {
					j.turnRows(row)
					m.AddConst(row, j.pass*m.VecSize())
				})
			})
		}
		turn("long")
		m.Unless(rounds, vm.Equal, 1, func() { j.findAngles(m.Arg("nextRecords")) })
		turn("short")
		used, next := m.Arg("records"), m.Arg("nextRecords")
		m.Save("records", next)
		m.Save("nextRecords", used)
	})
	j.finish()
}

// findAngles fills the records. It works out as many blocks at once as a vector has groups.
func (j jacobi) findAngles(records vm.Reg) {
	j.Scope(func() {
		block, record := j.Arg("quads"), j.Clone(records)
		j.Repeat(j.Arg("blocks"), func() {
			d := j.measure(block)
			j.foldDots(d)
			for i, v := range d.all() {
				j.StoreGroup(vm.At(record, dotsAt+i*groupSize), v)
			}
			j.AddConst(record, recordSize)
			j.AddScaled(block, block, j.stride, 1)
		})
	})
	c, s, groups := j.Vec(), j.Vec(), j.Lanes/vm.GroupLanes
	record, left := j.Clone(records), j.Arg("blocks")
	j.AddConst(left, groups-1)
	j.Loop(left, groups, func() {
		d := pairDots{j.Vec(), j.Vec(), j.Vec()}
		for i, v := range d.all() {
			j.LoadGroups(v, vm.At(record, dotsAt+i*groupSize), recordSize)
		}
		j.angle(c, s, d, func() {})
		j.StoreGroups(vm.At(record, cosineAt), recordSize, c)
		j.StoreGroups(vm.At(record, sineAt), recordSize, s)
		j.AddConst(record, groups*recordSize)
	})
	j.LoadGroup(c, 0, vm.At(records, cosineAt))
	j.LoadGroup(s, 0, vm.At(records, sineAt))
	j.tradeFirstPair(c, s)
	j.StoreGroup(vm.At(records, cosineAt), c)
	j.StoreGroup(vm.At(records, sineAt), s)
}

// turnRows rotates a pass's vectors of every quad, and moves them round the ring.
func (j jacobi) turnRows(row vm.Reg) {
	p, record, lastRightAt := j.Clone(row), j.Arg("records"), j.Reg()
	lastLeft, lastRight := j.Vecs(j.pass), j.Vecs(j.pass)
	// turnBlock calls move with each vector of the block at p, rotated.
	turnBlock := func(move func(i int, left, right vm.Vec)) {
		c, s, block := j.Vec(), j.Vec(), j.Rows(p, j.stride, 2)
		j.BroadcastGroup(c, vm.At(record, cosineAt))
		j.BroadcastGroup(s, vm.At(record, sineAt))
		j.AddConst(record, recordSize)
		for i := range j.pass {
			j.Scope(func() {
				left, right := j.rotated(block, i, c, s)
				move(i, left, right)
				j.Map(vm.Copy, lastLeft[i], left)
				j.Map(vm.Copy, lastRight[i], right)
			})
		}
		j.AddScaled(lastRightAt, p, j.stride, 0)
		j.AddScaled(p, p, j.stride, 1)
	}
	j.Scope(func() {
		turnBlock(func(i int, left, right vm.Vec) { j.Store(nth(j.Machine, p, i), j.enterLeft(left, right)) })
	})
	later := j.Arg("blocks")
	j.AddConst(later, -1)
	j.Repeat(later, func() {
		turnBlock(func(i int, left, right vm.Vec) {
			j.Slide(lastRight[i], lastRight[i], right, 1)
			j.Slide(lastLeft[i], lastLeft[i], left, 3)
			j.Store(nth(j.Machine, lastRightAt, i), lastRight[i])
			j.Store(nth(j.Machine, p, i), lastLeft[i])
		})
	})
	for i := range j.pass {
		j.Store(nth(j.Machine, lastRightAt, i), j.enterRight(lastLeft[i], lastRight[i]))
	}
}
