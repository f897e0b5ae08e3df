package track

import (
	"math"
	"testing"

	"glimpse/model/face"
)

func at(xs ...float32) (boxes []face.Box) {
	for _, x := range xs {
		boxes = append(boxes, face.Box{X: x, W: 20, H: 26})
	}
	return boxes
}

func TestTracksKeepTheirFacesInAnyOrder(t *testing.T) {
	var tracker Tracker[int]
	for i, track := range tracker.Update(at(0, 30, 60)) {
		track.Visit = i
	}
	for step := float32(1); step < 20; step++ {
		for i, track := range tracker.Update(at(60+4*step, 30+4*step, 4*step)) {
			if track.Visit != 2-i || track.New || track.Doubtful {
				t.Fatalf("step %g: face %d has %+v", step, i, track)
			}
		}
	}
}

func TestDoubt(t *testing.T) {
	for name, c := range map[string]struct {
		gap             int
		next            []face.Box
		fresh, doubtful bool
	}{
		"a step":            {0, at(105), false, false},
		"a blink":           {sureGap, at(100), false, false},
		"a jump":            {0, at(125), false, true},
		"a gap":             {sureGap + 1, at(100), false, true},
		"a close neighbour": {0, at(102, 110), false, true},
		"far away":          {0, at(200), true, false},
		"much smaller":      {0, []face.Box{{X: 105, Y: 7, W: 9, H: 12}}, true, false},
		"long after":        {Memory + 1, at(100), true, false},
	} {
		var tracker Tracker[struct{}]
		tracker.Update(at(100))
		for range c.gap {
			tracker.Update(nil)
		}
		if got := tracker.Update(c.next)[0]; got.New != c.fresh || got.Doubtful != c.doubtful {
			t.Errorf("%s: the track is %+v", name, got)
		}
	}
}

func TestTallyTrustsGoodViewsMore(t *testing.T) {
	evidenceAfter := func(firstQuality float32) float32 {
		var tally Tally
		tally.Reset(1)
		tally.Add([]float32{0}, firstQuality)
		tally.Add([]float32{4}, 1)
		var evidence [1]float32
		tally.Evidence(evidence[:])
		return evidence[0]
	}
	useless, poor, good := evidenceAfter(0), evidenceAfter(0.2), evidenceAfter(1)
	if want := 4 - baseMargin - firstMargin; math.Abs(float64(useless)-want) > 1e-6 || !(poor > useless-0.2 && good < useless-0.5) {
		t.Errorf("after a useless, a poor and a good view against, the evidence is %g, %g and %g", useless, poor, good)
	}
}

func TestTallyPutsVariedViewsBetweenTheirMeanAndTheirBest(t *testing.T) {
	var tally Tally
	tally.Reset(2)
	for view := range 20 {
		tally.Add([]float32{1, float32(2 * (view % 2))}, 1)
	}
	var evidence [2]float32
	tally.Evidence(evidence[:])
	if steady, varied := evidence[0], evidence[1]; !(steady < 1 && math.Abs(float64(varied-steady)-variety) < 1e-5 && varied < 2) {
		t.Errorf("views of 1 give %g, and views of 0 and 2 give %g", steady, varied)
	}
}
