package solver

import (
	"cmp"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"

	"glimpse/kernels"
)

// Embedder does neighbour embedding: it writes a point as a blend of its k nearest known points, with
// weights that sum to 1. The same weights then blend those points' partners in another space.
// It serves one goroutine, and does not allocate.
type Embedder struct {
	points, offsets blas32.General
	ridge           float32
	indices         []int
	distances       []float32
	gram, solution  []float32
}

// NewEmbedder keeps points, one a row. ridge, a share of the neighbours' mean squared distance, pulls
// the weights towards equality. With fewer than k points, all are used.
func NewEmbedder(points blas32.General, k int, ridge float32) (*Embedder, error) {
	if err := checkRows("points", points); err != nil {
		return nil, err
	}
	if k < 1 || !(ridge > 0) {
		return nil, fmt.Errorf("solver: k is %d and the ridge %g, and both must be above 0", k, ridge)
	}
	k = min(k, points.Rows)
	return &Embedder{
		points: points, offsets: kernels.NewMatrix(k, points.Cols), ridge: ridge,
		indices: make([]int, points.Rows), distances: make([]float32, points.Rows),
		gram: make([]float32, k*k), solution: make([]float32, k),
	}, nil
}

var errAllSkipped = errors.New("solver: every point is skipped")

// Embed sets one weight a point, all but k of them zero. Points that skip marks are left out. skip may be nil.
func (e *Embedder) Embed(weights, x []float32, skip []bool) error {
	n := e.points.Rows
	if err := cmp.Or(checkLength("weights", len(weights), n), checkSkip(skip, n),
		kernels.SquaredDistances(e.points, x, e.distances)); err != nil {
		return err
	}
	clear(weights)
	neighbours := nearest(e.indices, e.distances, skip, e.offsets.Rows)
	k := len(neighbours)
	if k == 0 {
		return errAllSkipped
	}
	offsets, gram, w := kernels.Matrix(k, len(x), e.offsets.Data), kernels.Matrix(k, k, e.gram), e.solution[:k]
	total := float32(1e-20)
	for i, point := range neighbours {
		copy(kernels.Row(offsets, i), kernels.Row(e.points, point))
		kernels.Axpy(-1, x, kernels.Row(offsets, i))
		total += e.distances[point]
	}
	if !finite(total) {
		return kernels.ErrNotFinite
	}
	kernels.Scale(sqrt(float32(k)/total), offsets.Data[:k*len(x)])
	Must(kernels.Gram(blas.NoTrans, offsets, nil, gram))
	for i := range k {
		kernels.Row(gram, i)[i] += e.ridge
		w[i] = 1
	}
	if err := kernels.Cholesky(gram); err != nil {
		return err
	}
	Must(kernels.CholeskySolve(gram, w))
	var sum float32
	for _, v := range w {
		sum += v
	}
	for i, point := range neighbours {
		weights[point] = w[i] / sum
	}
	return nil
}
