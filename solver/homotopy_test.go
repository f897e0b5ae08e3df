package solver

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"

	"glimpse/kernels"
	"glimpse/kernels/alloctest"
)

// unitRows returns random rows of unit length, which lean towards one direction by lean.
func unitRows(random *rand.Rand, rows, cols int, lean float64) blas32.General {
	a := kernels.NewMatrix(rows, cols)
	for i := range rows {
		for j := range cols {
			kernels.Row(a, i)[j] = float32(random.NormFloat64() + lean)
		}
		Normalise(kernels.Row(a, i))
	}
	return a
}

// The answer is optimal exactly when no correlation passes η/2, and each weight's own meets it with its sign.
func TestHomotopyMeetsTheOptimalityConditions(t *testing.T) {
	for seed := range uint64(400) {
		random := rand.New(rand.NewPCG(seed, 0))
		n, length, lean := 1+random.IntN(80), 1+random.IntN(40), float64(random.IntN(3))
		columns, x := unitRows(random, n, length, lean), unitRows(random, 1, length, lean).Data
		copy(kernels.Row(columns, n/2), kernels.Row(columns, 0))
		clear(kernels.Row(columns, n/3))
		skip := make([]bool, n)
		skip[random.IntN(n)] = true
		eta := float32(0.01 + random.Float64()*random.Float64())

		gram, left, w := kernels.NewMatrix(n, n), make([]float32, n), make([]float32, n)
		Must(kernels.Gram(blas.NoTrans, columns, nil, gram))
		Must(kernels.Gemv(blas.NoTrans, 1, columns, x, 0, left))
		h, err := NewHomotopy(gram)
		Must(err)
		Must(h.Solve(w, left, eta, skip))
		Must(kernels.Gemv(blas.NoTrans, -1, gram, w, 1, left))
		for j, c := range left {
			miss := math.Abs(float64(c)) - float64(eta)/2
			if w[j] != 0 {
				miss = math.Abs(float64(c) - math.Copysign(float64(eta)/2, float64(w[j])))
			}
			if skip[j] && w[j] != 0 || !skip[j] && !(miss < 2e-4) {
				t.Fatalf("seed %d, column %d: weight %g, correlation %g, η/2 %g, skipped %t", seed, j, w[j], c, eta/2, skip[j])
			}
		}
	}
}

func TestHomotopyStopsAtMaxWeights(t *testing.T) {
	const n = MaxWeights + 10
	gram, correlations, w := kernels.NewMatrix(n, n), make([]float32, n), make([]float32, n)
	for i := range n {
		kernels.Row(gram, i)[i], correlations[i] = 1, float32(i+1)
	}
	h, err := NewHomotopy(gram)
	Must(err)
	Must(h.Solve(w, correlations, 0.1, nil))
	if w[9] != 0 || w[10] != 1 || w[n-1] != MaxWeights {
		t.Errorf("weights %g, %g and %g, want those of η = 20", w[9], w[10], w[n-1])
	}
}

func TestClassifierFollowsEquation19(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	codes, labels := unitRows(random, 12, 30, 0.3), []int{0, 0, 0, 1, 1, 1, 2, 2, 2, 4, 4, 4}
	gallery, err := NewGallery(codes, labels)
	Must(err)
	c, x, misfits := gallery.NewClassifier(), unitRows(random, 1, 30, 0.3).Data, make([]float32, 5)
	if allocations := alloctest.PerRun(3, func() { Must(c.Classify(misfits, x, 0.02, nil)) }); allocations > 0 {
		t.Errorf("%g allocations", allocations)
	}
	for label, got := range misfits {
		kept, residual := slices.Clone(c.weights), slices.Clone(x)
		for i := range kept {
			if labels[i] != label {
				kept[i] = 0
			}
		}
		Must(kernels.Gemv(blas.Trans, -1, codes, kept, 1, residual))
		if want := kernels.Dot(residual, residual) / kernels.Dot(kept, kept); got != want && !(math.Abs(float64(got/want-1)) < 1e-4) {
			t.Errorf("class %d: misfit %g, want %g", label, got, want)
		}
	}
	x[0] = float32(math.NaN())
	if err := c.Classify(misfits, x, 0.02, nil); !errors.Is(err, kernels.ErrNotFinite) {
		t.Errorf("NaN gave %v", err)
	}
}
