package fit_test

import (
	"bytes"
	"image"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"glimpse/kernels/alloctest"
	"glimpse/model"
	"glimpse/model/calibration"
	"glimpse/model/codec"
	"glimpse/model/face"
	modellcsopr "glimpse/model/lcsopr"
	modelsrdcca "glimpse/model/srdcca"
	"glimpse/tools/fit"
	"glimpse/tools/fit/lcsopr"
	"glimpse/tools/fit/srdcca"
	"glimpse/tools/madeup"
	"glimpse/tools/packing"
)

// paper is one of the papers' methods, with its training cut short.
type paper struct {
	name   string
	fit    fit.Method
	decode func(*codec.Reader, int) face.Recogniser
}

func briefSRDCCA(compensate bool) fit.Method {
	p := srdcca.Defaults()
	p.Compensate, p.Steps = compensate, 25
	return p.Fit
}

var papers = []paper{
	{"lcsopr", lcsopr.Defaults(1).Fit, modellcsopr.Decode},
	{"mlcsopr", lcsopr.Defaults(3).Fit, modellcsopr.Decode},
	{"srdcca", briefSRDCCA(false), modelsrdcca.DecodePlain},
	{"srdcca-rc", briefSRDCCA(true), modelsrdcca.DecodeCompensated},
}

func eachPaper(t *testing.T, test func(*testing.T, paper)) {
	for _, p := range papers {
		t.Run(p.name, func(t *testing.T) { test(t, p) })
	}
}

const (
	largeSide = 16
	enrolled  = 18
)

var heads = sync.OnceValue(func() (all []*madeup.Head) {
	for n := range enrolled + 12 {
		all = append(all, madeup.Person(n))
	}
	return all
})

func crop(person int, seed uint64, side int) face.Face {
	return face.Cropped(heads()[person].Crop(seed, side))
}

func madeUpSet(people, photos, side int) *fit.Set {
	set := &fit.Set{}
	for person := range people {
		set.Names = append(set.Names, madeup.Name(person))
		for seed := range uint64(photos) {
			set.Gallery = append(set.Gallery, fit.Photo{Face: crop(person, seed, side), Person: person})
		}
	}
	return set
}

func encoded(r face.Recogniser) []byte {
	var w codec.Writer
	r.Encode(&w)
	return w.Data()
}

// pack returns the recogniser as a box reads it.
func (p paper) pack(tb testing.TB, set *fit.Set, size int) face.Recogniser {
	tb.Helper()
	result, err := p.fit(set, fit.Options{Size: size})
	if err != nil {
		tb.Fatal(err)
	}
	r := codec.NewReader(encoded(result.Recogniser))
	decoded := p.decode(r, len(set.Names))
	if r.Err() != nil || r.Len() > 0 || decoded.Method() != p.name {
		tb.Fatalf("decoding %s: %v, with %d bytes left", p.name, r.Err(), r.Len())
	}
	return decoded
}

func decide(tb testing.TB, m face.Matcher, people int, f face.Face) model.Verdict {
	tb.Helper()
	evidence := make([]float32, people)
	quality := m.Match(&f, evidence)
	if slices.ContainsFunc(evidence, func(e float32) bool { return e-e != 0 }) || !(quality >= 0 && quality <= 1) {
		tb.Fatalf("evidence %v, quality %g", evidence, quality)
	}
	return model.Decide(evidence, quality, calibration.Threshold(model.DefaultFalseAccept))
}

func squaredError(a, b *image.Gray) (sum float64) {
	for i := range a.Pix {
		sum += math.Pow(float64(a.Pix[i])-float64(b.Pix[i]), 2)
	}
	return sum
}

// named counts the verdicts that give a name, on four fresh faces of each of some people, and those that are nearest the truth.
func named(t *testing.T, m face.Matcher, people, from, to int) (names, right int) {
	for person := from; person < to; person++ {
		for seed := range uint64(4) {
			verdict := decide(t, m, people, crop(person, 100+seed, largeSide))
			if verdict.Named() {
				names++
			}
			if verdict.Nearest == person {
				right++
			}
		}
	}
	return names, right
}

func TestPapersNameAndEnhance(t *testing.T) {
	set := madeUpSet(enrolled, 6, largeSide)
	eachPaper(t, func(t *testing.T, p paper) {
		m := p.pack(t, set, 0).NewMatcher()
		names, right := named(t, m, enrolled, 0, enrolled)
		strangers, _ := named(t, m, enrolled, enrolled, len(heads()))
		if right < 4*enrolled/2 || names == 0 || strangers > 2 {
			t.Errorf("of %d faces, %d are nearest the truth and %d named; %d strangers are named", 4*enrolled, right, names, strangers)
		}

		var guessed, interpolated float64
		for person := range enrolled {
			truth := crop(person, 200, largeSide)
			small := face.Cropped(packing.Square(&truth, 8))
			guessed += squaredError(m.(face.Enhancer).Enhance(&small), truth.Picture)
			interpolated += squaredError(packing.Square(&small, largeSide), truth.Picture)
		}
		if guessed > 0.7*interpolated {
			t.Errorf("the squared error is %.0f when enhanced, and %.0f when interpolated", guessed, interpolated)
		}

		probe, evidence := crop(0, 300, 20), make([]float32, enrolled)
		if allocations := alloctest.PerRun(3, func() { m.Match(&probe, evidence) }); allocations > 0 {
			t.Errorf("naming allocates %g times", allocations)
		}

		random, picture := rand.New(rand.NewPCG(1, 1)), image.NewGray(image.Rect(0, 0, 8, 8))
		for try := range 50 {
			if decide(t, m, enrolled, face.Cropped(picture)).Named() {
				t.Errorf("picture %d, which is blank or noise, is named", try)
			}
			for i := range picture.Pix {
				picture.Pix[i] = byte(random.Uint32())
			}
		}
	})
}

func TestPapersRefuseStrangersInTinyGalleries(t *testing.T) {
	eachPaper(t, func(t *testing.T, p paper) {
		for _, shape := range [][2]int{{1, 3}, {3, 1}} {
			people, set := shape[0], madeUpSet(shape[0], shape[1], largeSide)
			m := p.pack(t, set, 0).NewMatcher()
			if strangers, _ := named(t, m, people, people, len(heads())); strangers > 2 {
				t.Errorf("%v: %d strangers are named", shape, strangers)
			}
			if verdict := decide(t, m, people, set.Gallery[2].Face); !verdict.Named() || verdict.Nearest != people-1 {
				t.Errorf("%v: an enrolled photo gets %+v", shape, verdict)
			}
		}
	})
}

// With far fewer faces than pixels, whitening must not drown what the faces have in common.
func TestLCSOPRTellsThreePeopleApart(t *testing.T) {
	if _, right := named(t, papers[0].pack(t, madeUpSet(3, 4, largeSide), largeSide).NewMatcher(), 3, 0, 3); right < 12 {
		t.Errorf("%d of 12 faces are nearest the truth", right)
	}
}

func TestPapersPackAwkwardGalleries(t *testing.T) {
	galleries := map[string][]face.Face{
		"duplicates":  slices.Repeat([]face.Face{crop(0, 0, largeSide)}, 4),
		"blank":       slices.Repeat([]face.Face{face.Cropped(image.NewGray(image.Rect(0, 0, 9, 9)))}, 2),
		"mixed sizes": {crop(0, 0, 5), crop(1, 0, 13), crop(0, 1, 70), face.Cropped(heads()[1].Photo(0))},
	}
	eachPaper(t, func(t *testing.T, p paper) {
		for name, faces := range galleries {
			set := &fit.Set{Names: []string{"a", "b"}}
			for i, f := range faces {
				set.Gallery = append(set.Gallery, fit.Photo{Face: f, Person: i % 2})
			}
			verdict := decide(t, p.pack(t, set, 6).NewMatcher(), 2, faces[0])
			if verdict.Named() != (name == "mixed sizes") {
				t.Errorf("%s: the first photo gets %+v", name, verdict)
			}
		}
	})
}

func TestPapersSayWhatTheyNeed(t *testing.T) {
	one := madeUpSet(1, 1, largeSide)
	papers[0].pack(t, one, 0)
	for _, p := range papers[1:] {
		if _, err := p.fit(one, fit.Options{}); err == nil || !strings.Contains(err.Error(), "at least 2 photos") {
			t.Errorf("%s on one photo: %v", p.name, err)
		}
		if _, err := p.fit(one, fit.Options{Size: 33}); err == nil || !strings.Contains(err.Error(), "4 to 32") {
			t.Errorf("%s at 33 pixels: %v", p.name, err)
		}
	}
}

func TestPapersPackTheSameBytesOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	set := madeUpSet(enrolled, 2, 8)
	for _, p := range []paper{papers[1], papers[3]} {
		runtime.GOMAXPROCS(1)
		alone := encoded(p.pack(t, set, 4))
		runtime.GOMAXPROCS(3)
		if !bytes.Equal(alone, encoded(p.pack(t, set, 4))) {
			t.Errorf("%s differs", p.name)
		}
	}
}

// FuzzPapers overwrites four bytes of a sound recogniser. Whatever decodes must name and enhance without a fault.
func FuzzPapers(f *testing.F) {
	set, random := madeUpSet(2, 2, 6), rand.New(rand.NewPCG(2, 2))
	var sound [][]byte
	for i, p := range papers {
		linear := srdcca.Defaults()
		if linear.Linear, linear.Compensate = true, i == 3; i >= 2 {
			p.fit = linear.Fit
		}
		sound = append(sound, encoded(p.pack(f, set, 4)))
		for range 40 {
			for _, value := range []uint32{0, 1, 2048, math.Float32bits(1e18), math.Float32bits(-1e-30)} {
				f.Add(uint8(i), uint16(random.Uint32())&^3, value)
			}
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, at uint16, value uint32) {
		which %= uint8(len(papers))
		var w codec.Writer
		w.Uint32(value)
		data := slices.Clone(sound[which])
		copy(data[int(at)%len(data):], w.Data())
		r := codec.NewReader(data)
		if recogniser := papers[which].decode(r, 2); r.Err() == nil {
			recogniser.Facts()
			m := recogniser.NewMatcher()
			decide(t, m, 2, set.Gallery[0].Face)
			m.(face.Enhancer).Enhance(&set.Gallery[0].Face)
		}
	})
}
