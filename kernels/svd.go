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
	// tolerance bounds the cosine that is left between two singular vectors.
	tolerance = 3e-6
	// sweepLimit is several times what any finite matrix has been seen to need.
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

	long, short blas32.General // Vt and Ut, or Ut and Vt for a tall matrix
	orientation blas.Transpose // makes the matrix wide
	factored    bool

	// Each row of vectors is a long vector, and from shortAt on a short one.
	vectors         blas32.General
	shortAt         int
	quads, angles   []float32
	quadStride      int
	longs, shorts   []float32 // squared lengths
	order           []int
	zeros, coverage []float32
}

// NewSVD makes room to factor matrices of rows × cols.
func NewSVD(rows, cols int) *SVD {
	rows, cols = max(rows, 0), max(cols, 0)
	n, length := min(rows, cols), max(rows, cols)
	d := &SVD{Ut: NewMatrix(n, rows), Vt: NewMatrix(n, cols), S: make([]float32, n)}
	d.long, d.short, d.orientation = d.Vt, d.Ut, blas.NoTrans
	if rows > cols {
		d.long, d.short, d.orientation = d.Ut, d.Vt, blas.Trans
	}
	d.shortAt = roundUp(length, 4)
	d.vectors = NewMatrix(roundUp(n, 2*quadWidth), d.shortAt+roundUp(n, 4))
	d.quadStride = quadWidth*d.vectors.Cols + cacheLine // The padding spreads the quads over the cache.
	d.quads = aligned(make([]float32, d.vectors.Rows/quadWidth*d.quadStride+cacheLine))
	d.angles = aligned(make([]float32, (d.vectors.Rows/quadWidth+1)*cacheLine))
	d.longs, d.shorts, d.order = make([]float32, n), make([]float32, n), make([]int, n)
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

// Refactor is Factor, starting from the last decomposition. It is faster if a
// has changed little. Rounding errors carry over, so call Factor now and then.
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
	clear(data)
	if !d.factored {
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
	for i := range n {
		copy(data[i*stride+d.shortAt:], Row(d.short, i))
	}
}

func (d *SVD) orthogonalise() {
	height, quads := d.vectors.Cols, d.vectors.Rows/quadWidth
	for q := range quads {
		transposeBlocks(d.quads[q*d.quadStride:], d.vectors.Data[q*quadWidth*height:], quadWidth, height, quadWidth, height)
	}
	for range sweepLimit {
		var cosine, sine float32
		if quads == 2 {
			cosine, sine = sweepBlock(d.quads, d.quadStride, d.shortAt, height, negligible)
		} else {
			cosine, sine = sweep(d.quads, d.angles, quads/2, d.quadStride, d.shortAt, height, negligible)
		}
		// A sweep leaves only what its later rotations mixed back into its earlier pairs.
		if !(cosine*max(cosine, sine) > tolerance*tolerance) {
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
		d.S[i] = long / d.shorts[i] // The division undoes any drift in the rotations' scale.
		total += d.S[i]
	}
	if !(total <= math.MaxFloat32) {
		return false
	}
	rank := n
	sortedOrder(d.order, d.S)
	for k, i := range d.order {
		long, short := sqrt(d.longs[i]), sqrt(d.shorts[i])
		d.S[k] = long / short * scale
		if d.longs[i] <= negligible {
			rank, long = min(rank, k), 1
		}
		scaleTo(Row(d.long, k), data[i*stride:], 1/long)
		scaleTo(Row(d.short, k), data[i*stride+d.shortAt:], 1/short)
	}
	if rank < n {
		d.complete(rank)
	}
	return d.S[0] <= math.MaxFloat32
}

// sortedOrder lists the indices of values, which are not negative, largest first.
// It counts places, since a sort's branches would be mispredicted.
func sortedOrder(order []int, values []float32) {
	for i, value := range values {
		place, bits := 0, int32(math.Float32bits(value))
		for _, earlier := range values[:i] {
			place += int(uint32(bits-1-int32(math.Float32bits(earlier))) >> 31)
		}
		for _, later := range values[i+1:] {
			place += int(uint32(bits-int32(math.Float32bits(later))) >> 31)
		}
		order[place] = i
	}
}

// complete replaces the long vectors from rank on with an orthonormal basis of what the others leave.
func (d *SVD) complete(rank int) {
	clear(d.coverage)
	for k := range d.long.Rows {
		row := Row(d.long, k)
		if k >= rank {
			clear(row)
			row[indexOfLeast(d.coverage)] = 1
			for range 2 { // Once is not enough in float32.
				for earlier := range k {
					Axpy(-Dot(row, Row(d.long, earlier)), Row(d.long, earlier), row)
				}
			}
			Scale(1/sqrt(Dot(row, row)), row)
		}
		for j, v := range row {
			d.coverage[j] += v * v
		}
	}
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
