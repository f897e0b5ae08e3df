// Package lcsopr fits the recogniser of package model/lcsopr.
package lcsopr

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/blas/blas32"

	"glimpse/kernels"
	"glimpse/model/canvas"
	"glimpse/model/face"
	"glimpse/model/lcsopr"
	"glimpse/solver"
	"glimpse/tools/fit"
	"glimpse/tools/fit/stock"
)

// Parameters are the method's settings. Start from Defaults.
type Parameters struct {
	// Layers is 1 for LCSOPR, and more for MLCSOPR.
	Layers int
	// First encodes a probe, and Upper a large face.
	First, Upper solver.EncoderOptions
	Eta          float32
	// These three each undo one of our departures from the paper. FrontOnly leaves turned and mirrored atoms out.
	// Unwhitened only levels the pictures. LargeGallery encodes the gallery's large faces over the large dictionary.
	FrontOnly, Unwhitened, LargeGallery bool
	// ClosedSet saves the work of leaving people out, and settles for the cautious calibration.
	ClosedSet bool
}

// Defaults returns the parameters that serve every set that we tried.
func Defaults(layers int) Parameters {
	return Parameters{
		Layers: layers, Eta: 0.1,
		First: solver.EncoderOptions{Lambda: 50, Mu: 300, Iterations: 10, Nearest: 600},
		Upper: solver.EncoderOptions{Lambda: 4, Mu: 300, Iterations: 3, Nearest: 768, Steps: 8},
	}
}

// DefaultLayers is the number of layers in the paper's MLCSOPR.
const DefaultLayers = 3

// Ablated returns p with a part of the method left out: Q for "lcmr", the nuclear norm for "lcopr", and nothing for "".
func (p Parameters) Ablated(name string) (Parameters, error) {
	for _, o := range []*solver.EncoderOptions{&p.First, &p.Upper} {
		switch name {
		case "":
		case "lcmr":
			o.FixedQ = true
		case "lcopr":
			// This λ keeps the ridge of the x step as it was.
			o.Frobenius, o.Lambda = true, 2*o.Lambda/o.Mu
		default:
			return p, fmt.Errorf("there is no ablation %q: choose from lcmr and lcopr", name)
		}
	}
	return p, nil
}

// upperSide is the side of the upper layers' faces, if the training faces are that large.
const upperSide = 32

type fitter struct {
	Parameters
	*stock.Stock
	options fit.Options
	// frame maps a picture's unit square to the units of face.Template.
	frame  face.Affine
	result *lcsopr.Recogniser
}

// Fit is a fit.Method.
func (p Parameters) Fit(set *fit.Set, options fit.Options) (fit.Result, error) {
	switch {
	case p.Layers < 1 || p.Layers > lcsopr.MaxLayers:
		return fit.Result{}, fmt.Errorf("there can be 1 to %d layers, not %d", lcsopr.MaxLayers, p.Layers)
	case !(p.Eta > 0 && p.Eta < 2):
		return fit.Result{}, fmt.Errorf("η is %g, and must lie between 0 and 2", p.Eta)
	}
	// A dictionary smaller than the gallery cannot tell its faces apart.
	training := set.Train
	if len(training) < min(len(set.Gallery), lcsopr.MaxTraining) {
		training = slices.Concat(set.Gallery, set.Train)
	}
	// An upper layer rebuilds each face from the others.
	s, err := stock.New(set, training, stock.Limits{Least: min(p.Layers, 2), Most: lcsopr.MaxTraining}, options)
	if err != nil {
		return fit.Result{}, err
	}
	f := &fitter{Parameters: p, Stock: s, options: options, frame: cropFrame}
	if training[0].Face.Found {
		f.frame = face.Affine{XX: 1, YY: 1}
	}
	f.result = &lcsopr.Recogniser{Canvas: s.Canvas, Eta: p.Eta, Portraits: portraits(s.Training), Judge: s.Judge(nil)}
	for _, step := range []func() error{f.firstLayer, f.upperLayers, f.enrol, f.calibrate} {
		if err := step(); err != nil {
			return fit.Result{}, err
		}
	}
	return fit.Result{Recogniser: f.result, Notes: s.Notes}, nil
}

// portraits levels each large face by its small face's brightness and contrast.
func portraits(faces stock.Faces) blas32.General {
	levelled := kernels.NewMatrix(faces.Large.Rows, faces.Large.Cols)
	for i := range levelled.Rows {
		const leastLength = 1e-3
		mean, length := canvas.Level(slices.Clone(kernels.Row(faces.Small, i)))
		for j, v := range kernels.Row(faces.Large, i) {
			kernels.Row(levelled, i)[j] = (v - mean) / max(length, leastLength)
		}
	}
	return levelled
}

func (f *fitter) firstLayer() (err error) {
	side, views, r := f.Canvas.Small, atomViews, f.result
	if f.FrontOnly {
		views = views[:1]
	}
	if r.Whitening, err = f.whitening(side, smallWhitening); err != nil {
		return err
	}
	atoms := prepared(f.draw(side, func(int) []view { return views }), r.Whitening)
	r.Layers = []lcsopr.Layer{{Atoms: atoms, Views: len(views), Side: side, Options: f.First}}
	return r.Layers[0].Check()
}

// largeDictionary returns the large training faces as a layer, and the whitening that prepared them.
func (f *fitter) largeDictionary() (lcsopr.Layer, solver.Projection, error) {
	side := min(f.Canvas.Large, upperSide)
	whitening, err := f.whitening(side, largeWhitening)
	if err != nil {
		return lcsopr.Layer{}, whitening, err
	}
	atoms := prepared(canvas.Shrinker(f.Canvas.Large, side).ResizeAll(f.Training.Large), whitening)
	layer := lcsopr.Layer{Atoms: atoms, Views: 1, Side: side, Options: f.Upper}
	// A larger dictionary has nearer atoms, so it can afford to be more local.
	const plainAtoms = 400
	layer.Options.Lambda *= max(float32(atoms.Rows)/plainAtoms, 1)
	return layer, whitening, layer.Check()
}

// upperLayers makes each dictionary from the one below: an atom is encoded over the others,
// and its code rebuilds a large face.
func (f *fitter) upperLayers() error {
	if f.Layers == 1 {
		return nil
	}
	r := f.result
	layer, _, err := f.largeDictionary()
	r.Targets = layer.Atoms
	for err == nil && len(r.Layers) < f.Layers {
		below, n := r.Layers[len(r.Layers)-1], r.Targets.Rows
		layer.Atoms = kernels.NewMatrix(n, r.Targets.Cols)
		err = f.each(fmt.Sprint("building layer ", len(r.Layers)+1), n, func() func(int) error {
			coder, code := below.NewCoder(), make([]float32, n)
			return func(i int) error {
				err := coder.EncodeOwn(code, i)
				r.Rebuild(kernels.Row(layer.Atoms, i), code)
				return err
			}
		})
		r.Layers = append(r.Layers, layer)
	}
	return err
}

// enrol encodes the gallery as probes will be.
func (f *fitter) enrol() error {
	r := f.result
	r.Codes = kernels.NewMatrix(f.Gallery.Small.Rows, f.Training.Small.Rows)
	climbing, pictures := r, f.Gallery.Small
	if f.LargeGallery {
		layer, whitening, err := f.largeDictionary()
		if err != nil {
			return err
		}
		layer.Options.Steps = 0 // Probes' codes come from the first layer, which is exact.
		climbing = &lcsopr.Recogniser{Whitening: whitening, Layers: []lcsopr.Layer{layer}}
		pictures = canvas.Shrinker(f.Canvas.Large, layer.Side).ResizeAll(f.Gallery.Large)
	}
	return f.each("encoding the gallery", pictures.Rows, func() func(int) error {
		climber := climbing.NewClimber()
		return func(i int) error {
			code := kernels.Row(r.Codes, i)
			err := climber.Climb(code, kernels.Row(pictures, i), nil)
			if f.Layers > 1 {
				prune(code)
			}
			return err
		}
	})
}

// prune keeps a code's largest weights, at unit length. The rest would triple its size, and add no accuracy.
func prune(code []float32) {
	const kept = 256
	squares := make([]float32, len(code))
	for i, weight := range code {
		squares[i] = weight * weight
	}
	slices.Sort(squares)
	least := squares[max(len(code)-kept, 0)]
	for i, weight := range code {
		if weight*weight < least {
			code[i] = 0
		}
	}
	solver.Normalise(code)
}

// calibrate shows each gallery face as a stranger: its person is left out of the gallery and of every dictionary.
func (f *fitter) calibrate() error {
	// Were the dictionary all one enrolled person's, leaving them out would leave nothing.
	first := f.Training.People[0]
	varied := first == fit.Unenrolled || slices.Contains(mark(f.Training.People, first), false)
	if !f.CanLeaveOut() || f.ClosedSet || !varied {
		return nil
	}
	best := make([]float32, f.Gallery.Small.Rows)
	err := f.each("leaving people out", len(best), func() func(int) error {
		scorer, scores := f.result.NewScorer(), make([]float32, f.People)
		return func(i int) error {
			person := f.Gallery.People[i]
			err := scorer.Score(scores, kernels.Row(f.Gallery.Small, i), mark(f.Training.People, person), mark(f.Gallery.People, person))
			best[i] = slices.Max(scores)
			return err
		}
	})
	f.result.Judge = f.Judge(best)
	// A few people's codes vary less than strangers' do. This is the evidence that it costs, times the people.
	const narrowness = 20
	line := &f.result.Judge.Line
	line.Centre += line.Spread * narrowness / float32(f.People)
	return err
}

func mark(people []int, person int) []bool {
	marks := make([]bool, len(people))
	for i := range people {
		marks[i] = people[i] == person
	}
	return marks
}

// each is fit.Options.Each for jobs that can fail.
func (f *fitter) each(stage string, total int, newWorker func() func(job int) error) error {
	faults := make([]error, total)
	f.options.Each(stage, total, func() func(int) {
		work := newWorker()
		return func(job int) { faults[job] = work(job) }
	})
	if err := cmp.Or(faults...); err != nil {
		return fmt.Errorf("%s: %w", stage, err)
	}
	return nil
}
