package finder_test

import (
	"errors"
	"image"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"golang.org/x/image/draw"

	"glimpse/kernels/alloctest"
	"glimpse/model/codec"
	"glimpse/model/face"
	"glimpse/model/finder"
	"glimpse/tools/degrade"
	"glimpse/tools/madeup"
	"glimpse/tools/weights"
)

func shipped(tb testing.TB) *finder.Finder {
	tb.Helper()
	f, err := weights.Finder()
	if err != nil {
		tb.Fatal(err)
	}
	return f
}

func alone(hall *image.Gray, head *madeup.Head, stance madeup.Stance, seed uint64) *image.Gray {
	return madeup.Frame(hall, []*madeup.Head{head}, []madeup.Stance{stance}, rand.New(rand.NewPCG(seed, 0)))
}

func matches(got, want face.Box) bool {
	return want.Contains(got.Centre()) && got.W < 1.4*want.W && got.W > want.W/1.4
}

func TestFindsFacesOfEverySizeAndPose(t *testing.T) {
	searcher, hall := shipped(t).NewSearcher(finder.Options{}), madeup.Hall(320, 240)
	random := rand.New(rand.NewPCG(1, 1))
	about := func(reach float32) float32 { return reach * (2*random.Float32() - 1) }
	const people = 12
	var heads [people]*madeup.Head
	for n := range heads {
		heads[n] = madeup.Person(n)
	}
	for width, least := range map[float32]int{8: 6, 11: 9, 16: 11, 23: people, 32: people, 45: people, 110: people} {
		random = rand.New(rand.NewPCG(uint64(width), 1))
		found, others := 0, 0
		for n, head := range heads {
			stance := madeup.Stance{
				Centre: face.Point{X: 160 + about(100), Y: 120 + about(50)}, Width: width,
				Lean: about(0.4), Pose: degrade.Pose{Yaw: about(0.5), Pitch: about(0.3)},
			}
			for _, f := range searcher.Find(alone(hall, head, stance, uint64(n))) {
				if !matches(f.Box, stance.Box()) {
					others++
					continue
				}
				found++
				frame := f.Frame()
				if lean := math.Atan2(float64(frame.YX), float64(frame.XX)); width > 20 && math.Abs(lean-float64(stance.Lean)) > 0.15 {
					t.Errorf("at %g px the landmarks lean by %.2f, want %.2f", width, lean, stance.Lean)
				}
			}
		}
		if found < least || found > people || others > 1 {
			t.Errorf("at %g px: found %d of %d faces and %d others, want at least %d", width, found, people, others, least)
		}
	}
}

func TestPhotosFromThumbnailToLarge(t *testing.T) {
	searcher, photo := shipped(t).NewSearcher(finder.Options{}), madeup.Person(3).Photo(1)
	for _, width := range []int{32, 120, 2400} {
		scaled := image.NewGray(image.Rect(0, 0, width, width*5/4))
		draw.ApproxBiLinear.Scale(scaled, scaled.Rect, photo, photo.Rect, draw.Src, nil)
		subject, err := finder.Subject(searcher.Find(scaled), scaled.Rect)
		want := madeup.Stance{Centre: face.Cropped(scaled).Box.Centre(), Width: 0.4 * float32(width)}.Box()
		if err != nil || !matches(subject.Box, want) {
			t.Errorf("%d px wide: found %v (%v), want %v", width, subject.Box, err, want)
		}
	}
}

func TestPicturesOfAnyShapeWithoutFaces(t *testing.T) {
	f, random := shipped(t), rand.New(rand.NewPCG(1, 1))
	searcher, stream := f.NewSearcher(finder.Options{}), f.NewStream(finder.Options{})
	sides := []int{0, 1, 5, 6, 7, 13, 25, 121, 323}
	for _, width := range sides {
		for _, height := range sides {
			for _, spread := range []int{1, 256} {
				picture := image.NewGray(image.Rect(0, 0, width, height))
				for i := range picture.Pix {
					picture.Pix[i] = byte(random.IntN(spread))
				}
				if followed, _ := stream.Next(picture); len(followed)+len(searcher.Find(picture)) > 0 {
					t.Errorf("found a face in %d×%d pixels of %d tones", width, height, spread)
				}
			}
		}
	}
}

func boxes(faces []finder.Found) (boxes []face.Box) {
	for _, f := range faces {
		boxes = append(boxes, f.Box)
	}
	return boxes
}

func TestSubImageIsSearchedAsItsCopy(t *testing.T) {
	part := crowd(640, 480, 10).SubImage(image.Rect(131, 17, 500, 300)).(*image.Gray)
	copied := image.NewGray(image.Rect(0, 0, part.Rect.Dx(), part.Rect.Dy()))
	draw.Draw(copied, copied.Rect, part, part.Rect.Min, draw.Src)
	searcher := shipped(t).NewSearcher(finder.Options{})
	if got, want := boxes(searcher.Find(part)), boxes(searcher.Find(copied)); len(want) != 6 || !reflect.DeepEqual(got, want) {
		t.Errorf("found %v, and %v in the copy; want the same six", got, want)
	}
}

func TestOptions(t *testing.T) {
	f, frame := shipped(t), crowd(960, 720, 20)
	all := boxes(f.NewSearcher(finder.Options{}).Find(frame))
	if len(all) != 20 {
		t.Fatalf("found %d faces, want 20", len(all))
	}
	if got := boxes(f.NewSearcher(finder.Options{Cores: 3}).Find(frame)); !reflect.DeepEqual(got, all) {
		t.Errorf("several cores found %v, and one %v", got, all)
	}
	for _, c := range []struct {
		options     finder.Options
		least, most int
		low, high   float32
	}{
		{finder.Options{MinSize: 35}, 7, 12, 35, 70},
		{finder.Options{MaxSize: 25}, 3, 7, 8, 25},
		{finder.Options{MaxFaces: 3}, 3, 3, 42, 70},
	} {
		got := boxes(f.NewSearcher(c.options).Find(frame))
		if len(got) < c.least || len(got) > c.most {
			t.Errorf("%+v: found %d faces, want %d to %d", c.options, len(got), c.least, c.most)
		}
		for _, box := range got {
			if box.W < c.low || box.W > c.high {
				t.Errorf("%+v: found a face of %g px", c.options, box.W)
			}
		}
	}
}

func TestFindDoesNotAllocate(t *testing.T) {
	frame := crowd(960, 720, 20)
	for _, cores := range []int{1, 2} {
		searcher := shipped(t).NewSearcher(finder.Options{Cores: cores})
		if n := alloctest.PerRun(5, func() { searcher.Find(frame) }); n > float64(cores-1) {
			t.Errorf("%g allocations a frame on %d cores", n, cores)
		}
	}
}

func TestStreamRestsAndKeepsAStillFace(t *testing.T) {
	stream, hall, random := shipped(t).NewStream(finder.Options{}), madeup.Hall(320, 240), rand.New(rand.NewPCG(1, 1))
	heads := []*madeup.Head{madeup.Person(0), madeup.Person(1)}
	stances := []madeup.Stance{{Centre: face.Point{X: 60, Y: 150}, Width: 24}, {Centre: face.Point{X: 200, Y: 150}, Width: 20}}
	for i := range 30 {
		if faces, still := stream.Next(madeup.Frame(hall, heads[:1], stances, random)); len(faces) != 1 || still != (i > 0) {
			t.Fatalf("frame %d: %d faces, still: %v", i, len(faces), still)
		}
	}
	for i := range 10 {
		stances[1].Centre.X += 3
		faces, still := stream.Next(madeup.Frame(hall, heads, stances, random))
		if len(faces) != 2 || still {
			t.Fatalf("frame %d of the second person: %d faces, still: %v", i, len(faces), still)
		}
		for _, f := range faces {
			if standing := matches(f.Box, stances[0].Box()); f.Still != standing || !standing && !matches(f.Box, stances[1].Box()) {
				t.Errorf("frame %d of the second person: a face at %v, still: %v", i, f.Box, f.Still)
			}
		}
	}
	if faces, _ := stream.Next(hall); len(faces) != 0 {
		t.Errorf("%+v, scoring %g, stayed behind in the empty hall", faces[0].Box, faces[0].Score)
	}
}

func TestStreamKeepsNothingWhereAFaceHasBeen(t *testing.T) {
	f, hall, head := shipped(t), madeup.Hall(320, 240), madeup.Person(2)
	stream, followed := f.NewStream(finder.Options{}), 0
	for place := range 60 {
		stance := madeup.Stance{Centre: face.Point{X: float32(20 + place%10*31), Y: float32(50 + place/10*28)}, Width: float32(12 + place%4*7)}
		faces, _ := stream.Next(alone(hall, head, stance, 1))
		followed += len(faces)
		stream.Next(hall)
		if faces, _ := stream.Next(hall); len(faces) > 0 {
			t.Errorf("%+v, scoring %g, stayed behind", faces[0].Box, faces[0].Score)
		}
	}
	if followed < 55 {
		t.Errorf("only %d of 60 faces were found", followed)
	}
}

func TestSubject(t *testing.T) {
	at := func(x, y, width float32) finder.Found {
		return finder.Found{Face: face.Face{Box: madeup.Stance{Centre: face.Point{X: x, Y: y}, Width: width}.Box()}}
	}
	for name, c := range map[string]struct {
		faces []finder.Found
		want  error
	}{
		"nobody":                      {nil, finder.ErrNoFace},
		"alone in a corner":           {[]finder.Found{at(10, 10, 12)}, nil},
		"a crowd behind":              {[]finder.Found{at(20, 30, 15), at(170, 20, 18), at(100, 100, 60)}, nil},
		"a couple":                    {[]finder.Found{at(60, 100, 45), at(120, 100, 55)}, finder.ErrSeveralFaces},
		"a larger face in the corner": {[]finder.Found{at(20, 20, 45), at(100, 100, 40)}, finder.ErrSeveralFaces},
	} {
		got, err := finder.Subject(c.faces, image.Rect(0, 0, 200, 200))
		if !errors.Is(err, c.want) || err == nil && got.Box != c.faces[len(c.faces)-1].Box {
			t.Errorf("%s: got %v and %v, want the last face and %v", name, got.Box, err, c.want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	var w codec.Writer
	shipped(f).Encode(&w)
	file, photo := w.Data(), madeup.Person(0).Photo(1)
	f.Add(0, []byte{})
	f.Add(0, []byte{24})
	f.Add(4, []byte{0, 0, 200, 194})
	// The fuzzer overwrites a part of a good file, as it would never find a whole one.
	f.Fuzz(func(t *testing.T, at int, patch []byte) {
		data := append([]byte(nil), file...)
		copy(data[uint(at)%uint(len(data)):], patch)
		r := codec.NewReader(data)
		decoded := finder.Decode(r)
		if r.Err() != nil {
			return
		}
		for _, found := range decoded.NewSearcher(finder.Options{}).Find(photo) {
			if !(found.Box.W > 0) || !face.Cropped(photo).Box.Contains(found.Box.Centre()) {
				t.Errorf("found a face at %v", found.Box)
			}
		}
	})
}
