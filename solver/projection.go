package solver

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"

	"glimpse/kernels"
)

// Projection gives a point's coordinates along some axes through a mean. Package subspace fits them.
type Projection struct {
	Mean []float32
	// Axes holds one axis a row.
	Axes blas32.General
}

// Project sets coordinates = Axes·(x − Mean), and leaves x − Mean in x.
func (p *Projection) Project(coordinates, x []float32) error {
	if err := checkLength("the point", len(x), len(p.Mean)); err != nil {
		return err
	}
	kernels.Axpy(-1, p.Mean, x)
	return kernels.Gemv(blas.NoTrans, 1, p.Axes, x, 0, coordinates)
}

// Rebuild sets x = Mean + Axesᵀ·coordinates, which undoes Project if the axes are orthonormal.
func (p *Projection) Rebuild(x, coordinates []float32) error {
	if err := checkLength("the point", len(x), len(p.Mean)); err != nil {
		return err
	}
	copy(x, p.Mean)
	return kernels.Gemv(blas.Trans, 1, p.Axes, coordinates, 1, x)
}
