package solver

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/blas/blas32"

	"glimpse/kernels"
	"glimpse/kernels/alloctest"
)

func TestNearestAgreesWithSorting(t *testing.T) {
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 0))
		n := 1 + random.IntN(40)
		distances, skip, k := make([]float32, n), make([]bool, n), random.IntN(n+2)
		var got, want []float32
		for i := range n {
			distances[i], skip[i] = float32(random.IntN(20)), random.IntN(5) == 0
			if !skip[i] {
				want = append(want, distances[i])
			}
		}
		for _, i := range nearest(make([]int, n), distances, skip, k) {
			got = append(got, distances[i])
		}
		slices.Sort(got)
		slices.Sort(want)
		if !slices.Equal(got, want[:min(k, len(want))]) {
			t.Fatalf("seed %d: the %d nearest of %v are not %v", seed, k, want, got)
		}
	}
}

func TestEmbedderRebuildsThePoint(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 0))
	points, x, weights := unitRows(random, 50, 4, 0), unitRows(random, 1, 4, 0).Data, make([]float32, 50)
	e, err := NewEmbedder(points, 8, 1e-4)
	Must(err)
	if allocations := alloctest.PerRun(3, func() { Must(e.Embed(weights, x, nil)) }); allocations > 0 {
		t.Errorf("%g allocations", allocations)
	}
	miss := slices.Clone(x)
	kernels.Scale(-1, miss)
	Blend(miss, points, weights)
	used := slices.DeleteFunc(weights, func(w float32) bool { return w == 0 })
	if length, sum := Normalise(miss), 8*Centre(used); length > 1e-2 || len(used) != 8 || math.Abs(float64(sum-1)) > 1e-4 {
		t.Errorf("%d weights sum to %g, and miss by %g", len(used), sum, length)
	}
}

func TestEmbedderSharesAmongDuplicates(t *testing.T) {
	e, err := NewEmbedder(kernels.Matrix(3, 1, []float32{5, 5, 5}), 10, 0.01)
	Must(err)
	weights := make([]float32, 3)
	Must(e.Embed(weights, []float32{5}, []bool{false, true, false}))
	if !slices.Equal(weights, []float32{0.5, 0, 0.5}) {
		t.Errorf("weights %v", weights)
	}
	if e.Embed(weights, []float32{5}, []bool{true, true, true}) == nil {
		t.Error("no error with every point skipped")
	}
}

func TestRadialBasisInterpolates(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 0))
	centres, targets := unitRows(random, 20, 6, 0), unitRows(random, 20, 3, 0)
	r, err := FitRadialBasis(centres, targets, 0.5, 0)
	Must(err)
	y, activations := make([]float32, 3), make([]float32, 20)
	for i := range centres.Rows {
		Must(r.Apply(y, kernels.Row(centres, i), activations))
		kernels.Axpy(-1, kernels.Row(targets, i), y)
		if miss := Normalise(y); miss > 1e-4 {
			t.Errorf("centre %d is missed by %g", i, miss)
		}
	}
}

func TestBadShapesAreErrors(t *testing.T) {
	square, wide, short := kernels.NewMatrix(2, 2), kernels.NewMatrix(2, 3), blas32.General{Rows: 2, Cols: 2, Stride: 2, Data: make([]float32, 3)}
	two, three := make([]float32, 2), make([]float32, 3)
	h, _ := NewHomotopy(square)
	g, _ := NewGallery(square, []int{0, 1})
	e, _ := NewEmbedder(square, 1, 1)
	r, p := RadialBasis{square, square, 1}, Projection{two, square}
	_, wideGram := NewHomotopy(wide)
	_, fewLabels := NewGallery(square, []int{0})
	_, shortPoints := NewEmbedder(short, 1, 1)
	_, fewTargets := FitRadialBasis(square, kernels.NewMatrix(1, 2), 1, 0)
	for i, err := range []error{
		wideGram, fewLabels, shortPoints, fewTargets,
		h.Solve(three, two, 1, nil), h.Solve(two, two, 1, []bool{true}), g.NewClassifier().Classify(two, three, 1, nil),
		e.Embed(two, three, nil), r.Apply(three, two, two), p.Project(two, three), p.Rebuild(two, three),
	} {
		if !errors.Is(err, kernels.ErrShape) {
			t.Errorf("case %d: %v", i, err)
		}
	}
}
