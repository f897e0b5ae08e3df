package kernels

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"
)

// Dot returns Σ x[i]·y[i]. It panics if the lengths differ.
func Dot(x, y []float32) float32 {
	sameLength(x, y)
	return blas32.Implementation().Sdot(len(x), x, 1, y, 1)
}

// Axpy adds alpha·x to y. It panics if the lengths differ.
func Axpy(alpha float32, x, y []float32) {
	sameLength(x, y)
	blas32.Implementation().Saxpy(len(x), alpha, x, 1, y, 1)
}

// Scale multiplies x by alpha.
func Scale(alpha float32, x []float32) {
	for i := range x {
		x[i] *= alpha
	}
}

func sameLength(x, y []float32) {
	if len(x) != len(y) {
		panic(ErrShape)
	}
}

// Gemv sets y = alpha·op(a)·x + beta·y. If beta is 0, y is not read.
func Gemv(t blas.Transpose, alpha float32, a blas32.General, x []float32, beta float32, y []float32) error {
	if rows, cols := transposedShape(t, &a); !wellFormed(&a) || len(x) != cols || len(y) != rows {
		return shapeError("Gemv", a, column(x), column(y))
	}
	if beta == 0 {
		clear(y)
	}
	Scale(beta, y)
	for i := range a.Rows {
		if t == blas.NoTrans {
			y[i] += alpha * Dot(Row(a, i), x)
		} else {
			Axpy(alpha*x[i], Row(a, i), y)
		}
	}
	return nil
}

// SquaredDistances sets distances[i] = ‖row i of a − x‖².
func SquaredDistances(a blas32.General, x, distances []float32) error {
	if !wellFormed(&a) || len(x) != a.Cols || len(distances) != a.Rows {
		return shapeError("SquaredDistances", a, column(x), column(distances))
	}
	for i := range distances {
		var sum float32
		for j, v := range Row(a, i) {
			sum += (v - x[j]) * (v - x[j])
		}
		distances[i] = sum
	}
	return nil
}
