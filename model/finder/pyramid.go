package finder

import (
	"image"
	"slices"

	"glimpse/kernels"
	"glimpse/model/face"
)

// Pyramid is a picture, and its halves down to a few pixels. The zero value is ready, and
// allocates only when it meets a larger picture than before.
type Pyramid struct {
	// Levels starts with the picture itself, moved to the origin.
	Levels []image.Gray
	pixels []byte
}

// leastLevel is the shortest side of a level: one that the smallest face just fills.
const leastLevel = 6

// Build takes a picture, whose pixels it does not copy.
func (p *Pyramid) Build(picture *image.Gray) {
	width, height := picture.Rect.Dx(), picture.Rect.Dy()
	p.Levels = append(p.Levels[:0], image.Gray{Pix: picture.Pix, Stride: picture.Stride, Rect: image.Rect(0, 0, width, height)})
	p.pixels = slices.Grow(p.pixels[:0], width*height/3)
	free := p.pixels[:cap(p.pixels)]
	for width, height = width/2, height/2; min(width, height) >= leastLevel; width, height = width/2, height/2 {
		level := image.Gray{Pix: free[:width*height], Stride: width, Rect: image.Rect(0, 0, width, height)}
		finer := &p.Levels[len(p.Levels)-1]
		for y := range height {
			kernels.Halve(level.Pix[y*width:][:width], finer.Pix[2*y*finer.Stride:], finer.Pix[(2*y+1)*finer.Stride:])
		}
		p.Levels, free = append(p.Levels, level), free[width*height:]
	}
}

// sample fills side×side pixels from where frame puts the unit square, using the level whose
// pixels are nearest in size. Beyond the picture its edge is repeated.
func (p *Pyramid) sample(dst []float32, side int, warper *kernels.Warper, frame face.Affine) {
	const widestStep = 1.5
	level, shrink := 0, float32(1)
	for step := frame.Scale() / float32(side); step*shrink > widestStep && level+1 < len(p.Levels); level++ {
		shrink /= 2
	}
	step := 1 / float32(side)
	toLevel := face.Affine{XX: shrink, YY: shrink}.After(frame).After(face.Affine{XX: step, X0: step / 2, YY: step, Y0: step / 2})
	warper.Warp(dst, side, &p.Levels[level], kernels.Grid(toLevel))
}
