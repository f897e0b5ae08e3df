package kernels

import (
	"image"
	"math"
	"math/rand/v2"
	"testing"
)

// tent interpolates as a sum over every pixel.
func tent(picture *image.Gray, x, y float64) (sum float64) {
	width, height := picture.Rect.Dx(), picture.Rect.Dy()
	x, y = min(max(x-0.5, 0), float64(width-1)), min(max(y-0.5, 0), float64(height-1))
	for v := range height {
		for u := range width {
			sum += max(1-math.Abs(x-float64(u)), 0) * max(1-math.Abs(y-float64(v)), 0) * float64(picture.Pix[v*picture.Stride+u])
		}
	}
	return sum
}

func TestWarp(t *testing.T) {
	atEachLevel(t, func(t *testing.T, random *rand.Rand) {
		var w Warper
		for trial := range 60 {
			width, height, columns, rows := 1+random.IntN(7), 1+random.IntN(7), 1+random.IntN(40), 1+random.IntN(30)
			if trial%20 == 0 {
				columns, rows = warpPoints+trial, 2
			}
			picture := &image.Gray{Stride: width + random.IntN(3), Rect: image.Rect(3, 4, 3+width, 4+height)}
			picture.Pix = randomPixels(t, random, (height-1)*picture.Stride+width)
			r := randomVector(t, random, 6)
			g := Grid{9 * r[0] / float32(columns), r[1] / 3, 3 + 4*r[2], 9 * r[3] / float32(columns), r[4] / 3, 3 + 4*r[5]}
			dst := randomVector(t, random, rows*columns)
			w.Warp(dst, columns, picture, g)
			for at, got := range dst {
				i, j := float32(at%columns), float32(at/columns)
				if want := tent(picture, float64(g.XX*i+g.XY*j+g.X0), float64(g.YX*i+g.YY*j+g.Y0)); !(math.Abs(float64(got)-want) < 0.02) {
					t.Fatalf("trial %d: point %g, %g is %g, want %g", trial, i, j, got, want)
				}
			}
			for _, wild := range []float32{nan, infinity, -1e30, 1e18} {
				w.Warp(dst, columns, picture, Grid{XX: wild, XY: -wild, YY: wild})
				if top := MaxAbs(dst); top > 255.01 || math.IsNaN(float64(Dot(dst, dst))) {
					t.Fatalf("trial %d: a step of %g gives %g", trial, wild, top)
				}
			}
		}
	})
}
