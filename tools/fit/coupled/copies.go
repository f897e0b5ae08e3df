package coupled

import (
	"image"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"

	"glimpse/kernels"
	"glimpse/model/coupled"
	"glimpse/model/face"
	"glimpse/solver"
	"glimpse/solver/subspace"
	"glimpse/tools/degrade"
)

// Copies take turns through these, so that near misses count as well as hard cases.
var (
	croppedVarieties = []degrade.Variety{
		{Yaw: 0.15, Pitch: 0.05, Roll: 0.015, Shift: 0.01, Zoom: 0.015, Mirror: 0.5, Relight: 0.2},
		{Yaw: 0.3, Pitch: 0.1, Roll: 0.03, Shift: 0.02, Zoom: 0.03, Mirror: 0.5, Relight: 0.3, Spoil: 0.15, Cover: 0.03},
	}
	// Roll, Shift and Zoom here are the finder's own errors.
	foundVarieties = []degrade.Variety{
		{Yaw: 0.15, Pitch: 0.1, Roll: 0.04, Shift: 0.015, Zoom: 0.04, Mirror: 0.3, Relight: 0.2, Spoil: 0.5, Backdrop: 0.6, OffGrid: true},
		{Yaw: 0.3, Pitch: 0.18, Roll: 0.06, Shift: 0.025, Zoom: 0.06, Mirror: 0.5, Relight: 0.3, Spoil: 0.7, Cover: 0.03, Backdrop: 0.8, OffGrid: true},
	}
)

// A band is fitted on about totalCopies copies, with each person's share kept within bounds.
const (
	totalCopies             = 20000
	leastCopies, mostCopies = 60, 500
)

// studio makes copies and looks at them. It serves one goroutine.
type studio struct {
	*fitter
	copier *degrade.Copier
	eye    *coupled.Eye
	scorer *coupled.Scorer
	scores []float32
}

func (f *fitter) newStudio() *studio {
	return &studio{
		fitter: f,
		copier: degrade.NewCopier(0),
		eye:    coupled.NewEye(f.recogniser.Tower),
		scorer: coupled.NewScorer(len(f.sitters)),
		scores: make([]float32, len(f.sitters)),
	}
}

// copy returns the nth copy of the person's photos, at a size within the span.
func (s *studio) copy(person, n int, sizes span, varieties []degrade.Variety) face.Face {
	photos := s.sitters[person]
	pixels := float32(sizes.least + s.copier.Random.IntN(sizes.most-sizes.least+1))
	if s.recogniser.Surrounded {
		pixels += s.copier.Between(0, 1)
	}
	p := &photos[n%len(photos)]
	return s.copier.Copy(p.head, p.view, pixels, varieties[(n/len(photos)+n%len(photos))%len(varieties)])
}

// lanes is how many parts the scatter is summed in. It is fixed, so that rounding does not depend on the cores.
const lanes = 8

// scatter sums the outer products of rows, a buffer at a time.
type scatter struct {
	sum, part blas32.General
	rows      []float32
}

func (s *scatter) flush() {
	width := s.sum.Cols
	solver.Must(kernels.Gram(blas.Trans, kernels.Matrix(len(s.rows)/width, width, s.rows), nil, s.part))
	kernels.Axpy(1, s.part.Data, s.sum.Data)
	s.rows = s.rows[:0]
}

// centreLast takes their mean from the last n rows, and writes it to mean.
func (s *scatter) centreLast(n int, mean []float32) {
	last := kernels.Matrix(n, len(mean), s.rows[len(s.rows)-n*len(mean):])
	for i := range n {
		kernels.Axpy(1/float32(n), kernels.Row(last, i), mean)
	}
	for i := range n {
		kernels.Axpy(-1, mean, kernels.Row(last, i))
	}
}

// measure returns how the tower's vectors vary between people and between copies, for the given sources.
func (f *fitter) measure(sizes span, sources []int) (classes [2]*subspace.Classes, err error) {
	var means [2]blas32.General
	var scatters [lanes][2]scatter
	for _, source := range sources {
		means[source] = kernels.NewMatrix(len(f.sitters), f.lengths[source])
	}
	copies := min(max(totalCopies/len(f.sitters), leastCopies), mostCopies)
	used, varieties := min(lanes, len(f.sitters)), croppedVarieties
	if f.recogniser.Surrounded {
		varieties = foundVarieties
	}
	f.options.Each(sizes.stage("learning"), used, func() func(int) {
		studio := f.newStudio()
		var spare [2]scatter
		for _, source := range sources {
			spare[source].part = kernels.NewMatrix(f.lengths[source], f.lengths[source])
			spare[source].rows = make([]float32, 0, 2*mostCopies*f.lengths[source])
		}
		return func(lane int) {
			own := &scatters[lane]
			for _, source := range sources {
				own[source] = spare[source]
				own[source].sum = kernels.NewMatrix(f.lengths[source], f.lengths[source])
			}
			for person := lane; person < len(f.sitters); person += lanes {
				studio.copier.Seed(uint64(person))
				for n := range copies {
					shot := studio.copy(person, n, sizes, varieties)
					features := studio.eye.See(shot.Picture, shot.Frame())
					for _, source := range sources {
						own[source].rows = append(own[source].rows, features.Vectors[source]...)
					}
				}
				for _, source := range sources {
					own[source].centreLast(copies, kernels.Row(means[source], person))
					if len(own[source].rows) >= mostCopies*f.lengths[source] || person+lanes >= len(f.sitters) {
						own[source].flush()
					}
				}
			}
		}
	})
	for _, source := range sources {
		within := scatters[0][source].sum
		for lane := 1; lane < used; lane++ {
			kernels.Axpy(1, scatters[lane][source].sum.Data, within.Data)
		}
		if classes[source], err = subspace.NewClasses(means[source], within, ridge); err != nil {
			return classes, err
		}
	}
	return classes, nil
}

// score returns the band's uncalibrated score for each of its people, which is valid until the next
// call, and whether the face can be judged.
func (s *studio) score(band *coupled.Band, picture *image.Gray, frame face.Affine) (scores []float32, judged bool) {
	thumbnail := make([]float32, band.Album.Side*band.Album.Side)
	s.eye.Thumbnail(thumbnail, band.Album.Side, picture, frame)
	features := s.eye.See(picture, frame)
	scores = s.scores[:len(band.Album.Pages)]
	s.scorer.Score(scores, band, features, thumbnail)
	return scores, features.Faceness > coupled.LeastFaceness
}
