package machine

import "math"

// Load loads a vector, which need not be aligned.
func (m *Machine) Load(dst Vec, src Addr) {
	switch m.extent {
	case whole:
		m.load(dst, src)
	case partial:
		m.loadPartial(dst, src, m.count)
	case single:
		m.loadOne(dst, src)
	}
}

// Loaded takes a vector register and loads it.
func (m *Machine) Loaded(src Addr) Vec {
	v := m.Vec()
	m.Load(v, src)
	return v
}

// Store stores a vector, which need not be aligned.
func (m *Machine) Store(dst Addr, src Vec) {
	switch m.extent {
	case whole:
		m.store(dst, src)
	case partial:
		m.storePartial(dst, src, m.count)
	case single:
		m.StoreOne(dst, src)
	}
}

// LoadGroups loads a vector's groups from places step bytes apart.
func (m *Machine) LoadGroups(dst Vec, src Addr, step int) {
	for g := range m.Lanes / GroupLanes {
		m.LoadGroup(dst, g, src.Plus(g*step))
	}
}

// StoreGroups stores a vector's groups at places step bytes apart.
func (m *Machine) StoreGroups(dst Addr, step int, src Vec) {
	m.StoreGroup(dst, src)
	for g := 1; g < m.Lanes/GroupLanes; g++ {
		m.Scope(func() {
			group := m.Vec()
			m.swapGroups(group, src, g)
			m.StoreGroup(dst.Plus(g*step), group)
		})
	}
}

// LoadBytes loads an unsigned byte a lane, as float32s. It ignores [Machine.Partial].
func (m *Machine) LoadBytes(dst Vec, src Addr) {
	m.loadBytes(dst, src, m.extent == single)
	m.Map(ToFloat, dst, dst)
}

// StoreBytes stores a byte a lane, rounded down and clamped to 0…255. It
// overwrites src, whose lanes must fit an int32, and ignores [Machine.Partial].
func (m *Machine) StoreBytes(dst Addr, src Vec) {
	m.Map(ToInt, src, src)
	m.storeBytes(dst, src, m.extent == single)
}

// Bits takes a vector register and fills every lane with bits.
func (m *Machine) Bits(bits uint32) Vec {
	v := m.Vec()
	m.Scope(func() {
		r := m.Reg()
		m.Set(r, int(int32(bits)))
		m.Splat(v, r)
	})
	return v
}

// Const takes a vector register and fills it with value.
func (m *Machine) Const(value float32) Vec { return m.Bits(math.Float32bits(value)) }

// Result takes a vector register and sets it to op of a and b.
func (m *Machine) Result(op Op, a, b Vec) Vec {
	v := m.Vec()
	m.Do(op, v, a, b)
	return v
}

// RSqrt sets dst, which must not be x, to 1/√x with at least the given precision. It borrows three vectors.
func (m *Machine) RSqrt(dst, x Vec, bits int) {
	m.Map(EstimateRSqrt, dst, x)
	for have := m.EstimateBits; have < bits; have *= 2 {
		m.Scope(func() {
			shortfall, half := m.Const(1), m.Const(0.5)
			m.Do(Mul, half, half, dst)
			m.MulSub(shortfall, m.Result(Mul, x, dst), dst)
			m.MulAdd(dst, half, shortfall)
		})
	}
}

// Combine reduces vecs by op, as a tree, into the first, which it returns.
func (m *Machine) Combine(op Op, vecs []Vec) Vec {
	if half := len(vecs) / 2; half > 0 {
		m.Do(op, vecs[0], m.Combine(op, vecs[:half]), m.Combine(op, vecs[half:]))
	}
	return vecs[0]
}

// FoldGroups reduces v's groups by op, and leaves the result in each.
func (m *Machine) FoldGroups(op Op, v Vec) {
	for distance := 1; distance*GroupLanes < m.Lanes; distance *= 2 {
		m.Scope(func() {
			other := m.Vec()
			m.swapGroups(other, v, distance)
			m.Do(op, v, v, other)
		})
	}
}

// Fold reduces v's lanes by op, and leaves the result in each.
func (m *Machine) Fold(op Op, v Vec) {
	m.FoldGroups(op, v)
	m.Scope(func() {
		other := m.Vec()
		for _, n := range []int{2, 1} {
			m.Slide(other, v, v, n)
			m.Do(op, v, v, other)
		}
	})
}

// Transpose transposes the 4×4 block that each group of the four vectors forms.
func (m *Machine) Transpose(v []Vec) {
	m.Scope(func() {
		evenLow, oddLow := m.Result(ZipLow, v[0], v[2]), m.Result(ZipLow, v[1], v[3])
		evenHigh, oddHigh := m.Result(ZipHigh, v[0], v[2]), m.Result(ZipHigh, v[1], v[3])
		m.Do(ZipLow, v[0], evenLow, oddLow)
		m.Do(ZipHigh, v[1], evenLow, oddLow)
		m.Do(ZipLow, v[2], evenHigh, oddHigh)
		m.Do(ZipHigh, v[3], evenHigh, oddHigh)
	})
}

// laneByLane moves the first count lanes of a 4-lane vector, for targets without masks.
func (m *Machine) laneByLane(count Reg, move func(lane int)) {
	done := m.NewLabel()
	move(0)
	for lane := 1; lane < GroupLanes-1; lane++ {
		m.JumpIf(count, Equal, lane, done)
		move(lane)
	}
	m.Mark(done)
}
