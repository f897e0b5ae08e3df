package kernels

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"

	"glimpse/kernels/alloctest"
)

// everyCall passes a, which should be n × n, to each function in each place.
func everyCall(a blas32.General, n int) map[string]func() error {
	b, c, x, y := NewMatrix(n, n), NewMatrix(n, n), make([]float32, n), make([]float32, n)
	rows, svd := make([]int, n), NewSVD(n, n)
	return map[string]func() error{
		"Gemm's a":         func() error { return Gemm(blas.NoTrans, blas.NoTrans, 1, a, b, 0, c) },
		"Gemm's b":         func() error { return Gemm(blas.Trans, blas.Trans, 1, b, a, 0, c) },
		"Gemm's c":         func() error { return Gemm(blas.NoTrans, blas.Trans, 1, b, c, 1, a) },
		"Gemv":             func() error { return Gemv(blas.NoTrans, 1, a, x, 1, y) },
		"transposed Gemv":  func() error { return Gemv(blas.Trans, 1, a, x, 1, y) },
		"Gram's a":         func() error { return Gram(blas.Trans, a, x, c) },
		"Gram's g":         func() error { return Gram(blas.NoTrans, b, nil, a) },
		"Gather's a":       func() error { return Gather(b, a, rows, x, y) },
		"Gather's dst":     func() error { return Gather(a, b, rows, x, y) },
		"Transpose's src":  func() error { return Transpose(b, a) },
		"Transpose's dst":  func() error { return Transpose(a, b) },
		"SquaredDistances": func() error { return SquaredDistances(a, x, y) },
		"CholeskySolve":    func() error { return CholeskySolve(a, x) },
		"SVD":              func() error { return svd.Factor(a) },
	}
}

func TestBadShapesAreErrors(t *testing.T) {
	data := make([]float32, 25)
	for name, a := range map[string]blas32.General{
		"too few columns":    Matrix(5, 4, data),
		"too little data":    Matrix(5, 5, data[:24]),
		"overlapping rows":   {Rows: 5, Cols: 5, Stride: 4, Data: data},
		"a negative stride":  {Rows: 5, Cols: 5, Stride: -5, Data: data},
		"a stride too large": {Rows: 5, Cols: 5, Stride: math.MaxInt/2 + 1, Data: data},
		"negative sizes":     Matrix(-5, -5, data),
	} {
		calls := everyCall(a, 5)
		calls["Cholesky"] = func() error { return Cholesky(a) }
		for function, call := range calls {
			if err := call(); !errors.Is(err, ErrShape) {
				t.Errorf("%s with %s gave %v", function, name, err)
			}
		}
	}
	for _, row := range []int{-1, 5} {
		if err := Gather(NewMatrix(1, 5), Matrix(5, 5, data), []int{row}, data[:5], data[:1]); !errors.Is(err, ErrShape) {
			t.Errorf("gathering row %d gave %v", row, err)
		}
	}
}

func TestEmptyMatricesAreAllowed(t *testing.T) {
	for function, call := range everyCall(blas32.General{}, 0) {
		if err := call(); err != nil {
			t.Errorf("%s gave %v", function, err)
		}
	}
	c := Matrix(1, 2, []float32{3, 4})
	must(t, Gemm(blas.NoTrans, blas.NoTrans, 1, NewMatrix(1, 0), NewMatrix(0, 2), 2, c))
	if !slices.Equal(c.Data, []float32{6, 8}) {
		t.Errorf("a product of no terms gave %v", c.Data)
	}
}

func TestNothingAllocates(t *testing.T) {
	atEachLevel(t, func(t *testing.T, _ *rand.Rand) {
		for _, n := range []int{5, 70} {
			a := NewMatrix(n, n)
			calls := everyCall(a, n)
			calls["arrays on the stack"] = func() error {
				a, g := [4]float32{2, 1, 1, 2}, [4]float32{}
				Axpy(Dot(a[:], a[:]), a[:], g[:])
				must(t, Gemm(blas.NoTrans, blas.NoTrans, 1, Matrix(2, 2, a[:]), Matrix(2, 2, a[:]), 0, Matrix(2, 2, g[:])))
				must(t, Gram(blas.Trans, Matrix(2, 2, a[:]), nil, Matrix(2, 2, g[:])))
				return Cholesky(Matrix(2, 2, g[:]))
			}
			for function, call := range calls {
				if count := alloctest.PerRun(1, func() {
					fill(a, 1)
					must(t, call())
				}); count > 0 {
					t.Errorf("%s of size %d allocates %g times", function, n, count)
				}
			}
		}
	})
}

func TestTheSettingCapsTheLevel(t *testing.T) {
	x86, arm := []level{levelOff, levelSSE2, levelAVX2}, []level{levelOff, levelNEON}
	for _, c := range []struct {
		supported []level
		setting   string
		want      level
		refused   bool
	}{
		{x86, "", levelAVX2, false}, {x86, "off", levelOff, false}, {x86, " SSE2\n", levelSSE2, false},
		{x86, "avx512", levelAVX2, false}, {x86, "neon", levelSSE2, false}, {x86, "avx", levelAVX2, true},
		{arm, "neon", levelNEON, false}, {arm, "off", levelOff, false}, {arm[:1], "neon", levelOff, false},
	} {
		if got, err := chooseLevel(c.supported, c.setting); got != c.want || (err != nil) != c.refused {
			t.Errorf("%q on %v gave %s and %v", c.setting, c.supported, levelNames[got], err)
		}
	}
}
