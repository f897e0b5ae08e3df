// Package kernels is float32 arithmetic, dispatched by processor.
//
// Matrices are gonum's row-major [blas32.General]. Every function runs on the
// calling goroutine, may be called concurrently, and allocates nothing. An
// output must not overlap an input unless its function says so.
package kernels

import (
	"errors"
	"fmt"
	"math/bits"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"
)

// ErrShape is wrapped by every error about operands that do not fit together.
var ErrShape = errors.New("kernels: bad shape")

// Matrix views data as rows of cols numbers.
func Matrix(rows, cols int, data []float32) blas32.General {
	return blas32.General{Rows: rows, Cols: cols, Stride: cols, Data: data}
}

// NewMatrix allocates a matrix of zeros.
func NewMatrix(rows, cols int) blas32.General {
	return Matrix(rows, cols, make([]float32, rows*cols))
}

// Row returns row i of a, sharing its memory.
func Row(a blas32.General, i int) []float32 {
	if a.Cols == 0 {
		return nil
	}
	return a.Data[i*a.Stride:][:a.Cols]
}

// wellFormed reports whether all of a lies inside its data.
func wellFormed(a *blas32.General) bool {
	if a.Rows <= 0 || a.Cols <= 0 {
		return a.Rows|a.Cols >= 0
	}
	overflow, lastRow := bits.Mul(uint(a.Rows-1), uint(a.Stride))
	return a.Stride >= a.Cols && overflow == 0 && len(a.Data) >= a.Cols && lastRow <= uint(len(a.Data)-a.Cols)
}

// transposedShape returns the shape of a after t.
func transposedShape(t blas.Transpose, a *blas32.General) (rows, cols int) {
	if t == blas.NoTrans {
		return a.Rows, a.Cols
	}
	return a.Cols, a.Rows
}

// shapeError describes the operands of a refused call.
func shapeError(function string, operands ...blas32.General) error {
	shapes := ""
	for _, a := range operands {
		shapes += fmt.Sprintf(" %d×%d", a.Rows, a.Cols)
		if !wellFormed(&a) {
			shapes += fmt.Sprintf("(stride %d, but %d numbers)", a.Stride, len(a.Data))
		}
	}
	return fmt.Errorf("%w: %s of%s", ErrShape, function, shapes)
}

// column views x as a matrix of one column.
func column(x []float32) blas32.General { return Matrix(len(x), 1, x) }
