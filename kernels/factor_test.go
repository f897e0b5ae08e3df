package kernels

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/mat"
)

func identity(n int) *mat.Dense {
	d := mat.NewDense(n, n, nil)
	for i := range n {
		d.Set(i, i, 1)
	}
	return d
}

func set(a blas32.General, value func(i, j int) float64) {
	for i := range a.Rows {
		for j := range a.Cols {
			Row(a, i)[j] = float32(value(i, j))
		}
	}
}

func TestCholeskyMatchesGonum(t *testing.T) {
	atEachLevel(t, func(t *testing.T, random *rand.Rand) {
		for _, n := range []int{1, 2, 3, 7, 8, 9, 15, 16, 17, 31, 33, 47, 64, 65, 101, 210} {
			root, spd := dense(blas.NoTrans, randomMatrix(t, random, n, n)), identity(n)
			addProduct(spd, 1/float64(n), root, root.T())
			var oracle mat.Cholesky
			if !oracle.Factorize(mat.NewSymDense(n, spd.RawMatrix().Data)) {
				t.Fatal("gonum found no factor")
			}
			a := randomMatrix(t, random, n, n+random.IntN(2)*random.IntN(70))
			want := dense(blas.NoTrans, a)
			want.Copy(spd)
			set(a, func(i, j int) float64 {
				if j < i {
					return math.NaN()
				}
				return want.At(i, j)
			})
			must(t, want.Solve(oracle.RawU().T(), want))
			must(t, Cholesky(a))

			x := randomVector(t, random, n)
			var solution mat.Dense
			must(t, oracle.SolveTo(&solution, dense(blas.NoTrans, column(x))))
			must(t, CholeskySolve(blas32.General{Rows: n, Cols: n, Stride: a.Stride, Data: a.Data}, x))
			checkMatrix(t, fmt.Sprint("solution of ", n), column(x), &solution, 1e-5)
			for i := range n {
				clear(Row(a, i)[:i])
			}
			checkMatrix(t, fmt.Sprint("factor of ", n), a, want, 1e-5)
		}
	})
}

func TestCholeskyRefusesWhatHasNoFactor(t *testing.T) {
	atEachLevel(t, func(t *testing.T, _ *rand.Rand) {
		const n = 37
		for _, bad := range []struct {
			i, j  int
			value float32
		}{{0, 0, 0}, {36, 36, -1}, {20, 20, infinity}, {3, 30, 2}, {3, 30, nan}, {35, 36, infinity}} {
			a := NewMatrix(n, n)
			set(a, identity(n).At)
			Row(a, bad.i)[bad.j] = bad.value
			if err := Cholesky(a); !errors.Is(err, ErrNotPositiveDefinite) {
				t.Errorf("%v gave %v", bad, err)
			}
		}
	})
}

// checkSVD holds reconstruction, orthogonality and gonum's singular values to 1e-5.
func checkSVD(t *testing.T, what string, d *SVD, a blas32.General) {
	t.Helper()
	var oracle mat.SVD
	if !oracle.Factorize(dense(blas.NoTrans, a), mat.SVDNone) {
		t.Fatal("gonum found no SVD")
	}
	values, n := oracle.Values(nil), len(d.S)
	checkMatrix(t, what+": values", column(d.S), mat.NewVecDense(n, values), 1e-5*values[0])
	ut, vt := dense(blas.NoTrans, d.Ut), dense(blas.NoTrans, d.Vt)
	var rebuilt mat.Dense
	rebuilt.Product(ut.T(), mat.NewDiagDense(n, widen(d.S)), vt)
	checkMatrix(t, what+": product", a, &rebuilt, 1e-5*float64(largestEntry(&a)))
	unit := NewMatrix(n, n)
	set(unit, identity(n).At)
	for _, vectors := range []*mat.Dense{ut, vt} {
		var gram mat.Dense
		gram.Mul(vectors, vectors.T())
		checkMatrix(t, what+": orthogonality", unit, &gram, 1e-5)
	}
}

func TestSVDMatchesGonum(t *testing.T) {
	atEachLevel(t, func(t *testing.T, random *rand.Rand) {
		noise := func() float64 { return 2*random.Float64() - 1 }
		kinds := []struct {
			name  string
			value func(i, j int) float64
		}{
			{"random", func(_, _ int) float64 { return noise() }},
			{"zero", func(_, _ int) float64 { return 0 }},
			{"constant", func(_, _ int) float64 { return 3 }},
			{"rank two", func(i, j int) float64 { return math.Sin(float64(i + 2*j)) }},
			{"blank rows and columns", func(i, j int) float64 { return float64(i%2*(j%3)) * noise() }},
			{"Hilbert", func(i, j int) float64 { return 1 / float64(i+j+1) }},
			{"graded", func(i, j int) float64 { return math.Pow(0.5, float64(i+j)) * noise() }},
			{"near the identity", func(i, j int) float64 { return float64(1/(1+(i-j)*(i-j))) + 3e-4*noise() }},
			{"huge", func(_, _ int) float64 { return 1e30 * noise() }},
			{"tiny", func(_, _ int) float64 { return 1e-28 * noise() }},
		}
		for _, shape := range [][2]int{{1, 1}, {1, 5}, {6, 1}, {2, 2}, {3, 7}, {8, 8}, {9, 8}, {11, 9}, {16, 16}, {17, 30}, {32, 32}, {45, 41}} {
			d := NewSVD(shape[0], shape[1])
			for _, kind := range kinds {
				what, a := fmt.Sprint(kind.name, shape), randomMatrix(t, random, shape[0], shape[1])
				set(a, kind.value)
				must(t, d.Factor(a))
				checkSVD(t, what, d, a)
				Row(a, 0)[0] *= 1.1
				must(t, d.Refactor(a))
				checkSVD(t, what+", again", d, a)
			}
		}
	})
}

func TestSVDOfTheBenchmarksMatrices(t *testing.T) {
	atEachLevel(t, func(t *testing.T, _ *rand.Rand) {
		for _, n := range []int{8, 16, 32} {
			d := NewSVD(n, n)
			for _, a := range inputs(64, n, n) {
				must(t, d.Factor(a))
				checkSVD(t, fmt.Sprint(n), d, a)
			}
		}
	})
}

func TestSVDKeepsTheSignOfATinyValue(t *testing.T) {
	atEachLevel(t, func(t *testing.T, _ *rand.Rand) {
		d := NewSVD(2, 2)
		must(t, d.Factor(Matrix(2, 2, []float32{1, 0, 0, -1e-8})))
		if sign := d.Ut.Data[3] * d.Vt.Data[3]; sign > -0.999 {
			t.Errorf("the last vectors multiply to %g, want -1", sign)
		}
	})
}

func TestSVDRefusesNonFiniteNumbersAndRecovers(t *testing.T) {
	atEachLevel(t, func(t *testing.T, random *rand.Rand) {
		for _, n := range []int{1, 5, 8, 19} {
			d := NewSVD(n, n)
			for _, bad := range []float32{nan, infinity, -infinity} {
				a := randomMatrix(t, random, n, n)
				Row(a, n/2)[n-1] = bad
				if err := d.Refactor(a); !errors.Is(err, ErrNotFinite) {
					t.Fatalf("%g in %d×%[2]d gave %v", bad, n, err)
				}
				Row(a, n/2)[n-1] = 1
				must(t, d.Refactor(a))
				checkSVD(t, "after a failure", d, a)
			}
		}
	})
}
