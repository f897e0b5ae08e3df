package near

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/stat"

	"glimpse/model/calibration"
)

// strangers is what copies of left-out people scored.
type strangers struct {
	// best holds each copy's best score, and all its score against everyone.
	best []float32
	all  []float64
}

// strangerScores leaves people out in folds, and scores their copies, by kind.
func strangerScores(people []person, drawn blas32.General) (map[kind]strangers, error) {
	const mostFolds, mostStrangers, mostPairs = 8, 600, 50
	scores, folds := map[kind]strangers{}, min(len(people), mostFolds)
	for fold := 0; fold < folds && folds > 1; fold++ {
		var enrolled, leftOut []person
		for i, p := range people {
			if i%folds == fold {
				leftOut = append(leftOut, p)
			} else {
				enrolled = append(enrolled, p)
			}
		}
		g, err := fitGallery(enrolled, drawn)
		if err != nil {
			return nil, err
		}
		feature, each := make([]float32, drawn.Rows), make([]float32, len(enrolled))
		for _, p := range leftOut[:min(len(leftOut), mostStrangers/folds)] {
			for _, v := range p.views {
				if v.kind != original {
					g.Project(feature, slices.Clone(v.embedding))
					g.Score(each, feature)
					s := scores[v.kind]
					s.best = append(s.best, slices.Max(each))
					for _, score := range each[:min(len(each), mostPairs)] {
						s.all = append(s.all, float64(score))
					}
					scores[v.kind] = s
				}
			}
		}
	}
	return scores, nil
}

// These were chosen on held-out faces from four sets, with galleries of 1 to 30 people.
const (
	// margin covers real strangers scoring higher than copies of left-out people.
	margin = 0.025
	// leastSpread is the usual spread of strangers' best scores. A few people can show less by chance.
	leastSpread = 0.06
	// pairDoubt is how far one pair of people may score above the usual stranger.
	pairDoubt = 0.1
)

// With one person there is nobody to leave out. Strangers then score anywhere between these two,
// and highest when they share that person's camera and light.
var (
	aloneCautious = calibration.Line{Centre: 0.55, Spread: 0.1}
	aloneHopeful  = calibration.Line{Centre: 0.05, Spread: 0.1}
)

// calibrate returns a band's two lines, from left-out people's scores.
func calibrate(scores map[kind]strangers, band, people int) (cautious, hopeful calibration.Line) {
	if people == 1 {
		return aloneCautious, aloneHopeful
	}
	rough, plain := scores[kind{band, false}], scores[kind{band, true}]
	// A line is steepened about the point that the scores pin down best.
	const pivot = 2
	highest, spread := float32(-1), float32(leastSpread)
	for _, some := range []strangers{rough, plain} {
		if len(some.best) > 1 {
			fitted := calibration.Fit(some.best)
			// A few people seldom include a look-alike, but the scatter of all their scores foretells one.
			mean, deviation := stat.MeanStdDev(some.all, nil)
			foretold := float32(mean) + float32(deviation)*calibration.Threshold(calibration.FalseAccept(pivot)/float64(people))
			highest, spread = max(highest, fitted.Score(pivot), foretold), max(spread, fitted.Spread)
		}
	}
	// However many copies there are, the error of the fit falls only with the number of people.
	highest += margin + spread/float32(math.Sqrt(float64(people)))
	// The median is deaf to twins, and to one person enrolled twice.
	all := slices.Sorted(slices.Values(slices.Concat(rough.best, plain.best)))
	return calibration.Line{Centre: highest - pivot*spread, Spread: spread},
		calibration.Line{Centre: all[len(all)/2] - pairDoubt/float32(people-1), Spread: leastSpread}
}
