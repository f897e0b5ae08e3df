package canvas

import (
	"math"
	"math/rand/v2"
	"testing"

	"glimpse/model/face"
)

func randomPicture(seed uint64, side int) []float32 {
	random, picture := rand.New(rand.NewPCG(seed, 0)), make([]float32, side*side)
	for i := range picture {
		picture[i] = float32(90+random.IntN(70)) / 255
	}
	return picture
}

func largestGap(a, b []float32) (gap float64) {
	for i := range a {
		gap = max(gap, math.Abs(float64(a[i]-b[i])))
	}
	return gap
}

func sampled(f face.Face, side int) []float32 {
	var sampler face.Sampler
	picture := make([]float32, side*side)
	sampler.Square(picture, side, &f)
	return picture
}

// Atoms are made small by a Shrinker and probes by a Sampler, so the two must agree.
func TestShrinkerAgreesWithTheSampler(t *testing.T) {
	for _, sides := range [][2]int{{32, 8}, {23, 5}, {7, 7}} {
		large, got := randomPicture(1, sides[0]), make([]float32, sides[1]*sides[1])
		Shrinker(sides[0], sides[1]).Resize(got, large)
		if gap := largestGap(got, sampled(face.Cropped(Gray(large, sides[0])), sides[1])); gap > 1e-5 {
			t.Errorf("%v: they differ by %g", sides, gap)
		}
	}
}

func TestShownFaceShrinksToWhatWasSeen(t *testing.T) {
	for _, c := range []Canvas{{8, 32, 32}, {4, 64, 92}, {8, 8, 8}} {
		small := randomPicture(2, c.Small)
		shown := c.Show(randomPicture(3, c.Large), small)
		if gap := largestGap(small, sampled(face.Cropped(shown), c.Small)); gap > 2.0/255 || shown.Rect.Dx() != c.Shown {
			t.Errorf("%v: %d pixels across, and off by %g", c, shown.Rect.Dx(), gap)
		}
	}
}
