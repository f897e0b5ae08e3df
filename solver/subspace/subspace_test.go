package subspace_test

import (
	"errors"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"glimpse/kernels"
	"glimpse/solver"
	"glimpse/solver/subspace"
)

// samples returns correlated samples whose variances fall off, around a mean that is not zero.
func samples(seed uint64, rows, cols int) blas32.General {
	random := rand.New(rand.NewPCG(seed, 0))
	causes, mix := kernels.NewMatrix(rows, cols), kernels.NewMatrix(cols, cols)
	for i := range causes.Data {
		causes.Data[i] = float32((1 + random.NormFloat64()) / float64(1+i%cols))
	}
	for i := range mix.Data {
		mix.Data[i] = float32(random.NormFloat64())
	}
	return subspace.Product(blas.NoTrans, blas.NoTrans, causes, mix)
}

func wide(a blas32.General) *mat.Dense {
	m := mat.NewDense(a.Rows, a.Cols, nil)
	m.Apply(func(i, j int, _ float64) float64 { return float64(kernels.Row(a, i)[j]) }, m)
	return m
}

func TestPCAAgreesWithGonum(t *testing.T) {
	for _, shape := range [][3]int{{200, 10, 10}, {200, 100, 8}, {12, 100, 8}} {
		a := samples(1, shape[0], shape[1])
		got, err := subspace.PCA(a, shape[2])
		solver.Must(err)
		var oracle stat.PC
		oracle.PrincipalComponents(wide(a), nil)
		coordinates := wide(subspace.Project(got.Projection, a))
		for k, want := range oracle.VarsTo(nil)[:shape[2]] {
			along := stat.Variance(mat.Col(nil, k, coordinates), nil)
			if math.Abs(float64(got.Variances[k])/want-1) > 1e-2 || math.Abs(along/want-1) > 1e-2 {
				t.Errorf("%v, axis %d: variance %g, measured %g, want %g", shape, k, got.Variances[k], along, want)
			}
		}
	}
}

func TestWhiteningEvensOutVariances(t *testing.T) {
	a := samples(2, 300, 6)
	p, err := subspace.PCA(a, 6)
	solver.Must(err)
	for _, axes := range []blas32.General{p.Whitening(0), p.Standardised(0).Axes} {
		var c mat.SymDense
		stat.CovarianceMatrix(&c, wide(subspace.Project(solver.Projection{Mean: p.Mean, Axes: axes}, a)), nil)
		if !mat.EqualApprox(&c, mat.NewDiagDense(6, []float64{1, 1, 1, 1, 1, 1}), 1e-2) {
			t.Errorf("covariance\n%.3f", mat.Formatted(&c))
		}
	}
}

func TestPCAOfIdenticalSamplesIsFinite(t *testing.T) {
	p, err := subspace.PCA(kernels.NewMatrix(3, 40), 100)
	solver.Must(err)
	if sum := mat.Sum(wide(p.Whitening(0.1))); len(p.Variances) != 3 || sum-sum != 0 {
		t.Errorf("%d axes, and a whitening that sums to %g", len(p.Variances), sum)
	}
}

func TestCCAAgreesWithGonum(t *testing.T) {
	both := samples(3, 300, 9)
	first, second := both, both
	first.Cols, second.Cols, second.Data = 5, 4, both.Data[5:]
	got, err := subspace.CCA(first, second, 0)
	solver.Must(err)
	var oracle stat.CC
	solver.Must(oracle.CanonicalCorrelations(wide(first), wide(second), nil))
	f, g := wide(subspace.Project(got.First, first)), wide(subspace.Project(got.Second, second))
	for k, want := range oracle.CorrsTo(nil) {
		measured := stat.Covariance(mat.Col(nil, k, f), mat.Col(nil, k, g), nil)
		if math.Abs(float64(got.Correlations[k])-want) > 1e-3 || math.Abs(measured-want) > 1e-3 {
			t.Errorf("pair %d: correlation %g, measured %g, want %g", k, got.Correlations[k], measured, want)
		}
	}
}

func TestBadShapesAreErrors(t *testing.T) {
	_, empty := subspace.PCA(blas32.General{}, 1)
	_, noAxes := subspace.PCA(kernels.NewMatrix(2, 2), 0)
	_, short := subspace.PCA(kernels.Matrix(2, 2, make([]float32, 3)), 1)
	_, unequal := subspace.CCA(kernels.NewMatrix(2, 2), kernels.NewMatrix(3, 2), 1)
	for i, err := range []error{empty, noAxes, short, unequal} {
		if !errors.Is(err, kernels.ErrShape) {
			t.Errorf("case %d: %v", i, err)
		}
	}
}

func ExamplePCA() {
	onALine := kernels.Matrix(3, 2, []float32{0, 0, 3, 4, 6, 8})
	principal, err := subspace.PCA(onALine, 1)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("mean %.0f, variance %.0f of %.0f\n", principal.Mean, principal.Variances[0], principal.Total)
	// Output: mean [3 4], variance 25 of 25
}

func ExampleCCA() {
	pairs := kernels.Matrix(4, 2, []float32{1, 0, 0, 2, 3, 1, 2, 5})
	sums := kernels.Matrix(4, 1, []float32{1, 2, 4, 7})
	canonical, err := subspace.CCA(pairs, sums, 1e-6)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.3f\n", canonical.Correlations)
	// Output: [1.000]
}
