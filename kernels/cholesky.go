package kernels

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/blas/blas32"
)

// ErrNotPositiveDefinite reports a matrix that has no Cholesky factor in float32.
var ErrNotPositiveDefinite = errors.New("kernels: the matrix is not positive definite")

// choleskyLeaf is the number of rows that are factored without a matrix product.
const choleskyLeaf = 4

// Cholesky replaces the upper triangle of the symmetric matrix a with U, where
// a = UᵀU. What lies below the diagonal is ignored, and may be overwritten.
//
// If a has further columns B to the right of the square, they become U⁻ᵀ·B.
func Cholesky(a blas32.General) error {
	if !wellFormed(&a) || a.Rows > a.Cols {
		return shapeError("Cholesky", a)
	}
	if !factorRows(&a, 0, a.Rows) {
		return ErrNotPositiveDefinite
	}
	return nil
}

// factorRows finishes the rows from top to bottom, given that those above have been taken from them.
func factorRows(a *blas32.General, top, bottom int) bool {
	if bottom-top <= choleskyLeaf {
		return factorLeaf(a, top, bottom)
	}
	unit := choleskyLeaf
	if bottom-top > 2*cacheLine {
		unit = cacheLine
	}
	middle := top + roundUp((bottom-top)/2, unit)
	if !factorRows(a, top, middle) {
		return false
	}
	eliminate(a, top, middle, bottom)
	return factorRows(a, middle, bottom)
}

// eliminate takes the finished rows from top to middle from the rows from middle to bottom.
func eliminate(a *blas32.General, top, middle, bottom int) {
	stride, depth := a.Stride, middle-top
	done, rest := a.Data[top*stride:], a.Data[middle*stride:]
	if depth <= 2*cacheLine {
		left := middle &^ (lanes() - 1) // Whole vectors are quicker, and below the diagonal is ours.
		multiplyTransposed(done[middle:], done[left:], rest[left:], bottom-middle, a.Cols-left, depth, stride, stride, stride, -1, 1)
		return
	}
	p := product{
		a: operand{done[middle:], stride, true}, b: operand{done[middle:], stride, false}, c: operand{rest[middle:], stride, false},
		m: bottom - middle, n: a.Cols - middle, k: depth, alpha: -1, beta: 1, upper: true,
	}
	p.run()
}

func factorLeaf(a *blas32.General, top, bottom int) bool {
	left := top &^ (lanes() - 1)
	rows := a.Data[top*a.Stride+left:]
	if bottom-top == choleskyLeaf {
		factorFour(rows, top-left, a.Cols-left, a.Stride)
	} else {
		factorFew(rows, bottom-top, top-left, a.Cols-left, a.Stride)
	}
	for i := top; i < bottom; i++ {
		if root := a.Data[i*a.Stride+i]; !(root > 0 && root <= math.MaxFloat32) {
			return false
		}
	}
	return true
}

func factorFourGo(rows []float32, diagonal, cols, stride int) {
	factorFew(rows, choleskyLeaf, diagonal, cols, stride)
}

// factorFew finishes count rows, of which the first has its pivot in column diagonal.
// A pivot that is not positive leaves a NaN in its place.
func factorFew(rows []float32, count, diagonal, cols, stride int) {
	for i := range count {
		row := rows[i*stride:][:cols]
		for k := range i {
			above := rows[k*stride:][:cols]
			Axpy(-above[diagonal+i], above, row)
		}
		Scale(1/sqrt(row[diagonal+i]), row)
	}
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
