package model

import (
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"glimpse/kernels/alloctest"
	"glimpse/model/calibration"
	"glimpse/model/face"
	"glimpse/model/finder"
)

// actor is a face whose evidence a test dictates.
type actor struct {
	picture  *image.Gray
	evidence []float32
}

// theatre is a Watcher whose recogniser knows each actor by their picture.
type theatre struct {
	face.Recogniser
	*Watcher
	actors map[*image.Gray]*actor
	events []string
}

const enrolledActors = 3

func newTheatre(t *testing.T, rate float64) *theatre {
	t.Helper()
	th := &theatre{actors: map[*image.Gray]*actor{}}
	var err error
	th.Watcher, err = NewWatcher(&Model{People: make([]Person, enrolledActors), FalseAccept: rate, Recogniser: th}, WatchOptions{Cropped: true})
	if err != nil {
		t.Fatal(err)
	}
	return th
}

func (th *theatre) NewMatcher() face.Matcher { return th }

func (th *theatre) Match(f *face.Face, evidence []float32) float32 {
	copy(evidence, th.actors[f.Picture].evidence)
	return 1
}

func (th *theatre) actor(evidence ...float32) *actor {
	a := &actor{image.NewGray(image.Rect(0, 0, 400, 20)), evidence}
	for i := range a.picture.Pix {
		a.picture.Pix[i] = byte(i / 400 * 10)
	}
	th.actors[a.picture] = a
	return a
}

func (a *actor) at(x float32) finder.Found {
	return finder.Found{Face: face.Face{Picture: a.picture, Box: face.Box{X: x, W: 20, H: 20}}}
}

func (th *theatre) note(events []Sighting) {
	for _, e := range events {
		if e.Named() {
			th.events = append(th.events, fmt.Sprint(e.Nearest))
		} else {
			th.events = append(th.events, "stranger")
		}
	}
}

// show plays the same faces for so many frames, and returns the last frame's sightings.
func (th *theatre) show(frames int, faces ...finder.Found) (sightings []Sighting) {
	for range frames {
		scene := th.WatchFaces(faces)
		th.note(scene.Events)
		sightings = scene.Sightings
	}
	return sightings
}

func (th *theatre) want(t *testing.T, events ...string) {
	t.Helper()
	if th.note(th.Flush()); !slices.Equal(th.events, events) {
		t.Errorf("the events are %q, want %q", th.events, events)
	}
}

func TestEachVisitIsReportedOnce(t *testing.T) {
	th := newTheatre(t, 0.01)
	known, stranger := th.actor(-1, 5, -1), th.actor(1, -1, 0)
	if th.show(1, known.at(50)); len(th.events) != 1 {
		t.Error("a sure face was not reported at once")
	}
	th.show(500, known.at(50), stranger.at(200))
	if len(th.events) != 2 {
		t.Error("a waiting stranger was not reported")
	}
	th.show(20) // Both look away.
	th.show(20, known.at(55), stranger.at(195))
	th.show(100)
	th.show(20, known.at(50))
	th.show(1, stranger.at(300)) // A flicker.
	th.show(100)
	th.show(5, stranger.at(100))
	if th.show(leaving); len(th.events) != 4 {
		t.Error("a stranger who left was not reported")
	}
	th.want(t, "1", "stranger", "1", "stranger")
}

func TestAStillFaceIsNamedOnItsOneView(t *testing.T) {
	th := newTheatre(t, 0.01)
	f := th.actor(2.8, -1, -1).at(50)
	th.show(1, f)
	f.Still = true
	if s := th.show(1000, f); !s[0].Named() || s[0].FalseAccept > 0.01 {
		t.Errorf("the face was last seen as %+v", s[0])
	}
	th.want(t, "0")
}

func TestAStillFaceDoesNotInheritAPassingTrack(t *testing.T) {
	th := newTheatre(t, 0.01)
	th.show(5, th.actor(9, -1, -1).at(50))
	stranger := th.actor(0, -1, -1).at(55)
	stranger.Still = true
	if s := th.show(1, stranger)[0]; s.Named() {
		t.Errorf("the stranger is %+v", s)
	}
}

func TestNoNamePassesToSomeoneInTheSamePlace(t *testing.T) {
	for _, gap := range []int{0, 1, 5, 20, 60} {
		for _, likeness := range []float32{-1, 2.2} {
			th := newTheatre(t, 0.01)
			known, stranger := th.actor(9, -1, -1), th.actor(likeness, -1, -1)
			th.show(30, known.at(50))
			th.show(gap)
			for frame := range 60 {
				if s := th.show(1, stranger.at(50))[0]; s.Named() || s.FalseAccept != 1 {
					t.Fatalf("after a gap of %d, frame %d of the stranger is %+v", gap, frame, s)
				}
			}
			if likeness < 0 || gap >= leaving {
				th.want(t, "0", "stranger")
			}
		}
	}
}

func TestNoNamePassesWhenTracksCross(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for trial := range 200 {
		th := newTheatre(t, 0.01)
		known, other, events := th.actor(6, -1, -1), th.actor(1, 0, -1), []string{"0", "stranger"}
		if trial%2 == 0 {
			other, events = th.actor(-1, -1, 6), []string{"0", "2"}
		}
		// They pass each other, or meet and turn back, and either may be hidden meanwhile.
		speed, turnBack, hidden := 2+6*random.Float32(), random.IntN(2) == 0, random.IntN(3)
		for step := -20; step <= 20; step++ {
			apart := speed * float32(step)
			if turnBack {
				apart = max(apart, -apart)
			}
			faces := []finder.Found{known.at(180 + apart), other.at(180 - apart)}
			if max(apart, -apart) < 8 && hidden < 2 {
				faces = slices.Delete(faces, hidden, hidden+1)
			}
			for i, s := range th.show(1, faces...) {
				if s.Named() && th.actors[faces[i].Picture].evidence[s.Nearest] < 6 {
					t.Fatalf("trial %d, step %d: face %d has the name of person %d", trial, step, i, s.Nearest)
				}
			}
		}
		if th.want(t, events...); t.Failed() {
			t.Fatalf("trial %d: speed %g, turning back: %v, hidden: %d", trial, speed, turnBack, hidden)
		}
	}
}

func TestTwoFacesAreNotOnePerson(t *testing.T) {
	th := newTheatre(t, 0.01)
	if s := th.show(10, th.actor(6, 0, 0).at(50), th.actor(5, 0, 0).at(200)); !s[0].Named() || s[1].Reason != Ambiguous {
		t.Errorf("the faces are %+v", s)
	}
	th.want(t, "0", "stranger")
}

// TestStrangersVisitsKeepTheRate gives strangers evidence that is partly their own, and partly
// drifts as their pose does. Named frame by frame, up to all of them would pass.
func TestStrangersVisitsKeepTheRate(t *testing.T) {
	const visits, rate = 1000, 0.02
	random := rand.New(rand.NewPCG(1, 1))
	for _, c := range []struct {
		frames         int
		own, lingering float64
	}{{1, 0, 0}, {30, 0, 0}, {30, 1, 0}, {30, 0.5, 0.8}, {160, 0, 0}, {160, 0.5, 0.9}, {160, 0.8, 0.95}} {
		th := newTheatre(t, rate)
		stranger, named, frameByFrame := th.actor(0, -9, -9), 0, 0
		for range visits {
			likeness, pose, best := random.NormFloat64(), random.NormFloat64(), float32(-9)
			for range c.frames {
				pose = c.lingering*pose + math.Sqrt(1-c.lingering*c.lingering)*random.NormFloat64()
				stranger.evidence[0] = float32(math.Sqrt(c.own)*likeness + math.Sqrt(1-c.own)*pose)
				best = max(best, stranger.evidence[0])
				th.show(1, stranger.at(50))
			}
			if th.note(th.Flush()); slices.Contains(th.events, "0") {
				named++
			}
			if th.events = nil; best > calibration.Threshold(rate) {
				frameByFrame++
			}
		}
		t.Logf("%+v: %d of %d named, and %d frame by frame", c, named, visits, frameByFrame)
		if named > rate*visits*1.25 {
			t.Errorf("%+v: too many named", c)
		}
	}
}

func TestWatchingDoesNotAllocate(t *testing.T) {
	th := newTheatre(t, 0.01)
	faces := []finder.Found{th.actor(6, 0, 0).at(50), th.actor(0, 0, 0).at(200)}
	visit := func() {
		for frame := range 80 {
			th.WatchFaces(faces[:max(2-frame/10, 0)])
		}
	}
	if n := alloctest.PerRun(3, visit); n > 0 {
		t.Errorf("%g allocations a visit", n)
	}
}
