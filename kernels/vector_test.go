package kernels

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

func widen(x []float32) []float64 {
	wide := make([]float64, len(x))
	for i, v := range x {
		wide[i] = float64(v)
	}
	return wide
}

func TestVectorsMatchGonum(t *testing.T) {
	atEachLevel(t, func(t *testing.T, random *rand.Rand) {
		for n := range 150 {
			x, y := randomVector(t, random, n), randomVector(t, random, n)
			wideX, want := widen(x), widen(y)
			if got, want := Dot(x, y), floats.Dot(wideX, want); !(math.Abs(float64(got)-want) < 1e-5) {
				t.Fatalf("Dot of %d is %g, want %g", n, got, want)
			}
			if got, want := MaxAbs(x), floats.Norm(wideX, math.Inf(1)); float64(got) != want {
				t.Fatalf("MaxAbs of %d is %g, want %g", n, got, want)
			}
			Axpy(0.5, x, y)
			floats.AddScaled(want, 0.5, wideX)
			Scale(-3, y)
			Combine(y, 2, y, 0.25, x)
			floats.Scale(-6, want)
			floats.AddScaled(want, 0.25, wideX)
			if !floats.EqualApprox(widen(y), want, 1e-5) {
				t.Fatalf("got %v, want %v", y, want)
			}
		}
	})
}

func TestGemvMatchesGonum(t *testing.T) {
	atEachLevel(t, func(t *testing.T, random *rand.Rand) {
		for i := range 80 {
			op, rows, cols := transposes[i%2], 1+random.IntN(140), 1+random.IntN(80)
			a, x := randomOperand(t, random, op, rows, cols), randomVector(t, random, cols)
			y, beta, want := randomOutput(t, random, 1, rows)
			addProduct(want, -2, dense(blas.Trans, column(x)), dense(op, a).T())
			must(t, Gemv(op, -2, a, x, beta, y.Data))
			checkMatrix(t, "Gemv", y, want, 2e-5)
		}
	})
}

func TestSquaredDistancesMatchGonum(t *testing.T) {
	atEachLevel(t, func(t *testing.T, random *rand.Rand) {
		for cols := 1; cols < 70; cols++ {
			a := randomMatrix(t, random, 1+random.IntN(12), cols)
			x, got := slices.Clone(Row(a, 0)), randomVector(t, random, a.Rows)
			want := mat.NewVecDense(a.Rows, nil)
			for i := range a.Rows {
				distance := floats.Distance(widen(Row(a, i)), widen(x), 2)
				want.SetVec(i, distance*distance)
			}
			must(t, SquaredDistances(a, x, got))
			checkMatrix(t, "distances", column(got), want, 5e-5)
			if got[0] != 0 {
				t.Fatalf("a row is %g from itself", got[0])
			}
		}
	})
}

func TestGather(t *testing.T) {
	atEachLevel(t, func(t *testing.T, random *rand.Rand) {
		for cols := 1; cols < 90; cols += 3 {
			a, rows := randomMatrix(t, random, 6, cols), []int{5, 0, 5, 2}
			dst, centre, factors := randomMatrix(t, random, 4, cols), randomVector(t, random, cols), randomVector(t, random, 4)
			want := mat.NewDense(4, cols, nil)
			want.Apply(func(i, j int, _ float64) float64 { return float64(factors[i] * (Row(a, rows[i])[j] - centre[j])) }, want)
			must(t, Gather(dst, a, rows, centre, factors))
			checkMatrix(t, "Gather", dst, want, 0)
		}
	})
}
