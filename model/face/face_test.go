package face

import (
	"image"
	"math"
	"testing"

	"pgregory.net/rapid"
)

func TestAlignFindsTheMapAndInverseUndoesIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cos, sin := rapid.Float32Range(5, 100).Draw(t, "cos"), rapid.Float32Range(-100, 100).Draw(t, "sin")
		truth := Affine{XX: cos, XY: -sin, X0: rapid.Float32Range(0, 500).Draw(t, "x"), YX: sin, YY: cos, Y0: 7}
		f := Face{Found: true}
		for i, p := range Template {
			f.Landmarks[i] = truth.Apply(p)
		}
		if p := truth.Inverse().After(f.Frame()).Apply(Point{1, 0}); math.Hypot(float64(p.X-1), float64(p.Y)) > 1e-3 {
			t.Fatalf("(1, 0) came back as %v", p)
		}
	})
}

// ramp is a part of a larger picture, whose brightness is 4x + 2y at each pixel's centre.
func ramp() *image.Gray {
	whole := image.NewGray(image.Rect(0, 0, 50, 50))
	part := &image.Gray{Pix: whole.Pix[whole.PixOffset(5, 9):], Stride: whole.Stride, Rect: image.Rect(5, 9, 37, 41)}
	for y := range 32 {
		for x := range 32 {
			part.Pix[y*part.Stride+x] = uint8(4*x + 2*y + 3)
		}
	}
	return part
}

func TestSamplesLieWhereTheFrameSays(t *testing.T) {
	var sampler Sampler
	for name, frame := range map[string]Affine{
		"averaged": {XX: 32, YY: 32},
		"enlarged": {XX: 3, X0: 10.3, YY: 5, Y0: 8},
		"turned":   {XX: 16, XY: -6, X0: 10, YX: 6, YY: 16, Y0: 4},
	} {
		const side = 8
		var got [side * side]float32
		sampler.Sample(got[:], side, ramp(), frame)
		for i, v := range got {
			p := frame.Apply(Point{(float32(i%side) + 0.5) / side, (float32(i/side) + 0.5) / side})
			if want := 4*p.X + 2*p.Y; math.Abs(float64(255*v-want)) > 0.05 {
				t.Fatalf("%s: pixel %d is %v, want %v", name, i, 255*v, want)
			}
		}
	}
}

func TestTheEdgeRepeats(t *testing.T) {
	var sampler Sampler
	var got [1]float32
	for _, turn := range []float32{0, 1} {
		sampler.Sample(got[:], 1, ramp(), Affine{XX: 4, XY: -turn, X0: -100, YX: turn, YY: 4, Y0: 100})
		if math.Abs(float64(255*got[0]-65)) > 0.05 {
			t.Errorf("turn %v: got %v, want the corner's 65", turn, 255*got[0])
		}
	}
}
