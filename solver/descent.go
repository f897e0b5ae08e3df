package solver

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"

	"glimpse/kernels"
)

// descent is the xStep by conjugate gradients, which reads each atom once a step and builds no system.
// Its preconditioner is the system's diagonal, with every atom taken to be as long as the face.
// Each direction sums to zero, so x goes on summing to 1.
type descent struct {
	*neighbourhood
	steps   int
	started bool
	// gaps holds each chosen atom less the face. Side by side, they stream from the cache far faster.
	gaps blas32.General
	face []float32

	// These have a number for each chosen atom. shares is the preconditioner, scaled to sum to 1.
	ones, penalties, shares, x, slopes, pushes, direction []float32
	// These are blends of the gaps: by shares, by x, by pushes and by direction.
	mean, fit, pull, heading []float32
	miss                     []float32
}

func newDescent(near *neighbourhood, steps int) *descent {
	d := &descent{neighbourhood: near, steps: steps, gaps: kernels.NewMatrix(near.limit, near.atoms.Cols)}
	for _, v := range []*[]float32{&d.ones, &d.penalties, &d.shares, &d.x, &d.slopes, &d.pushes, &d.direction} {
		*v = make([]float32, near.limit)
	}
	for _, v := range []*[]float32{&d.mean, &d.fit, &d.pull, &d.heading, &d.miss} {
		*v = make([]float32, near.atoms.Cols)
	}
	for i := range d.ones {
		d.ones[i] = 1
	}
	return d
}

func (d *descent) begin(face []float32) error {
	n, energy := len(d.chosen), kernels.Dot(face, face)
	var total float32
	for i, root := range d.roots {
		d.penalties[i] = 1 / (root * root)
		d.shares[i] = 1 / (d.penalties[i] + energy)
		total += d.shares[i]
	}
	if !finite(total) || !finite(1/total) {
		return kernels.ErrNotFinite
	}
	d.face, d.started, d.gaps.Rows = face, false, n
	kernels.Scale(1/total, d.shares[:n])
	Must(kernels.Gather(d.gaps, d.atoms, d.chosen, face, d.ones[:n]))
	Must(kernels.Gemv(blas.Trans, 1, d.gaps, d.shares[:n], 0, d.mean))
	copy(d.x, d.shares)
	copy(d.fit, d.mean)
	return nil
}

func (d *descent) solve(target, fit []float32) {
	steps := d.steps
	if d.started { // The target has hardly moved.
		steps = (steps + 3) / 4
	}
	d.started = true
	clear(d.direction)
	clear(d.heading)
	var last float32
	for range steps {
		steepness := d.survey(target)
		if !(steepness > 0) {
			break
		}
		var momentum float32
		if last > 0 {
			momentum = steepness / last
		}
		d.advance(momentum)
		last = steepness
	}
	kernels.Combine(fit, 1, d.face, 1, d.fit)
}

// survey sets slopes, the way downhill that keeps the sum of x, and pushes, the same preconditioned.
// It returns their product, or zero once they are only rounding.
func (d *descent) survey(target []float32) float32 {
	kernels.Combine(d.miss, 1, target, -1, d.face)
	kernels.Axpy(-1, d.fit, d.miss)
	// The slopes' mean is known beforehand, so a block of atoms serves both products while it is in the first cache.
	level := kernels.Dot(d.mean, d.miss)
	for i := range d.chosen {
		level -= d.shares[i] * d.penalties[i] * d.x[i]
	}
	clear(d.pull)
	const blockRows = 8
	n := d.gaps.Rows
	for from := 0; from < n; from += blockRows {
		to := min(from+blockRows, n)
		block := kernels.Matrix(to-from, d.gaps.Cols, d.gaps.Data[from*d.gaps.Cols:to*d.gaps.Cols])
		Must(kernels.Gemv(blas.NoTrans, 1, block, d.miss, 0, d.slopes[from:to]))
		for i := from; i < to; i++ {
			d.slopes[i] -= d.penalties[i]*d.x[i] + level
			d.pushes[i] = d.shares[i] * d.slopes[i]
		}
		Must(kernels.Gemv(blas.Trans, 1, block, d.pushes[from:to], 1, d.pull))
	}
	const rounding = 1e-11
	steepness := kernels.Dot(d.slopes[:n], d.pushes[:n])
	if steepness < rounding*level*level {
		return 0
	}
	return steepness
}

// advance turns the direction downhill, and moves x to the lowest point along it.
func (d *descent) advance(momentum float32) {
	n := d.gaps.Rows
	direction := d.direction[:n]
	kernels.Combine(direction, momentum, direction, 1, d.pushes[:n])
	kernels.Combine(d.heading, momentum, d.heading, 1, d.pull)
	// The direction sums to zero but for rounding, which a long step would blow up.
	excess := kernels.Dot(direction, d.ones[:n])
	kernels.Axpy(-excess, d.shares[:n], direction)
	kernels.Axpy(-excess, d.mean, d.heading)
	curvature := kernels.Dot(d.heading, d.heading)
	for i, v := range direction {
		curvature += d.penalties[i] * v * v
	}
	if length := kernels.Dot(d.slopes[:n], direction) / curvature; finite(length) {
		kernels.Axpy(length, direction, d.x[:n])
		kernels.Axpy(length, d.heading, d.fit)
	}
}

func (d *descent) code(x []float32) {
	for i, atom := range d.chosen {
		x[atom] = d.x[i]
	}
}
