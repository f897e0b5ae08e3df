package track

import (
	"math"
	"slices"
)

// Tally adds up the evidence of one track's views, on the scale of face.Matcher but by the visit:
// a stranger's best evidence passes 2.33 at some time during one visit in a hundred.
//
// The views of a visit may be all alike, so their mean is trusted no more than a single view. The
// more they differ, the less a stranger's mean strays, and so the more it is worth. A margin pays
// for looking at it after every view. Views are added in spells, so that old ones neither drown new
// ones nor speak for someone else, and each further spell widens the margin.
type Tally struct {
	// mean and variance are over this spell's views, and latest is the last of them.
	mean, variance, latest []float32
	latestWeight           float32
	// weights and squares sum the views' weights and their squares.
	weights, squares float32
	views, spells    int
}

const (
	// spellViews is how many views make a full spell.
	spellViews = 40
	// The margin is baseMargin, and firstMargin over the root of the number of views, and
	// spellMargin for each e-fold in the number of spells.
	baseMargin, firstMargin, spellMargin = 0.1, 0.9, 0.5
	// variety is what each standard deviation among the views adds to their mean. It fades with each spell.
	variety = 0.6
	// collapse is the fall in the leader's evidence that shows another face to have taken its place.
	collapse = 2
)

// Reset starts a visit.
func (t *Tally) Reset(people int) {
	zeros := func(old []float32) []float32 {
		values := slices.Grow(old[:0], people)[:people]
		clear(values)
		return values
	}
	*t = Tally{mean: zeros(t.mean), variance: zeros(t.variance), latest: zeros(t.latest), spells: 1}
}

// Doubt forgets the views so far, which may be of someone else.
func (t *Tally) Doubt() {
	if t.views > 0 {
		t.spells++
	}
	t.weights, t.squares, t.views, t.latestWeight = 0, 0, 0, 0
}

// Add counts a view, as face.Matcher describes it.
func (t *Tally) Add(evidence []float32, quality float32) {
	if quality > 0 && (t.views >= spellViews || t.collapsed(evidence)) {
		t.Doubt()
	}
	copy(t.latest, evidence)
	t.latestWeight = quality * quality
	t.Repeat()
}

// collapsed reports whether the view speaks against the person who clearly leads.
func (t *Tally) collapsed(evidence []float32) bool {
	lead := slices.Max(t.mean)
	return t.views > 0 && lead > collapse && evidence[slices.Index(t.mean, lead)] < min(lead-collapse, collapse)
}

// Repeat counts the last view again, for a face that has not moved.
func (t *Tally) Repeat() {
	weight := t.latestWeight
	if !t.Judged() || t.views >= spellViews {
		return
	}
	t.views++
	t.weights += weight
	t.squares += weight * weight
	share := weight / t.weights
	for person, e := range t.latest {
		surprise := e - t.mean[person]
		t.mean[person] += share * surprise
		t.variance[person] = (1 - share) * (t.variance[person] + share*surprise*surprise)
	}
}

// Judged reports whether the last view was good enough to count.
func (t *Tally) Judged() bool { return t.latestWeight > 1e-12 }

// Latest returns the last view's evidence for a person.
func (t *Tally) Latest(person int) float32 { return t.latest[person] }

// Evidence writes each person's evidence, by the visit.
func (t *Tally) Evidence(dst []float32) {
	if t.views == 0 {
		copy(dst, t.latest)
		return
	}
	perView := math.Sqrt(float64(t.squares)) / float64(t.weights)
	margin := float32(baseMargin + firstMargin*perView + spellMargin*math.Log(float64(t.spells)))
	worth := variety / float32(t.spells*t.spells)
	for person, mean := range t.mean {
		dst[person] = mean + worth*float32(math.Sqrt(float64(t.variance[person]))) - margin
	}
}
