package solver

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/blas/blas32"

	"glimpse/kernels"
)

// Normalise scales v to unit length, and returns the length that it had. Zero stays zero.
func Normalise(v []float32) float32 {
	length := sqrt(kernels.Dot(v, v)) + 1e-12
	kernels.Scale(1/length, v)
	return length
}

// Centre takes the mean of v from each of its numbers, and returns it.
func Centre(v []float32) float32 {
	var sum float32
	for _, x := range v {
		sum += x
	}
	mean := sum / float32(len(v))
	for i := range v {
		v[i] -= mean
	}
	return mean
}

// Blend adds Σ weights[i]·(row i of rows) to dst. Rows of no weight cost nothing.
func Blend(dst []float32, rows blas32.General, weights []float32) {
	for i, weight := range weights {
		if weight != 0 {
			kernels.Axpy(weight, kernels.Row(rows, i), dst)
		}
	}
}

// Must panics with any error. It is for calls whose shapes were checked when their workspace was made.
func Must(err error) {
	if err != nil {
		panic(err)
	}
}

func sqrt(v float32) float32 { return float32(math.Sqrt(float64(v))) }

func finite(v float32) bool { return v-v == 0 }

// checkRows refuses a matrix that is empty, or that does not lie inside its data.
func checkRows(what string, a blas32.General) error {
	if a.Rows < 1 || a.Cols < 1 || a.Stride < a.Cols || len(a.Data) < a.Cols || (len(a.Data)-a.Cols)/a.Stride < a.Rows-1 {
		return fmt.Errorf("%w: %d %s of length %d and stride %d, in %d numbers",
			kernels.ErrShape, a.Rows, what, a.Cols, a.Stride, len(a.Data))
	}
	return nil
}

func checkLength(what string, got, want int) error {
	if got != want {
		return fmt.Errorf("%w: %s has length %d, not %d", kernels.ErrShape, what, got, want)
	}
	return nil
}

// checkSkip accepts nil, or one flag a row.
func checkSkip(skip []bool, rows int) error {
	if skip == nil {
		return nil
	}
	return checkLength("skip", len(skip), rows)
}
