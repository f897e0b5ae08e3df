package kernels

import "math"

// Halve sets each pixel of dst to the mean of a 2×2 block of two rows, rounded.
func Halve(dst, above, below []byte) {
	above, below = above[:2*len(dst)], below[:2*len(dst)]
	if halve(dst, above, below) == 0 {
		halveGo(dst, above, below)
	}
}

func halveGo(dst, above, below []byte) (done int) {
	for i := range dst {
		dst[i] = byte((uint(above[2*i]) + uint(above[2*i+1]) + uint(below[2*i]) + uint(below[2*i+1]) + 2) / 4)
	}
	return len(dst)
}

// What turns the bits of a float32 into stops: stopsZero is the bits of 64, and stopsUnit undoes the place of the exponent.
const stopsBlack, stopsUnit, stopsZero = 16, 1.0 / (1 << 23), (127 + 6) << 23

// Stops sets dst[i] to about log2((src[i] + 16) / 64): exactly at powers of two, and linearly between
// them. A change of exposure then moves all values alike, and noise in shadows does not loom large.
func Stops(dst []float32, src []byte) { stops(dst, src[:len(dst)], stopsBlack, stopsUnit, stopsZero) }

// FloatStops is Stops for brightness that is already in dst.
func FloatStops(dst []float32) { floatStops(dst, stopsBlack, stopsUnit, stopsZero) }

func stopsGo(dst []float32, src []byte, black, unit, zero float32) {
	for i, v := range src {
		dst[i] = float32(v)
	}
	floatStopsGo(dst, black, unit, zero)
}

func floatStopsGo(x []float32, black, unit, zero float32) {
	for i, v := range x {
		x[i] = (float32(int32(math.Float32bits(v+black))) - zero) * unit
	}
}

// Difference returns the mean and the largest of |a[i] − b[i]|, for an a that is not empty.
func Difference(a, b []byte) (mean float32, largest int) {
	sum, top := difference(a, b[:len(a)])
	return sum / float32(len(a)), int(top)
}

func differenceGo(a, b []byte) (sum, largest float32) {
	var total int64
	var top byte
	for i, v := range b {
		d := max(a[i], v) - min(a[i], v)
		total, top = total+int64(d), max(top, d)
	}
	return float32(total), float32(top)
}
