// Package subspace fits linear maps to samples: principal components, whitening and canonical
// correlation. Samples are the rows of a matrix.
//
// Products run on package kernels in float32, and eigenvectors come from gonum in float64, which a
// program that only applies the results need not link.
package subspace

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/mat"

	"glimpse/kernels"
	"glimpse/solver"
)

// Product returns op(a)·op(b) in new memory. It panics if the shapes do not fit.
func Product(tA, tB blas.Transpose, a, b blas32.General) blas32.General {
	rows, cols := a.Rows, b.Cols
	if tA != blas.NoTrans {
		rows = a.Cols
	}
	if tB != blas.NoTrans {
		cols = b.Rows
	}
	c := kernels.NewMatrix(rows, cols)
	solver.Must(kernels.Gemm(tA, tB, 1, a, b, 0, c))
	return c
}

// Project returns each sample's coordinates. It panics if the shapes do not fit.
func Project(p solver.Projection, samples blas32.General) blas32.General {
	return Product(blas.NoTrans, blas.Trans, less(samples, p.Mean), p.Axes)
}

// less returns a copy of samples with v taken from each.
func less(samples blas32.General, v []float32) blas32.General {
	out := kernels.NewMatrix(samples.Rows, samples.Cols)
	for i := range samples.Rows {
		copy(kernels.Row(out, i), kernels.Row(samples, i))
		kernels.Axpy(-1, v, kernels.Row(out, i))
	}
	return out
}

// Centre returns the samples less their mean, and that mean.
func Centre(samples blas32.General) (centred blas32.General, mean []float32, err error) {
	if samples.Rows < 1 || samples.Cols < 1 {
		return centred, nil, fmt.Errorf("%w: %d samples of length %d", kernels.ErrShape, samples.Rows, samples.Cols)
	}
	shares, mean := make([]float32, samples.Rows), make([]float32, samples.Cols)
	for i := range shares {
		shares[i] = 1 / float32(samples.Rows)
	}
	if err := kernels.Gemv(blas.Trans, 1, samples, shares, 0, mean); err != nil {
		return centred, nil, err
	}
	return less(samples, mean), mean, nil
}

// covariance returns aᵀb / (samples − 1), for centred samples.
func covariance(a, b blas32.General) blas32.General {
	c := Product(blas.Trans, blas.NoTrans, a, b)
	kernels.Scale(1/float32(max(a.Rows-1, 1)), c.Data)
	return c
}

// eigen returns a symmetric matrix's eigenvalues, largest first and none below zero, and its eigenvectors as rows.
func eigen(a blas32.General) (values []float32, vectors blas32.General, err error) {
	n, wide := a.Rows, make([]float64, len(a.Data))
	for i, v := range a.Data {
		if v-v != 0 {
			return nil, vectors, kernels.ErrNotFinite
		}
		wide[i] = float64(v)
	}
	var decomposition mat.EigenSym
	if !decomposition.Factorize(mat.NewSymDense(n, wide), true) {
		return nil, vectors, kernels.ErrNotFinite
	}
	rising, columns := decomposition.RawValues(), decomposition.RawQ()
	values, vectors = make([]float32, n), kernels.NewMatrix(n, n)
	for k := range n {
		values[k] = float32(max(rising[n-1-k], 0))
		for j := range n {
			kernels.Row(vectors, k)[j] = float32(columns.At(j, n-1-k))
		}
	}
	return values, vectors, nil
}

func inverseRoot(v float32) float32 { return float32(1 / math.Sqrt(float64(v))) }
