package main

import vm "glimpse/kernels/gen/machine"

var narrowKernels = []vm.Kernel{
	{
		Name: "narrow", Signature: "(out, in, weights, bias, slopes []float32, kind, rows, columns, pitch int) (done int)", Body: narrow,
		// Where the registers cannot hold a tile of 16 channels, the general kernel serves as well.
		Suits: func(t vm.Target) bool { return t.Lanes*t.Registers >= 120 },
	},
}

// narrowLayer is a layer whose sizes are built into its code.
type narrowLayer struct {
	*vm.Machine
	side, stride, inputs, outputs int
	depthwise                     bool
}

// narrowLayers is in the order of the list of that name in package kernels.
var narrowLayers = []narrowLayer{
	{side: 6, stride: 4, inputs: 1, outputs: 16},
	{side: 4, stride: 2, inputs: 1, outputs: 16},
	{side: 1, stride: 1, inputs: 16, outputs: 16},
	{side: 1, stride: 1, inputs: 16, outputs: 4},
	{side: 3, stride: 1, inputs: 16, outputs: 16, depthwise: true},
}

func narrow(m *vm.Machine) {
	m.Scope(func() {
		done := m.Reg()
		m.Set(done, 1)
		m.Save("done", done)
	})
	kind := m.Arg("kind")
	for i, l := range narrowLayers {
		l.Machine = m
		m.Unless(kind, vm.Differs, i, l.layer)
	}
}

// width is the number of vectors in an output pixel.
func (l narrowLayer) width() int { return max(l.outputs/l.Lanes, 1) }

func (l narrowLayer) layer() {
	out, row, pitch := l.Arg("out"), l.Arg("in"), l.Stride("pitch")
	tile, tallest := l.tile, map[int]int{16: 12, 8: 6, 4: 4}[l.Lanes]
	if l.depthwise {
		tile = l.depthwiseTile
	}
	l.Repeat(l.Arg("rows"), func() {
		in, left := l.Clone(row), l.Arg("columns")
		for _, pixels := range []int{tallest, 3, 1} {
			l.Loop(left, pixels, func() {
				l.Scope(func() { tile(out, l.Clone(in), pitch, pixels) })
				l.AddConst(in, pixels*l.stride*l.inputs*vm.FloatSize)
				l.AddConst(out, pixels*l.outputs*vm.FloatSize)
			})
		}
		for range l.stride {
			l.AddScaled(row, row, pitch, 0)
		}
	})
}

// loadChannels loads the j-th vector of the i-th set of output channels past p.
func (l narrowLayer) loadChannels(dst vm.Vec, p vm.Reg, i, j int) {
	if at := l.channels(p, i, j); l.outputs < l.Lanes {
		l.LoadGroup(dst, 0, at)
	} else {
		l.Load(dst, at)
	}
}

func (l narrowLayer) channels(p vm.Reg, i, j int) vm.Addr {
	return vm.At(p, (i*l.outputs+j*l.Lanes)*vm.FloatSize)
}

// biased returns the j-th vector of so many pixels, each set to the bias.
func (l narrowLayer) biased(pixels, j int) []vm.Vec {
	sums := l.Vecs(pixels)
	l.Scope(func() { l.loadChannels(sums[0], l.Arg("bias"), 0, j) })
	for _, sum := range sums[1:] {
		l.Map(vm.Copy, sum, sums[0])
	}
	return sums
}

func (l narrowLayer) tile(out, in, pitch vm.Reg, pixels int) {
	sums := make([][]vm.Vec, l.width())
	for j := range sums {
		sums[j] = l.biased(pixels, j)
	}
	weights, run := l.Arg("weights"), l.side*l.inputs
	rowsLeft := l.Reg()
	l.Set(rowsLeft, l.side)
	l.Repeat(rowsLeft, func() {
		factors, loaded := l.Vecs(1), l.Vecs(l.width())
		if l.ByLane {
			factors = append(factors, l.Vecs(pixels-1)...)
		}
		for term := range run {
			for j, v := range loaded {
				l.loadChannels(v, weights, term, j)
			}
			for i := range pixels {
				factor := l.factor(factors, vm.At(in, i*l.stride*l.inputs*vm.FloatSize), i, term)
				for j, v := range loaded {
					l.MulAddFactor(sums[j][i], v, factor)
				}
			}
		}
		l.AddConst(weights, run*l.outputs*vm.FloatSize)
		l.AddScaled(in, in, pitch, 0)
	})
	for j := range sums {
		l.finish(out, sums[j], j)
	}
}

// factor returns a term of the run of inputs that pixel i reads. Where lanes serve as factors it
// loads four terms at a time, and never past the end of the run.
func (l narrowLayer) factor(factors []vm.Vec, run vm.Addr, i, term int) vm.Factor {
	if !l.ByLane {
		l.LoadFactor(factors[0], run.Plus(term*vm.FloatSize))
		return vm.Factor{Vec: factors[0]}
	}
	first := min(term-term%l.Lanes, l.side*l.inputs-l.Lanes)
	if term%l.Lanes == 0 {
		l.Load(factors[i], run.Plus(first*vm.FloatSize))
	}
	return vm.Factor{Vec: factors[i], Lane: term - first}
}

// depthwiseTile loads each input once for all the pixels that read it.
func (l narrowLayer) depthwiseTile(out, in, pitch vm.Reg, pixels int) {
	weights := l.Arg("weights")
	for j := range l.width() {
		l.Scope(func() {
			sums, taps, values, row := l.biased(pixels, j), l.Vecs(l.side), l.Vecs(2), l.Clone(in)
			for y := range l.side {
				for x, tap := range taps {
					l.loadChannels(tap, weights, y*l.side+x, j)
				}
				l.loadChannels(values[0], row, 0, j)
				for column, columns := 0, pixels+l.side-1; column < columns; column++ {
					if column+1 < columns {
						l.loadChannels(values[(column+1)%2], row, column+1, j)
					}
					for x := min(column, l.side-1); x >= 0 && column-x < pixels; x-- {
						l.MulAdd(sums[column-x], values[column%2], taps[x])
					}
				}
				l.AddScaled(row, row, pitch, 0)
			}
			l.finish(out, sums, j)
		})
	}
}

// finish applies any slopes, as v + (slope − 1)·min(v, 0), and stores the j-th vector of each pixel.
func (l narrowLayer) finish(out vm.Reg, sums []vm.Vec, j int) {
	l.Scope(func() {
		l.Unless(l.Len("slopes"), vm.Equal, 0, func() {
			bend, negative := l.Vec(), l.Const(1)
			l.loadChannels(bend, l.Arg("slopes"), 0, j)
			l.Do(vm.Sub, bend, bend, negative)
			zero := l.Zeros(1)[0]
			for _, sum := range sums {
				l.Do(vm.Min, negative, sum, zero)
				l.MulAdd(sum, negative, bend)
			}
		})
	})
	for i, sum := range sums {
		if at := l.channels(out, i, j); l.outputs < l.Lanes {
			l.StoreGroup(at, sum)
		} else {
			l.Store(at, sum)
		}
	}
}
