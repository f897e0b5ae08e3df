// Package calibration puts every method's scores on one scale, called evidence: the standard normal
// deviate that a stranger's best score is as unlikely to pass.
package calibration

import (
	"errors"
	"math"
	"slices"

	"glimpse/model/codec"
)

// Threshold returns the evidence that strangers pass at the given rate.
func Threshold(falseAccept float64) float32 {
	return float32(math.Sqrt2 * math.Erfcinv(2*falseAccept))
}

// FalseAccept returns the rate at which strangers pass the given evidence.
func FalseAccept(evidence float32) float64 { return math.Erfc(float64(evidence)/math.Sqrt2) / 2 }

// Line turns a method's score into evidence.
type Line struct {
	// Centre is the score whose evidence is 0.
	Centre float32
	// Spread is the rise in score for each unit of evidence.
	Spread float32
}

// leastSpread keeps evidence finite when strangers all score alike.
const leastSpread = 1e-6

// Evidence returns the evidence of a score.
func (l Line) Evidence(score float32) float32 { return (score - l.Centre) / l.Spread }

// Score returns the score that has the given evidence.
func (l Line) Score(evidence float32) float32 { return l.Centre + evidence*l.Spread }

// Towards returns the line that lies the given share of the way from l to other.
func (l Line) Towards(other Line, share float32) Line {
	return Line{l.Centre + share*(other.Centre-l.Centre), l.Spread + share*(other.Spread-l.Spread)}
}

// Fit returns the line through the upper tail of strangers' best scores on a normal probability
// plot. Only the tail matters to a threshold, and it is seldom shaped like the rest. Fit sorts
// scores, of which it needs at least two.
func Fit(scores []float32) Line {
	slices.Sort(scores)
	const tailShare, leastTail = 10, 30
	tail := min(len(scores), max(len(scores)/tailShare, leastTail))
	var sumZ, sumS, sumZZ, sumZS float64
	for i := range tail {
		z := float64(Threshold((float64(i) + 0.5) / float64(len(scores))))
		s := float64(scores[len(scores)-1-i])
		sumZ, sumS, sumZZ, sumZS = sumZ+z, sumS+s, sumZZ+z*z, sumZS+z*s
	}
	n := float64(tail)
	spread := max((n*sumZS-sumZ*sumS)/(n*sumZZ-sumZ*sumZ), 2*leastSpread)
	return Line{Centre: float32((sumS - spread*sumZ) / n), Spread: float32(spread)}
}

// Encode writes l.
func (l Line) Encode(w *codec.Writer) {
	w.Float32(l.Centre)
	w.Float32(l.Spread)
}

// Decode reads a Line.
func Decode(r *codec.Reader) Line {
	l := Line{Centre: r.Float32(), Spread: r.Float32()}
	if l.Spread < leastSpread {
		r.Fail(errors.New("a calibration does not rise"))
	}
	return l
}
