package solver

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/blas/blas32"

	"glimpse/kernels"
)

// MaxWeights is how many weights a Homotopy lets be nonzero. A path that needs more ends early, at
// the exact answer for a larger η.
const MaxWeights = 256

// Homotopy minimises ‖x − Bw‖² + η‖w‖₁ by following the answer, a broken line, from the η at which
// w is zero down to the one asked for. It serves one goroutine, and does not allocate.
type Homotopy struct {
	gram blas32.General
	// active lists the columns in use, and factor is the lower Cholesky factor of their Gram matrix.
	active []int
	factor blas32.General
	// closed marks the columns that may not join: active, skipped, or a blend of active ones.
	closed []bool
	// left is Bᵀ(x − Bw). A step of t adds t·direction to the active weights and takes t·fall from left.
	left, fall, direction []float32
}

// NewHomotopy prepares for problems whose BᵀB is gram, which it keeps and never changes.
func NewHomotopy(gram blas32.General) (*Homotopy, error) {
	if err := cmp.Or(checkRows("Gram rows", gram), checkLength("a Gram row", gram.Cols, gram.Rows)); err != nil {
		return nil, err
	}
	n, most := gram.Rows, min(gram.Rows, MaxWeights)
	return &Homotopy{
		gram: gram, active: make([]int, 0, most), factor: kernels.NewMatrix(most, most), closed: make([]bool, n),
		left: make([]float32, n), fall: make([]float32, n), direction: make([]float32, most),
	}, nil
}

// Solve sets w, given correlations = Bᵀx. Columns that skip marks get no weight. skip may be nil.
func (h *Homotopy) Solve(w, correlations []float32, eta float32, skip []bool) error {
	n := h.gram.Rows
	if err := cmp.Or(checkLength("w", len(w), n), checkLength("Bᵀx", len(correlations), n), checkSkip(skip, n)); err != nil {
		return err
	}
	if !(eta > 0) {
		return fmt.Errorf("solver: η is %g, and must be above 0", eta)
	}
	clear(w)
	if !finite(kernels.Dot(correlations, correlations)) {
		return kernels.ErrNotFinite
	}
	clear(h.closed)
	copy(h.closed, skip)
	copy(h.left, correlations)
	h.active = h.active[:0]
	// level is the size of every active column's correlation, and is η/2 at the end.
	level := max(slices.Max(h.left), -slices.Min(h.left))
	dropped := -1
	// Rounding could make a degenerate path cycle, so the steps are counted.
	for steps := 8 * cap(h.active); steps > 0 && level > eta/2; steps-- {
		h.aim()
		step, joining := h.nextJoin(level, level-eta/2, dropped)
		step, leaving := h.nextDrop(w, step)
		for k, column := range h.active {
			w[column] += step * h.direction[k]
		}
		kernels.Axpy(-step, h.fall, h.left)
		level -= step
		switch dropped = -1; {
		case leaving >= 0:
			dropped = h.active[leaving]
			h.drop(w, leaving)
		case joining < 0 || len(h.active) == cap(h.active):
			return nil
		default:
			h.join(joining)
		}
	}
	return nil
}

// aim finds the direction in which all active correlations shrink alike.
func (h *Homotopy) aim() {
	d := h.direction[:len(h.active)]
	for k, column := range h.active {
		d[k] = 1
		if h.left[column] < 0 {
			d[k] = -1
		}
	}
	h.forward(d)
	clear(h.fall)
	for k, column := range slices.Backward(h.active) {
		row := kernels.Row(h.factor, k)
		d[k] /= row[k]
		kernels.Axpy(-d[k], row[:k], d[:k])
		kernels.Axpy(d[k], kernels.Row(h.gram, column), h.fall)
	}
}

// forward replaces v with factor⁻¹·v.
func (h *Homotopy) forward(v []float32) {
	for k := range v {
		row := kernels.Row(h.factor, k)
		v[k] = (v[k] - kernels.Dot(row[:k], v[:k])) / row[k]
	}
}

// nextJoin shortens step to where an idle column's correlation meets ±level, and returns that column or −1.
// The column just dropped starts on one of those bounds, and may only meet the other.
func (h *Homotopy) nextJoin(level, step float32, dropped int) (shortened float32, column int) {
	column = -1
	for j, c := range h.left {
		if h.closed[j] {
			continue
		}
		if gap, rate := level-c, 1-h.fall[j]; gap < step*rate && rate > 0 && (j != dropped || c < 0) {
			step, column = max(gap/rate, 0), j
		}
		if gap, rate := level+c, 1+h.fall[j]; gap < step*rate && rate > 0 && (j != dropped || c > 0) {
			step, column = max(gap/rate, 0), j
		}
	}
	return step, column
}

// nextDrop shortens step to where a weight passes zero, and returns its place in active or −1.
func (h *Homotopy) nextDrop(w []float32, step float32) (shortened float32, place int) {
	place = -1
	for k, column := range h.active {
		if d := h.direction[k]; d*h.left[column] < 0 && -w[column]/d < step {
			step, place = max(-w[column]/d, 0), k
		}
	}
	return step, place
}

// join makes a column active, unless it adds nothing to those that are, as a duplicate does.
func (h *Homotopy) join(column int) {
	const leastNovelty = 1e-5
	k, products := len(h.active), kernels.Row(h.gram, column)
	row := kernels.Row(h.factor, k)
	for i, other := range h.active {
		row[i] = products[other]
	}
	h.forward(row[:k])
	h.closed[column] = true
	if novelty := products[column] - kernels.Dot(row[:k], row[:k]); novelty > leastNovelty*products[column] {
		row[k] = sqrt(novelty)
		h.active = append(h.active, column)
	}
}

// drop makes the column at a place in active idle, and factors the later ones again.
func (h *Homotopy) drop(w []float32, place int) {
	column, later := h.active[place], h.active[place+1:]
	w[column], h.closed[column] = 0, false
	h.active = h.active[:place]
	for _, column := range later {
		h.join(column)
	}
}
