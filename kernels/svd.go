package kernels

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"
)

// ErrNotFinite reports a NaN or an infinity where a factorisation needs numbers.
var ErrNotFinite = errors.New("kernels: the matrix is not finite")

const (
	// workingSize is what the largest entry is scaled to, so that fourth powers stay in range.
	workingSize = 1 << 16
	// negligible is the squared length under which a scaled vector is only rounding error.
	negligible = (5e-7 * workingSize) * (5e-7 * workingSize)
	// sweepLimit bounds the work. Sweeps converge quadratically, so about ten are enough.
	sweepLimit = 60
)

// SVD is the thin singular value decomposition a = Utᵀ·diag(S)·Vt of small
// matrices of one shape, and the memory to compute it.
//
// It works by one-sided Jacobi rotations of the rows of a, or of its columns
// if those are fewer. The rotations, applied to an identity matrix, give the
// short singular vectors. The rotated rows, scaled, are the long ones.
type SVD struct {
	// The rows of Ut and Vt are the left and right singular vectors. They are
	// orthonormal even if a is not of full rank.
	Ut, Vt blas32.General
	// S holds the singular values, largest first.
	S []float32
	// Tolerance is about the largest cosine that is left between two singular
	// vectors. It starts at 3e-6, near the least that float32 allows. More is faster.
	Tolerance float32

	long, short blas32.General // Vt and Ut, or Ut and Vt for a tall matrix
	orientation blas.Transpose // makes the matrix wide
	factored    bool

	// Each row of vectors is a long vector, and from shortAt on a short one.
	vectors blas32.General
	shortAt int

	// The vectors as the sweeps store them, and the sweeps' scratch memory.
	quads, records, nextRecords []float32
	quadStride                  int

	longs, shorts             []float32 // squared lengths
	longFactors, shortFactors []float32 // reciprocal lengths, in order
	keys                      []uint64  // a squared singular value, and an index to break ties
	order                     []int
	zeros                     []float32
	coverage                  []float32 // how much of each axis the long vectors span
}

// NewSVD makes room to factor matrices of rows × cols.
func NewSVD(rows, cols int) *SVD {
	rows, cols = max(rows, 0), max(cols, 0)
	n, length := min(rows, cols), max(rows, cols)
	d := &SVD{Ut: NewMatrix(n, rows), Vt: NewMatrix(n, cols), S: make([]float32, n), Tolerance: 3e-6}
	d.long, d.short, d.orientation = d.Vt, d.Ut, blas.NoTrans
	if rows > cols {
		d.long, d.short, d.orientation = d.Ut, d.Vt, blas.Trans
	}
	rowUnit := 8
	if n <= 2*quadWidth {
		rowUnit = 4
	}
	d.shortAt = roundUp(length, rowUnit)
	d.vectors = NewMatrix(roundUp(n, 2*quadWidth), d.shortAt+roundUp(n, rowUnit))
	d.quadStride = quadWidth*d.vectors.Cols + cacheLine // The padding spreads the quads over the cache.
	d.quads = aligned(make([]float32, d.vectors.Rows/quadWidth*d.quadStride+cacheLine))
	d.records, d.nextRecords = newRecords(d.vectors.Rows/8), newRecords(d.vectors.Rows/8)
	d.longs, d.shorts, d.order = make([]float32, n), make([]float32, n), make([]int, n)
	d.keys, d.longFactors, d.shortFactors = make([]uint64, n), make([]float32, n), make([]float32, n)
	d.zeros, d.coverage = make([]float32, length), make([]float32, length)
	return d
}

// Factor decomposes a, which it leaves unchanged.
func (d *SVD) Factor(a blas32.General) error {
	d.Forget()
	return d.Refactor(a)
}

// Forget makes the next [SVD.Refactor] start afresh.
func (d *SVD) Forget() { d.factored = false }

// Refactor is Factor, starting from the last decomposition, which must be as it
// was left. It is faster if a has changed little. Rounding errors carry over,
// so call Factor now and then.
func (d *SVD) Refactor(a blas32.General) error {
	if !wellFormed(&a) || a.Rows != d.Ut.Cols || a.Cols != d.Vt.Cols {
		return shapeError("SVD", a)
	}
	if len(d.S) == 0 {
		return nil
	}
	scale := workingSize / max(largestEntry(&a), 1e-30)
	d.load(&a, scale)
	d.orthogonalise()
	d.factored = d.unload(1 / scale)
	if !d.factored {
		return ErrNotFinite
	}
	return nil
}

func largestEntry(a *blas32.General) float32 {
	if a.Stride == a.Cols {
		return largest(a.Data[:a.Rows*a.Cols])
	}
	var top float32
	for i := range a.Rows {
		top = max(top, largest(Row(*a, i)))
	}
	return top
}

// load fills vectors with short·a beside short, where short is the identity for a fresh start.
func (d *SVD) load(a *blas32.General, scale float32) {
	n, stride, data := len(d.S), d.vectors.Stride, d.vectors.Data
	if !d.factored {
		clear(data)
		clear(d.short.Data)
		for i := range n {
			d.short.Data[i*n+i] = 1
		}
	}
	if d.orientation == blas.NoTrans {
		multiply(d.short.Data, a.Data, data, n, a.Cols, n, n, a.Stride, stride, scale, 0)
	} else {
		transpose(d.long.Data, a.Data, a.Rows, n, a.Rows, a.Stride)
		multiply(d.short.Data, d.long.Data, data, n, a.Rows, n, n, a.Rows, stride, scale, 0)
	}
	copyRows(data[d.shortAt:], d.short.Data, n, n, stride, n)
}

func (d *SVD) orthogonalise() {
	height, quads := d.vectors.Cols, d.vectors.Rows/quadWidth
	for q := range quads {
		transposeBlocks(d.quads[q*d.quadStride:], d.vectors.Data[q*quadWidth*height:], quadWidth, height, quadWidth, height)
	}
	for range sweepLimit {
		var cosine, sine float32
		if quads == 2 {
			cosine, sine = sweepBlock(d.quads, d.quadStride, d.shortAt, height-d.shortAt, negligible)
		} else {
			cosine, sine = sweep(d.quads, d.records, d.nextRecords, quads/2, d.quadStride, d.shortAt, height-d.shortAt, negligible)
		}
		// A sweep leaves only what its later rotations mixed back into its earlier pairs.
		if !(cosine*max(cosine, sine) > d.Tolerance*d.Tolerance) {
			break
		}
	}
	for q := range quads {
		transposeBlocks(d.vectors.Data[q*quadWidth*height:], d.quads[q*d.quadStride:], height, quadWidth, height, quadWidth)
	}
}

// unload sorts and normalises the vectors, and reports whether they are finite.
func (d *SVD) unload(scale float32) bool {
	n, stride, data := len(d.S), d.vectors.Stride, d.vectors.Data
	rowDistances(d.longs, data, d.zeros, stride)
	rowDistances(d.shorts, data[d.shortAt:], d.zeros[:n], stride)
	var total float32
	for i, long := range d.longs {
		square := long / d.shorts[i] // The division undoes any drift in the rotations' scale.
		d.keys[i] = uint64(math.Float32bits(square))<<32 | uint64(i)
		total += square
	}
	if !(total <= math.MaxFloat32) {
		return false
	}
	d.sort()
	rank := n
	for k, i := range d.order {
		long, short := sqrt(d.longs[i]), 1/sqrt(d.shorts[i])
		d.S[k] = long * short * scale
		if d.longs[i] <= negligible {
			rank, long = min(rank, k), 1
		}
		d.longFactors[k], d.shortFactors[k] = 1/long, short
	}
	gatherRows(d.long.Data, data, d.zeros, d.longFactors, d.order, d.long.Stride, stride)
	gatherRows(d.short.Data, data[d.shortAt:], d.zeros[:n], d.shortFactors, d.order, n, stride)
	if rank < n {
		d.complete(rank)
	}
	return d.S[0] <= math.MaxFloat32
}

// sort orders the vectors by their keys, largest first. It counts places,
// since the branches of a real sort would be mispredicted.
func (d *SVD) sort() {
	keys := d.keys
	for i, key := range keys {
		var place uint64
		for _, other := range keys {
			place += (key - other) >> 63
		}
		d.order[place] = i
	}
}

// complete makes the long vectors from rank on, which are too short to trust, orthonormal to the
// others. Each keeps what direction it has, since a polar factor depends on even the smallest.
func (d *SVD) complete(rank int) {
	clear(d.coverage)
	for k := range d.long.Rows {
		row := Row(d.long, k)
		if k >= rank && !d.renew(k) {
			clear(row)
			row[indexOfLeast(d.coverage)] = 1
			d.renew(k)
		}
		for j, v := range row {
			d.coverage[j] += v * v
		}
	}
}

// renew makes a long vector orthonormal to the earlier ones, unless next to nothing of it is new.
func (d *SVD) renew(k int) bool {
	row := Row(d.long, k)
	before := Dot(row, row)
	for range 2 { // Once is not enough in float32.
		for earlier := range k {
			Axpy(-Dot(row, Row(d.long, earlier)), Row(d.long, earlier), row)
		}
	}
	after := Dot(row, row)
	if after <= max(1e-8*before, 1e-20) {
		return false
	}
	Scale(1/sqrt(after), row)
	return true
}

func indexOfLeast(x []float32) int {
	least := 0
	for i, v := range x {
		if v < x[least] {
			least = i
		}
	}
	return least
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }
