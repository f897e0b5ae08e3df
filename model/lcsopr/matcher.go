package lcsopr

import (
	"image"
	"math"

	"glimpse/kernels"
	"glimpse/model/canvas"
	"glimpse/model/face"
	"glimpse/model/judge"
	"glimpse/solver"
)

// Coder encodes over one layer. It serves one goroutine, and does not allocate.
type Coder struct {
	// Progress says how the last encoding went.
	Progress solver.Progress

	layer   *Layer
	encoder *solver.Encoder
	weights []float32
	skip    []bool
}

// NewCoder returns a workspace, for a layer that passes Check.
func (l *Layer) NewCoder() *Coder {
	encoder, err := solver.NewEncoder(l.Atoms, l.Side, l.Side, l.Options)
	solver.Must(err)
	return &Coder{layer: l, encoder: encoder, weights: make([]float32, l.Atoms.Rows), skip: make([]bool, l.Atoms.Rows)}
}

// Encode sets the code of a prepared picture. Training faces that skip marks are left out. skip may be nil.
func (c *Coder) Encode(code, picture []float32, skip []bool) error {
	clear(c.skip)
	for face, skipped := range skip {
		for view := range c.layer.Views {
			c.skip[face*c.layer.Views+view] = skipped
		}
	}
	return c.encode(code, picture)
}

// EncodeOwn sets the code of a training face's first atom over all the other atoms.
func (c *Coder) EncodeOwn(code []float32, face int) error {
	atom := face * c.layer.Views
	clear(c.skip)
	c.skip[atom] = true
	return c.encode(code, kernels.Row(c.layer.Atoms, atom))
}

func (c *Coder) encode(code, picture []float32) (err error) {
	if c.Progress, err = c.encoder.Encode(picture, c.skip, c.weights); err != nil {
		return err
	}
	clear(code)
	for i := range code {
		for _, weight := range c.weights[i*c.layer.Views:][:c.layer.Views] {
			code[i] += weight
		}
	}
	return nil
}

// Prepare sets dst to a small face as the first layer takes it: levelled, whitened, and of unit length.
// It overwrites picture.
func Prepare(dst, picture []float32, whitening *solver.Projection) {
	canvas.Level(picture)
	solver.Must(whitening.Project(dst, picture))
	solver.Normalise(dst)
}

// Rebuild sets dst to the large face of a code, as an upper layer takes it.
func (r *Recogniser) Rebuild(dst, code []float32) {
	clear(dst)
	solver.Blend(dst, r.Targets, code)
	solver.Normalise(dst)
}

// Climber takes a small face up through the layers. It serves one goroutine, and does not allocate.
type Climber struct {
	Coders                   []*Coder
	recogniser               *Recogniser
	level, prepared, rebuilt []float32
}

// NewClimber returns a workspace. It uses r's Whitening, Layers and Targets.
func (r *Recogniser) NewClimber() *Climber {
	pixels := len(r.Whitening.Mean)
	c := &Climber{recogniser: r, level: make([]float32, pixels), prepared: make([]float32, pixels), rebuilt: make([]float32, r.Targets.Cols)}
	for i := range r.Layers {
		c.Coders = append(c.Coders, r.Layers[i].NewCoder())
	}
	return c
}

// Climb sets code to the last layer's, at unit length. skip is as for Coder.Encode.
func (c *Climber) Climb(code, small []float32, skip []bool) error {
	copy(c.level, small)
	Prepare(c.prepared, c.level, &c.recogniser.Whitening)
	picture := c.prepared
	for layer, coder := range c.Coders {
		if layer > 0 {
			picture = c.rebuilt
			c.recogniser.Rebuild(picture, code)
		}
		if err := coder.Encode(code, picture, skip); err != nil {
			return err
		}
	}
	solver.Normalise(code)
	return nil
}

// Scorer compares small faces with the gallery. It serves one goroutine, and does not allocate.
type Scorer struct {
	*Climber
	classifier *solver.Classifier
	code       []float32
}

// NewScorer returns a workspace. Of r's Judge, it uses only People.
func (r *Recogniser) NewScorer() *Scorer {
	r.galleryOnce.Do(func() {
		var err error
		r.gallery, err = solver.NewGallery(r.Codes, r.Judge.People)
		solver.Must(err)
	})
	return &Scorer{r.NewClimber(), r.gallery.NewClassifier(), make([]float32, r.Codes.Cols)}
}

// Score sets each person's score, which falls as the misfit of equation 19 rises. It leaves out the
// training faces and the gallery faces that are marked. Either list may be nil.
func (s *Scorer) Score(scores, small []float32, skipTraining, skipGallery []bool) error {
	if err := s.Climb(s.code, small, skipTraining); err != nil {
		return err
	}
	if err := s.classifier.Classify(scores, s.code, s.recogniser.Eta, skipGallery); err != nil {
		return err
	}
	// Both bounds keep the score finite: for a person with no weight, and for a perfect fit.
	const leastMisfit, leastFit = 1e-4, 0.02
	for person, misfit := range scores {
		scores[person] = float32(math.Log(leastFit + 1/math.Sqrt(float64(misfit)+leastMisfit)))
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
	return &matcher{s, r.Judge.NewMatcher(r.Canvas.Small, func(scores, small []float32) error { return s.Score(scores, small, nil, nil) })}
}

// enhancing encodes faces that are neither whitened nor turned back, since the picture is to keep its light and pose.
var enhancing = solver.EncoderOptions{Lambda: 10, Mu: 100, Iterations: 3, Nearest: 200, FixedQ: true}

// Enhance blends the large training faces as the small ones best make f. Should that fail, Show falls
// back on the small face alone.
func (m *matcher) Enhance(f *face.Face) *image.Gray {
	r, side := m.recogniser, m.recogniser.Canvas.Small
	r.thumbnailsOnce.Do(func() {
		r.thumbnails = Layer{canvas.Shrinker(r.Canvas.Large, side).ResizeAll(r.Portraits), 1, side, enhancing}
	})
	small := m.Shrink(f)
	copy(m.level, small)
	mean, length := canvas.Level(m.level)
	large := make([]float32, r.Portraits.Cols)
	for i := range large {
		large[i] = mean
	}
	if r.thumbnails.NewCoder().Encode(m.code, m.level, nil) == nil {
		kernels.Scale(length, m.code)
		solver.Blend(large, r.Portraits, m.code)
	}
	return r.Canvas.Show(large, small)
}
