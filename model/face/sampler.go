package face

import (
	"image"
	"math"
	"slices"

	"glimpse/kernels"
)

// Sampler cuts squares out of pictures, as brightness in 0…1. It averages where it shrinks,
// interpolates linearly where it enlarges, and repeats the picture's edge beyond it. The zero value
// is ready, and allocates only when it meets a larger job than before.
type Sampler struct {
	across, down taps
	line         []float32
	warper       kernels.Warper
}

// Square fills dst with the face, as side×side pixels.
func (s *Sampler) Square(dst []float32, side int, f *Face) { s.Sample(dst, side, f.Picture, f.Frame()) }

// Sample fills dst with side×side pixels from where frame puts the unit square.
func (s *Sampler) Sample(dst []float32, side int, picture *image.Gray, frame Affine) {
	dst = dst[:side*side]
	// Both ways enlarge alike, and turned does it faster.
	if frame.XY == 0 && frame.YX == 0 && min(frame.XX, frame.YY) > 0 && max(frame.XX, frame.YY) > float32(side) {
		s.upright(dst, side, picture, frame)
	} else {
		s.turned(dst, side, picture, frame)
	}
}

// taps lists, for each output pixel of one axis, the input pixels that make it and their weights.
type taps struct {
	each   int
	index  []int
	weight []float32
}

// plan spreads a box filter, at least one input pixel wide, over the input pixels that it covers.
func (t *taps) plan(side int, start, length float32, limit int) {
	step := length / float32(side)
	width := max(step, 1)
	t.each = int(width) + 2
	t.index, t.weight = t.index[:0], t.weight[:0]
	for i := range side {
		low := start + (float32(i)+0.5)*step - width/2
		first := int(math.Floor(float64(low)))
		for j := first; j < first+t.each; j++ {
			covered := min(low+width, float32(j+1)) - max(low, float32(j))
			t.index = append(t.index, min(max(j, 0), limit-1))
			t.weight = append(t.weight, max(covered, 0)/width)
		}
	}
}

func (s *Sampler) upright(dst []float32, side int, picture *image.Gray, frame Affine) {
	s.across.plan(side, frame.X0, frame.XX, picture.Rect.Dx())
	s.down.plan(side, frame.Y0, frame.YY, picture.Rect.Dy())
	left, right := s.across.index[0], s.across.index[len(s.across.index)-1]+1
	s.line = slices.Grow(s.line[:0], right-left)[:right-left]
	line := s.line
	for y := range side {
		clear(line)
		for k := y * s.down.each; k < (y+1)*s.down.each; k++ {
			if weight := s.down.weight[k] / 255; weight > 0 {
				for x, v := range picture.Pix[s.down.index[k]*picture.Stride+left:][:len(line)] {
					line[x] += weight * float32(v)
				}
			}
		}
		for x := range side {
			var sum float32
			for k := x * s.across.each; k < (x+1)*s.across.each; k++ {
				sum += s.across.weight[k] * line[s.across.index[k]-left]
			}
			dst[y*side+x] = sum
		}
	}
}

// mostSubsamples bounds the work on a huge face, at the price of a little aliasing.
const mostSubsamples = 8

// turned averages a grid of interpolated points under each output pixel.
func (s *Sampler) turned(dst []float32, side int, picture *image.Gray, frame Affine) {
	n := min(max(int(frame.Scale()/float32(side)+0.7), 1), mostSubsamples)
	step, weight := 1/float32(side), 1/float32(255*n*n)
	s.line = slices.Grow(s.line[:0], len(dst))[:len(dst)]
	clear(dst)
	for i := range n * n {
		within := Affine{XX: step, X0: step * (float32(i%n) + 0.5) / float32(n), YY: step, Y0: step * (float32(i/n) + 0.5) / float32(n)}
		s.warper.Warp(s.line, side, picture, kernels.Grid(frame.After(within)))
		kernels.Axpy(weight, s.line, dst)
	}
}

// Interpolate returns the brightness at p, in 0…255.
func Interpolate(picture *image.Gray, p Point) float32 {
	left, right, across := neighbours(p.X, picture.Rect.Dx())
	top, bottom, down := neighbours(p.Y, picture.Rect.Dy())
	above, below := picture.Pix[top*picture.Stride:], picture.Pix[bottom*picture.Stride:]
	a, b, c, d := float32(above[left]), float32(above[right]), float32(below[left]), float32(below[right])
	a += across * (b - a)
	c += across * (d - c)
	return a + down*(c-a)
}

// neighbours returns the pixels on either side of at, and how far at is towards the second.
func neighbours(at float32, count int) (first, second int, share float32) {
	at -= 0.5
	switch {
	case at > 0 && at < float32(count-1):
		first = int(at)
		return first, first + 1, at - float32(first)
	case at > 0:
		return count - 1, count - 1, 0
	default: // Also NaN.
		return 0, 0, 0
	}
}
