package tower

import (
	"image"

	"glimpse/model/coupled"
	"glimpse/model/face"
	"glimpse/tools/degrade"
	"glimpse/tools/lfw"
)

// variety is wider than what cameras do, because the set has so few photos of each person.
var variety = degrade.Variety{
	Yaw: 0.28, Pitch: 0.13, Roll: 0.06, Shift: 0.028, Zoom: 0.045,
	Mirror: 0.5, Relight: 0.5, Cover: 0.08, Spoil: 0.5, Backdrop: 0.4,
}

// person is the photos of one person.
type person []degrade.Head

// group sorts the labelled faces by person, into those to train on and those held out.
func group(photos []lfw.Photo) (training, heldOut []person) {
	at := map[int]int{}
	for i := range photos {
		photo := &photos[i]
		if photo.Subject < 0 {
			continue
		}
		people := &training
		if photo.HeldOut() {
			people = &heldOut
		}
		if _, seen := at[photo.Person]; !seen {
			at[photo.Person] = len(*people)
			*people = append(*people, nil)
		}
		head := degrade.Head{Picture: photo.Picture, Frame: photo.Faces[photo.Subject].Frame()}
		(*people)[at[photo.Person]] = append((*people)[at[photo.Person]], head)
	}
	return training, heldOut
}

// drawer makes the tower's inputs.
type drawer struct {
	*degrade.Copier
	sampler face.Sampler
	pixels  [coupled.Side * coupled.Side]float32
	noise   image.Gray
}

func newDrawer(seed uint64) *drawer { return &drawer{Copier: degrade.NewCopier(seed)} }

// crop returns a way to cut a face out: as the finder does, or as a user might, from eyebrows to
// lips or with the whole head.
func (d *drawer) crop() (view face.Affine, found bool) {
	if d.Chance(0.4) {
		return coupled.Surround, true
	}
	width := d.Between(0.68, 1.15)
	height := width * d.Between(0.88, 1.2)
	eyes := 0.24 + 0.36*(height-0.65) + d.Normal(0.025)
	return face.Affine{XX: width, X0: 0.5 - width/2, YY: height, Y0: face.Template[0].Y - eyes*height}, false
}

// face fills input with a copy of the head that is so many pixels across.
func (d *drawer) face(input []float32, head degrade.Head, view face.Affine, found bool, pixels float32) {
	v := variety
	if v.OffGrid = found; found {
		v.Spoil = 0.8
	}
	f := d.Copy(head, view, pixels, v)
	d.prepare(input, &f)
}

// notFace fills input with noise, or with a part of the head's photo that is not the face.
func (d *drawer) notFace(input []float32, head degrade.Head) {
	pixels := d.LogBetween(6, coupled.Side)
	if d.Chance(0.2) {
		side := int(pixels)
		flat := d.pixels[:side*side]
		base, slopeX, slopeY, grain := d.Between(0.1, 0.9), d.Normal(0.2), d.Normal(0.2), d.LogBetween(0.003, 0.4)
		for i := range flat {
			flat[i] = max(base+(slopeX*float32(i%side)+slopeY*float32(i/side))/pixels+d.Normal(grain), 0)
		}
		degrade.Camera{Blur: d.Between(-0.2, 0.33)}.Shoot(degrade.Square(&d.noise, side), flat, d.Random)
		f := face.Cropped(&d.noise)
		d.prepare(input, &f)
		return
	}
	var x, y float32
	for max(x, -x, y, -y) < 0.5 {
		x, y = d.Between(-0.75, 0.75), d.Between(-0.7, 0.7)
	}
	side := d.Between(0.35, 0.9)
	view := face.Affine{XX: side, X0: 0.5 + x - side/2, YY: side, Y0: 0.5 + y - side/2}
	f := d.Copy(head, view, pixels, degrade.Variety{Roll: 1.5, Mirror: 0.5, Spoil: 0.5})
	d.prepare(input, &f)
}

func (d *drawer) prepare(input []float32, f *face.Face) {
	d.sampler.Square(d.pixels[:], coupled.Side, f)
	coupled.Prepare(input, d.pixels[:])
}
