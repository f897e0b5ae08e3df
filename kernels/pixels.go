package kernels

import "math"

// Halve sets each pixel of dst to the mean of a 2×2 block of two rows, rounded.
func Halve(dst, above, below []byte) {
	above, below = above[:2*len(dst)], below[:2*len(dst)]
	for i := range dst {
		dst[i] = byte((uint(above[2*i]) + uint(above[2*i+1]) + uint(below[2*i]) + uint(below[2*i+1]) + 2) / 4)
	}
}

// Brightness is measured from a little below black, so that noise in shadows does not loom large.
const (
	stopsBlack = 16
	// stopsZero is the bits of 64 as a float32, and stopsUnit undoes the place of its exponent.
	stopsZero = (127 + 6) << 23
	stopsUnit = 1.0 / (1 << 23)
)

// Stops sets dst[i] to about log2((src[i] + 16) / 64): exactly at powers of two, and linearly between
// them. A change of exposure then moves all values alike.
func Stops(dst []float32, src []byte) {
	for i, v := range src[:len(dst)] {
		dst[i] = stopsOf[v]
	}
}

var stopsOf = func() (table [256]float32) {
	for v := range table {
		table[v] = float32(int32(math.Float32bits(float32(v+stopsBlack)))-stopsZero) * stopsUnit
	}
	return table
}()

// Difference returns the sum and the largest of |a[i] − b[i]|, for fewer than 2²³ pixels.
func Difference(a, b []byte) (sum, largest int) {
	for i, v := range b[:len(a)] {
		d := max(int(a[i])-int(v), int(v)-int(a[i]))
		sum, largest = sum+d, max(largest, d)
	}
	return sum, largest
}
