package judge

import (
	"image"
	"math"
	"slices"
	"testing"

	"glimpse/kernels"
	"glimpse/model/calibration"
	"glimpse/model/canvas"
	"glimpse/model/face"
)

func TestMatch(t *testing.T) {
	const side = 4
	ramp := []float32{0, 1, 2, 3, 1, 2, 4, 4, 2, 3, 4, 5, 3, 5, 5, 6}
	otherDetail := []float32{1, 0, 3, 2, 0, 3, 2, 5, 3, 2, 5, 4, 2, 4, 4, 7}
	noFace := slices.Clone(ramp)
	slices.Reverse(noFace)
	for name, c := range map[string]struct {
		measured    bool
		rivals      []int
		probe       []float32
		score       float32
		least, most float32
		lead        float32
	}{
		"measured":              {true, []int{0, 1}, otherDetail, 9, 4, 4, 2},
		"unlike any face":       {true, []int{0, 1}, noFace, 9, 0, 0, 2},
		"photo under two names": {true, []int{1, 0}, ramp, 9, 4, 4, 0},
		"score not finite":      {true, []int{0, 1}, ramp, float32(math.NaN()), 0, 0, 0},
		"few, same detail":      {false, []int{0, 1}, ramp, 9, 5, 10, 2},
		"few, other detail":     {false, []int{0, 1}, otherDetail, 9, -5, 0, 2},
	} {
		j := Judge{
			Faces: canvas.Levelled(kernels.Matrix(2, side*side, slices.Concat(ramp, ramp))), People: []int{0, 1}, Rivals: c.rivals,
			Line: calibration.Line{Centre: 1, Spread: 2}, Measured: c.measured,
		}
		picture := image.NewGray(image.Rect(0, 0, side, side))
		for i, v := range c.probe {
			picture.Pix[i] = uint8(30 * v)
		}
		evidence, f := make([]float32, 2), face.Cropped(picture)
		j.NewMatcher(side, func(scores, _ []float32) error {
			scores[0], scores[1] = c.score, 5
			return nil
		}).Match(&f, evidence)
		if !(evidence[0] >= c.least && evidence[0] <= c.most) || math.Abs(float64(evidence[0]-evidence[1]-c.lead)) > 1e-5 {
			t.Errorf("%s: evidence %v", name, evidence)
		}
	}
}
