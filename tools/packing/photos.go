package packing

import (
	"errors"
	"fmt"
	"image"
	"slices"

	"glimpse/model/face"
	"glimpse/model/finder"
	"glimpse/tools/gallery"
)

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
		decoder := NewDecoder()
		searchers := map[int]*finder.Searcher{}
		return func(i int) {
			photo := &photos[i]
			photo.Entry = entries[i]
			img, err := decoder.Load(photo.Path)
			if err != nil {
				photo.Err = err
				return
			}
			subject, err := p.subject(img, searchers)
			if err != nil {
				photo.Err = fmt.Errorf("%s: %w, since %w", photo.Path, ErrLeftOut, err)
				return
			}
			photo.Face = CutOut(subject)
		}
	})
	return photos
}

// subject returns the face that a photo was taken of. searchers are a worker's, by the least size that they look for.
func (p *Packer) subject(img *image.Gray, searchers map[int]*finder.Searcher) (face.Face, error) {
	if p.Finder == nil {
		return face.Cropped(img), nil
	}
	// Nearly all the work is in the smallest faces, which matter only if there is no larger one.
	const largePhoto, largeFace = 1000, 40
	sizes := []int{0}
	if min(img.Rect.Dx(), img.Rect.Dy()) >= largePhoto {
		sizes = []int{largeFace, 0}
	}
	var faces []finder.Found
	for _, least := range sizes {
		if searchers[least] == nil {
			searchers[least] = p.Finder.NewSearcher(finder.Options{MinSize: least})
		}
		faces = searchers[least].Find(img)
		if slices.ContainsFunc(faces, func(f finder.Found) bool { return f.Box.W >= 2*largeFace }) {
			break
		}
	}
	return finder.Subject(faces, img.Rect)
}
