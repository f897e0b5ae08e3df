// Package demo writes a gallery, and clips of its people walking up to a camera.
package demo

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"glimpse/model/face"
	"glimpse/tools/gallery"
	"glimpse/tools/madeup"
	"glimpse/tools/packing"
	"glimpse/tools/weights"
)

// mostVisitors is how many people walk up. The last is the stranger.
const mostVisitors = 5

// cast is who is enrolled, and who walks up.
type cast struct {
	enrolled []gallery.Entry
	names    []string
	heads    []*madeup.Head
}

// Write fills dir, with made-up people unless faces names a gallery. It returns a few words on what the clips show.
func Write(dir, faces string) (story string, err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	var c *cast
	if faces == "" {
		c, err = madeUpCast(dir)
		story = "These faces are made up: glimpse drew them, and they are easier to tell apart than real ones."
	} else {
		c, err = realCast(faces)
		story = "The clips are made up: each visitor is a photo that was not enrolled, pasted into a drawn hall."
	}
	if err != nil {
		return "", err
	}
	last := len(c.names) - 1
	story += fmt.Sprintf("\nIn order there come %s, and then %s, who is not enrolled.", strings.Join(c.names[:last], ", "), c.names[last])
	return story, errors.Join(c.writeGallery(dir), c.writeWalk(dir), c.writeGroup(dir))
}

func madeUpCast(dir string) (*cast, error) {
	const people, photos = 12, 4
	folder := filepath.Join(dir, "gallery")
	if err := madeup.WriteGallery(folder, people, photos); err != nil {
		return nil, err
	}
	g, err := gallery.Read(folder)
	if err != nil {
		return nil, err
	}
	c := &cast{enrolled: g.Entries}
	for n := range mostVisitors {
		if n == mostVisitors-1 {
			n = people
		}
		c.names, c.heads = append(c.names, madeup.Name(n)), append(c.heads, madeup.Person(n))
	}
	return c, nil
}

// realCast keeps back each visitor's most frontal photo to walk up with, and all those of the stranger.
func realCast(faces string) (*cast, error) {
	g, err := gallery.Read(faces)
	if err != nil {
		return nil, err
	}
	f, err := weights.Finder()
	if err != nil {
		return nil, err
	}
	c := &cast{enrolled: slices.DeleteFunc(g.Entries, func(e gallery.Entry) bool { return e.Role != gallery.Enrol })}
	for _, name := range gallery.People(c.enrolled) {
		if len(c.names) == mostVisitors {
			break
		}
		own := slices.DeleteFunc(slices.Clone(c.enrolled), func(e gallery.Entry) bool { return e.Person != name })
		photos := slices.DeleteFunc((&packing.Packer{Finder: f}).Load(own), func(p packing.Photo) bool { return p.Err != nil })
		if len(photos) < 2 {
			continue
		}
		kept := slices.MinFunc(photos, func(a, b packing.Photo) int { return cmp.Compare(averted(&a.Face), averted(&b.Face)) })
		c.enrolled = slices.DeleteFunc(c.enrolled, func(e gallery.Entry) bool { return e == kept.Entry })
		c.names, c.heads = append(c.names, name), append(c.heads, madeup.Cutout(&kept.Face))
	}
	if len(c.names) < 2 {
		return nil, fmt.Errorf("%s: the demo needs two people with two usable photos each", faces)
	}
	c.enrolled = slices.DeleteFunc(c.enrolled, func(e gallery.Entry) bool { return e.Person == c.names[len(c.names)-1] })
	return c, nil
}

// averted says how far a face is turned from the camera, by where its nose lies.
func averted(f *face.Face) float32 {
	const nose = 2
	at := f.Frame().Inverse().Apply(f.Landmarks[nose])
	dx, dy := at.X-face.Template[nose].X, at.Y-face.Template[nose].Y
	return dx*dx + dy*dy
}

func (c *cast) writeGallery(dir string) error {
	rows := [][]string{{"path", "person"}}
	for _, e := range c.enrolled {
		path, err := filepath.Abs(e.Path)
		if err != nil {
			return err
		}
		rows = append(rows, []string{path, e.Person})
	}
	return writeTable(filepath.Join(dir, "gallery.csv"), rows)
}

func (c *cast) writeWalk(dir string) error {
	const visitFrames, emptyFrames = 30, 15
	hall, random := madeup.Hall(320, 240), rand.New(rand.NewPCG(1, 1))
	visits := [][]string{{"first_frame", "last_frame", "person"}}
	var frames []*image.Gray
	for i, head := range c.heads {
		visits = append(visits, []string{strconv.Itoa(len(frames)), strconv.Itoa(len(frames) + visitFrames - 1), c.names[i]})
		frames = append(frames, madeup.Walk(hall, head, visitFrames, uint64(i))...)
		for range emptyFrames {
			frames = append(frames, madeup.Frame(hall, nil, nil, random))
		}
	}
	return errors.Join(writeTable(filepath.Join(dir, "walk.csv"), visits), writeClip(filepath.Join(dir, "walk.mjpeg"), frames))
}

func (c *cast) writeGroup(dir string) error {
	hall, random := madeup.Hall(320, 240), rand.New(rand.NewPCG(1, 1))
	frames, stances := make([]*image.Gray, 20), make([]madeup.Stance, len(c.heads))
	for step := range frames {
		for i := range stances {
			centre := face.Point{X: (float32(i) + 0.5) * 320 / float32(len(stances)), Y: float32(95 + 65*(i%2) + step)}
			stances[i] = madeup.Stance{Centre: centre, Width: float32(20+8*(i%2)) + 0.2*float32(step)}
		}
		frames[step] = madeup.Frame(hall, c.heads, stances, random)
	}
	return writeClip(filepath.Join(dir, "group.mjpeg"), frames)
}

func writeTable(path string, rows [][]string) error {
	var text bytes.Buffer
	if err := csv.NewWriter(&text).WriteAll(rows); err != nil {
		return err
	}
	return os.WriteFile(path, text.Bytes(), 0o600)
}

func writeClip(path string, frames []*image.Gray) error {
	var clip bytes.Buffer
	for _, frame := range frames {
		if err := jpeg.Encode(&clip, frame, &jpeg.Options{Quality: 85}); err != nil {
			return err
		}
	}
	return os.WriteFile(path, clip.Bytes(), 0o600)
}
