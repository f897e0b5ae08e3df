package coupled

import (
	"fmt"
	"image"
	"slices"

	"glimpse/model/coupled"
	"glimpse/model/face"
	"glimpse/tools/degrade"
	"glimpse/tools/fit"
)

// portrait is one enrolled photo, made ready for copying.
type portrait struct {
	path string
	head degrade.Head
	// view maps the tower's input to the units of face.Template.
	view face.Affine
	// fault says why the photo is of no use, or is empty.
	fault string
}

func (p *portrait) frame() face.Affine { return p.head.Frame.After(p.view) }

// sitter is the portraits of one person.
type sitter []portrait

// usualCrop is where a crop is taken to lie on the head, since it comes without landmarks.
var usualCrop = face.Affine{XX: 0.85, X0: 0.075, YY: 0.8, Y0: 0.14}

const (
	// leastPixels is the narrowest face that is worth enrolling.
	leastPixels = 4
	// leastFaceness is lower than a probe's, since even a very dark photo teaches what darkness does.
	leastFaceness = coupled.LeastFaceness - 4
)

// newPortrait shrinks the photo to about the detail that copies need.
func newPortrait(photo *fit.Photo, r *coupled.Recogniser, eye *coupled.Eye) portrait {
	p := portrait{path: photo.Path, view: usualCrop}
	frame := r.Frame(&photo.Face)
	if !(eye.See(photo.Face.Picture, frame).Faceness > leastFaceness) {
		p.fault = "does not look like a face: it is blank, very dark, or cropped wrongly"
	}
	if photo.Face.Size() < leastPixels {
		p.fault = "is too small"
	}
	side, margin := coupled.Side, float32(1)
	if r.Surrounded {
		// A turned or shifted copy shows what lies around the face.
		side, margin, p.view = 60, 1.4, coupled.Surround
	}
	var sampler face.Sampler
	pixels := make([]float32, side*side)
	sampler.Sample(pixels, side, photo.Face.Picture, frame.Zoomed(margin))
	p.head.Picture = image.NewGray(image.Rect(0, 0, side, side))
	for i, v := range pixels {
		p.head.Picture.Pix[i] = uint8(255*v + 0.5)
	}
	whole := face.Cropped(p.head.Picture)
	p.head.Frame = whole.Frame().Zoomed(1 / margin).After(p.view.Inverse())
	return p
}

// gather sorts the labelled photos by person. It leaves out the useless ones.
func (f *fitter) gather(set *fit.Set) error {
	photos := slices.DeleteFunc(slices.Concat(set.Gallery, set.Train), func(p fit.Photo) bool { return p.Person == fit.Unenrolled })
	portraits := make([]portrait, len(photos))
	f.options.Each("checking photos", len(photos), func() func(int) {
		eye := coupled.NewEye(f.recogniser.Tower)
		return func(i int) { portraits[i] = newPortrait(&photos[i], f.recogniser, eye) }
	})
	f.sitters = make([]sitter, len(set.Names))
	for i, p := range portraits {
		f.sitters[photos[i].Person] = append(f.sitters[photos[i].Person], p)
	}
	for person, all := range f.sitters {
		useful := slices.DeleteFunc(slices.Clone(all), func(p portrait) bool { return p.fault != "" })
		if len(useful) == 0 {
			return fmt.Errorf("%s has no usable photo: %s %s", set.Names[person], all[0].path, all[0].fault)
		}
		for _, p := range all {
			if p.fault != "" {
				f.notes = append(f.notes, fmt.Sprintf("%s %s, and was left out", p.path, p.fault))
			}
		}
		f.sitters[person] = useful
	}
	return nil
}
