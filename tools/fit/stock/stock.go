// Package stock prepares what the papers' methods are fitted on: a bounded choice of a gallery's faces,
// each large and small.
package stock

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/blas32"

	"glimpse/kernels"
	"glimpse/model/calibration"
	"glimpse/model/canvas"
	"glimpse/model/face"
	"glimpse/model/judge"
	"glimpse/solver"
	"glimpse/tools/fit"
)

// DefaultSize is the side of a probe, unless the user chooses another.
const DefaultSize = 8

// Faces holds one face a row.
type Faces struct {
	Large, Small blas32.General
	// People holds each face's person, or fit.Unenrolled.
	People []int
	// Places holds each face's place among the photos from which it was chosen.
	Places []int
}

// Stock is a gallery and its training faces.
type Stock struct {
	Canvas            canvas.Canvas
	Gallery, Training Faces
	// People is how many are enrolled.
	People int
	Notes  []string

	rivals []int
}

// Limits bound the number of training faces.
type Limits struct{ Least, Most int }

// New cuts out the faces of the set's gallery, and of the training photos.
func New(set *fit.Set, training []fit.Photo, limits Limits, options fit.Options) (*Stock, error) {
	small := cmp.Or(options.Size, DefaultSize)
	switch {
	case small < canvas.MinSmall || small > canvas.MaxSmall:
		return nil, fmt.Errorf("this method takes a size of %d to %d pixels, not %d", canvas.MinSmall, canvas.MaxSmall, small)
	case len(set.Names) < 1 || len(set.Names) > judge.MaxFaces:
		return nil, fmt.Errorf("this method takes 1 to %d people, and the gallery has %d", judge.MaxFaces, len(set.Names))
	case len(training) < limits.Least:
		return nil, fmt.Errorf("this method needs at least %d photos, and has %d: add more", limits.Least, len(training))
	}
	shown := min(max(usualSide(set.Gallery), small), canvas.MaxShown)
	s := &Stock{Canvas: canvas.Canvas{Small: small, Large: min(shown, canvas.MaxLarge), Shown: shown}, People: len(set.Names)}
	s.Gallery = s.cut(set.Gallery, s.spread(set.Gallery, judge.MaxFaces, "enrolment"), options)
	s.Training = s.cut(training, s.spread(training, limits.Most, "training"), options)
	s.findRivals(Pick(set.Gallery, s.Gallery.Places))
	if !s.CanLeaveOut() {
		s.Notes = append(s.Notes, fmt.Sprintf("with fewer than %d people this method cannot measure how strangers score, "+
			"so it names only faces that are very like an enrolled photo", leastPeople))
	}
	return s, nil
}

func usualSide(photos []fit.Photo) int {
	sides := make([]float32, len(photos))
	for i := range photos {
		sides[i] = photos[i].Face.Size()
	}
	slices.Sort(sides)
	return int(sides[len(sides)/2] + 0.5)
}

func squares(photos []fit.Photo, side int, options fit.Options) blas32.General {
	pictures := kernels.NewMatrix(len(photos), side*side)
	options.Each("cutting out faces", len(photos), func() func(int) {
		var sampler face.Sampler
		return func(i int) { sampler.Square(kernels.Row(pictures, i), side, &photos[i].Face) }
	})
	return pictures
}

func (s *Stock) cut(photos []fit.Photo, places []int, options fit.Options) Faces {
	photos = Pick(photos, places)
	faces := Faces{Places: places, Large: squares(photos, s.Canvas.Large, options), Small: squares(photos, s.Canvas.Small, options)}
	for _, photo := range photos {
		faces.People = append(faces.People, photo.Person)
	}
	return faces
}

// spread returns the places of at most limit photos, in order: one of each person, and then always the photo
// that is least like any taken so far.
func (s *Stock) spread(photos []fit.Photo, limit int, use string) (taken []int) {
	if len(photos) <= limit {
		for i := range photos {
			taken = append(taken, i)
		}
		return taken
	}
	s.Notes = append(s.Notes, fmt.Sprintf("%d well-spread photos of the %d are used for %s", limit, len(photos), use))
	const side = 8
	thumbnails := canvas.Levelled(squares(photos, side, fit.Options{}))
	gaps, distances := slices.Repeat([]float32{math.MaxFloat32}, len(photos)), make([]float32, len(photos))
	take := func(i int) {
		solver.Must(kernels.SquaredDistances(thumbnails, kernels.Row(thumbnails, i), distances))
		for j, d := range distances {
			gaps[j] = min(gaps[j], d)
		}
		taken, gaps[i] = append(taken, i), -1
	}
	seen := map[int]bool{}
	for i, photo := range photos {
		if !seen[photo.Person] && len(taken) < limit {
			seen[photo.Person] = true
			take(i)
		}
	}
	for len(taken) < limit {
		take(slices.Index(gaps, slices.Max(gaps)))
	}
	slices.Sort(taken)
	return taken
}

// findRivals looks for the same photo under two names.
func (s *Stock) findRivals(photos []fit.Photo) {
	// Saving a photo again moves a levelled face by less than this, and taking another photo by more.
	const sameDistance = 0.004
	small, distances := canvas.Levelled(s.Gallery.Small), make([]float32, len(photos))
	s.rivals = slices.Clone(s.Gallery.People)
	for i := range photos {
		solver.Must(kernels.SquaredDistances(small, kernels.Row(small, i), distances))
		for j, d := range distances {
			if d > sameDistance || photos[j].Person == photos[i].Person {
				continue
			}
			if pair := canvas.Levelled(PickRows(s.Gallery.Large, []int{i, j})); distance(pair) <= sameDistance {
				s.rivals[i] = photos[j].Person
				if i < j {
					s.Notes = append(s.Notes, fmt.Sprintf("%s and %s are the same photo under two names, "+
						"so a face like it gets neither: remove one", photos[i].Path, photos[j].Path))
				}
				break
			}
		}
	}
}

// distance returns the squared distance between a matrix's two rows.
func distance(pair blas32.General) float32 {
	var distances [2]float32
	solver.Must(kernels.SquaredDistances(pair, kernels.Row(pair, 0), distances[:]))
	return distances[1]
}

// PickRows returns a copy of the rows at the given places.
func PickRows(a blas32.General, places []int) blas32.General {
	picked := kernels.NewMatrix(len(places), a.Cols)
	for i, place := range places {
		copy(kernels.Row(picked, i), kernels.Row(a, place))
	}
	return picked
}

// Pick returns the values at the given places.
func Pick[T any](values []T, places []int) []T {
	picked := make([]T, len(places))
	for i, place := range places {
		picked[i] = values[place]
	}
	return picked
}

// leastPeople is the smallest gallery whose people, left out in turn, stand for strangers.
const leastPeople = 16

// CanLeaveOut reports whether the gallery is large enough to measure how strangers score.
func (s *Stock) CanLeaveOut() bool { return s.People >= leastPeople }

// Judge returns the gallery's judge, given the best scores of people who were left out, if any were.
func (s *Stock) Judge(strangers []float32) judge.Judge {
	const usualSpread = 0.4
	j := judge.Judge{
		Faces: canvas.Levelled(s.Gallery.Small), People: s.Gallery.People, Rivals: s.rivals,
		Line: calibration.Line{Spread: usualSpread}, Measured: len(strangers) >= leastPeople,
	}
	if j.Measured {
		j.Line = calibration.Fit(strangers)
		// The fewer the people, the likelier that a stranger is more like one of them than they are like each other.
		j.Line.Spread = max(j.Line.Spread, usualSpread/4)
		j.Line.Centre += j.Line.Spread * doubt / float32(math.Sqrt(float64(s.People)))
	}
	return j
}

// doubt is the evidence that is taken off, times the root of the number of people.
const doubt = 4
