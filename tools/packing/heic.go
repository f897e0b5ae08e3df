package packing

import (
	"bytes"
	"image"

	"github.com/gen2brain/heic"

	"glimpse/device/picture"
)

// NewDecoder returns a decoder that reads HEIC too.
func NewDecoder() *picture.Decoder { return &picture.Decoder{HEIC: decodeHEIC} }

func decodeHEIC(data []byte) (image.Image, error) {
	img, err := heic.Decode(bytes.NewReader(data))
	if planes, ok := img.(*image.YCbCr); ok && planes.Rect.Dy() > 1 {
		// The library frees the pixels before it returns them, which spoils the first few.
		const spoilt = 32
		copy(planes.Y[:min(spoilt, planes.YStride)], planes.Y[planes.YStride:])
	}
	return img, err
}
