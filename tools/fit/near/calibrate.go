package near

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/blas32"

	"glimpse/model/calibration"
)

// strangerScores leaves people out in folds, and returns by kind the best score of each of their copies.
func strangerScores(people []person, drawn blas32.General) (map[kind][]float32, error) {
	const mostFolds, mostStrangers = 8, 600
	scores, folds := map[kind][]float32{}, min(len(people), mostFolds)
	for fold := 0; fold < folds && folds > 1; fold++ {
		var enrolled, strangers []person
		for i, p := range people {
			if i%folds == fold {
				strangers = append(strangers, p)
			} else {
				enrolled = append(enrolled, p)
			}
		}
		g, err := fitGallery(enrolled, drawn)
		if err != nil {
			return nil, err
		}
		feature, each := make([]float32, drawn.Rows), make([]float32, len(enrolled))
		for _, p := range strangers[:min(len(strangers), mostStrangers/folds)] {
			for _, v := range p.views {
				if v.kind != original {
					g.Project(feature, slices.Clone(v.embedding))
					g.Score(each, feature)
					scores[v.kind] = append(scores[v.kind], slices.Max(each))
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
func calibrate(scores map[kind][]float32, band, people int) (cautious, hopeful calibration.Line) {
	if people == 1 {
		return aloneCautious, aloneHopeful
	}
	rough, plain := scores[kind{band, false}], scores[kind{band, true}]
	// A line is steepened about the point that the scores pin down best.
	const pivot = 2
	highest, spread := float32(-1), float32(leastSpread)
	for _, some := range [][]float32{rough, plain} {
		if len(some) > 1 {
			fitted := calibration.Fit(some)
			highest, spread = max(highest, fitted.Score(pivot)), max(spread, fitted.Spread)
		}
	}
	// However many copies there are, the error of the fit falls only with the number of people.
	highest += margin + spread/float32(math.Sqrt(float64(people)))
	// The median is deaf to twins, and to one person enrolled twice.
	all := slices.Sorted(slices.Values(slices.Concat(rough, plain)))
	return calibration.Line{Centre: highest - pivot*spread, Spread: spread},
		calibration.Line{Centre: all[len(all)/2] - pairDoubt/float32(people-1), Spread: leastSpread}
}
