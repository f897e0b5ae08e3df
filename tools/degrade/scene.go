package degrade

import (
	"image"
	"math"

	"glimpse/model/face"
)

// Head is a face in a picture. Frame maps the units of face.Template to the picture's pixels.
type Head struct {
	Picture *image.Gray
	Frame   face.Affine
}

// Pose turns a head further from where its picture has it, in radians.
type Pose struct{ Yaw, Pitch float32 }

// Light adds one hard lamp. The zero value leaves the light as it was.
type Light struct {
	// Lamp chooses a direction, below Lamps.
	Lamp int
	// Share is how much of the light comes from the lamp, in 0…1.
	Share float32
}

// Scene is how a head is shown.
type Scene struct {
	// View maps the unit square of the result to the units of face.Template.
	View  face.Affine
	Pose  Pose
	Light Light
}

// Turn returns where a point of the face, in the units of face.Template, moves to.
func (p Pose) Turn(at face.Point) face.Point {
	relief := reliefs()[cellAt(at)]
	sinYaw, cosYaw := sincos(p.Yaw)
	sinPitch, cosPitch := sincos(p.Pitch)
	return face.Point{X: 0.5 + (at.X-0.5)*cosYaw + relief*sinYaw, Y: 0.5 + (at.Y-0.5)*cosPitch + relief*sinPitch}
}

// Render fills dst with side×side brightnesses in 0…1. It samples one point a pixel, so the
// head's picture should be no more than twice as fine as the result.
func (s *Scene) Render(dst []float32, side int, head Head) {
	relief, shading := reliefs(), &shadings()[s.Light.Lamp]
	sinYaw, cosYaw := sincos(s.Pose.Yaw)
	sinPitch, cosPitch := sincos(s.Pose.Pitch)
	unturn := face.Affine{XX: 1 / cosYaw, X0: 0.5 - 0.5/cosYaw, YY: 1 / cosPitch, Y0: 0.5 - 0.5/cosPitch}
	step := 1 / float32(side)
	flat := unturn.After(s.View).After(face.Affine{XX: step, X0: step / 2, YY: step, Y0: step / 2})
	slideX, slideY := sinYaw/cosYaw, sinPitch/cosPitch
	ambient, direct := (1-s.Light.Share)/255, s.Light.Share/255
	for y := range side {
		// Undoing Turn needs the relief at the answer. The last pixel's is a good first guess.
		var height float32
		for x := range side {
			p := flat.Apply(face.Point{X: float32(x), Y: float32(y)})
			cell := cellAt(face.Point{X: p.X - height*slideX, Y: p.Y - height*slideY})
			height = relief[cell]
			p = head.Frame.Apply(face.Point{X: p.X - height*slideX, Y: p.Y - height*slideY})
			dst[y*side+x] = face.Interpolate(head.Picture, p) * (ambient + direct*shading[cell])
		}
	}
}

func sincos(angle float32) (sin, cos float32) {
	s, c := math.Sincos(float64(angle))
	return float32(s), float32(c)
}
