package near_test

import (
	"image"
	"math"
	"slices"
	"testing"

	"glimpse/kernels"
	"glimpse/kernels/alloctest"
	"glimpse/model/calibration"
	"glimpse/model/codec"
	"glimpse/model/face"
	"glimpse/model/near"
	"glimpse/solver/network"
)

const side, length = near.MinSide, near.MinLength

// sided tells person 0, who is bright on the left, from person 1, who is bright on the right.
// A match has the score 1, and the evidence 6 to 8. A mismatch has −1, and −4 to −2.
func sided(tb testing.TB, gain float32) *near.Recogniser {
	tb.Helper()
	weights := make([]float32, side*side*length)
	for pixel := range side * side {
		weights[pixel*length] = gain * (side/2 - 0.5 - float32(pixel%side))
	}
	n, err := network.New(1, []network.Layer{{
		Window: network.Window{Height: side, Width: side, Stride: 1}, Channels: length, Weights: weights, Bias: make([]float32, length),
	}}, 1)
	if err != nil {
		tb.Fatal(err)
	}
	e, err := near.NewEmbedder(n, side)
	if err != nil {
		tb.Fatal(err)
	}
	g := near.Gallery{Centre: make([]float32, length), Whitening: kernels.NewMatrix(length, length), Templates: kernels.NewMatrix(2, length)}
	g.Whitening.Data[0], g.Templates.Data[0], g.Templates.Data[length] = 1, 1, -1
	cautious, hopeful := calibration.Line{Centre: -0.2, Spread: 0.2}, calibration.Line{Centre: -0.6, Spread: 0.2}
	return &near.Recogniser{Embedder: e, Gallery: g, Bands: []near.Band{
		{Size: 10, Share: 0, Cautious: cautious, Hopeful: hopeful},
		{Size: 20, Share: 0.5, Cautious: cautious, Hopeful: hopeful},
	}}
}

func faceOf(person, size int) *face.Face {
	picture := image.NewGray(image.Rect(0, 0, size, size))
	for i := range picture.Pix {
		if 2*(i%size)/size == person {
			picture.Pix[i] = 200
		}
	}
	f := face.Cropped(picture)
	return &f
}

func alike(a, b []float32) bool {
	return slices.EqualFunc(a, b, func(x, y float32) bool { return math.Abs(float64(x-y)) < 1e-3 })
}

func encoded(r *near.Recogniser) []byte {
	var w codec.Writer
	r.Encode(&w)
	return w.Data()
}

func TestAdviceIsBlendedBySize(t *testing.T) {
	for _, c := range []struct {
		name           string
		size, mostSize int
		before, after  []float32
	}{
		{"too small", 8, 0, []float32{0, 0}, []float32{0, 0}},
		{"between bands", 15, 0, []float32{0, 0}, []float32{1.5, -0.5}},
		{"past the last band", 90, 0, []float32{0, 0}, []float32{3, -1}},
		{"averaged down", 90, 15, []float32{0, 0}, []float32{1.5, -0.5}},
		{"within the doubt", 20, 0, []float32{7, -3}, []float32{7, -3}},
		{"beyond it", 20, 0, []float32{10, -6}, []float32{9, -5}},
	} {
		fitted := sided(t, 1)
		fitted.MostSize = c.mostSize
		reader := codec.NewReader(encoded(fitted))
		r := near.Decode(reader, 2)
		if reader.Err() != nil || reader.Len() > 0 {
			t.Fatal(reader.Err(), reader.Len())
		}
		a, f := r.NewAdviser(), faceOf(0, c.size)
		if a.Advise(c.before, f); !alike(c.before, c.after) {
			t.Errorf("%s: got %v, want %v", c.name, c.before, c.after)
		}
		if n := alloctest.PerRun(2, func() { a.Advise(c.before, f) }); n > 0 {
			t.Errorf("%s: %v allocations", c.name, n)
		}
	}
}

func TestOverflowGivesNoAdvice(t *testing.T) {
	evidence := []float32{1, 2}
	if sided(t, 1e37).NewAdviser().Advise(evidence, faceOf(0, 30)); !alike(evidence, []float32{1, 2}) {
		t.Error(evidence)
	}
}

// The picture changes from person 0 to person 1 after the first view, so the advice shows when the network ran again.
func TestAVisitIsLookedAtAgainOnlyForCause(t *testing.T) {
	const none = -1
	for _, c := range []struct {
		name                  string
		size                  int
		first, later          float32 // the other recogniser's evidence for person 0
		doubt                 bool
		firstWithout, firstOf int // the first views without the old opinion, and with the new
	}{
		{"stale", 21, 0, 0, false, 20, 20},
		{"larger", 26, 0, 0, false, 3, 3},
		{"larger, but settled", 26, 3, 3, false, 20, 20},
		{"deserted", 21, 3, 1, false, 1, 3},
		{"track in doubt", 21, 3, 3, true, 1, 3},
		{"too small again", 12, 0, 0, false, 20, none},
	} {
		var o near.Opinion
		a := sided(t, 1).NewAdviser()
		a.Follow(&o, []float32{c.first, 0}, faceOf(0, 20))
		if c.doubt {
			o.Doubt()
		}
		var advice []float32 // for person 1
		for range 30 {
			evidence := []float32{c.later, 0}
			a.Follow(&o, evidence, faceOf(1, c.size))
			advice = append(advice, evidence[1])
		}
		advice = slices.Insert(advice, 0, -1)
		without, of := slices.IndexFunc(advice, func(e float32) bool { return e >= 0 }), slices.IndexFunc(advice, func(e float32) bool { return e > 0 })
		if without != c.firstWithout || of != c.firstOf {
			t.Errorf("%s: dropped at view %d and renewed at %d, want %d and %d", c.name, without, of, c.firstWithout, c.firstOf)
		}
	}
}

func TestAdvisedViewsCountForMore(t *testing.T) {
	var o near.Opinion
	a := sided(t, 1).NewAdviser()
	if far, advised := a.Follow(&o, []float32{0, 0}, faceOf(0, 12)), a.Follow(&o, []float32{0, 0}, faceOf(0, 30)); far <= 0 || advised < 2*far {
		t.Errorf("a far view has trust %v, and a near one %v", far, advised)
	}
}

func TestLandmarksLandOnTheStandardPixels(t *testing.T) {
	f := face.Face{Found: true, Landmarks: face.Landmarks{{X: 38.8, Y: 52.2}, {X: 74, Y: 52}, {X: 56.5, Y: 72.2}, {X: 42, Y: 92.9}, {X: 71.2, Y: 92.7}}}
	for _, corner := range []face.Point{{}, {X: 1}, {X: 1, Y: 1}} {
		if p := near.Frame(&f).Apply(corner); math.Hypot(float64(p.X-112*corner.X), float64(p.Y-112*corner.Y)) > 1 {
			t.Errorf("corner %v is at %v", corner, p)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(encoded(sided(f, 1)))
	f.Fuzz(func(t *testing.T, data []byte) {
		reader, evidence := codec.NewReader(data), []float32{0, 0}
		if r := near.Decode(reader, 2); reader.Err() == nil && r.Embedder.Work() < 1e7 {
			r.NewAdviser().Advise(evidence, faceOf(0, 15))
		}
		if sum := float64(evidence[0] + evidence[1]); math.IsNaN(sum) || math.IsInf(sum, 0) {
			t.Error(evidence)
		}
	})
}
