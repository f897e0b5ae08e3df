package kernels

import (
	"fmt"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"
)

// Dot returns Σ x[i]·y[i]. It panics if the lengths differ.
func Dot(x, y []float32) float32 {
	sameLength(x, y)
	return dot(x, y)
}

// Axpy adds alpha·x to y. It panics if the lengths differ.
func Axpy(alpha float32, x, y []float32) {
	sameLength(x, y)
	combine(y, x, y, alpha, 1)
}

// Combine sets dst = alpha·x + beta·y, where dst may be x or y. It panics if the lengths differ.
func Combine(dst []float32, alpha float32, x []float32, beta float32, y []float32) {
	sameLength(dst, x)
	sameLength(dst, y)
	combine(dst, x, y, alpha, beta)
}

// Scale multiplies x by alpha.
func Scale(alpha float32, x []float32) { scaleRows(x, x, []float32{alpha}, len(x), 0, 0) }

// MaxAbs returns the largest magnitude in x, or 0 if x is empty. It may overlook a NaN.
func MaxAbs(x []float32) float32 { return largest(x) }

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
	switch {
	case len(x) == 0 || len(y) == 0:
		scaleOrClear(beta, y)
	case t == blas.NoTrans:
		dotRows(alpha, &a, x, beta, y)
	default:
		blendRows(alpha, &a, x, beta, y)
	}
	return nil
}

func scaleOrClear(beta float32, y []float32) {
	if beta == 0 {
		clear(y)
	} else {
		Scale(beta, y)
	}
}

// dotRows sets y = alpha·a·x + beta·y.
func dotRows(alpha float32, a *blas32.General, x []float32, beta float32, y []float32) {
	if beta == 0 {
		rowDots(y, a.Data, x, a.Stride)
		if alpha != 1 {
			Scale(alpha, y)
		}
		return
	}
	var buffer [64]float32
	for i := 0; i < len(y); i += len(buffer) {
		dots := buffer[:min(len(buffer), len(y)-i)]
		rowDots(dots, a.Data[i*a.Stride:], x, a.Stride)
		combine(y[i:i+len(dots)], dots, y[i:], alpha, beta)
	}
}

// blendRows sets y = alpha·aᵀ·x + beta·y.
func blendRows(alpha float32, a *blas32.General, x []float32, beta float32, y []float32) {
	// A prefetcher follows only so many wide rows at once.
	depth := len(x)
	if len(y) > 64 {
		depth = 16
	}
	for i := 0; i < len(x); i += depth {
		multiplyTransposed(x[i:], a.Data[i*a.Stride:], y, 1, len(y), min(depth, len(x)-i), 1, a.Stride, 0, alpha, beta)
		beta = 1
	}
}

// SquaredDistances sets distances[i] = ‖row i of a − x‖².
func SquaredDistances(a blas32.General, x, distances []float32) error {
	if !wellFormed(&a) || len(x) != a.Cols || len(distances) != a.Rows {
		return shapeError("SquaredDistances", a, column(x), column(distances))
	}
	if len(x) == 0 {
		clear(distances)
		return nil
	}
	rowDistances(distances, a.Data, x, a.Stride)
	return nil
}

// Gather sets row i of dst to factors[i]·(row rows[i] of a − centre).
func Gather(dst, a blas32.General, rows []int, centre, factors []float32) error {
	if !wellFormed(&dst) || !wellFormed(&a) || dst.Cols != a.Cols || len(centre) != a.Cols || len(rows) != dst.Rows || len(factors) != dst.Rows {
		return shapeError("Gather", dst, a, column(centre), column(factors))
	}
	for _, row := range rows {
		if row < 0 || row >= a.Rows {
			return fmt.Errorf("%w: Gather of row %d of %d", ErrShape, row, a.Rows)
		}
	}
	if a.Cols > 0 {
		gatherRows(dst.Data, a.Data, centre, factors, rows, dst.Stride, a.Stride)
	}
	return nil
}

// The plain forms of the kernels in gen/vector.go.

func dotGo(x, y []float32) float32 {
	var even, odd float32
	y = y[:len(x)]
	for i := 1; i < len(x); i += 2 {
		even += x[i-1] * y[i-1]
		odd += x[i] * y[i]
	}
	if last := len(x) - 1; len(x)%2 == 1 {
		even += x[last] * y[last]
	}
	return even + odd
}

func combineGo(dst, x, y []float32, alpha, beta float32) {
	for i := range dst {
		dst[i] = alpha*x[i] + beta*y[i]
	}
}

func largestGo(x []float32) float32 {
	var top float32
	for _, v := range x {
		top = max(top, v, -v)
	}
	return top
}

func copyRowsGo(dst, src []float32, rows, cols, dstStride, srcStride int) {
	for i := range rows {
		copy(dst[i*dstStride:][:cols], src[i*srcStride:])
	}
}

func scaleRowsGo(dst, src, factors []float32, cols, dstStride, srcStride int) {
	for i, factor := range factors {
		row := dst[i*dstStride:][:cols]
		for j, v := range src[i*srcStride:][:cols] {
			row[j] = factor * v
		}
	}
}

func gatherRowsGo(dst, src, centre, factors []float32, rows []int, dstStride, srcStride int) {
	for i, row := range rows {
		to, from := dst[i*dstStride:][:len(centre)], src[row*srcStride:][:len(centre)]
		for j, c := range centre {
			to[j] = factors[i] * (from[j] - c)
		}
	}
}

func rowDotsGo(dst, a, x []float32, stride int) {
	for i := range dst {
		dst[i] = dotGo(x, a[i*stride:])
	}
}

func rowDistancesGo(dst, a, x []float32, stride int) {
	for i := range dst {
		var sum float32
		for j, v := range a[i*stride:][:len(x)] {
			sum += (v - x[j]) * (v - x[j])
		}
		dst[i] = sum
	}
}
