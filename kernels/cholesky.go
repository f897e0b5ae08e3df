package kernels

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/blas/blas32"
)

// ErrNotPositiveDefinite reports a matrix that has no Cholesky factor in float32.
var ErrNotPositiveDefinite = errors.New("kernels: the matrix is not positive definite")

// Cholesky replaces the upper triangle of the symmetric matrix a with U, where
// a = UᵀU. What lies below the diagonal is ignored, and may be overwritten.
func Cholesky(a blas32.General) error {
	if !wellFormed(&a) || a.Rows != a.Cols {
		return shapeError("Cholesky", a)
	}
	for i := range a.Rows {
		row := Row(a, i)[i:]
		for k := range i {
			above := Row(a, k)[i:]
			Axpy(-above[0], above, row)
		}
		if !(row[0] > 0 && row[0] <= math.MaxFloat32) {
			return ErrNotPositiveDefinite
		}
		Scale(float32(1/math.Sqrt(float64(row[0]))), row)
	}
	return nil
}

// CholeskySolve replaces x with (UᵀU)⁻¹·x, given u from [Cholesky].
func CholeskySolve(u blas32.General, x []float32) error {
	if !wellFormed(&u) || u.Rows != u.Cols || len(x) != u.Rows {
		return shapeError("CholeskySolve", u, column(x))
	}
	for i := range x {
		row := Row(u, i)
		x[i] /= row[i]
		Axpy(-x[i], row[i+1:], x[i+1:])
	}
	for i := len(x) - 1; i >= 0; i-- {
		row := Row(u, i)
		x[i] = (x[i] - Dot(row[i+1:], x[i+1:])) / row[i]
	}
	return nil
}
