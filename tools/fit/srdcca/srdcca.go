// Package srdcca fits the recogniser of package model/srdcca.
package srdcca

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/blas32"

	"glimpse/kernels"
	"glimpse/model/canvas"
	"glimpse/model/srdcca"
	"glimpse/solver"
	"glimpse/solver/dcca"
	"glimpse/solver/subspace"
	"glimpse/tools/fit"
	"glimpse/tools/fit/stock"
)

// Parameters are the method's settings. Start from Defaults.
type Parameters struct {
	Compensate bool
	// Neighbours is the k of neighbour embedding.
	Neighbours int
	// Linear leaves out the towers' hidden layers.
	Linear bool
	// Steps is the length of the towers' training.
	Steps int
	// Crossed is the share of training pairs that join two different photos of a person.
	Crossed float32
	// ClosedSet saves the work of leaving people out, and settles for the cautious calibration.
	ClosedSet bool
}

// Defaults returns the parameters that serve every set that we tried.
func Defaults() Parameters { return Parameters{Neighbours: 20, Steps: 400, Crossed: 0.3} }

const (
	features = 64
	// faceAxes is how many principal components of a large face the radial basis network gives.
	faceAxes = 256
	// folds is how many times the method is fitted again, without some people, to see how strangers score.
	folds = 3
	// Residuals are noisy, so many are blended.
	residualNeighbours = 100
	featureRidge       = 0.05
	residualRidge      = 0.3
)

// fitter holds what the final fit and the folds share.
type fitter struct {
	Parameters
	*stock.Stock
	// named counts the gallery's photos. The method takes no names from the training photos that follow them.
	named int
	// exposed holds the large training faces, each divided by its exposure, and faces their principal axes.
	exposed blas32.General
	faces   solver.Projection
}

// Fit is a fit.Method.
func (p Parameters) Fit(set *fit.Set, options fit.Options) (fit.Result, error) {
	if p.Neighbours < 1 || p.Neighbours > srdcca.MaxNeighbours {
		return fit.Result{}, fmt.Errorf("k is %d, outside 1 to %d", p.Neighbours, srdcca.MaxNeighbours)
	}
	f, err := p.prepare(set, options)
	if err != nil {
		return fit.Result{}, err
	}
	jobs := 1
	if f.CanLeaveOut() && !p.ClosedSet {
		jobs += folds
	}
	var recogniser *srdcca.Recogniser
	faults, strangers := make([]error, jobs), make([][]float32, jobs)
	options.Each("training towers", jobs, func() func(int) {
		return func(job int) {
			if job == 0 {
				recogniser, faults[job] = f.without(func(int) bool { return false })
			} else {
				strangers[job], faults[job] = f.strangers(job - 1)
			}
		}
	})
	if err := cmp.Or(faults...); err != nil {
		return fit.Result{}, err
	}
	recogniser.Judge = f.Judge(slices.Concat(strangers...))
	return fit.Result{Recogniser: recogniser, Notes: f.Notes}, nil
}

func (p Parameters) prepare(set *fit.Set, options fit.Options) (*fitter, error) {
	s, err := stock.New(set, slices.Concat(set.Gallery, set.Train), stock.Limits{Least: 2, Most: srdcca.MaxTraining}, options)
	if err != nil {
		return nil, err
	}
	f := &fitter{Parameters: p, Stock: s, named: len(set.Gallery), exposed: s.Training.Large}
	f.exposed.Data = slices.Clone(f.exposed.Data)
	for i := range f.exposed.Rows {
		kernels.Scale(1/srdcca.Exposure(kernels.Row(s.Training.Small, i)), kernels.Row(f.exposed, i))
	}
	principal, err := subspace.PCA(f.exposed, faceAxes)
	f.faces = principal.Projection
	return f, err
}

// strangers returns the best scores of a fold's people, on a fit that has seen none of them.
func (f *fitter) strangers(fold int) ([]float32, error) {
	leftOut := func(person int) bool { return person%folds == fold }
	r, err := f.without(leftOut)
	if err != nil {
		return nil, err
	}
	var best []float32
	scorer, scores := r.NewScorer(), make([]float32, f.People)
	for i, person := range f.Gallery.People {
		if leftOut(person) {
			if err := scorer.Score(scores, kernels.Row(f.Gallery.Small, i)); err != nil {
				return nil, err
			}
			best = append(best, slices.Max(scores))
		}
	}
	return best, nil
}

// without fits on everyone who is not left out. Of the result's Judge it sets only People.
func (f *fitter) without(leftOut func(person int) bool) (*srdcca.Recogniser, error) {
	kept, enrolled := places(f.Training.People, leftOut), places(f.Gallery.People, leftOut)
	small, exposed := stock.PickRows(f.Training.Small, kept), stock.PickRows(f.exposed, kept)
	toTower, toSmall := canvas.Shrinker(f.Canvas.Large, min(f.Canvas.Large, towerSide)), canvas.Shrinker(f.Canvas.Large, f.Canvas.Small)
	large := toTower.ResizeAll(stock.PickRows(f.Training.Large, kept))
	towers, err := f.train(pairing{[2]blas32.General{small, large}, f.kin(kept), f.Crossed})
	if err != nil {
		return nil, err
	}
	r := &srdcca.Recogniser{
		Canvas: f.Canvas, Tower: towers[0], LargeFaces: f.faces,
		SmallFaces: solver.Projection{Mean: make([]float32, small.Cols), Axes: toSmall.ResizeAll(f.faces.Axes)},
		Features: srdcca.Pairs{
			Small: climbAll(towers[0], small), Large: climbAll(towers[1], large),
			Neighbours: f.Neighbours, Ridge: featureRidge,
		},
		Gallery: climbAll(towers[1], toTower.ResizeAll(stock.PickRows(f.Gallery.Large, enrolled))),
	}
	toSmall.Resize(r.SmallFaces.Mean, f.faces.Mean)
	r.Judge.People = stock.Pick(f.Gallery.People, enrolled)
	for i := range r.Gallery.Rows {
		solver.Normalise(kernels.Row(r.Gallery, i))
	}
	if r.Radial, err = fitRadial(r.Features.Large, subspace.Project(f.faces, exposed)); err != nil {
		return nil, err
	}
	if f.Compensate {
		r.Residuals, err = residuals(r, small, exposed)
	}
	return r, err
}

// kin lists, for each of the kept training faces, those of them that show the same person.
func (f *fitter) kin(kept []int) [][]int {
	kin, facesOf := make([][]int, len(kept)), make([][]int, f.People)
	for i, row := range kept {
		kin[i] = []int{i}
		if person := f.Training.People[row]; f.Training.Places[row] < f.named {
			facesOf[person] = append(facesOf[person], i)
		}
	}
	for _, faces := range facesOf {
		for _, i := range faces {
			kin[i] = faces
		}
	}
	return kin
}

// train returns the small faces' tower and the large ones'.
func (f *fitter) train(p pairing) (towers [2]srdcca.Tower, err error) {
	inputs, err := p.inputs()
	if err != nil {
		return towers, err
	}
	options := dcca.Options{Outputs: features, Steps: f.Steps, Batch: 384, Rate: 0.01, Ridge: 1e-3}
	// Hidden layers learn fewer faces than this by heart, and then mistake a third of new ones.
	const leastForDeep = 64
	if !f.Linear && len(p.kin) >= leastForDeep {
		options.Hidden = [2][]int{{256, 256}, {128}}
	}
	trained, err := dcca.Fit(p.views(inputs), options)
	for size := range towers {
		towers[size] = srdcca.Tower{Input: inputs[size], Network: trained.Networks[size], Weights: trained.Correlations}
	}
	return towers, err
}

// fitRadial sets σ from the spread of the centres.
func fitRadial(centres, targets blas32.General) (solver.RadialBasis, error) {
	const width, leastSigma, ridge = 0.4, 1e-3, 3e-3
	centred, _, err := subspace.Centre(centres)
	if err != nil {
		return solver.RadialBasis{}, err
	}
	variance := kernels.Dot(centred.Data, centred.Data) / float32(centres.Rows)
	return solver.FitRadialBasis(centres, targets, float32(math.Sqrt(float64(width*variance)))+leastSigma, ridge)
}

// residuals rebuilds each training face from the others. Otherwise it would find itself, and miss nothing.
func residuals(r *srdcca.Recogniser, small, exposed blas32.General) (*srdcca.Residuals, error) {
	n, length := small.Rows, r.Gallery.Cols
	newPairs := func(small, large int) srdcca.Pairs {
		return srdcca.Pairs{Small: kernels.NewMatrix(n, small), Large: kernels.NewMatrix(n, large), Neighbours: residualNeighbours, Ridge: residualRidge}
	}
	missed := &srdcca.Residuals{Features: newPairs(length, length), Pictures: newPairs(small.Cols, exposed.Cols)}
	rebuilder, skip, drawn := r.NewRebuilder(), make([]bool, n), make([]float32, exposed.Cols)
	for i := range n {
		clear(skip)
		skip[i] = true
		if err := rebuilder.Guess(kernels.Row(small, i), skip); err != nil {
			return nil, err
		}
		rebuilder.Compare(kernels.Row(small, i))
		rebuilder.Draw(drawn)
		copy(kernels.Row(missed.Features.Small, i), rebuilder.FeatureResidual)
		copy(kernels.Row(missed.Pictures.Small, i), rebuilder.PictureResidual)
		kernels.Combine(kernels.Row(missed.Features.Large, i), 1, kernels.Row(r.Features.Large, i), -1, rebuilder.Features)
		kernels.Combine(kernels.Row(missed.Pictures.Large, i), 1, kernels.Row(exposed, i), -1, drawn)
	}
	return missed, nil
}

func climbAll(tower srdcca.Tower, pictures blas32.General) blas32.General {
	climber, all := tower.NewClimber(), kernels.NewMatrix(pictures.Rows, len(tower.Weights))
	for i := range pictures.Rows {
		climber.Climb(kernels.Row(all, i), kernels.Row(pictures, i))
	}
	return all
}

// places lists where people holds someone who is not left out.
func places(people []int, leftOut func(person int) bool) (kept []int) {
	for i, person := range people {
		if !leftOut(person) {
			kept = append(kept, i)
		}
	}
	return kept
}
