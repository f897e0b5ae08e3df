package solver

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"

	"glimpse/kernels"
)

// traceLimit keeps the I of I + SᵀS from being rounded away.
const traceLimit = 4e6

// blender is the exact xStep.
//
// Let wᵢ = 1/(τdᵢ²), m be the mean of the atoms weighted by w, and S have the
// rows √wᵢ·(Aᵢ − m). Then xᵢ = wᵢ/Σw + √wᵢ·zᵢ and Σ xᵢAᵢ = m + Sᵀz, where
//
//	z = S·(I + SᵀS)⁻¹·(t − m) = (I + SSᵀ)⁻¹·S·(t − m).
//
// Whichever of the two systems is smaller is factored once.
type blender struct {
	*neighbourhood

	mean   []float32
	spread blas32.General // S

	// system has room for the smaller system and an identity beside it, which becomes inverseRoot.
	system      []float32
	inverseRoot blas32.General // R, where RᵀR is the system's inverse

	offset, half, z []float32
}

func newBlender(near *neighbourhood) *blender {
	atoms, limit := near.atoms, near.limit
	size := min(limit, atoms.Cols)
	spread := kernels.NewMatrix(limit, atoms.Cols)
	if atoms.Cols%256 == 0 { // Rows a power of two apart would compete for a few sets of the cache.
		spread = kernels.NewMatrix(limit, atoms.Cols+16)
		spread.Cols = atoms.Cols
	}
	return &blender{
		neighbourhood: near, mean: make([]float32, atoms.Cols), spread: spread,
		system: make([]float32, 2*size*size),
		offset: make([]float32, atoms.Cols), half: make([]float32, size), z: make([]float32, limit),
	}
}

func (b *blender) byPixels() bool { return b.spread.Cols <= b.spread.Rows }

// begin builds and factors the system. If τ is too small for float32, it raises τ.
func (b *blender) begin([]float32) error {
	b.z, b.spread.Rows = b.z[:len(b.chosen)], len(b.chosen)
	b.centre()
	size, along := b.spread.Rows, blas.NoTrans
	if b.byPixels() {
		size, along = b.spread.Cols, blas.Trans
	}
	both := kernels.Matrix(size, 2*size, b.system[:2*size*size])
	gram := blas32.General{Rows: size, Cols: size, Stride: both.Stride, Data: both.Data}
	b.half, b.inverseRoot = b.half[:size], gram
	b.inverseRoot.Data = both.Data[size:]
	for {
		Must(kernels.Gram(along, b.spread, nil, gram))
		var trace float32
		for i := range size {
			row := kernels.Row(both, i)
			trace += row[i]
			clear(row[size:])
			row[i], row[size+i] = row[i]+1, 1
		}
		if !finite(trace) {
			return kernels.ErrNotFinite
		}
		if trace <= traceLimit && kernels.Cholesky(both) == nil {
			return nil
		}
		damping := sqrt(min(0.9*traceLimit/trace, 0.5))
		kernels.Scale(damping, b.roots)
		kernels.Scale(damping, b.spread.Data[:b.spread.Rows*b.spread.Stride])
	}
}

// centre sets mean and spread.
func (b *blender) centre() {
	weights, total := b.distances, kernels.Dot(b.roots, b.roots)
	clear(weights)
	for i, atom := range b.chosen {
		weights[atom] = b.roots[i] * b.roots[i]
	}
	if 2*len(b.chosen) > b.atoms.Rows {
		Must(kernels.Gemv(blas.Trans, 1/total, b.atoms, weights, 0, b.mean))
	} else {
		clear(b.mean)
		Blend(b.mean, b.atoms, weights)
		kernels.Scale(1/total, b.mean)
	}
	Must(kernels.Gather(b.spread, b.atoms, b.chosen, b.mean, b.roots))
}

func (b *blender) solve(target, fit []float32) {
	kernels.Combine(b.offset, 1, target, -1, b.mean)
	if b.byPixels() { // The solution is what the blend leaves of the target, so z can wait.
		b.divide(b.offset)
		kernels.Combine(fit, 1, target, -1, b.offset)
		return
	}
	Must(kernels.Gemv(blas.NoTrans, 1, b.spread, b.offset, 0, b.z))
	b.divide(b.z)
	copy(fit, b.mean)
	Must(kernels.Gemv(blas.Trans, 1, b.spread, b.z, 1, fit))
}

// divide multiplies v by the inverse of the system. Two products are quicker than two substitutions.
func (b *blender) divide(v []float32) {
	Must(kernels.Gemv(blas.NoTrans, 1, b.inverseRoot, v, 0, b.half))
	Must(kernels.Gemv(blas.Trans, 1, b.inverseRoot, b.half, 0, v))
}

func (b *blender) code(x []float32) {
	if b.byPixels() {
		Must(kernels.Gemv(blas.NoTrans, 1, b.spread, b.offset, 0, b.z))
	}
	// Σ √wᵢzᵢ is zero but for rounding, which this takes out.
	share := (1 - kernels.Dot(b.roots, b.z)) / kernels.Dot(b.roots, b.roots)
	for i, atom := range b.chosen {
		x[atom] = b.roots[i] * (b.roots[i]*share + b.z[i])
	}
}
