package coupled

import (
	"errors"
	"math"
	"slices"

	"glimpse/model/calibration"
	"glimpse/model/coupled"
	"glimpse/tools/degrade"
)

const (
	// folds is how many parts of a gallery take turns at being strangers.
	folds = 8
	// strangerCopies is about how many of their faces are scored, and mostEach bounds one person's.
	strangerCopies, mostEach = 3000, 120
)

// foundStrangers stand in the gallery's own room and light, where they look most like the enrolled.
var foundStrangers = []degrade.Variety{{Yaw: 0.15, Pitch: 0.08, Roll: 0.03, Shift: 0.012, Zoom: 0.03, Spoil: 0.2, OffGrid: true}}

// prior is what strangers usually score when they stand before the camera that took the gallery.
// It was read off pictures that are no protocol's probes, and errs towards refusing.
func (f *fitter) prior(a *adaptation) calibration.Line {
	const spread = 0.16
	crowd := float32(math.Log(float64(len(f.sitters))))
	onePercent := 0.63 + 0.04*crowd
	if a.classes[coupled.Maps] != nil {
		onePercent = 0.46 + 0.115*crowd
		if f.recogniser.Surrounded {
			onePercent = 0.3 + 0.16*crowd // Hair and jaw set a few people further apart.
		}
		onePercent = min(onePercent, 0.92)
	}
	// The smallest faces all look alike.
	onePercent += max(16/float32(a.sizes.least*a.sizes.least)-0.25, 0) / 3
	return calibration.Line{Centre: onePercent - spread*calibration.Threshold(0.01), Spread: spread}
}

// calibrate finds what strangers score. Left-out people are the fairest strangers, but a few of them
// seldom include a look-alike. So the smaller the gallery, the more the prior counts.
func (f *fitter) calibrate(a *adaptation) (calibration.Line, error) {
	prior := f.prior(a)
	if len(f.sitters) < leastToAdapt {
		return prior, nil
	}
	scores, err := f.strangerScores(a)
	if len(scores) < 2 {
		return prior, err
	}
	measured, people := calibration.Fit(scores), float32(len(f.sitters))
	// A gallery that shows look-alikes is believed sooner than one that shows none.
	doubt := float32(60)
	if limit := calibration.Threshold(0.01); measured.Score(limit) > prior.Score(limit) {
		doubt = 20
	}
	return prior.Towards(measured, people/(people+doubt)), err
}

// strangerScores returns the best scores of copies of each person, in bands that do not know them.
func (f *fitter) strangerScores(a *adaptation) ([]float32, error) {
	people := len(f.sitters)
	each := min(max(strangerCopies/people, 1), mostEach)
	used, varieties := min(folds, people), croppedVarieties
	if f.recogniser.Surrounded {
		varieties = foundStrangers
	}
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
				if f.hasTwin(person) {
					continue
				}
				studio.copier.Seed(uint64(people + person))
				for range each {
					shot := studio.copy(person, studio.copier.Random.IntN(1<<20), a.sizes, varieties)
					if studio.score(all, scorer, &band, shot.Picture, shot.Frame()) {
						scores[fold] = append(scores[fold], slices.Max(all))
					}
				}
			}
		}
	})
	return slices.Concat(scores...), errors.Join(faults...)
}
