//go:build unix

package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"math/rand/v2"
	"os"
	"path/filepath"

	scaling "golang.org/x/image/draw"

	"glimpse/model/face"
	"glimpse/model/finder"
	"glimpse/tools/madeup"
	"glimpse/tools/weights"
)

// An input's path says what it holds, so that another process can draw it.
const (
	galleryPath = "gallery-%d-%d-%dx%d"
	filmPath    = "film-%dx%d-%d-%d.%s"
)

type gallery struct {
	people, photos int
	size           image.Point
}

func (g gallery) path() string {
	return fmt.Sprintf(galleryPath, g.people, g.photos, g.size.X, g.size.Y)
}

func (g gallery) String() string {
	return fmt.Sprintf("%d × %d photos of %d×%d", g.people, g.photos, g.size.X, g.size.Y)
}

// A film shows faces that sway in a hall. Its format is jpg for one frame, mjpeg, y4m or folder.
type film struct {
	size          image.Point
	faces, frames int
	format        string
}

func (f film) path() string {
	return fmt.Sprintf(filmPath, f.size.X, f.size.Y, f.faces, f.frames, f.format)
}

func (f film) String() string {
	return fmt.Sprintf("%d×%d, %s", f.size.X, f.size.Y, cmp.Or(map[int]string{0: "no face", 1: "one face"}[f.faces], fmt.Sprint(f.faces, " faces")))
}

// drawInput moves the input into place only when it is whole.
func drawInput(path string) error {
	draft := filepath.Join(results, path)
	var g gallery
	var f film
	_, err := fmt.Sscanf(path, galleryPath, &g.people, &g.photos, &g.size.X, &g.size.Y)
	if err == nil {
		err = g.draw(draft)
	} else if _, err = fmt.Sscanf(path, filmPath, &f.size.X, &f.size.Y, &f.faces, &f.frames, &f.format); err == nil {
		err = f.draw(draft)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return os.Rename(draft, path)
}

// draw passes over the rare made-up person whose face the finder misses, since pack would stop at them.
func (g gallery) draw(folder string) error {
	shipped, err := weights.Finder()
	if err != nil {
		return err
	}
	searcher := shipped.NewSearcher(finder.Options{})
	for n, drawn := 0, 0; drawn < g.people; n++ {
		head := madeup.Person(n)
		for i := range g.photos {
			photo := g.enlarged(head.Photo(uint64(n*g.photos + i)))
			if i == 0 {
				if faces := searcher.Find(photo); len(faces) != 1 || faces[0].Score < shipped.Refine.Threshold+1 {
					break
				}
				drawn++
			}
			if err := write(filepath.Join(folder, madeup.Name(n), fmt.Sprint(i, ".jpg")), asJPEG(photo, photoQuality)); err != nil {
				return err
			}
		}
		if n > 2*g.people+10 {
			return errors.New("the finder misses most made-up faces")
		}
	}
	return nil
}

func (g gallery) enlarged(photo *image.Gray) *image.Gray {
	if photo.Rect.Size() == g.size {
		return photo
	}
	large, width := madeup.Hall(g.size.X, g.size.Y), g.size.Y*photo.Rect.Dx()/photo.Rect.Dy()
	scaling.ApproxBiLinear.Scale(large, image.Rect((g.size.X-width)/2, 0, (g.size.X+width)/2, g.size.Y), photo, photo.Rect, scaling.Src, nil)
	madeup.AddNoise(large, rand.New(rand.NewPCG(1, 1)))
	return large
}

func write(path string, content []byte) error {
	return cmp.Or(os.MkdirAll(filepath.Dir(path), 0o750), os.WriteFile(path, content, 0o600))
}

const photoQuality, videoQuality = 92, 80

// withColour adds the planes of colour that a camera's 4:2:0 frame has, though all grey.
func withColour(img *image.Gray) *image.YCbCr {
	planes := image.NewYCbCr(img.Rect, image.YCbCrSubsampleRatio420)
	planes.Y = img.Pix
	for i := range planes.Cb {
		planes.Cb[i], planes.Cr[i] = 128, 128
	}
	return planes
}

func asJPEG(img *image.Gray, quality int) []byte {
	var file bytes.Buffer
	check(jpeg.Encode(&file, withColour(img), &jpeg.Options{Quality: quality}))
	return file.Bytes()
}

func (f film) draw(path string) error {
	const poses = 8
	var stream []byte
	encode := func(img *image.Gray) []byte { return asJPEG(img, videoQuality) }
	if f.format == "y4m" {
		stream = fmt.Appendf(nil, "YUV4MPEG2 W%d H%d F15:1 Ip C420jpeg\n", f.size.X, f.size.Y)
		encode = func(img *image.Gray) []byte {
			planes := withColour(img)
			return fmt.Appendf(nil, "FRAME\n%s%s%s", planes.Y, planes.Cb, planes.Cr)
		}
	}
	frames := make([][]byte, min(poses, f.frames))
	for pose := range frames {
		frames[pose] = encode(f.frame(pose))
	}
	for i := range f.frames {
		step := i % (2*poses - 2)
		frame := frames[min(step, 2*poses-2-step)]
		if f.format != "folder" {
			stream = append(stream, frame...)
		} else if err := write(filepath.Join(path, fmt.Sprintf("%05d.jpg", i)), frame); err != nil {
			return err
		}
	}
	if f.format == "folder" {
		return nil
	}
	return write(path, stream)
}

// frame puts the faces on a grid of five by four, each moved on by a tenth of its width for each pose.
func (f film) frame(pose int) *image.Gray {
	const columns, rows, firstPlace = 5, 4, 7
	width := min(float32(f.size.X)/14, 48)
	heads, stances := make([]*madeup.Head, f.faces), make([]madeup.Stance, f.faces)
	for i := range heads {
		place := (firstPlace + i) % (columns * rows)
		centre := face.Point{
			X: (float32(place%columns)+0.4)*float32(f.size.X)/columns + float32(pose)*width/10,
			Y: (float32(place/columns) + 0.5) * float32(f.size.Y) / rows,
		}
		heads[i], stances[i] = madeup.Person(i), madeup.Stance{Centre: centre, Width: width}
	}
	return madeup.Frame(madeup.Hall(f.size.X, f.size.Y), heads, stances, rand.New(rand.NewPCG(uint64(pose), 1)))
}
