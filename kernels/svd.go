package kernels

import (
	"errors"

	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/mat"
)

// ErrNotFinite reports a NaN or an infinity where a factorisation needs numbers.
var ErrNotFinite = errors.New("kernels: the matrix is not finite")

// SVD is the thin singular value decomposition a = Utᵀ·diag(S)·Vt of small
// matrices of one shape, and the memory to compute it.
type SVD struct {
	// The rows of Ut and Vt are the left and right singular vectors.
	Ut, Vt blas32.General
	// S holds the singular values, largest first.
	S []float32
}

// NewSVD makes room to factor matrices of rows × cols.
func NewSVD(rows, cols int) *SVD {
	n := min(rows, cols)
	return &SVD{Ut: NewMatrix(n, rows), Vt: NewMatrix(n, cols), S: make([]float32, n)}
}

// Factor decomposes a, which it leaves unchanged.
func (d *SVD) Factor(a blas32.General) error {
	if !wellFormed(&a) || a.Rows != d.Ut.Cols || a.Cols != d.Vt.Cols {
		return shapeError("SVD", a)
	}
	m := mat.NewDense(a.Rows, a.Cols, nil)
	m.Apply(func(i, j int, _ float64) float64 { return float64(Row(a, i)[j]) }, m)
	var svd mat.SVD
	if sum := mat.Sum(m); sum-sum != 0 || !svd.Factorize(m, mat.SVDThin) {
		return ErrNotFinite
	}
	var u, v mat.Dense
	svd.UTo(&u)
	svd.VTo(&v)
	for k, s := range svd.Values(nil) {
		d.S[k] = float32(s)
		for i := range a.Rows {
			Row(d.Ut, k)[i] = float32(u.At(i, k))
		}
		for j := range a.Cols {
			Row(d.Vt, k)[j] = float32(v.At(j, k))
		}
	}
	return nil
}
