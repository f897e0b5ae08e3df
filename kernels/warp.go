package kernels

import (
	"image"
	"math"
)

// Grid puts point (i, j) at (XX·i + XY·j + X0, YX·i + YY·j + Y0), where a picture's first pixel covers 0…1.
type Grid struct{ XX, XY, X0, YX, YY, Y0 float32 }

// warpPoints is how many points are worked on at a time.
const warpPoints = 512

// Warper is the workspace for Warp. The zero value is ready. It serves one goroutine.
type Warper struct {
	// xs and ys hold each point's upper left pixel, and then the pixels above and below it.
	xs, ys       [warpPoints]int32
	across, down [warpPoints]float32
}

var warpRamp = func() (ramp [warpPoints]float32) {
	for i := range ramp {
		ramp[i] = float32(i)
	}
	return ramp
}()

// Warp fills dst, in rows of so many columns, with the brightness in 0…255 at each point of the
// grid. It interpolates linearly, and repeats the edge of the picture, which must not be empty.
func (w *Warper) Warp(dst []float32, columns int, picture *image.Gray, g Grid) {
	width, height := picture.Rect.Dx(), picture.Rect.Dy()
	if columns < 1 || len(dst)%columns != 0 || min(width, height) < 1 || picture.Stride < width || len(picture.Pix) < (height-1)*picture.Stride+width {
		panic(ErrShape)
	}
	// The kernels need four pixels around each point, and numbers that stay finite.
	if size := g.XX*g.XX + g.XY*g.XY + g.X0*g.X0 + g.YX*g.YX + g.YY*g.YY + g.Y0*g.Y0; !(size < math.MaxFloat32) {
		g = Grid{}
	}
	if min(width, height) == 1 {
		picture = doubled(picture)
		width, height = picture.Rect.Dx(), picture.Rect.Dy()
	}
	for done := 0; done < len(dst); {
		i, j := done%columns, done/columns
		run := min(columns-i, warpPoints)
		n := run
		if run == columns {
			n = min(warpPoints/columns*columns, len(dst)-done)
		}
		x, y := float32(i), float32(j)
		locate(w.xs[:n], w.across[:], warpRamp[:], run, g.XX*x+g.XY*y+g.X0-0.5, g.XX, g.XY, float32(width-1))
		locate(w.ys[:n], w.down[:], warpRamp[:], run, g.YX*x+g.YY*y+g.Y0-0.5, g.YX, g.YY, float32(height-1))
		fetch(w.xs[:n], w.ys[:], picture.Pix, picture.Stride)
		interpolate(dst[done:done+n], w.across[:], w.down[:], w.xs[:], w.ys[:])
		done += n
	}
}

// doubled repeats the only row or column of a picture.
func doubled(picture *image.Gray) *image.Gray {
	width, height := picture.Rect.Dx(), picture.Rect.Dy()
	wider := image.NewGray(image.Rect(0, 0, max(width, 2), max(height, 2)))
	for i := range wider.Pix {
		wider.Pix[i] = picture.Pix[min(i/wider.Stride, height-1)*picture.Stride+min(i%wider.Stride, width-1)]
	}
	return wider
}

// locateGo splits one coordinate of each point into a pixel, short of the last, and the way from it to the next.
func locateGo(whole []int32, part, ramp []float32, columns int, start, across, down, last float32) {
	for first := 0; first < len(whole); first, start = first+columns, start+down {
		for i, steps := range ramp[:columns] {
			at := min(max(start+steps*across, 0), last)
			whole[first+i] = int32(min(at, last-1))
			part[first+i] = at - float32(whole[first+i])
		}
	}
}

// fetchGo puts each point's upper two pixels in the low half of xs, and its lower two in the high half of ys.
func fetchGo(xs, ys []int32, pixels []byte, stride int) {
	for i, x := range xs {
		at := int(ys[i])*stride + int(x)
		xs[i], ys[i] = int32(pixels[at])|int32(pixels[at+1])<<8, int32(pixels[at+stride])<<16|int32(pixels[at+stride+1])<<24
	}
}

func interpolateGo(dst, across, down []float32, above, below []int32) {
	for i := range dst {
		a, b, c, d := float32(byte(above[i])), float32(byte(above[i]>>8)), float32(byte(below[i]>>16)), float32(byte(below[i]>>24))
		a += across[i] * (b - a)
		c += across[i] * (d - c)
		dst[i] = a + down[i]*(c-a)
	}
}
