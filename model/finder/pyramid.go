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
func (p *Pyramid) sample(dst []byte, side int, frame face.Affine) {
	const widestStep = 1.5
	level, shrink := 0, float32(1)
	for step := frame.Scale() / float32(side); step*shrink > widestStep && level+1 < len(p.Levels); level++ {
		shrink /= 2
	}
	step := 1 / float32(side)
	toLevel := face.Affine{XX: shrink, YY: shrink}.After(frame).After(face.Affine{XX: step, X0: step / 2, YY: step, Y0: step / 2})
	warp(dst, side, &p.Levels[level], toLevel)
}

// warp interpolates the picture where toPicture puts each whole-numbered point of dst.
func warp(dst []byte, side int, picture *image.Gray, toPicture face.Affine) {
	const one = 1 << 16
	inside := face.Box{X: 1, Y: 1, W: float32(picture.Rect.Dx() - 2), H: float32(picture.Rect.Dy() - 2)}
	pix, stride := picture.Pix, picture.Stride
	dx, dy := int(toPicture.XX*one), int(toPicture.YX*one)
	for y := range side {
		row := dst[y*side:][:side]
		first := toPicture.Apply(face.Point{Y: float32(y)})
		last := toPicture.Apply(face.Point{X: float32(side), Y: float32(y)})
		if !inside.Contains(first) || !inside.Contains(last) {
			for x := range row {
				row[x] = byte(face.Interpolate(picture, toPicture.Apply(face.Point{X: float32(x), Y: float32(y)})) + 0.5)
			}
			continue
		}
		// Steps count from the row's first pixel, so that they fit 32 bits in any picture.
		left, top := int(first.X-0.5), int(first.Y-0.5)
		origin, u, v := top*stride+left, int((first.X-0.5-float32(left))*one), int((first.Y-0.5-float32(top))*one)
		for x := range row {
			at, across, down := origin+v>>16*stride+u>>16, u>>8&255, v>>8&255
			above := int(pix[at])<<8 + across*(int(pix[at+1])-int(pix[at]))
			below := int(pix[at+stride])<<8 + across*(int(pix[at+stride+1])-int(pix[at+stride]))
			row[x] = byte((above<<8 + down*(below-above) + one/2) >> 16)
			u, v = u+dx, v+dy
		}
	}
}
