package solver

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"

	"glimpse/kernels"
)

// Gallery holds labelled codes, the columns of B in equation 18 of Gao et al., and BᵀB.
// It never changes, so goroutines may share it.
type Gallery struct {
	// byAtom is B itself, in which a sparse probe touches few rows.
	byAtom, gram blas32.General
	labels       []int
	classes      int
}

// NewGallery takes one code a row, and for each a label from 0 up.
func NewGallery(codes blas32.General, labels []int) (*Gallery, error) {
	if err := cmp.Or(checkRows("codes", codes), checkLength("labels", len(labels), codes.Rows)); err != nil {
		return nil, err
	}
	if least := slices.Min(labels); least < 0 {
		return nil, fmt.Errorf("solver: the label %d is negative", least)
	}
	g := &Gallery{
		byAtom: kernels.NewMatrix(codes.Cols, codes.Rows), gram: kernels.NewMatrix(codes.Rows, codes.Rows),
		labels: slices.Clone(labels), classes: slices.Max(labels) + 1,
	}
	return g, cmp.Or(kernels.Transpose(g.byAtom, codes), kernels.Gram(blas.NoTrans, codes, nil, g.gram))
}

// Classifier finds how well each class of a Gallery explains a code, by equations 18 and 19 of
// Gao et al. It serves one goroutine, and does not allocate.
type Classifier struct {
	gallery               *Gallery
	homotopy              *Homotopy
	correlations, weights []float32
	energies              []float32
}

// NewClassifier returns a workspace.
func (g *Gallery) NewClassifier() *Classifier {
	homotopy, err := NewHomotopy(g.gram)
	Must(err)
	return &Classifier{
		gallery: g, homotopy: homotopy, energies: make([]float32, g.classes),
		correlations: make([]float32, g.gram.Rows), weights: make([]float32, g.gram.Rows),
	}
}

// Classify sets each class's misfit, ‖x − Bδ(w)‖² / ‖δ(w)‖². The least wins. A class without weight
// has +Inf. The gallery's codes that skip marks are left out. skip may be nil.
func (c *Classifier) Classify(misfits, x []float32, eta float32, skip []bool) error {
	g, w := c.gallery, c.weights
	if err := cmp.Or(checkLength("misfits", len(misfits), g.classes), checkLength("the code", len(x), g.byAtom.Rows)); err != nil {
		return err
	}
	clear(c.correlations)
	Blend(c.correlations, g.byAtom, x)
	if err := c.homotopy.Solve(w, c.correlations, eta, skip); err != nil {
		return err
	}
	clear(misfits)
	clear(c.energies)
	for _, i := range c.homotopy.active {
		label, cross := g.labels[i], -2*c.correlations[i]
		for _, j := range c.homotopy.active {
			if g.labels[j] == label {
				cross += kernels.Row(g.gram, i)[j] * w[j]
			}
		}
		misfits[label] += w[i] * cross
		c.energies[label] += w[i] * w[i]
	}
	whole := kernels.Dot(x, x)
	for label, energy := range c.energies {
		if energy > 0 {
			misfits[label] = max(whole+misfits[label], 0) / energy
		} else {
			misfits[label] = float32(math.Inf(1))
		}
	}
	return nil
}
