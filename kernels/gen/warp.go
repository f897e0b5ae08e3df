package main

import vm "glimpse/kernels/gen/machine"

// A warp takes three passes, so that only the fetching of pixels is done a point at a time.
var warpKernels = []vm.Kernel{
	{Name: "locate", Signature: "(whole []int32, part, ramp []float32, columns int, start, across, down, last float32)", Body: locate},
	{Name: "fetch", Signature: "(xs, ys []int32, pixels []byte, stride int)", Body: fetch},
	{Name: "interpolate", Signature: "(dst, across, down []float32, above, below []int32)", Body: interpolate},
}

func locate(m *vm.Machine) {
	whole, part, left, columns := m.Arg("whole"), m.Arg("part"), m.Len("whole"), m.Arg("columns")
	start, across, down, last := m.FloatArg("start"), m.FloatArg("across"), m.FloatArg("down"), m.FloatArg("last")
	zero, lastButOne := m.Zeros(1)[0], m.Const(1)
	m.Do(vm.Sub, lastButOne, last, lastButOne)
	again := m.NewLabel()
	m.Mark(again)
	ramp := m.Arg("ramp")
	m.Each(m.Clone(columns), 1, func(int) {
		at := m.Loaded(vm.At(ramp, 0))
		m.Do(vm.Mul, at, at, across)
		m.Do(vm.Add, at, at, start)
		m.Do(vm.Max, at, at, zero)
		m.Do(vm.Min, at, at, last)
		pixel := m.Result(vm.Min, at, lastButOne)
		m.Map(vm.ToInt, pixel, pixel)
		m.Store(vm.At(whole, 0), pixel)
		m.Map(vm.ToFloat, pixel, pixel)
		m.Store(vm.At(part, 0), m.Result(vm.Sub, at, pixel))
	}, vm.Floats(whole), vm.Floats(part), vm.Floats(ramp))
	m.Do(vm.Add, start, start, down)
	m.SubReg(left, columns)
	m.JumpIf(left, vm.Greater, 0, again)
}

// fetch loads four bytes where it needs two: those after the upper pair and before the lower, which lie in the picture.
func fetch(m *vm.Machine) {
	xs, ys, stride, above := m.Arg("xs"), m.Arg("ys"), m.Arg("stride"), m.Arg("pixels")
	below, left := m.Clone(above), m.Len("xs")
	m.AddScaled(below, below, stride, 0)
	m.AddConst(below, -2)
	for _, points := range []int{unroll, 1} {
		m.Loop(left, points, func() {
			for i := range points {
				m.Scope(func() {
					x, at, upper, lower := m.Reg(), m.Reg(), m.Vec(), m.Vec()
					m.LoadInt32(at, vm.At(ys, i*vm.FloatSize))
					m.LoadInt32(x, vm.At(xs, i*vm.FloatSize))
					m.MulReg(at, stride)
					m.AddScaled(at, at, x, 0)
					m.LoadFactor(upper, m.Indexed(above, at))
					m.LoadFactor(lower, m.Indexed(below, at))
					m.StoreOne(vm.At(xs, i*vm.FloatSize), upper)
					m.StoreOne(vm.At(ys, i*vm.FloatSize), lower)
				})
			}
			m.AddConst(xs, points*vm.FloatSize)
			m.AddConst(ys, points*vm.FloatSize)
		})
	}
}

func interpolate(m *vm.Machine) {
	dst, across, down, above, below := m.Arg("dst"), m.Arg("across"), m.Arg("down"), m.Arg("above"), m.Arg("below")
	top, sign, unit, half := m.Bits(0xFF<<24), m.Bits(1<<31), m.Const(1.0/(1<<24)), m.Const(128)
	// pixel gives the n-th byte of each lane, less 128 and times 2²⁴, as there is no shift to the right.
	pixel := func(bytes vm.Vec, n int) vm.Vec {
		v := m.Vec()
		m.ShiftLanes(v, bytes, 24-8*n)
		m.Do(vm.And, v, v, top)
		m.Do(vm.Xor, v, v, sign)
		m.Map(vm.ToFloat, v, v)
		return v
	}
	between := func(from, to, share vm.Vec) vm.Vec {
		m.Do(vm.Sub, to, to, from)
		m.MulAdd(from, to, share)
		return from
	}
	m.Each(m.Len("dst"), 1, func(int) {
		share, bytes := m.Loaded(vm.At(across, 0)), m.Loaded(vm.At(above, 0))
		upper := between(pixel(bytes, 0), pixel(bytes, 1), share)
		m.Load(bytes, vm.At(below, 0))
		lower := between(pixel(bytes, 2), pixel(bytes, 3), share)
		m.Load(share, vm.At(down, 0))
		v := between(upper, lower, share)
		m.Do(vm.Mul, v, v, unit)
		m.Do(vm.Add, v, v, half)
		m.Store(vm.At(dst, 0), v)
	}, vm.Floats(dst), vm.Floats(across), vm.Floats(down), vm.Floats(above), vm.Floats(below))
}
