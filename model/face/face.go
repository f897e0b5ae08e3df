// Package face says where a face is in a picture, cuts it out, and defines what a recogniser is.
//
// Coordinates are continuous and count from the picture's top-left corner, whatever its Rect.Min:
// the first pixel covers 0…1, and its centre is at 0.5.
package face

import (
	"image"
	"math"
)

// Point is a place in a picture.
type Point struct{ X, Y float32 }

// Box is an upright rectangle.
type Box struct{ X, Y, W, H float32 }

// Centre returns the middle of b.
func (b Box) Centre() Point { return Point{b.X + b.W/2, b.Y + b.H/2} }

// Contains reports whether p lies in b.
func (b Box) Contains(p Point) bool {
	return p.X >= b.X && p.X < b.X+b.W && p.Y >= b.Y && p.Y < b.Y+b.H
}

// Landmarks are the two eyes, the tip of the nose and the two corners of the mouth, each pair
// from the picture's left to its right.
type Landmarks [5]Point

// Template is where the landmarks lie in the unit square of an aligned face.
var Template = Landmarks{{0.31, 0.37}, {0.69, 0.37}, {0.5, 0.58}, {0.34, 0.76}, {0.66, 0.76}}

// Face is one face in a picture.
type Face struct {
	Picture *image.Gray
	Box     Box
	// Found is true when a finder placed Box and Landmarks. Otherwise the picture is a crop.
	Found     bool
	Landmarks Landmarks
}

// Cropped returns the face of a picture that holds nothing else.
func Cropped(picture *image.Gray) Face {
	return Face{Picture: picture, Box: Box{W: float32(picture.Rect.Dx()), H: float32(picture.Rect.Dy())}}
}

// Size returns how many pixels across the face is.
func (f *Face) Size() float32 { return min(f.Box.W, f.Box.H) }

// Frame maps the unit square onto the face: by its landmarks if it was found, else by stretching.
func (f *Face) Frame() Affine {
	if f.Found {
		return Align(&Template, &f.Landmarks)
	}
	return Affine{XX: f.Box.W, X0: f.Box.X, YY: f.Box.H, Y0: f.Box.Y}
}

// Affine maps (x, y) to (XX·x + XY·y + X0, YX·x + YY·y + Y0).
type Affine struct{ XX, XY, X0, YX, YY, Y0 float32 }

// Apply returns the image of p.
func (a Affine) Apply(p Point) Point {
	return Point{a.XX*p.X + a.XY*p.Y + a.X0, a.YX*p.X + a.YY*p.Y + a.Y0}
}

// After returns the map that applies b and then a.
func (a Affine) After(b Affine) Affine {
	origin := a.Apply(Point{b.X0, b.Y0})
	return Affine{
		a.XX*b.XX + a.XY*b.YX, a.XX*b.XY + a.XY*b.YY, origin.X,
		a.YX*b.XX + a.YY*b.YX, a.YX*b.XY + a.YY*b.YY, origin.Y,
	}
}

// Inverse returns the map that undoes a.
func (a Affine) Inverse() Affine {
	det := a.XX*a.YY - a.XY*a.YX
	inverse := Affine{XX: a.YY / det, XY: -a.XY / det, YX: -a.YX / det, YY: a.XX / det}
	origin := inverse.Apply(Point{-a.X0, -a.Y0})
	inverse.X0, inverse.Y0 = origin.X, origin.Y
	return inverse
}

// Scale returns the factor by which a stretches lengths, on average.
func (a Affine) Scale() float32 {
	return float32(math.Sqrt(math.Abs(float64(a.XX*a.YY - a.XY*a.YX))))
}

// Zoomed returns the frame a, made factor times as wide about the middle of the unit square.
func (a Affine) Zoomed(factor float32) Affine {
	margin := (1 - factor) / 2
	return a.After(Affine{XX: factor, X0: margin, YY: factor, Y0: margin})
}

// Align returns the turn, scaling and shift that bring from nearest to to, by least squares.
func Align(from, to *Landmarks) Affine {
	fromMean, toMean := from.mean(), to.mean()
	var cos, sin, spread float32
	for i := range from {
		x, y := from[i].X-fromMean.X, from[i].Y-fromMean.Y
		u, v := to[i].X-toMean.X, to[i].Y-toMean.Y
		cos += x*u + y*v
		sin += x*v - y*u
		spread += x*x + y*y
	}
	a := Affine{XX: cos / spread, XY: -sin / spread, YX: sin / spread, YY: cos / spread}
	moved := a.Apply(fromMean)
	a.X0, a.Y0 = toMean.X-moved.X, toMean.Y-moved.Y
	return a
}

func (l *Landmarks) mean() Point {
	var sum Point
	for _, p := range l {
		sum.X += p.X
		sum.Y += p.Y
	}
	return Point{sum.X / float32(len(l)), sum.Y / float32(len(l))}
}
