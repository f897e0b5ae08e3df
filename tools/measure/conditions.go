package measure

import (
	"image"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"glimpse/model/face"
)

// A condition changes a brightness in 0…1. covered is how much of the pixel a mask over nose and mouth would hide.
type condition struct {
	tone func(v, covered float64) float64
	// noise is the sensor's, in grey levels.
	noise float64
}

var conditions = map[string]condition{
	"dark":       {func(v, _ float64) float64 { return 0.15 * v }, 1.5},
	"washed-out": {func(v, _ float64) float64 { return 0.55 + 0.6*v }, 1},
	"masked":     {func(v, covered float64) float64 { return v + covered*(0.7+0.1*v-v) }, 0},
	// Under an infrared lamp, skin is pale and flat, and shadows are filled in.
	"infrared": {func(v, _ float64) float64 { return 0.1 + 0.8*math.Sqrt(v) }, 2},
}

// Conditions returns the names of the conditions that can be simulated.
func Conditions() []string { return slices.Sorted(maps.Keys(conditions)) }

// simulate returns a copy of a face's whole picture in the named condition.
func simulate(name string, f *face.Face, random *rand.Rand) *image.Gray {
	c, box := conditions[name], f.Box
	out := image.NewGray(image.Rectangle{Max: f.Picture.Rect.Size()})
	for y := range out.Rect.Dy() {
		down := overlap(y, box.Y+0.55*box.H, box.Y+box.H)
		for x, v := range f.Picture.Pix[y*f.Picture.Stride:][:out.Rect.Dx()] {
			level := 255*c.tone(float64(v)/255, down*overlap(x, box.X+0.08*box.W, box.X+0.92*box.W)) + c.noise*random.NormFloat64()
			out.Pix[y*out.Stride+x] = uint8(min(max(level+0.5, 0), 255))
		}
	}
	return out
}

// overlap returns the share of a row or column of pixels that lies from low to high.
func overlap(pixel int, low, high float32) float64 {
	return float64(max(min(float32(pixel+1), high)-max(float32(pixel), low), 0))
}
