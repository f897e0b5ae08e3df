package finder

import (
	"bytes"
	"image"
	"io"
	"testing"

	"glimpse/model/codec"
	"glimpse/model/face"
	"glimpse/model/finder"
	"glimpse/tools/lfw"
	"glimpse/tools/madeup"
)

// madeUpPhotos are labelled from where their heads were put.
func madeUpPhotos(people int) []lfw.Photo {
	const side, width = 125, 47
	photos := make([]lfw.Photo, people)
	for n := range photos {
		stance := madeup.Stance{Centre: face.Point{X: side / 2, Y: side / 2}, Width: width}
		f := face.Face{Picture: madeup.Hall(side, side), Box: stance.Box(), Found: true}
		madeup.Person(n).Paste(f.Picture, stance)
		for i, p := range face.Template {
			f.Landmarks[i] = face.Point{X: side/2 + (p.X-0.5)*1.2*width, Y: side/2 + (p.Y-0.5)*1.2*width}
		}
		photos[n] = lfw.Photo{Picture: f.Picture, Person: n, Faces: []face.Face{f}}
	}
	return photos
}

var halls = []*image.Gray{madeup.Hall(400, 300), madeup.Hall(300, 400)}

func encoded(t *testing.T, photos []lfw.Photo, steps int) []byte {
	t.Helper()
	trained, err := Train(photos, halls, steps, io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	var w codec.Writer
	trained.Encode(&w)
	return w.Data()
}

func TestTrainingLearnsToFindAFace(t *testing.T) {
	r := codec.NewReader(encoded(t, madeUpPhotos(10), 500))
	trained := finder.Decode(r)
	if r.Err() != nil {
		t.Fatal(r.Err())
	}
	searcher, found := trained.NewSearcher(finder.Options{}), 0
	for n := 20; n < 26; n++ {
		photo := madeup.Person(n).Photo(1)
		want := madeup.Stance{Centre: face.Cropped(photo).Box.Centre(), Width: 48}.Box()
		if faces := searcher.Find(photo); len(faces) > 0 && near(faces[0].Box, want) {
			found++
		}
	}
	if found < 3 {
		t.Errorf("found %d of 6 new people", found)
	}
}

func TestTrainingIsRepeatable(t *testing.T) {
	if photos := madeUpPhotos(10); !bytes.Equal(encoded(t, photos, 8), encoded(t, photos, 8)) {
		t.Error("two runs gave different weights")
	}
}

func TestTooFewPeopleAreRefused(t *testing.T) {
	if _, err := Train(madeUpPhotos(3), halls, 1, io.Discard); err == nil {
		t.Error("there was nobody to hold out, and no error")
	}
}

// TestLabelsFollowTheHead checks that eyes are darker than cheeks where the labels put them,
// through mirroring, leaning and turning.
func TestLabelsFollowTheHead(t *testing.T) {
	scenes, err := paintScenes(madeUpPhotos(9), halls, false, 60)
	if err != nil {
		t.Fatal(err)
	}
	eyes, dark := 0, 0
	for _, s := range scenes {
		for _, f := range s.faces {
			if f.Landmarks[0].X > f.Landmarks[1].X {
				t.Errorf("the left eye is on the right: %v", f.Landmarks)
			}
			for side, eye := range f.Landmarks[:2] {
				mouth := f.Landmarks[3+side]
				cheek := face.Point{X: 0.55*eye.X + 0.45*mouth.X, Y: 0.55*eye.Y + 0.45*mouth.Y}
				if f.Box.W < 20 {
					continue
				}
				if eyes++; face.Interpolate(s.picture(), eye) < face.Interpolate(s.picture(), cheek) {
					dark++
				}
			}
		}
	}
	if eyes < 50 || 10*dark < 9*eyes {
		t.Errorf("%d of %d eyes are darker than their cheeks", dark, eyes)
	}
}
