package degrade

import (
	"bytes"
	"image"
	"math"
	"slices"
	"testing"

	"glimpse/model/face"
)

var whole = face.Affine{XX: 1, YY: 1}

// spot returns a black head with one white spot.
func spot(at face.Point) Head {
	const side = 64
	picture := image.NewGray(image.Rect(0, 0, side, side))
	for i := range picture.Pix {
		distance := math.Hypot(float64(i%side)+0.5-float64(at.X*side), float64(i/side)+0.5-float64(at.Y*side))
		picture.Pix[i] = uint8(255 * math.Exp(-distance*distance/4))
	}
	return Head{Picture: picture, Frame: face.Affine{XX: side, YY: side}}
}

func TestRenderPutsLandmarksWhereTurnSays(t *testing.T) {
	const side = 64
	pixels := make([]float32, side*side)
	for _, pose := range []Pose{{}, {Yaw: 0.4}, {Yaw: -0.3, Pitch: 0.2}} {
		for _, landmark := range face.Template {
			(&Scene{View: whole, Pose: pose}).Render(pixels, side, spot(landmark))
			brightest, want := slices.Index(pixels, slices.Max(pixels)), pose.Turn(landmark)
			if math.Hypot(float64(brightest%side)+0.5-float64(want.X*side), float64(brightest/side)+0.5-float64(want.Y*side)) > 1.5 {
				t.Errorf("%+v: %v is at pixel (%d, %d), want %v", pose, landmark, brightest%side, brightest/side, want)
			}
		}
	}
}

func TestALampOnTheLeftShadesTheRight(t *testing.T) {
	white := Head{Picture: &image.Gray{Pix: []byte{255}, Stride: 1, Rect: image.Rect(0, 0, 1, 1)}, Frame: whole}
	var pixels [25]float32
	(&Scene{View: whole, Light: Light{Lamp: 2*lampColumns + 1, Share: 1}}).Render(pixels[:], 5, white)
	if left, right := pixels[10], pixels[14]; left < 0.5 || right > 0.1 {
		t.Errorf("the left cheek is %v and the right %v", left, right)
	}
}

func TestCompressionLosesMoreTheCoarserItIs(t *testing.T) {
	head := spot(face.Point{X: 0.5, Y: 0.5})
	loss := func(coarseness float32) (sum float64) {
		pixels := make([]float32, len(head.Picture.Pix))
		for i, v := range head.Picture.Pix {
			pixels[i] = float32(v) / 255
		}
		shot := image.NewGray(head.Picture.Rect)
		Camera{Coarseness: coarseness}.Shoot(shot, pixels, NewCopier(1).Random)
		for i, v := range head.Picture.Pix {
			sum += math.Abs(float64(v) - float64(shot.Pix[i]))
		}
		return sum
	}
	if none, fine, coarse := loss(0), loss(0.005), loss(0.1); none != 0 || fine == 0 || coarse < 5*fine {
		t.Errorf("the losses are %v, %v and %v", none, fine, coarse)
	}
}

func TestCopiesDependOnTheSeedAlone(t *testing.T) {
	head, copier := spot(face.Template[2]), NewCopier(0)
	variety := Variety{Yaw: 0.3, Shift: 0.03, Mirror: 0.5, Relight: 1, Cover: 1, Spoil: 1, Backdrop: 1, OffGrid: true}
	draw := func(seed uint64) []byte {
		copier.Seed(seed)
		f := copier.Copy(head, whole, 10.5, variety)
		if f.Box.W != 10.5 || f.Box.X+f.Box.W > float32(f.Picture.Rect.Dx()) {
			t.Errorf("box %v in %v", f.Box, f.Picture.Rect)
		}
		return slices.Clone(f.Picture.Pix)
	}
	if first, other, again := draw(1), draw(2), draw(1); !bytes.Equal(first, again) || bytes.Equal(first, other) {
		t.Error("the copies do not follow their seeds")
	}
}
