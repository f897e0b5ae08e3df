package finder

import (
	"errors"
	"image"

	"glimpse/model/face"
)

// Why a photo has no subject.
var (
	ErrNoFace       = errors.New("no face was found")
	ErrSeveralFaces = errors.New("it shows several faces, and none is clearly the subject")
)

// Subject returns the face that a photo was taken of: the only one, or one that stands out from
// every other by its size and by being near the middle. A wrong guess would enrol a bystander, so
// it makes none.
func Subject(faces []Found, bounds image.Rectangle) (face.Face, error) {
	// clearly is how many times more prominent than any other the subject must be.
	const clearly = 1.6
	if len(faces) == 0 {
		return face.Face{}, ErrNoFace
	}
	middle := face.Point{X: float32(bounds.Dx()) / 2, Y: float32(bounds.Dy()) / 2}
	var subject face.Face
	var first, second, largest float32
	for i := range faces {
		box := faces[i].Box
		// A face counts half at the middle of an edge.
		offCentre := distance(face.Point{X: box.Centre().X / middle.X, Y: box.Centre().Y / middle.Y}, face.Point{X: 1, Y: 1})
		prominence := Extent(box) / (1 + offCentre*offCentre)
		if prominence > first {
			subject = faces[i].Face
		}
		first, second, largest = max(first, prominence), max(second, min(first, prominence)), max(largest, Extent(box))
	}
	if first < clearly*second || Extent(subject.Box) < largest {
		return face.Face{}, ErrSeveralFaces
	}
	return subject, nil
}
