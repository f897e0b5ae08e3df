// Package madeup draws people who do not exist, and photographs and films them, for the demo and for tests.
package madeup

import (
	"image"
	"math"
	"math/rand/v2"

	"glimpse/model/face"
	"glimpse/model/finder"
	"glimpse/tools/degrade"
)

// Head is a head and shoulders that can be shown at any size and in any pose.
type Head struct {
	picture, cover finder.Pyramid
	// frame maps the units of face.Template to the pictures' pixels.
	frame face.Affine
}

func newHead(from degrade.Head, cover *image.Gray) *Head {
	h := &Head{frame: from.Frame}
	h.picture.Build(from.Picture)
	h.cover.Build(cover)
	return h
}

// Cutout returns the head of a real face, as an oval.
func Cutout(f *face.Face) *Head {
	width, toTemplate := f.Picture.Rect.Dx(), f.Frame().Inverse()
	cover := image.NewGray(image.Rect(0, 0, width, f.Picture.Rect.Dy()))
	for i := range cover.Pix {
		p := toTemplate.Apply(face.Point{X: float32(i%width) + 0.5, Y: float32(i/width) + 0.5})
		cover.Pix[i] = uint8(255 * within(math.Hypot(float64(p.X-0.5)/0.8, float64(p.Y-0.5)/1.05), 1, 0.15))
	}
	return newHead(degrade.Head{Picture: f.Picture, Frame: f.Frame()}, cover)
}

// Stance is where and how a head is shown.
type Stance struct {
	// Centre and Width are the face's, in pixels.
	Centre face.Point
	Width  float32
	// Lean is towards a shoulder, in radians.
	Lean  float32
	Pose  degrade.Pose
	Light degrade.Light
}

// Box returns about where a finder would put the face.
func (s Stance) Box() face.Box {
	const tallness = 1.32
	return face.Box{X: s.Centre.X - s.Width/2, Y: s.Centre.Y - tallness*s.Width/2, W: s.Width, H: tallness * s.Width}
}

// faceShare is how much of the square of face.Template a face is wide.
const faceShare = 0.84

// Paste draws the head onto a picture.
func (h *Head) Paste(dst *image.Gray, s Stance) {
	const fineness = 2
	scale := s.Width / faceShare
	side := int(portraitSpan*scale) + 1
	corner := image.Pt(int(s.Centre.X)-side/2, int(s.Centre.Y)-side/2)
	sin, cos := math.Sincos(float64(s.Lean))
	turned := face.Affine{XX: scale * float32(cos), XY: -scale * float32(sin), X0: s.Centre.X, YX: scale * float32(sin), YY: scale * float32(cos), Y0: s.Centre.Y}
	toPicture := turned.After(face.Affine{XX: 1, X0: -0.5, YY: 1, Y0: -0.5})
	view := toPicture.Inverse().After(face.Affine{XX: float32(side), X0: float32(corner.X), YY: float32(side), Y0: float32(corner.Y)})

	level, frame := 0, h.frame
	for ; level+1 < len(h.picture.Levels) && frame.Scale() > 1.5*fineness*scale; level++ {
		frame = face.Affine{XX: 0.5, YY: 0.5}.After(frame)
	}
	fine := fineness * side
	tones, cover := make([]float32, fine*fine), make([]float32, fine*fine)
	(&degrade.Scene{View: view, Pose: s.Pose, Light: s.Light}).Render(tones, fine, degrade.Head{Picture: &h.picture.Levels[level], Frame: frame})
	(&degrade.Scene{View: view, Pose: s.Pose}).Render(cover, fine, degrade.Head{Picture: &h.cover.Levels[level], Frame: frame})

	area := image.Rect(0, 0, side, side).Add(corner).Intersect(dst.Rect)
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			pixel, first := &dst.Pix[dst.PixOffset(x, y)], fineness*((y-corner.Y)*fine+x-corner.X)
			var change float32
			for _, i := range [...]int{first, first + 1, first + fine, first + fine + 1} {
				change += cover[i] * (255*tones[i] - float32(*pixel))
			}
			*pixel = uint8(min(float32(*pixel)+change/(fineness*fineness)+0.5, 255))
		}
	}
}

// Photo returns a portrait such as a gallery holds. Each seed gives another pose, light and wall.
func (h *Head) Photo(seed uint64) *image.Gray {
	const width, height = 120, 150
	return h.shoot(image.Rect(0, 0, width, height), 0.4*width, seed)
}

// Crop returns side×side pixels that hold only the face.
func (h *Head) Crop(seed uint64, side int) *image.Gray {
	return h.shoot(image.Rect(0, 0, side, side), faceShare*float32(side), seed)
}

func (h *Head) shoot(bounds image.Rectangle, width float32, seed uint64) *image.Gray {
	random := rand.New(rand.NewPCG(seed, 1))
	about := func(reach float32) float32 { return reach * (2*random.Float32() - 1) }
	picture, wall := image.NewGray(bounds), uint8(150+about(60))
	for i := range picture.Pix {
		picture.Pix[i] = wall
	}
	h.Paste(picture, Stance{
		Centre: face.Cropped(picture).Box.Centre(), Width: width * (1 + about(0.04)), Lean: about(0.06),
		Pose: degrade.Pose{Yaw: about(0.25), Pitch: about(0.12)}, Light: degrade.Light{Lamp: random.IntN(degrade.Lamps), Share: 0.15 + about(0.15)},
	})
	AddNoise(picture, random)
	return picture
}

// AddNoise adds the noise of a camera in fair light.
func AddNoise(picture *image.Gray, random *rand.Rand) {
	pixels := make([]float32, len(picture.Pix))
	for i, v := range picture.Pix {
		pixels[i] = float32(v) / 255
	}
	degrade.Camera{Noise: 0.006}.Shoot(picture, pixels, random)
}
