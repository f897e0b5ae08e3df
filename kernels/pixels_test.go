package kernels

import (
	"math"
	"math/rand/v2"
	"testing"
)

// randomPixels ends at a guard page, and is often black or white.
func randomPixels(t *testing.T, random *rand.Rand, n int) []byte {
	t.Helper()
	pixels := guarded[byte](t, n)
	for i := range pixels {
		pixels[i] = byte(min(max(random.IntN(400)-70, 0), 255))
	}
	return pixels
}

func TestHalve(t *testing.T) {
	atEachLevel(t, func(t *testing.T, random *rand.Rand) {
		for n := range 140 {
			dst, above, below := randomPixels(t, random, n), randomPixels(t, random, 2*n), randomPixels(t, random, 2*n)
			Halve(dst, above, below)
			for i, got := range dst {
				want := math.Round((float64(above[2*i]) + float64(above[2*i+1]) + float64(below[2*i]) + float64(below[2*i+1])) / 4)
				if float64(got) != want {
					t.Fatalf("pixel %d of %d is %d, want %g", i, n, got, want)
				}
			}
		}
	})
}

func TestStops(t *testing.T) {
	atEachLevel(t, func(t *testing.T, random *rand.Rand) {
		for n := range 140 {
			dst, src := randomVector(t, random, n), randomPixels(t, random, n)
			Stops(dst, src)
			floats := randomVector(t, random, n)
			for i, v := range src {
				floats[i] = float32(v)
			}
			FloatStops(floats)
			for i, got := range dst {
				fraction, exponent := math.Frexp((float64(src[i]) + 16) / 64)
				if want := float64(exponent-1) + 2*fraction - 1; float64(got) != want || floats[i] != got {
					t.Fatalf("%d gives %g, and %g as a float; want %g", src[i], got, floats[i], want)
				}
			}
		}
	})
}

func TestDifference(t *testing.T) {
	atEachLevel(t, func(t *testing.T, random *rand.Rand) {
		for n := 1; n < 140; n++ {
			a, b := randomPixels(t, random, n), randomPixels(t, random, n)
			var sum, top float64
			for i := range a {
				d := math.Abs(float64(a[i]) - float64(b[i]))
				sum, top = sum+d, max(top, d)
			}
			if mean, largest := Difference(a, b); math.Abs(float64(mean)-sum/float64(n)) > 1e-4 || float64(largest) != top {
				t.Fatalf("%d pixels: mean %g and largest %d, want %g and %g", n, mean, largest, sum/float64(n), top)
			}
		}
	})
}
