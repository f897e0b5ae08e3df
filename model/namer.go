package model

import (
	"math"
	"slices"

	"glimpse/model/calibration"
	"glimpse/model/face"
	"glimpse/model/near"
)

// Reason says why a face has no name.
type Reason string

// The reasons, as events spell them. A face with a name has none.
const (
	Stranger  Reason = "stranger"
	Ambiguous Reason = "ambiguous"
	TooPoor   Reason = "too poor"
)

// Verdict is the decision on one face, or on one visit.
type Verdict struct {
	// Nearest indexes Model.People. It is the best match even when Reason refuses it.
	Nearest int
	// Evidence is Nearest's, on the scale of face.Matcher.
	Evidence float32
	// Lead is how much more evidence Nearest has than the runner-up.
	Lead   float32
	Reason Reason
}

// Named reports whether the face gets Nearest's name.
func (v Verdict) Named() bool { return v.Reason == "" }

// Score returns the share of strangers' faces that would match less well.
func (v Verdict) Score() float64 { return 1 - calibration.FalseAccept(v.Evidence) }

// leastLead is the evidence by which the best match must beat the second, or the face could be either.
const leastLead = 0.5

// Decide turns each person's evidence into a verdict. threshold comes from calibration.Threshold.
func Decide(evidence []float32, quality, threshold float32) Verdict {
	const none = -math.MaxFloat32 / 4
	v, second := Verdict{Evidence: none}, float32(none)
	for person, e := range evidence {
		if e > v.Evidence {
			v.Nearest, v.Evidence, second = person, e, v.Evidence
		} else if e > second {
			second = e
		}
	}
	v.Lead = v.Evidence - second
	switch {
	case !(quality > 0):
		// Strangers' scores say nothing about such a face, so it must not look sure.
		v.Reason, v.Evidence = TooPoor, min(v.Evidence, 0)
	case v.Evidence < threshold:
		v.Reason = Stranger
	case v.Lead < leastLead:
		v.Reason = Ambiguous
	}
	return v
}

// Namer names faces one at a time, without allocating. It serves one goroutine.
type Namer struct {
	matcher   face.Matcher
	adviser   *near.Adviser // nil without a network
	threshold float32
	evidence  []float32
	sampler   face.Sampler
}

// NewNamer returns a workspace for naming.
func (m *Model) NewNamer() *Namer {
	n := &Namer{
		matcher:   m.Recogniser.NewMatcher(),
		threshold: calibration.Threshold(m.FalseAccept),
		evidence:  make([]float32, len(m.People)),
	}
	if m.Near != nil {
		n.adviser = m.Near.NewAdviser()
	}
	return n
}

// Name decides on one face by itself.
func (n *Namer) Name(f *face.Face) Verdict {
	evidence, quality := n.Match(f)
	return Decide(evidence, quality, n.threshold)
}

// Match returns what face.Matcher does. The evidence is valid until the next call.
func (n *Namer) Match(f *face.Face) (evidence []float32, quality float32) {
	evidence, quality = n.matchAlone(f)
	if n.adviser != nil && quality > 0 {
		n.adviser.Advise(evidence, f)
	}
	return evidence, quality
}

// follow is Match for the next view of a visit, of which the network sees only a few.
func (n *Namer) follow(f *face.Face, opinion *near.Opinion) (evidence []float32, quality float32) {
	evidence, quality = n.matchAlone(f)
	if n.adviser != nil && quality > 0 {
		quality *= n.adviser.Follow(opinion, evidence, f)
	}
	return evidence, quality
}

// matchAlone is Match without the network.
func (n *Namer) matchAlone(f *face.Face) (evidence []float32, quality float32) {
	quality = n.matcher.Match(f, n.evidence)
	if n.blank(f) {
		quality = 0
	}
	return n.evidence, quality
}

// blank reports whether the face is too small or too flat for any method to judge.
func (n *Namer) blank(f *face.Face) bool {
	const side, leastSize, leastRange = 4, 4, 1.5 / 255
	var pixels [side * side]float32
	n.sampler.Square(pixels[:], side, f)
	return f.Size() < leastSize || slices.Max(pixels[:])-slices.Min(pixels[:]) < leastRange
}
