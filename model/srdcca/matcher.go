package srdcca

import (
	"image"

	"glimpse/kernels"
	"glimpse/model/face"
	"glimpse/model/judge"
	"glimpse/solver"
)

// carrier takes a point from the small side of Pairs to the large one.
type carrier struct {
	*Pairs
	embedder *solver.Embedder
	weights  []float32
}

func (p *Pairs) newCarrier() carrier {
	embedder, err := solver.NewEmbedder(p.Small, p.Neighbours, p.Ridge)
	solver.Must(err)
	return carrier{p, embedder, make([]float32, p.Small.Rows)}
}

// add adds to large the blend of large points whose small partners best make small.
func (c *carrier) add(large, small []float32, skip []bool) error {
	err := c.embedder.Embed(c.weights, small, skip)
	solver.Blend(large, c.Large, c.weights)
	return err
}

// Rebuilder guesses a large face from a small one, without compensation. It serves one goroutine,
// and does not allocate. Each method uses what the one before it left.
type Rebuilder struct {
	// Features is the guess at the large face's features.
	Features []float32
	// FeatureResidual and PictureResidual are what the small face has, and the guess made small lacks.
	FeatureResidual, PictureResidual []float32

	recogniser                         *Recogniser
	climber                            *Climber
	carrier                            carrier
	seen, coordinates, activations, to []float32
}

// NewRebuilder returns a workspace. It does not use r's Residuals, Gallery or Judge.
func (r *Recogniser) NewRebuilder() *Rebuilder {
	features := func() []float32 { return make([]float32, len(r.Tower.Weights)) }
	pixels := r.Canvas.Small * r.Canvas.Small
	return &Rebuilder{
		Features: features(), FeatureResidual: features(), PictureResidual: make([]float32, pixels),
		recogniser: r, climber: r.Tower.NewClimber(), carrier: r.Features.newCarrier(),
		seen: features(), coordinates: make([]float32, r.Radial.Weights.Cols),
		activations: make([]float32, r.Radial.Centres.Rows), to: make([]float32, pixels),
	}
}

// Guess sets Features. Training faces that skip marks are left out. skip may be nil.
func (b *Rebuilder) Guess(small []float32, skip []bool) error {
	b.climber.Climb(b.seen, small)
	clear(b.Features)
	return b.carrier.add(b.Features, b.seen, skip)
}

// Compare sets both residuals.
func (b *Rebuilder) Compare(small []float32) {
	solver.Must(b.recogniser.Radial.Apply(b.coordinates, b.Features, b.activations))
	solver.Must(b.recogniser.SmallFaces.Rebuild(b.to, b.coordinates))
	exposure := Exposure(small)
	for i, v := range small {
		b.PictureResidual[i] = v/exposure - b.to[i]
	}
	kernels.Scale(exposure, b.to)
	b.climber.Climb(b.FeatureResidual, b.to)
	for i, v := range b.seen {
		b.FeatureResidual[i] = v - b.FeatureResidual[i]
	}
}

// Draw sets large to the guessed face, divided by its Exposure.
func (b *Rebuilder) Draw(large []float32) {
	solver.Must(b.recogniser.LargeFaces.Rebuild(large, b.coordinates))
}

// Scorer compares small faces with the gallery. It serves one goroutine, and does not allocate.
type Scorer struct {
	*Rebuilder
	compensation carrier
}

// NewScorer returns a workspace. Of r's Judge, it uses only People.
func (r *Recogniser) NewScorer() *Scorer {
	s := &Scorer{Rebuilder: r.NewRebuilder()}
	if r.Residuals != nil {
		s.compensation = r.Residuals.Features.newCarrier()
	}
	return s
}

// Score sets each person's score, from their nearest gallery face.
func (s *Scorer) Score(scores, small []float32) error {
	r := s.recogniser
	if err := s.Guess(small, nil); err != nil {
		return err
	}
	if r.Residuals != nil {
		s.Compare(small)
		if err := s.compensation.add(s.Features, s.FeatureResidual, nil); err != nil {
			return err
		}
	}
	solver.Normalise(s.Features)
	for person := range scores {
		scores[person] = -1
	}
	for i, person := range r.Judge.People {
		scores[person] = max(scores[person], kernels.Dot(s.Features, kernels.Row(r.Gallery, i)))
	}
	for person, cosine := range scores {
		scores[person] = judge.Likeness(1 - cosine)
	}
	return nil
}

type matcher struct {
	*Scorer
	*judge.Matcher
}

// NewMatcher implements face.Recogniser. The result is also a face.Enhancer.
func (r *Recogniser) NewMatcher() face.Matcher {
	s := r.NewScorer()
	return &matcher{s, r.Judge.NewMatcher(r.Canvas.Small, s.Score)}
}

// Enhance leaves out any step that fails. Show then falls back on the small face alone.
func (m *matcher) Enhance(f *face.Face) *image.Gray {
	r := m.recogniser
	small := m.Shrink(f)
	large := make([]float32, len(r.LargeFaces.Mean))
	if m.Guess(small, nil) == nil {
		m.Compare(small)
		m.Draw(large)
		if r.Residuals != nil {
			compensation := r.Residuals.Pictures.newCarrier()
			_ = compensation.add(large, m.PictureResidual, nil)
		}
	}
	kernels.Scale(Exposure(small), large)
	return r.Canvas.Show(large, small)
}
