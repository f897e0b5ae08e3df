package coupled

import (
	"errors"
	"slices"

	"glimpse/kernels"
	"glimpse/model/calibration"
	"glimpse/model/coupled"
)

const (
	// folds is how many parts of a gallery take turns at being strangers.
	folds = 8
	// strangerCopies is about how many of their faces are scored, and mostEach bounds one person's.
	strangerCopies, mostEach = 4000, 200
)

// calibrate finds what strangers score. Left-out people are the fairest strangers, since they stood
// before the same camera, but a few of them seldom include a look-alike. So the smaller the gallery,
// the more a prior counts.
func (f *fitter) calibrate(a *adaptation, whole *coupled.Band) (calibration.Line, error) {
	people := len(f.sitters)
	if people < leastToAdapt {
		return calibration.Line{Centre: 0.6, Spread: 0.25}, nil
	}
	each := min(max(strangerCopies/people, 1), mostEach)
	used := min(folds, people)
	scores, faults := make([][]float32, used), make([]error, used)
	f.options.Each(a.sizes.stage("calibrating"), used, func() func(int) {
		studio, scorer := f.newStudio(), coupled.NewScorer(people)
		return func(fold int) {
			enrolled := f.everyoneBut(func(person int) bool { return person%used == fold })
			band, err := a.band(enrolled)
			if faults[fold] = err; err != nil {
				return
			}
			all := make([]float32, len(enrolled))
			for person := fold; person < people; person += used {
				if hasTwin(whole, person) {
					continue
				}
				studio.copier.Seed(uint64(people + person))
				for range each {
					shot := studio.copy(person, studio.copier.Random.IntN(1<<20), a.sizes)
					studio.score(all, scorer, &band, shot.Picture, shot.Frame())
					scores[fold] = append(scores[fold], slices.Max(all))
				}
			}
		}
	})
	if err := errors.Join(faults...); err != nil {
		return calibration.Line{}, err
	}
	all := slices.Concat(scores...)
	if len(all) < 2 {
		return calibration.Line{}, errors.New("everyone in the gallery looks like someone else in it")
	}
	return calibration.Fit(all), nil
}

// twinCosine is how alike two templates must be for their people to be one, or identical twins.
const twinCosine = 0.9

// twins reports whether the band sees almost no difference between two people.
func twins(band *coupled.Band, a, b int) bool {
	return a != b && !slices.ContainsFunc(band.Views, func(view coupled.View) bool {
		return kernels.Dot(kernels.Row(view.Templates, a), kernels.Row(view.Templates, b)) < twinCosine
	})
}

// hasTwin reports whether the person would be no stranger even if left out.
func hasTwin(band *coupled.Band, person int) bool {
	for other := range band.Album.Pages {
		if twins(band, person, other) {
			return true
		}
	}
	return false
}
