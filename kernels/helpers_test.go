package kernels

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/mat"
)

// atEachLevel runs test with every instruction set that this processor has.
func atEachLevel(t *testing.T, test func(t *testing.T, random *rand.Rand)) {
	t.Helper()
	defer func(before level) { active = before }(active)
	for _, active = range supportedLevels() {
		t.Run(InstructionSet(), func(t *testing.T) { test(t, rand.New(rand.NewPCG(1, 2))) })
	}
}

// randomVector ends at a guard page, so its alignment varies with n.
func randomVector(t *testing.T, random *rand.Rand, n int) []float32 {
	t.Helper()
	x := guarded[float32](t, n)
	for i := range x {
		x[i] = 2*random.Float32() - 1
	}
	return x
}

// randomMatrix ends at a guard page. Any gaps between its rows hold NaN.
func randomMatrix(t *testing.T, random *rand.Rand, rows, cols int) blas32.General {
	t.Helper()
	a := blas32.General{Rows: rows, Cols: cols, Stride: cols + random.IntN(2)*random.IntN(6)}
	if cols == crowdedStride { // That stride has a path of its own.
		a.Stride = cols
	}
	a.Data = randomVector(t, random, max(0, (rows-1)*a.Stride+cols))
	for i := range a.Data {
		if i%a.Stride >= cols {
			a.Data[i] = nan
		}
	}
	return a
}

var (
	nan      = float32(math.NaN())
	infinity = float32(math.Inf(1))
)

func fill(a blas32.General, value float32) {
	for i := range a.Rows {
		for j := range a.Cols {
			Row(a, i)[j] = value
		}
	}
}

// dense returns op(a) in float64.
func dense(t blas.Transpose, a blas32.General) *mat.Dense {
	d := mat.NewDense(a.Rows, a.Cols, nil)
	d.Apply(func(i, j int, _ float64) float64 { return float64(Row(a, i)[j]) }, d)
	if t != blas.NoTrans {
		return mat.DenseCopyOf(d.T())
	}
	return d
}

// checkMatrix also checks that the gaps between rows still hold NaN.
func checkMatrix(t *testing.T, what string, got blas32.General, want mat.Matrix, tolerance float64) {
	t.Helper()
	for at, v := range got.Data {
		i, j := at/got.Stride, at%got.Stride
		if j >= got.Cols {
			if !math.IsNaN(float64(v)) {
				t.Fatalf("%s: wrote past the end of row %d", what, i)
			}
		} else if !(math.Abs(float64(v)-want.At(i, j)) <= tolerance) {
			t.Fatalf("%s: element %d, %d is %g, want %g", what, i, j, v, want.At(i, j))
		}
	}
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
