package measure

import (
	"fmt"
	"image"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"time"

	"glimpse/model/face"
	"glimpse/model/finder"
	"glimpse/tools/gallery"
	"glimpse/tools/packing"
)

// ReadBoxes reads the true box of each picture, for Options.Boxes.
func ReadBoxes(path string) (map[string]face.Box, error) {
	table, err := gallery.ReadTable(path, "path", "x", "y", "w", "h")
	if err != nil {
		return nil, fmt.Errorf("boxes %s: %w", path, err)
	}
	boxes := map[string]face.Box{}
	for _, row := range table.Rows {
		var sides [4]float32
		for i, column := range []string{"x", "y", "w", "h"} {
			v, err := row.Decimal(column)
			if err != nil {
				return nil, fmt.Errorf("boxes %s: %w", path, err)
			}
			sides[i] = float32(v)
		}
		boxes[absolute(gallery.Locate(path, row.Text("path")))] = face.Box{X: sides[0], Y: sides[1], W: sides[2], H: sides[3]}
	}
	return boxes, nil
}

// absolute is the same for all paths to one file.
func absolute(path string) string {
	if whole, err := filepath.Abs(path); err == nil {
		path = whole
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

func (s *study) checkBoxes(probes []gallery.Entry) error {
	for _, p := range probes {
		if _, known := s.Boxes[absolute(p.Path)]; s.Boxes != nil && !known {
			return fmt.Errorf("the list of boxes has no row for the probe %s", p.Path)
		}
	}
	return nil
}

// search is one worker's means of finding the faces in uncropped probes.
type search struct {
	*study
	searcher *finder.Searcher
}

func (s search) variants(p probe, img *image.Gray, random *rand.Rand) []probe {
	plain, box := s.find(p, img)
	variants := []probe{plain}
	for _, condition := range s.Conditions {
		p.variant.Simulated = condition
		changed, _ := s.find(p, simulate(condition, &face.Face{Picture: img, Box: box}, random))
		variants = append(variants, changed)
	}
	return variants
}

// find gives p its face: the one in the true box if that is known, else the photo's subject, else the surest.
// It also returns the best knowledge of where the face is.
func (s search) find(p probe, img *image.Gray) (probe, face.Box) {
	start := time.Now()
	faces := s.searcher.Find(img)
	p.searched, p.searchTime = true, time.Since(start)
	if truth, boxed := s.Boxes[absolute(p.Path)]; boxed {
		p.boxed, p.falseFaces = true, len(faces)
		if i := slices.IndexFunc(faces, func(f finder.Found) bool { return truth.Contains(f.Box.Centre()) && f.Box.W < 2*truth.W }); i >= 0 {
			p.face, p.falseFaces = packing.CutOut(faces[i].Face), len(faces)-1
		}
		return p, truth
	}
	if len(faces) == 0 {
		return p, face.Box{}
	}
	subject, err := finder.Subject(faces, img.Rect)
	if err != nil {
		subject = faces[0].Face
	}
	p.face = packing.CutOut(subject)
	return p, subject.Box
}
