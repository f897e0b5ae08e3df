package picture

import (
	"image"
	"image/color"
)

// toGrey keeps the brightness of a decoded picture, as it looks on a white page.
func toGrey(img image.Image, format string) *image.Gray {
	bounds := img.Bounds()
	size := image.Rectangle{Max: bounds.Size()}
	switch src := img.(type) {
	case *image.Gray:
		return &image.Gray{Pix: src.Pix, Stride: src.Stride, Rect: size}
	case *image.YCbCr:
		if format == "webp" {
			widenVideoRange(src.Y)
		}
		return &image.Gray{Pix: src.Y, Stride: src.YStride, Rect: size}
	}
	grey := image.NewGray(size)
	convert := rowConverter(img)
	for y := range size.Dy() {
		convert(grey.Pix[y*grey.Stride:][:size.Dx()], y)
	}
	return grey
}

// rowConverter returns a function that writes the brightness of the picture's row y, counted from its top.
func rowConverter(img image.Image) func(row []uint8, y int) {
	switch src := img.(type) {
	case *image.RGBA:
		return func(row []uint8, y int) {
			pix := src.Pix[y*src.Stride:]
			for x := range row {
				p := pix[4*x : 4*x+4]
				row[x] = luma(p) + 255 - p[3]
			}
		}
	case *image.NRGBA:
		return func(row []uint8, y int) {
			pix := src.Pix[y*src.Stride:]
			for x := range row {
				p := pix[4*x : 4*x+4]
				row[x] = overWhite(luma(p), p[3])
			}
		}
	case *image.NYCbCrA: // Only WebP decodes to this.
		widenVideoRange(src.Y)
		return func(row []uint8, y int) {
			for x := range row {
				row[x] = overWhite(src.Y[y*src.YStride+x], src.A[y*src.AStride+x])
			}
		}
	case *image.Paletted:
		var greys [256]uint8
		for i, c := range src.Palette[:min(len(src.Palette), len(greys))] {
			greys[i] = brightness(c)
		}
		return func(row []uint8, y int) {
			for x, index := range src.Pix[y*src.Stride:][:len(row)] {
				row[x] = greys[index]
			}
		}
	}
	corner := img.Bounds().Min
	return func(row []uint8, y int) {
		for x := range row {
			row[x] = brightness(img.At(corner.X+x, corner.Y+y))
		}
	}
}

// luma weighs red, green and blue as JPEG does, so that every format gives the same grey.
func luma(rgb []uint8) uint8 {
	return uint8((19595*uint32(rgb[0]) + 38470*uint32(rgb[1]) + 7471*uint32(rgb[2]) + 1<<15) >> 16)
}

func overWhite(grey, alpha uint8) uint8 {
	return uint8((uint32(grey)*uint32(alpha)+127)/255) + 255 - alpha
}

func brightness(c color.Color) uint8 {
	r, g, b, a := c.RGBA()
	return luma([]uint8{uint8(r >> 8), uint8(g >> 8), uint8(b >> 8)}) + 255 - uint8(a>>8)
}

// widenVideoRange stretches 16…235, in which lossy WebP keeps brightness, to 0…255.
func widenVideoRange(pix []uint8) {
	for i, v := range pix {
		pix[i] = uint8(min(max((int(v)-16)*255+109, 0)/219, 255))
	}
}
