package stock

import (
	"image"
	"slices"
	"testing"

	"glimpse/model/face"
	"glimpse/tools/fit"
)

// spot returns a photo that is dark but for one pixel.
func spot(person, pixel int) fit.Photo {
	picture := image.NewGray(image.Rect(0, 0, 8, 8))
	picture.Pix[pixel] = 255
	return fit.Photo{Face: face.Cropped(picture), Person: person}
}

func TestTooManyPhotosGiveEveryoneOneAndThenTheLeastAlike(t *testing.T) {
	photos := []fit.Photo{spot(0, 1), spot(0, 1), spot(0, 1), spot(1, 1), spot(0, 2), spot(1, 2), spot(1, 3)}
	s, err := New(&fit.Set{Names: []string{"a", "b"}, Gallery: photos}, photos, Limits{Least: 1, Most: 4}, fit.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if want := []int{0, 3, 4, 6}; !slices.Equal(s.Training.Places, want) || s.Gallery.Small.Rows != len(photos) {
		t.Errorf("trained on %v, want %v; enrolled %d", s.Training.Places, want, s.Gallery.Small.Rows)
	}
	if want := "4 well-spread photos of the 7 are used for training"; !slices.Contains(s.Notes, want) {
		t.Errorf("notes %q", s.Notes)
	}
}
