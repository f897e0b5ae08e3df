// Package judge turns the scores of the papers' methods into evidence.
//
// Those methods choose among the enrolled, and take it for granted that the face is one of them. What
// strangers score can be measured in a large gallery, by leaving people out. A small one has too few to
// leave out, so there the evidence comes from how closely the face's detail matches the chosen person's.
package judge

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"

	"glimpse/kernels"
	"glimpse/model/calibration"
	"glimpse/model/canvas"
	"glimpse/model/codec"
	"glimpse/model/face"
	"glimpse/solver"
)

// MaxFaces is the most faces in a gallery.
const MaxFaces = 4096

// Judge never changes, so goroutines may share it.
type Judge struct {
	// Faces holds the gallery at the side of a probe, levelled, and People says whose each is.
	Faces  blas32.General
	People []int
	// Rivals holds, for each face, another person who has the same photo, or else its own person.
	Rivals []int
	// Line maps the method's scores. Unless Measured, it only sets how far apart people lie.
	Line     calibration.Line
	Measured bool
}

// Encode writes j.
func (j *Judge) Encode(w *codec.Writer) {
	w.Int(j.Faces.Rows)
	w.Rows16(j.Faces.Data, j.Faces.Cols)
	w.Ints(j.People)
	w.Ints(j.Rivals)
	j.Line.Encode(w)
	w.Bool(j.Measured)
}

// Decode reads the Judge of a gallery of so many people.
func Decode(r *codec.Reader, side, people int) Judge {
	n := r.Int("the number of gallery faces", people, MaxFaces)
	return Judge{
		Faces:    kernels.Matrix(n, side*side, r.Rows16(n, side*side)),
		People:   r.Ints("a person", n, 0, people-1),
		Rivals:   r.Ints("a rival", n, 0, people-1),
		Line:     calibration.Decode(r),
		Measured: r.Bool(),
	}
}

// Fact tells a user where the evidence comes from.
func (j *Judge) Fact() face.Fact {
	if j.Measured {
		return face.Fact{Name: "calibration", Value: "by leaving people out"}
	}
	return face.Fact{Name: "calibration", Value: "cautious, for a small gallery"}
}

// Scoring is a method: it sets each person's score for a small face.
type Scoring func(scores, small []float32) error

// Matcher is the face.Matcher of a method and its Judge. It serves one goroutine.
type Matcher struct {
	*Judge
	score                                      Scoring
	sampler                                    face.Sampler
	side                                       int
	small, level, detail, others, correlations []float32
}

// NewMatcher returns a Matcher for probes of the given side.
func (j *Judge) NewMatcher(side int, score Scoring) *Matcher {
	pixels := func() []float32 { return make([]float32, side*side) }
	return &Matcher{
		Judge: j, score: score, side: side,
		small: pixels(), level: pixels(), detail: pixels(), others: pixels(), correlations: make([]float32, j.Faces.Rows),
	}
}

// Shrink returns f at the side of a probe. It is valid until the Matcher's next call.
func (m *Matcher) Shrink(f *face.Face) []float32 {
	m.sampler.Square(m.small, m.side, f)
	return m.small
}

// Match implements face.Matcher.
func (m *Matcher) Match(f *face.Face, evidence []float32) (quality float32) {
	small := m.Shrink(f)
	if m.score(evidence, small) != nil || !m.weigh(evidence, small) {
		clear(evidence)
		return 0
	}
	return min(f.Size()/float32(m.side), 1)
}

// leastCorrelation is what a picture must share with some gallery face to pass for a face at all.
const leastCorrelation = 0.55

// weigh replaces each person's score with evidence, in the same order of merit, unless one is not finite.
func (m *Matcher) weigh(scores, small []float32) (ok bool) {
	const bound = 1e4
	for i, score := range scores {
		if scores[i] = m.Line.Evidence(score); !(math.Abs(float64(scores[i])) < bound) {
			return false
		}
	}
	copy(m.level, small)
	canvas.Level(m.level)
	best := slices.Max(scores)
	winner, evidence := slices.Index(scores, best), best
	if !m.Measured {
		evidence = m.byDetail(winner, len(scores))
	}
	solver.Must(kernels.Gemv(blas.NoTrans, 1, m.Faces, m.level, 0, m.correlations))
	if !(slices.Max(m.correlations) > leastCorrelation) {
		evidence = min(evidence, 0)
	}
	// A sparse classifier picks one of two equal faces, and shows no doubt.
	scores[m.rival(winner)] = best
	for i := range scores {
		scores[i] += evidence - best
	}
	return true
}

// rival returns the rival for the person's face that correlates best with the probe.
func (m *Matcher) rival(person int) int {
	rival, best := person, float32(-1)
	for i, owner := range m.People {
		if owner == person && m.correlations[i] > best {
			rival, best = m.Rivals[i], m.correlations[i]
		}
	}
	return rival
}

// byDetail returns the evidence that the probe is the person, from the nearest of their faces.
func (m *Matcher) byDetail(person, people int) float32 {
	m.sharpen(m.detail, m.level)
	unlikeness := float32(1)
	for i, owner := range m.People {
		if owner == person {
			m.sharpen(m.others, kernels.Row(m.Faces, i))
			if u := 1 - kernels.Dot(m.detail, m.others); u < unlikeness {
				unlikeness = u
			}
		}
	}
	// One stranger in a hundred passes this likeness to a given person, when both stand before the same
	// camera in the same light. One in a thousand passes 1.2 times as much.
	rare := 22 / (float64(m.side) + 2.3)
	line := calibration.Line{
		Centre: float32(rare * (0.39 + 0.087*math.Log(float64(people)))),
		Spread: float32(rare * 0.263),
	}
	return line.Evidence(Likeness(unlikeness))
}

// Likeness turns one less a cosine into a score whose tail, among strangers, is close to normal.
func Likeness(unlikeness float32) float32 {
	const least = 1e-4
	return -float32(math.Log(float64(max(unlikeness, least))))
}

// sharpen sets dst to the picture's Laplacian, at unit length. That leaves out most of the lighting.
func (m *Matcher) sharpen(dst, picture []float32) {
	n := m.side
	for y := range n {
		above, row, below := picture[max(y-1, 0)*n:], picture[y*n:], picture[min(y+1, n-1)*n:]
		for x := range n {
			dst[y*n+x] = 4*row[x] - above[x] - below[x] - row[max(x-1, 0)] - row[min(x+1, n-1)]
		}
	}
	solver.Normalise(dst)
}
