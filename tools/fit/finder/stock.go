package finder

import (
	"errors"
	"image"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"glimpse/device/picture"
	"glimpse/model/face"
	"glimpse/model/finder"
	"glimpse/tools/lfw"
)

// stock is what scenes are made from.
type stock struct {
	// heads lists a head several times if it is turned, since few are.
	heads []*head
	// backdrops are photographs without faces, and scraps are the faceless edges of the heads' photos.
	backdrops []*finder.Pyramid
	scraps    []*finder.Pyramid
}

// head is a labelled face, with the photo around it.
type head struct {
	pyramid *finder.Pyramid
	// faces is everyone in the photo, and index is this one among them.
	faces []face.Face
	index int
	// turn is how far the nose is from between the eyes, as a share of their distance.
	turn float32
}

// LoadBackdrops reads the JPEG files in the folders and below them, none of which may show a face.
func LoadBackdrops(folders []string) ([]*image.Gray, error) {
	var backdrops []*image.Gray
	for _, folder := range folders {
		err := filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.Type().IsRegular() || !slices.Contains([]string{".jpg", ".jpeg"}, strings.ToLower(filepath.Ext(path))) {
				return err
			}
			gray, err := picture.Load(path)
			backdrops = append(backdrops, gray)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return backdrops, nil
}

// newStock takes either the photos that are held out from training or the others, and likewise the backdrops.
func newStock(photos []lfw.Photo, backdrops []*image.Gray, heldOut bool) (*stock, error) {
	const heldOutBackdrop = 6
	s := new(stock)
	for i, backdrop := range backdrops {
		if (i%heldOutBackdrop == 1) == heldOut {
			s.backdrops = append(s.backdrops, pyramidOf(backdrop))
		}
	}
	for i := range photos {
		// Where the labels missed the subject, they cannot be trusted to have found anyone.
		if photo := &photos[i]; photo.HeldOut() == heldOut && photo.Subject >= 0 {
			s.add(photo)
		}
	}
	if len(s.heads) == 0 || len(s.backdrops) == 0 {
		return nil, errors.New("training a finder takes at least ten people and two backdrops")
	}
	return s, nil
}

func (s *stock) add(photo *lfw.Photo) {
	const leastWidth, mostCopies, usualTurn = 26, 8, 0.17
	pyramid, bounds := pyramidOf(photo.Picture), face.Cropped(photo.Picture).Box
	for i, f := range photo.Faces {
		whole := bounds.Contains(face.Point{X: f.Box.X - 2, Y: f.Box.Y}) && bounds.Contains(face.Point{X: f.Box.X + f.Box.W + 2, Y: f.Box.Y + f.Box.H})
		if f.Box.W < leastWidth || !whole {
			continue
		}
		marks := &f.Landmarks
		h := &head{pyramid, photo.Faces, i, abs(marks[2].X-(marks[0].X+marks[1].X)/2) / max(marks[1].X-marks[0].X, 1)}
		for range int(min(1+h.turn*h.turn/(usualTurn*usualTurn), mostCopies)) {
			s.heads = append(s.heads, h)
		}
	}
	s.addScraps(photo)
}

// addScraps keeps the strips below, above and beside the faces: clothes, hands, hair and rooms.
func (s *stock) addScraps(photo *lfw.Photo) {
	const leastSide = 20
	var taken image.Rectangle
	for _, f := range photo.Faces {
		taken = taken.Union(image.Rect(int(f.Box.X), int(f.Box.Y), int(f.Box.X+f.Box.W), int(f.Box.Y+f.Box.H)))
	}
	whole := photo.Picture.Rect
	for _, strip := range []image.Rectangle{
		{Min: image.Pt(0, taken.Max.Y), Max: whole.Max},
		{Min: image.Pt(taken.Max.X, 0), Max: whole.Max},
		{Max: image.Pt(taken.Min.X, whole.Max.Y)},
		{Max: image.Pt(whole.Max.X, taken.Min.Y)},
	} {
		if min(strip.Dx(), strip.Dy()) >= leastSide {
			s.scraps = append(s.scraps, pyramidOf(photo.Picture.SubImage(strip).(*image.Gray)))
		}
	}
}

func pyramidOf(gray *image.Gray) *finder.Pyramid {
	p := new(finder.Pyramid)
	p.Build(gray)
	return p
}
