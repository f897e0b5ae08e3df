package solver

import (
	"cmp"
	"fmt"
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"

	"glimpse/kernels"
)

// RadialBasis is a network that maps x to Σ exp(−‖x − centre i‖² / 2σ²) · (row i of Weights).
type RadialBasis struct {
	Centres, Weights blas32.General
	Sigma            float32
}

// FitRadialBasis returns the network that takes each row of centres, which it keeps, close to the same
// row of targets. A larger ridge makes it smoother and less close.
func FitRadialBasis(centres, targets blas32.General, sigma, ridge float32) (RadialBasis, error) {
	n := centres.Rows
	if err := cmp.Or(checkRows("centres", centres), checkRows("targets", targets), checkLength("targets", targets.Rows, n)); err != nil {
		return RadialBasis{}, err
	}
	if !(sigma > 0 && ridge >= 0) {
		return RadialBasis{}, fmt.Errorf("solver: σ is %g and the ridge %g: σ must be above 0, and the ridge not below", sigma, ridge)
	}
	r := RadialBasis{Centres: centres, Weights: kernels.NewMatrix(n, targets.Cols), Sigma: sigma}
	phi := kernels.NewMatrix(n, n)
	for i := range n {
		Must(r.activate(kernels.Row(phi, i), kernels.Row(centres, i)))
		kernels.Row(phi, i)[i] += ridge
	}
	if err := kernels.Cholesky(phi); err != nil {
		return RadialBasis{}, fmt.Errorf("solver: radial basis network: %w", err)
	}
	column := make([]float32, n)
	for j := range targets.Cols {
		for i := range column {
			column[i] = kernels.Row(targets, i)[j]
		}
		Must(kernels.CholeskySolve(phi, column))
		for i, v := range column {
			kernels.Row(r.Weights, i)[j] = v
		}
	}
	return r, nil
}

// Apply sets y to the image of x. It works in activations, which holds one number a centre.
func (r *RadialBasis) Apply(y, x, activations []float32) error {
	if err := r.activate(activations, x); err != nil {
		return err
	}
	return kernels.Gemv(blas.Trans, 1, r.Weights, activations, 0, y)
}

func (r *RadialBasis) activate(activations, x []float32) error {
	if err := kernels.SquaredDistances(r.Centres, x, activations); err != nil {
		return err
	}
	// Far centres are held above zero, because products of denormals are slow.
	const lowestExponent = -20
	rate := -0.5 / (float64(r.Sigma) * float64(r.Sigma))
	for i, d := range activations {
		activations[i] = float32(math.Exp(max(rate*float64(d), lowestExponent)))
	}
	return nil
}
