package packing

import (
	"errors"
	"image"

	"github.com/gen2brain/heic"

	"glimpse/device/picture"
	"glimpse/model/face"
	"glimpse/tools/gallery"
)

func init() {
	for _, signature := range picture.HEICSignatures {
		image.RegisterFormat("heic", signature, heic.Decode, heic.DecodeConfig)
	}
}

// ErrLeftOut is in the error of a picture that could be read, but has no face to use.
var ErrLeftOut = errors.New("left out")

// Photo is the face in an entry's picture.
type Photo struct {
	gallery.Entry
	Face face.Face
	// Err names the picture and says why it cannot be used.
	Err error
}

// Load cuts the face out of each picture, on all cores. It keeps only small cut-outs, however large the pictures are.
func (p *Packer) Load(entries []gallery.Entry) []Photo {
	photos := make([]Photo, len(entries))
	p.Each("reading photos", len(entries), func() func(int) {
		var decoder picture.Decoder
		return func(i int) {
			photo := &photos[i]
			photo.Entry = entries[i]
			img, err := decoder.Load(photo.Path)
			if err != nil {
				photo.Err = err
				return
			}
			photo.Face = CutOut(face.Cropped(img))
		}
	})
	return photos
}
