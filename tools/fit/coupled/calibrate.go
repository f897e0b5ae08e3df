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
	// leastScores is the fewest from which a tail is read.
	leastScores = 50
)

// foundStrangers stand in the gallery's own room and light, where they look most like the enrolled.
var foundStrangers = []degrade.Variety{{Yaw: 0.15, Pitch: 0.08, Roll: 0.03, Shift: 0.012, Zoom: 0.03, Spoil: 0.2, OffGrid: true}}

// prior is what strangers usually score when they stand before the camera that took the gallery.
// It was read off pictures that are no protocol's probes, and then moved towards refusing.
func (f *fitter) prior(a *adaptation) calibration.Line {
	const spread = 0.16
	crowd := float32(math.Log(float64(len(f.sitters))))
	var onePercent float32
	switch adapted, found := a.classes[coupled.Maps] != nil, f.recogniser.Surrounded; {
	case adapted && found:
		// Hair and jaw set a crowd further apart. Among a few people, a stranger with like hair scores high.
		onePercent = min(max(0.36+0.13*crowd, 0.85-0.072*crowd), 0.84)
	case adapted:
		onePercent = min(0.575+0.067*crowd, 0.84)
	case found:
		onePercent = 0.79 + 0.04*crowd
	default:
		onePercent = 0.69 + 0.04*crowd
	}
	if f.NoAdaptation {
		onePercent += 0.4 // Nothing has taken out what all faces before one camera share.
	}
	// The smallest faces all look alike.
	onePercent += 0.65 * max(16/float32(a.sizes.least*a.sizes.least)-0.25, 0)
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
	if len(scores) < leastScores {
		return prior, err
	}
	measured, people := calibration.Fit(scores), float32(len(f.sitters))
	// A gallery that shows look-alikes is believed sooner than one that shows none.
	doubt := float32(60)
	if limit := calibration.Threshold(0.01); measured.Score(limit) > prior.Score(limit) {
		doubt = 20
	}
	line := prior.Towards(measured, people/(people+doubt))
	line.Centre = line.Score(f.scarcity())
	return line, err
}

// scarcity is the evidence that strangers gain when people have only one or two crops each. Such a
// template keeps its photo's pose and light, which a stranger may share.
func (f *fitter) scarcity() float32 {
	const enough, eachMissing = 3, 0.25
	if f.recogniser.Surrounded {
		return 0
	}
	photos := 0
	for _, own := range f.sitters {
		photos += len(own)
	}
	return eachMissing * max(enough-float32(photos)/float32(len(f.sitters)), 0)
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
		studio := f.newStudio()
		return func(fold int) {
			band, err := a.band(f.everyoneBut(func(person int) bool { return person%used == fold }))
			faults[fold] = err
			for person := fold; person < people && err == nil; person += used {
				if !f.hasTwin(person) {
					studio.copier.Seed(uint64(people + person))
					scores[fold] = append(scores[fold], studio.audition(&band, person, each, a.sizes, varieties)...)
				}
			}
		}
	})
	return slices.Concat(scores...), errors.Join(faults...)
}

// audition returns the best scores of those copies of the person that can be judged.
func (s *studio) audition(band *coupled.Band, person, copies int, sizes span, varieties []degrade.Variety) (best []float32) {
	for range copies {
		shot := s.copy(person, s.copier.Random.IntN(1<<20), sizes, varieties)
		if scores, judged := s.score(band, shot.Picture, shot.Frame()); judged {
			best = append(best, slices.Max(scores))
		}
	}
	return best
}
