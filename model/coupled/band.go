package coupled

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"

	"glimpse/kernels"
	"glimpse/model/calibration"
	"glimpse/solver"
)

// Band is the recogniser for faces of about one size.
type Band struct {
	// Least is the fewest pixels across the tower's input that the band serves.
	Least int
	// Views add up to each person's score.
	Views []View
	// Album settles near ties among the best scores.
	Album Album
	Line  calibration.Line
}

// View compares a projection of one of the tower's vectors with each person's template, by their cosine.
type View struct {
	// Source is Maps or Embedding.
	Source     int
	Projection solver.Projection
	// Templates holds one row of unit length a person.
	Templates blas32.General
	Weight    float32
}

// Scorer is the memory for scoring. It serves one goroutine.
type Scorer struct {
	centred, projected, cosines []float32
	regression                  regression
}

// NewScorer returns a scorer for bands of up to so many people.
func NewScorer(people int) *Scorer {
	return &Scorer{
		centred:   make([]float32, mostFeatures),
		projected: make([]float32, MostDimensions),
		cosines:   make([]float32, people),
	}
}

// Score writes each person's score, before calibration, given the face's features and its thumbnail
// at the side of the band's album.
func (s *Scorer) Score(scores []float32, b *Band, features Features, thumbnail []float32) {
	clear(scores)
	for i := range b.Views {
		view := &b.Views[i]
		centred := s.centred[:copy(s.centred, features.Vectors[view.Source])]
		projected, cosines := s.projected[:view.Templates.Cols], s.cosines[:len(scores)]
		solver.Must(view.Projection.Project(projected, centred))
		solver.Normalise(projected)
		solver.Must(kernels.Gemv(blas.NoTrans, 1, view.Templates, projected, 0, cosines))
		for person, cosine := range cosines {
			scores[person] += view.Weight * stretch(cosine)
		}
	}
	s.regression.settle(scores, &b.Album, thumbnail)
}

// stretch is Fisher's transform, which gives strangers' cosines a tail that is close to normal.
func stretch(cosine float32) float32 {
	const series, largest = 0.5, 0.999
	if cosine < series {
		// Nearly everyone is here, where three terms are enough.
		square := cosine * cosine
		return cosine * (1 + square*(1.0/3+square*0.245))
	}
	return float32(math.Atanh(float64(min(cosine, largest))))
}
