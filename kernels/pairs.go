package kernels

import (
	"math"
	"slices"

	"github.com/klauspost/cpuid/v2"
)

// x86 multiplies two pairs of 16-bit integers in the time of one float32, so wide convolutions round
// both operands there. A pair is the bits of a float32. It holds one input channel from the first
// half, and below it in the weights or beside it in a pixel, one from the second.

// pairsPay reports whether pairs are faster than floats here. NEON multiplies no more of them at a time.
func pairsPay() bool {
	return active == levelSSE2 || active == levelAVX2 || active == levelAVX512 && cpuid.CPU.Supports(cpuid.AVX512VNNI)
}

// Narrow layers would not repay the rounding of their input, and long sums would leave too few bits for it.
func (f *Filter) suitsPairs() bool {
	const leastChannels, mostTaps = 32, 1 << 13
	return min(f.depth, f.channels) >= leastChannels && f.depth%2 == 0 && f.taps() <= mostTaps
}

// Rounded reports whether Apply rounds the weights, and its input, to integers of 10 to 16 bits.
// That moves a sum by about a thousandth of the usual sum's size.
func (f *Filter) Rounded() bool { return f.pairs != nil }

type roundedWeights struct {
	pairs []float32
	// steps is what an integer of 1 is worth, in each output channel.
	steps []float32
	// largestInput is the integer that an input's largest magnitude becomes.
	largestInput float32
}

// tiniest keeps the scale of numbers that are all zero, or nearly, finite.
const tiniest = 1e-30

// round scales each output channel so that no input can make its sum overflow.
func (f *Filter) round() {
	// An input's largest number stands far above its usual one, so it gets more of the 31 bits than a weight.
	const inputShare = 16
	taps := f.taps()
	f.largestInput = min(float32(math.Sqrt(inputShare*math.MaxInt32/float64(taps))), math.MaxInt16)
	// Each number may grow by a half in rounding.
	room := math.MaxInt32/(f.largestInput+1) - float32(taps)
	f.pairs, f.steps = make([]float32, len(f.weights)/2), make([]float32, f.channels)
	scales, sums, tops := make([]float32, f.channels), make([]float32, f.channels), make([]float32, f.channels)
	addMagnitudes(sums, tops, f.weights)
	for j := range scales {
		f.steps[j] = max(sums[j]/room, tops[j]/math.MaxInt16, tiniest)
		scales[j] = 1 / f.steps[j]
	}
	pairs, half := f.pairs, f.depth/2
	for first, columns := range f.panels {
		for at := first; at < len(f.weights); at += f.depth * f.channels {
			pairRows(pairs, f.weights[at:], scales[first:][:columns], half, f.channels, half*f.channels)
			pairs = pairs[half*columns:]
		}
	}
}

// roundedInput is a tensor in pairs, with what an integer of 1 is worth in each output channel's sum.
type roundedInput struct{ pairs, scales []float32 }

func (r *roundedInput) round(in []float32, f *Filter) {
	half, step := f.depth/2, max(MaxAbs(in)/f.largestInput, tiniest)
	r.pairs, r.scales = slices.Grow(r.pairs[:0], len(in)/2)[:len(in)/2], slices.Grow(r.scales[:0], max(half, f.channels))[:half]
	for i := range r.scales {
		r.scales[i] = 1 / step
	}
	pairRows(r.pairs, in, r.scales, len(in)/f.depth, f.depth, half)
	r.scales = r.scales[:f.channels]
	combine(r.scales, f.steps, f.steps, step, 0)
}

// addMagnitudesGo takes one or more rows, and gathers the sum and the largest of each column's magnitudes.
func addMagnitudesGo(sums, tops, rows []float32) {
	for i, v := range rows {
		j, magnitude := i%len(sums), max(v, -v)
		sums[j], tops[j] = sums[j]+magnitude, max(tops[j], magnitude)
	}
}

// pairRowsGo scales and rounds one or more rows, and pairs each number with the one that lies apart from it.
func pairRowsGo(dst, src, scales []float32, rows, stride, apart int) {
	for i := range rows {
		for j, scale := range scales {
			round := func(v float32) uint32 { return uint32(uint16(int32(math.RoundToEven(float64(v * scale))))) }
			dst[i*len(scales)+j] = math.Float32frombits(round(src[i*stride+j]) | round(src[i*stride+j+apart])<<16)
		}
	}
}

func dotPair(a, b float32) int32 {
	x, y := math.Float32bits(a), math.Float32bits(b)
	return int32(int16(x))*int32(int16(y)) + int32(x)>>16*(int32(y)>>16)
}
