package solver

import (
	"errors"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"

	"glimpse/kernels"
)

const (
	// distanceFloor is the least distance to an atom, as a share of the mean. Much less breaks float32.
	distanceFloor = 1e-4
	// sameFace is the squared distance under which two faces differ only by rounding.
	sameFace = 1e-13
	// traceLimit keeps the I of I + SᵀS from being rounded away.
	traceLimit = 4e6
)

var errNoAtoms = errors.New("solver: every atom is left out")

// blender is the x step of LCSOPR. For one face and many targets t, it solves
//
//	minimise ‖t − Σ xᵢAᵢ‖² + τ Σ (dᵢxᵢ)²,  with Σ xᵢ = 1.
//
// Let wᵢ = 1/(τdᵢ²), m be the mean of the atoms weighted by w, and S have the
// rows √wᵢ·(Aᵢ − m). Then xᵢ = wᵢ/Σw + √wᵢ·zᵢ and Σ xᵢAᵢ = m + Sᵀz, where
//
//	z = S·(I + SᵀS)⁻¹·(t − m) = (I + SSᵀ)⁻¹·S·(t − m).
//
// Whichever of the two systems is smaller is factored once.
type blender struct {
	atoms blas32.General
	ridge float32 // τ
	limit int     // on the number of atoms

	distances []float32
	indices   []int
	chosen    []int
	roots     []float32 // √w
	mean      []float32
	spread    blas32.General // S

	// system has room for the smaller system and an identity beside it, which becomes inverseRoot.
	system      []float32
	inverseRoot blas32.General // R, where RᵀR is the system's inverse

	offset, half, z []float32
}

func newBlender(atoms blas32.General, limit int, ridge float32) *blender {
	if limit == 0 || limit > atoms.Rows {
		limit = atoms.Rows
	}
	size := min(limit, atoms.Cols)
	spread := kernels.NewMatrix(limit, atoms.Cols)
	if atoms.Cols%256 == 0 { // Rows a power of two apart would compete for a few sets of the cache.
		spread = kernels.NewMatrix(limit, atoms.Cols+16)
		spread.Cols = atoms.Cols
	}
	return &blender{
		atoms: atoms, ridge: ridge, limit: limit,
		distances: make([]float32, atoms.Rows), indices: make([]int, atoms.Rows),
		roots: make([]float32, limit), mean: make([]float32, atoms.Cols), spread: spread,
		system: make([]float32, 2*size*size),
		offset: make([]float32, atoms.Cols), half: make([]float32, size), z: make([]float32, limit),
	}
}

// choose picks the atoms to use and weighs them. It returns an atom that equals face, or -1.
func (b *blender) choose(face []float32, skip []bool) (int, error) {
	Must(kernels.SquaredDistances(b.atoms, face, b.distances))
	b.chosen = nearest(b.indices, b.distances, skip, b.limit)
	if len(b.chosen) == 0 {
		return -1, errNoAtoms
	}
	b.roots, b.z, b.spread.Rows = b.roots[:len(b.chosen)], b.z[:len(b.chosen)], len(b.chosen)
	roots, distances := b.roots, b.distances
	var sum float32
	for i, atom := range b.chosen {
		if roots[i] = distances[atom]; roots[i] < sameFace {
			return atom, nil
		}
		sum += roots[i]
	}
	if !finite(sum) {
		return -1, kernels.ErrNotFinite
	}
	floor, scale := distanceFloor*sum/float32(len(b.chosen)), 1/sqrt(b.ridge)
	for i, distance := range roots {
		if distance < floor { // Quicker than max, which must mind NaNs.
			distance = floor
		}
		roots[i] = scale / distance
	}
	return -1, nil
}

func (b *blender) byPixels() bool { return b.spread.Cols <= b.spread.Rows }

// factor builds and factors the system. If τ is too small for float32, it raises τ.
func (b *blender) factor() error {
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

// solve sets fit to the best blend for target.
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

// code writes the chosen atoms' weights in the last blend.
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
