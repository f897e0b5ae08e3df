// Package coupled is the default recogniser: a convolutional tower that sees small and large faces
// alike, and a projection of its features that is fitted to the enrolled people.
package coupled

import (
	"math"

	"glimpse/model/face"
)

// The tower's input is Side×Side pixels of Channels numbers each.
const (
	Side     = 32
	Channels = 2
)

// Surround is the part of a found face that the tower sees, in the units of face.Template. It takes
// in the hair and the jaw, which are most of what is left of a face 10 pixels wide.
var Surround = face.Affine{XX: 1.25, X0: -0.125, YY: 1.25, Y0: -0.175}

// Prepare fills input from Side×Side brightnesses. One channel is the picture at a standard
// brightness and contrast. The other is each pixel against its neighbourhood, which hard light
// changes little.
func Prepare(input, pixels []float32) {
	const count = Side * Side
	in, out := (*[count]float32)(pixels), (*[count * Channels]float32)(input)
	mean, deviation := moments(in[:])
	// The floors keep the noise of a flat or black picture from being blown up.
	scale, dark := 1/(deviation+0.004), 0.05*mean+0.004
	var turned, around [count]float32
	smoothColumnsToRows(&turned, in)
	smoothColumnsToRows(&around, &turned)
	for i, v := range in {
		out[Channels*i] = (v - mean) * scale
		out[Channels*i+1] = 8 * (v - around[i]) / (v + around[i] + 2*dark)
	}
}

func moments(values []float32) (mean, deviation float32) {
	var sum, squares float32
	for _, v := range values {
		v -= values[0] // Or the squares of a bright, flat picture would cancel.
		sum += v
		squares += v * v
	}
	mean = sum / float32(len(values))
	return mean + values[0], sqrt(max(squares/float32(len(values))-mean*mean, 0))
}

// smoothColumnsToRows averages down each column and transposes, so that two calls smooth both axes.
func smoothColumnsToRows(dst, src *[Side * Side]float32) {
	const reach = 4
	row := func(y int) *[Side]float32 { return (*[Side]float32)(src[min(max(y, 0), Side-1)*Side:]) }
	var sums [Side]float32
	for y := -reach - 1; y < reach; y++ {
		for x, v := range row(y) {
			sums[x] += v
		}
	}
	for y := range Side {
		entering, leaving := row(y+reach), row(y-reach-1)
		for x := range sums {
			sums[x] += entering[x] - leaving[x]
			dst[x*Side+y] = sums[x] * (1.0 / (2*reach + 1))
		}
	}
}

func sqrt(v float32) float32 { return float32(math.Sqrt(float64(v))) }
