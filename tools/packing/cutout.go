package packing

import (
	"image"
	"image/draw"
	"math"

	"glimpse/model/face"
)

// No method looks at more pixels than these: the side of a crop, and of a found face with its margin.
const (
	mostCropSide  = 128
	mostSceneSide = 224
)

// CutOut copies a face into a picture of its own, reduced if it is large. A found face keeps half a face of margin.
func CutOut(f face.Face) face.Face {
	if !f.Found {
		size := f.Picture.Rect.Size()
		if max(size.X, size.Y) > mostCropSide {
			return face.Cropped(Square(&f, min(size.X, size.Y, mostCropSide)))
		}
		whole := image.NewGray(image.Rectangle{Max: size})
		draw.Draw(whole, whole.Rect, f.Picture, f.Picture.Rect.Min, draw.Src)
		return face.Cropped(whole)
	}
	// On whole pixels, a cut-out that is not reduced is an exact copy.
	span, centre := floor(2*max(f.Box.W, f.Box.H))+4, f.Box.Centre()
	left, top := floor(centre.X-span/2), floor(centre.Y-span/2)
	side := min(int(span), mostSceneSide)
	region := face.Face{Picture: f.Picture, Box: face.Box{X: left, Y: top, W: span, H: span}}
	scale := float32(side) / span
	f.Picture = Square(&region, side)
	f.Box = face.Box{X: (f.Box.X - left) * scale, Y: (f.Box.Y - top) * scale, W: f.Box.W * scale, H: f.Box.H * scale}
	for i, p := range f.Landmarks {
		f.Landmarks[i] = face.Point{X: (p.X - left) * scale, Y: (p.Y - top) * scale}
	}
	return f
}

func floor(v float32) float32 { return float32(math.Floor(float64(v))) }

// Square returns a face as a picture of side×side pixels.
func Square(f *face.Face, side int) *image.Gray {
	var sampler face.Sampler
	pixels := make([]float32, side*side)
	sampler.Square(pixels, side, f)
	square := image.NewGray(image.Rect(0, 0, side, side))
	for i, v := range pixels {
		square.Pix[i] = uint8(min(255*v+0.5, 255))
	}
	return square
}
