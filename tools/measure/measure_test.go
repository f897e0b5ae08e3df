package measure

import (
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"glimpse/model/face"
	"glimpse/tools/gallery"
	"glimpse/tools/packing"
)

func expect(t *testing.T, what string, got *float64, want, tolerance float64) {
	t.Helper()
	if got == nil {
		t.Errorf("%s was not measured", what)
	} else if !(math.Abs(*got-want) <= tolerance) {
		t.Errorf("%s is %v, want %v", what, *got, want)
	}
}

func TestFigures(t *testing.T) {
	var r Report
	both := &round{ranked: true, open: true}
	add := func(person, nearest string, evidence float32) {
		trial := Trial{Person: person, Enrolled: person == "Ada", Evidence: evidence, round: both}
		if nearest != "" {
			trial.Nearest = &nearest
		}
		if evidence > 90 {
			trial.Name = trial.Nearest
		}
		r.Trials = append(r.Trials, trial)
	}
	for i := range 100 { // The hindsight threshold is 98.01.
		add("Zed", "Ada", float32(i))
	}
	add("Ada", "Ada", 98.02)
	add("Ada", "Ada", 98)
	add("Ada", "Ada", 5)
	add("Ada", "Bo", 200)
	add("Ada", "", 0)
	r.summarise([]probe{{}})
	g := r.Groups[0]
	expect(t, "rank-1", g.Rank1, 60, 0)
	expect(t, "named", g.Named, 20, 0)
	expect(t, "named at the threshold", g.ShippedNamed, 40, 0)
	expect(t, "wrong", g.ShippedWrong, 20, 0)
	expect(t, "strangers named", g.ShippedStrangers, 9, 0)
	if want := []Confusion{{"Ada", "Bo", 1}}; !slices.Equal(r.Confusions, want) || g.PSNR != nil {
		t.Errorf("confusions are %v and PSNR is %v", r.Confusions, g.PSNR)
	}
}

func studyOf(options Options, people, photos int) *study {
	s := &study{Options: options}
	for i := range people * photos {
		e := gallery.Entry{Path: fmt.Sprint(i), Person: fmt.Sprint("p", i/photos), Role: gallery.Enrol}
		s.photos, s.probes = append(s.photos, packing.Photo{Entry: e}), append(s.probes, probe{Entry: e})
	}
	return s
}

func planned(t *testing.T, s *study) []round {
	t.Helper()
	rounds, err := s.plan()
	if err != nil {
		t.Fatal(err)
	}
	return rounds
}

func TestEveryThirdPersonIsAStranger(t *testing.T) {
	var got []string
	for _, r := range planned(t, studyOf(Options{Draws: 5}, 4, 1)) {
		got = append(got, fmt.Sprint(r.names, r.ranked, r.open))
	}
	want := []string{"[p0 p1 p2 p3] true false", "[p1 p2] false true", "[p0 p2 p3] false true", "[p0 p1 p3] false true"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDrawsAreSeeded(t *testing.T) {
	s := studyOf(Options{Draws: 2, Enrol: 3, Seed: 1}, 9, 5)
	s.drawn = true
	rounds := planned(t, s)
	if len(rounds) != 2 || len(rounds[1].names) != 3 || len(rounds[1].heldBack) != 9*2 {
		t.Fatalf("got %+v", rounds)
	}
	if reflect.DeepEqual(rounds[0].heldBack, rounds[1].heldBack) || !reflect.DeepEqual(rounds, planned(t, s)) {
		t.Error("draws must differ from each other, and repeat from run to run")
	}
	if s.Seed++; reflect.DeepEqual(rounds, planned(t, s)) {
		t.Error("the seed changes nothing")
	}
}

func TestVisitsAreCounted(t *testing.T) {
	visits := []visit{{0, 29, "Ada"}, {35, 60, "Zed"}, {65, 90, "Bo"}, {70, 95, "Ada"}, {200, 230, "Yan"}, {300, 330, "Bo"}}
	events := []event{{10, "Ada"}, {68, ""}, {75, "Ada"}, {80, "Bo"}, {85, "Bo"}, {210, "Ada"}}
	var got ClipReport
	got.count(visits, events, []string{"Ada", "Bo"})
	if want := (ClipReport{Enrolled: 4, Named: 3, Strangers: 2, StrangersNamed: 1, WrongNames: 1, Missed: 1, ExtraEvents: 1}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func pattern(at func(x, y int) int) *image.Gray {
	img := image.NewGray(image.Rect(0, 0, 24, 20))
	for i := range img.Pix {
		img.Pix[i] = uint8(at(i%24, i/24))
	}
	return img
}

func TestPictureQuality(t *testing.T) {
	a := pattern(func(x, y int) int { return (7*x + 3*y*y) % 200 })
	b := pattern(func(x, y int) int { return (7*x+3*y*y)%200/2 + x*y%40 })
	// The values are from SciPy's gaussian_filter and the formulas of Wang et al.
	expect(t, "PSNR", new(psnr(a, b)), 15.14107, 1e-4)
	expect(t, "SSIM", new(ssim(a, b)), 0.721643, 1e-5)
	expect(t, "SSIM of equals", new(ssim(a, a)), 1, 1e-9)
}

func TestAMaskHidesOnlyTheLowerFace(t *testing.T) {
	f := face.Face{Picture: pattern(func(int, int) int { return 50 }), Box: face.Box{X: 4, Y: 2, W: 12, H: 14}}
	masked := simulate("masked", &f, rand.New(rand.NewPCG(1, 1)))
	if eye, mouth, wall := masked.GrayAt(8, 7).Y, masked.GrayAt(10, 13).Y, masked.GrayAt(20, 13).Y; eye != 50 || mouth < 170 || wall != 50 {
		t.Errorf("eye, mouth and wall are %d, %d and %d", eye, mouth, wall)
	}
}
