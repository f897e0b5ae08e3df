package subspace

import (
	"fmt"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"

	"glimpse/kernels"
	"glimpse/solver"
)

// Canonical holds pairs of axes, one in each of two views of the same samples, whose coordinates have
// unit variance and correlate only with their partners.
type Canonical struct {
	First, Second solver.Projection
	// Correlations holds one number a pair, largest first.
	Correlations []float32
}

// CCA does canonical correlation analysis, with ridge added to the variances of both views.
func CCA(first, second blas32.General, ridge float32) (Canonical, error) {
	if first.Rows != second.Rows {
		return Canonical{}, fmt.Errorf("%w: views of %d and %d samples", kernels.ErrShape, first.Rows, second.Rows)
	}
	f, err := sphere(first, ridge)
	if err != nil {
		return Canonical{}, err
	}
	g, err := sphere(second, ridge)
	if err != nil {
		return Canonical{}, err
	}
	t := Product(blas.NoTrans, blas.Trans, Product(blas.NoTrans, blas.NoTrans, f.axes, covariance(f.centred, g.centred)), g.axes)
	svd := kernels.NewSVD(t.Rows, t.Cols)
	if err := svd.Factor(t); err != nil {
		return Canonical{}, err
	}
	return Canonical{
		First:        solver.Projection{Mean: f.mean, Axes: Product(blas.NoTrans, blas.NoTrans, svd.Ut, f.axes)},
		Second:       solver.Projection{Mean: g.mean, Axes: Product(blas.NoTrans, blas.NoTrans, svd.Vt, g.axes)},
		Correlations: svd.S,
	}, nil
}

// sphered is a view, with axes along which it has the identity for its covariance.
type sphered struct {
	mean          []float32
	centred, axes blas32.General
}

// sphere takes U⁻ᵀ for its axes, where UᵀU is the covariance. The symmetric root would give the same
// canonical axes, at the price of an eigendecomposition.
func sphere(samples blas32.General, ridge float32) (sphered, error) {
	centred, mean, err := Centre(samples)
	if err != nil {
		return sphered{}, err
	}
	u, axes := covariance(centred, centred), kernels.NewMatrix(samples.Cols, samples.Cols)
	for i := range u.Rows {
		kernels.Row(u, i)[i] += ridge
		kernels.Row(axes, i)[i] = 1
	}
	if err := kernels.Cholesky(u); err != nil {
		return sphered{}, fmt.Errorf("subspace: a covariance: %w", err)
	}
	for i := range u.Rows {
		row := kernels.Row(axes, i)
		kernels.Scale(1/kernels.Row(u, i)[i], row)
		for j := i + 1; j < u.Rows; j++ {
			kernels.Axpy(-kernels.Row(u, i)[j], row, kernels.Row(axes, j))
		}
	}
	return sphered{mean, centred, axes}, nil
}
