// Package lcsopr names and enhances small faces by locality-constrained structural orthogonal Procrustes
// regression, in one layer or several, after Gao, Yu, Yang, Chang, Huang and Yue (2019).
// Package tools/fit/lcsopr fits it.
package lcsopr

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"gonum.org/v1/gonum/blas/blas32"

	"glimpse/kernels"
	"glimpse/model/canvas"
	"glimpse/model/codec"
	"glimpse/model/face"
	"glimpse/model/judge"
	"glimpse/solver"
)

// The methods' names, with one layer and with more.
const (
	Single     = "lcsopr"
	Multilayer = "mlcsopr"
)

// The limits on a Recogniser.
const (
	MaxTraining   = 2048
	MaxLayers     = 16
	MaxIterations = 200
	MaxSteps      = 32
	MaxAtoms      = MaxTraining * maxViews
	maxViews      = 8
)

// Recogniser is a fitted LCSOPR. Matrices hold one face a row. A code has one number a training face.
type Recogniser struct {
	Canvas canvas.Canvas
	// Whitening prepares a levelled probe for the first layer.
	Whitening solver.Projection
	Layers    []Layer
	// Targets holds the prepared large training faces, which a code blends for the next layer. It is empty
	// with one layer.
	Targets blas32.General
	// Portraits holds the large training faces for enhancement, each levelled as its small face would be.
	Portraits blas32.General
	// Codes holds the codes of the gallery, at unit length, and Eta is the η of equation 18.
	Codes blas32.General
	Eta   float32
	Judge judge.Judge

	// These are derived on first use, since inspecting a model needs neither.
	galleryOnce, thumbnailsOnce sync.Once
	gallery                     *solver.Gallery
	thumbnails                  Layer
}

// Layer is a dictionary, and how to encode over it.
type Layer struct {
	// Atoms holds Views pictures of each training face in turn, each Side×Side. Their weights in a code add up.
	Atoms       blas32.General
	Views, Side int
	Options     solver.EncoderOptions
}

// Method implements face.Recogniser.
func (r *Recogniser) Method() string {
	if len(r.Layers) > 1 {
		return Multilayer
	}
	return Single
}

// Facts implements face.Recogniser.
func (r *Recogniser) Facts() []face.Fact {
	facts := append(r.Canvas.Facts(),
		face.Fact{Name: "gallery faces", Value: fmt.Sprint(r.Codes.Rows)},
		face.Fact{Name: "training faces", Value: fmt.Sprint(r.Codes.Cols)})
	for i, l := range r.Layers {
		value := fmt.Sprintf("%d×%[1]d, nearest %d of %d atoms, λ %g, μ %g, %d iterations",
			l.Side, min(l.Options.Nearest, l.Atoms.Rows), l.Atoms.Rows, l.Options.Lambda, l.Options.Mu, l.Options.Iterations)
		if l.Options.Steps > 0 {
			value += fmt.Sprintf(", the first of %d steps", l.Options.Steps)
		}
		facts = append(facts, face.Fact{Name: fmt.Sprint("layer ", i+1), Value: value})
	}
	return append(facts, face.Fact{Name: "η", Value: fmt.Sprint(r.Eta)}, r.Judge.Fact())
}

// Encode implements face.Recogniser.
func (r *Recogniser) Encode(w *codec.Writer) {
	r.Canvas.Encode(w)
	r.Judge.Encode(w)
	w.Floats(r.Whitening.Mean)
	w.Rows16(r.Whitening.Axes.Data, r.Whitening.Axes.Cols)
	w.Int(r.Portraits.Rows)
	w.Rows8(r.Portraits.Data, r.Portraits.Cols)
	w.Int(len(r.Layers))
	if len(r.Layers) > 1 {
		w.Int(r.Layers[1].Side)
		w.Rows8(r.Targets.Data, r.Targets.Cols)
	}
	for i := range r.Layers {
		r.Layers[i].encode(w)
	}
	for i := range r.Codes.Rows {
		encodeSparse(w, kernels.Row(r.Codes, i))
	}
	w.Float32(r.Eta)
}

// Decode reads a Recogniser of either method.
func Decode(r *codec.Reader, people int) face.Recogniser {
	l := &Recogniser{Canvas: canvas.Decode(r)}
	side, small, large := l.Canvas.Small, l.Canvas.Small*l.Canvas.Small, l.Canvas.Large*l.Canvas.Large
	l.Judge = judge.Decode(r, side, people)
	l.Whitening = solver.Projection{Mean: r.Floats(1, small), Axes: kernels.Matrix(small, small, r.Rows16(small, small))}
	n := r.Int("the number of training faces", 1, MaxTraining)
	l.Portraits = kernels.Matrix(n, large, r.Rows8(n, large))
	l.Layers = make([]Layer, r.Int("the number of layers", 1, MaxLayers))
	var upper int
	if len(l.Layers) > 1 {
		upper = r.Int("the side of the upper layers", canvas.MinSmall, canvas.MaxSmall)
		l.Targets = kernels.Matrix(n, upper*upper, r.Rows8(n, upper*upper))
	}
	for i := range l.Layers {
		l.Layers[i], side = decodeLayer(r, n, side), upper
	}
	if r.Err() != nil {
		return nil
	}
	l.Codes = kernels.NewMatrix(l.Judge.Faces.Rows, n)
	for i := range l.Codes.Rows {
		decodeSparse(r, kernels.Row(l.Codes, i))
	}
	if l.Eta = r.Float32(); l.Eta <= 0 {
		r.Fail(errors.New("η is not above 0"))
	}
	return l
}

// Check returns an error for options that cannot work.
func (l *Layer) Check() error {
	if o := l.Options; o.Iterations > MaxIterations || o.Steps > MaxSteps || o.Nearest < 1 || o.Nearest > MaxAtoms {
		return fmt.Errorf("a layer takes up to %d iterations of %d steps on the nearest 1 to %d atoms, not %d of %d on %d",
			MaxIterations, MaxSteps, MaxAtoms, o.Iterations, o.Steps, o.Nearest)
	}
	one := l.Atoms
	one.Rows = 1
	_, err := solver.NewEncoder(one, l.Side, l.Side, l.Options)
	return err
}

func (l *Layer) encode(w *codec.Writer) {
	w.Int(l.Views)
	w.Rows8(l.Atoms.Data, l.Atoms.Cols)
	w.Floats([]float32{l.Options.Lambda, l.Options.Mu, l.Options.Epsilon})
	w.Ints([]int{l.Options.Iterations, l.Options.Nearest, l.Options.Steps})
	w.Bool(l.Options.FixedQ)
	w.Bool(l.Options.Frobenius)
}

func decodeLayer(r *codec.Reader, faces, side int) Layer {
	l := Layer{Views: r.Int("the number of views", 1, maxViews), Side: side}
	l.Atoms = kernels.Matrix(faces*l.Views, side*side, r.Rows8(faces*l.Views, side*side))
	l.Options = solver.EncoderOptions{
		Lambda: r.Float32(), Mu: r.Float32(), Epsilon: r.Float32(),
		Iterations: r.Int("the number of iterations", 1, MaxIterations),
		Nearest:    r.Int("the number of nearest atoms", 1, MaxAtoms),
		Steps:      r.Int("the number of steps", 0, MaxSteps),
		FixedQ:     r.Bool(), Frobenius: r.Bool(),
	}
	if r.Err() == nil {
		r.Fail(l.Check())
	}
	return l
}

// encodeSparse writes only the numbers that are not zero, which are few.
func encodeSparse(w *codec.Writer, code []float32) {
	var places []int
	for i, v := range code {
		if v != 0 {
			places = append(places, i)
		}
	}
	w.Int(len(places))
	w.Ints(places)
	w.Rows16(slices.DeleteFunc(slices.Clone(code), func(v float32) bool { return v == 0 }), len(places))
}

func decodeSparse(r *codec.Reader, code []float32) {
	if n := r.Int("the length of a code", 0, len(code)); n > 0 {
		places := r.Ints("a place in a code", n, 0, len(code)-1)
		for i, v := range r.Rows16(1, n) {
			code[places[i]] = v
		}
	}
}
