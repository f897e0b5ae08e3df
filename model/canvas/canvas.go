// Package canvas holds the sizes at which the papers' methods see a face, and moves square pictures
// between them. A picture is its brightnesses in 0…1, row by row.
package canvas

import (
	"fmt"
	"image"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"

	"glimpse/kernels"
	"glimpse/model/codec"
	"glimpse/model/face"
	"glimpse/solver"
)

// The limits on the sides of a Canvas.
const (
	MinSmall = 4
	MaxSmall = 32
	MaxLarge = 64
	MaxShown = 256
)

// Canvas holds three sides, none smaller than the one before.
type Canvas struct {
	// Small is that of a probe, Large that of the training faces, and Shown that of an enhanced face.
	Small, Large, Shown int
}

// Encode writes c.
func (c Canvas) Encode(w *codec.Writer) { w.Ints([]int{c.Small, c.Large, c.Shown}) }

// Decode reads a Canvas.
func Decode(r *codec.Reader) (c Canvas) {
	c.Small = r.Int("the side of a probe", MinSmall, MaxSmall)
	c.Large = r.Int("the side of a training face", c.Small, MaxLarge)
	c.Shown = r.Int("the side of an enhanced face", c.Large, MaxShown)
	return c
}

// Facts describes c to a user.
func (c Canvas) Facts() []face.Fact {
	return []face.Fact{
		{Name: "probe size", Value: fmt.Sprintf("%d×%[1]d", c.Small)},
		{Name: "enhanced size", Value: fmt.Sprintf("%d×%[1]d", c.Shown)},
	}
}

// Show returns the enhanced face, given a large guess at the small one. It first changes the guess
// smoothly until it shrinks to the small face, so that a guess never contradicts what was seen.
func (c Canvas) Show(guess, small []float32) *image.Gray {
	const corrections = 6
	shrink, enlarge := Shrinker(c.Large, c.Small), enlarger(c.Small, c.Large)
	excess, spread := make([]float32, len(small)), make([]float32, len(guess))
	for range corrections {
		shrink.Resize(excess, guess)
		kernels.Axpy(-1, small, excess)
		enlarge.Resize(spread, excess)
		for i, v := range spread {
			guess[i] = min(max(guess[i]-v, 0), 1)
		}
	}
	shown := make([]float32, c.Shown*c.Shown)
	enlarger(c.Large, c.Shown).Resize(shown, guess)
	return Gray(shown, c.Shown)
}

// Gray rounds a picture to bytes.
func Gray(picture []float32, side int) *image.Gray {
	gray := image.NewGray(image.Rect(0, 0, side, side))
	for i, v := range picture {
		if v > 0 {
			gray.Pix[i] = byte(min(v, 1)*255 + 0.5)
		}
	}
	return gray
}

// Resizer changes the side of pictures. It serves one goroutine, and does not allocate.
type Resizer struct {
	// weights turns a column of the input into one of the output.
	weights, half blas32.General
}

func newResizer(from, to int) Resizer {
	return Resizer{kernels.NewMatrix(to, from), kernels.NewMatrix(to, from)}
}

// Shrinker returns the Resizer that averages the pixels under each new one.
func Shrinker(from, to int) Resizer {
	r := newResizer(from, to)
	for i := range to {
		for j := range from {
			overlap := min((i+1)*from, (j+1)*to) - max(i*from, j*to)
			kernels.Row(r.weights, i)[j] = float32(max(overlap, 0)) / float32(from)
		}
	}
	return r
}

// enlarger returns the Resizer that interpolates by Catmull–Rom's cubic.
func enlarger(from, to int) Resizer {
	r := newResizer(from, to)
	for i := range to {
		whole, t := math.Modf((float64(i)+0.5)*float64(from)/float64(to) + 0.5)
		s := 1 - t
		for k, weight := range []float64{-t * s * s, 2 - 5*t*t + 3*t*t*t, 2 - 5*s*s + 3*s*s*s, -s * t * t} {
			kernels.Row(r.weights, i)[min(max(int(whole)-2+k, 0), from-1)] += float32(weight / 2)
		}
	}
	return r
}

// Resize sets dst from src.
func (r Resizer) Resize(dst, src []float32) {
	to, from := r.weights.Rows, r.weights.Cols
	solver.Must(kernels.Gemm(blas.NoTrans, blas.NoTrans, 1, r.weights, kernels.Matrix(from, from, src), 0, r.half))
	solver.Must(kernels.Gemm(blas.NoTrans, blas.Trans, 1, r.half, r.weights, 0, kernels.Matrix(to, to, dst)))
}

// ResizeAll returns each row of pictures, resized.
func (r Resizer) ResizeAll(pictures blas32.General) blas32.General {
	resized := kernels.NewMatrix(pictures.Rows, r.weights.Rows*r.weights.Rows)
	for i := range pictures.Rows {
		r.Resize(kernels.Row(resized, i), kernels.Row(pictures, i))
	}
	return resized
}

// Level takes the brightness and contrast out of a picture, leaving it a mean of 0 and a length of 1,
// and returns the mean and length that it had.
func Level(picture []float32) (mean, length float32) {
	mean = solver.Centre(picture)
	// What is left of a blank picture is rounding error, which must not be magnified.
	const leastLength = 1e-4
	if length = solver.Normalise(picture); length < leastLength {
		clear(picture)
	}
	return mean, length
}

// Levelled returns each row of pictures, levelled.
func Levelled(pictures blas32.General) blas32.General {
	pictures.Data = slices.Clone(pictures.Data)
	for i := range pictures.Rows {
		Level(kernels.Row(pictures, i))
	}
	return pictures
}
