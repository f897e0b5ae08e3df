package subspace

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"

	"glimpse/kernels"
	"glimpse/solver"
)

// Principal holds the orthonormal axes along which samples vary most.
type Principal struct {
	solver.Projection
	// Variances holds the variance along each axis, largest first, and Total that along all axes, kept or not.
	Variances []float32
	Total     float32
}

// PCA finds the first count principal axes, or as many as the number and length of the samples allow.
// Where the samples span fewer, the later axes may be zero. When count is well below both the number and the
// length, the axes come from seeded subspace iteration, and the last few are approximate.
func PCA(samples blas32.General, count int) (Principal, error) {
	if count < 1 {
		return Principal{}, fmt.Errorf("%w: %d principal axes", kernels.ErrShape, count)
	}
	centred, mean, err := Centre(samples)
	if err != nil {
		return Principal{}, err
	}
	count = min(count, samples.Rows, samples.Cols)
	const spare = 16
	basis := leadingSpan(centred, min(count+spare, samples.Rows, samples.Cols))
	inside := Product(blas.NoTrans, blas.Trans, centred, basis)
	variances, turns, err := eigen(covariance(inside, inside))
	if err != nil {
		return Principal{}, err
	}
	turns.Rows = count
	return Principal{
		Projection: solver.Projection{Mean: mean, Axes: Product(blas.NoTrans, blas.NoTrans, turns, basis)},
		Variances:  variances[:count],
		Total:      kernels.Dot(centred.Data, centred.Data) / float32(max(samples.Rows-1, 1)),
	}, nil
}

// leadingSpan returns count orthonormal or zero rows that span the centred samples' largest variation.
func leadingSpan(centred blas32.General, count int) blas32.General {
	basis := kernels.NewMatrix(count, centred.Cols)
	if count == centred.Cols {
		for i := range count {
			kernels.Row(basis, i)[i] = 1
		}
		return basis
	}
	random, mix := rand.New(rand.NewPCG(1, 1)), kernels.NewMatrix(count, centred.Rows)
	for i := range mix.Data {
		mix.Data[i] = float32(random.NormFloat64())
	}
	const refinements = 2
	for pass := 0; ; pass++ {
		orthonormalise(mix)
		basis = Product(blas.NoTrans, blas.NoTrans, mix, centred)
		orthonormalise(basis)
		if pass == refinements {
			return basis
		}
		mix = Product(blas.NoTrans, blas.Trans, basis, centred)
	}
}

// orthonormalise is Gram–Schmidt, done twice against rounding. A row that adds nothing becomes zero.
func orthonormalise(a blas32.General) {
	const leastNovelty = 1e-5
	overlaps := make([]float32, a.Rows)
	for i := range a.Rows {
		row, earlier := kernels.Row(a, i), kernels.Matrix(i, a.Cols, a.Data)
		solver.Normalise(row)
		for range 2 {
			solver.Must(kernels.Gemv(blas.NoTrans, 1, earlier, row, 0, overlaps[:i]))
			solver.Must(kernels.Gemv(blas.Trans, -1, earlier, overlaps[:i], 1, row))
		}
		if solver.Normalise(row) < leastNovelty {
			clear(row)
		}
	}
}

// leastVariance keeps samples that are all alike from being magnified without bound.
const leastVariance = 1e-9

// floor returns ridge times the mean variance of a coordinate.
func (p *Principal) floor(ridge float32) float32 {
	return ridge*p.Total/float32(len(p.Mean)) + leastVariance
}

// Standardised returns the projection whose coordinates each have about unit variance. ridge, a share
// of the samples' mean variance, is added to each variance first.
func (p *Principal) Standardised(ridge float32) solver.Projection {
	axes := kernels.Matrix(p.Axes.Rows, p.Axes.Cols, slices.Clone(p.Axes.Data))
	for k, variance := range p.Variances {
		kernels.Scale(inverseRoot(variance+p.floor(ridge)), kernels.Row(axes, k))
	}
	return solver.Projection{Mean: p.Mean, Axes: axes}
}

// Whitening returns the symmetric matrix (covariance + ridge)^-½, which evens out the variances and leaves
// a picture a picture (ZCA). ridge is as for Standardised. Axes not kept count as the last one kept.
func (p *Principal) Whitening(ridge float32) blas32.General {
	n := len(p.Mean)
	rest := inverseRoot(p.Variances[len(p.Variances)-1] + p.floor(ridge))
	gains := make([]float32, len(p.Variances))
	for k, variance := range p.Variances {
		gains[k] = rest - inverseRoot(variance+p.floor(ridge))
	}
	whitening := kernels.NewMatrix(n, n)
	solver.Must(kernels.Gram(blas.Trans, p.Axes, gains, whitening))
	kernels.Scale(-1, whitening.Data)
	for i := range n {
		kernels.Row(whitening, i)[i] += rest
	}
	return whitening
}
