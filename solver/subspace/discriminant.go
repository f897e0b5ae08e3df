package subspace

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"

	"glimpse/kernels"
	"glimpse/solver"
)

// Classes is samples of several classes, reduced to what linear discriminant analysis needs.
type Classes struct {
	// Means holds one row a class.
	Means blas32.General
	// within is the scatter about the means, and solved holds within⁻¹·mean for each class.
	within, solved blas32.General
}

// NewClasses takes the means, and the sum over all samples of (x − mean)(x − mean)ᵀ, which it keeps.
// ridge, a share of the mean variance, is added to every variance.
func NewClasses(means, within blas32.General, ridge float32) (*Classes, error) {
	trace := float32(1e-6)
	for i := range within.Rows {
		trace += kernels.Row(within, i)[i]
	}
	for i := range within.Rows {
		kernels.Row(within, i)[i] += ridge * trace / float32(within.Rows)
	}
	factor := kernels.Matrix(within.Rows, within.Cols, slices.Clone(within.Data))
	if err := kernels.Cholesky(factor); err != nil {
		return nil, err
	}
	solved := kernels.Matrix(means.Rows, means.Cols, slices.Clone(means.Data))
	for i := range solved.Rows {
		if err := kernels.CholeskySolve(factor, kernels.Row(solved, i)); err != nil {
			return nil, err
		}
	}
	return &Classes{Means: means, within: within, solved: solved}, nil
}

// Whitening returns axes along which the scatter within classes is the same in every direction.
func (c *Classes) Whitening() (blas32.General, error) { return whitening(c.within) }

// Discriminant returns up to count axes that span the differences between the chosen classes, at
// least two, and along which the scatter within classes is the same in every direction.
func (c *Classes) Discriminant(chosen []int, count int) (blas32.General, error) {
	count = min(count, len(chosen)-1)
	// Each axis is a blend of solved means whose weights sum to zero. Where the axes cannot span
	// all the classes, subspace iteration turns them to the widest differences.
	blends := kernels.NewMatrix(count, c.Means.Rows)
	random := rand.New(rand.NewPCG(1, 1))
	for i := range count {
		for j, class := range chosen {
			if count < len(chosen)-1 {
				kernels.Row(blends, i)[class] = float32(random.NormFloat64())
			} else if i == j {
				kernels.Row(blends, i)[class] = 1
			}
		}
	}
	const iterations = 3
	weights := make([]float32, len(chosen))
	for iteration := 1; ; iteration++ {
		for i := range blends.Rows {
			row := kernels.Row(blends, i)
			for j, class := range chosen {
				weights[j] = row[class]
			}
			solver.Centre(weights)
			clear(row)
			for j, class := range chosen {
				row[class] = weights[j]
			}
		}
		axes := Product(blas.NoTrans, blas.NoTrans, blends, c.solved)
		differences := Product(blas.NoTrans, blas.NoTrans, blends, c.Means)
		even, err := whitening(Product(blas.NoTrans, blas.Trans, axes, differences))
		if err != nil {
			return axes, err
		}
		axes = Product(blas.NoTrans, blas.NoTrans, even, axes)
		if count == len(chosen)-1 || iteration == iterations {
			return axes, nil
		}
		blends = Product(blas.NoTrans, blas.Trans, axes, c.Means)
	}
}

// whitening returns the eigenvectors of a symmetric matrix over the roots of their eigenvalues.
// Those of eigenvalues that are lost in rounding come out as zero.
func whitening(symmetric blas32.General) (blas32.General, error) {
	values, vectors, err := eigen(symmetric)
	for i, value := range values {
		var scale float32
		if value > 1e-5*values[0] {
			scale = inverseRoot(value)
		}
		kernels.Scale(scale, kernels.Row(vectors, i))
	}
	return vectors, err
}

// Flatten turns the axes to where the chosen classes' means vary most, and divides each by that
// variance to the given power. At 0.5 every axis separates the classes equally.
func (c *Classes) Flatten(axes blas32.General, chosen []int, power float64) (blas32.General, error) {
	all := Product(blas.NoTrans, blas.Trans, c.Means, axes)
	means := kernels.NewMatrix(len(chosen), axes.Rows)
	for i, class := range chosen {
		copy(kernels.Row(means, i), kernels.Row(all, class))
	}
	centred, _, err := Centre(means)
	if err != nil {
		return axes, err
	}
	variances, turn, err := eigen(covariance(centred, centred))
	for i, variance := range variances {
		// The floor keeps the difference between two copies of one class from being blown up.
		share := float64(variance/(variances[0]+1e-12)) + 0.01
		kernels.Scale(float32(math.Pow(share, -power)), kernels.Row(turn, i))
	}
	if err != nil {
		return axes, err
	}
	return Product(blas.NoTrans, blas.NoTrans, turn, axes), nil
}
