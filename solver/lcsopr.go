// Package solver is the mathematics of low-resolution face recognition, with no files and no people.
//
// Its workspaces are made once, allocate nothing afterwards, and serve one
// goroutine at a time. Errors about shapes wrap [kernels.ErrShape].
package solver

import (
	"errors"
	"fmt"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"

	"glimpse/kernels"
)

// EncoderOptions chooses the problem that an [Encoder] solves. For a face y
// and atoms Aᵢ at squared distances dᵢ from it, LCSOPR (Gao et al. 2019) is
//
//	minimise over x and Q:  ‖yQ − Σ xᵢAᵢ‖∗ + λ Σ (dᵢxᵢ)²,  with QᵀQ = I and Σ xᵢ = 1.
type EncoderOptions struct {
	// Lambda is λ, which favours near atoms.
	Lambda float32
	// Mu is the penalty μ of the augmented Lagrangian. 30 suits faces of unit length.
	Mu float32
	// Iterations limits how often x is updated.
	Iterations int
	// Epsilon ends the iterations once no entry of yQ − Σ xᵢAᵢ − E is as large,
	// or with Frobenius, once no entry of yQ moves as much. Zero never does.
	Epsilon float32
	// Nearest is how many of the nearest atoms are used. Zero uses all.
	Nearest int
	// Steps, unless it is zero, finds x by so many steps of conjugate gradients, and each later x by a quarter
	// as many. That is not exact, but its time grows only in step with the atoms and the pixels.
	Steps int
	// FixedQ keeps Q = I, which is the ablation LCMR.
	FixedQ bool
	// Frobenius puts the squared Frobenius norm for the nuclear one, which is the ablation LCOPR. It has no use for Mu.
	Frobenius bool
}

// svdTolerance keeps codes within 1e-4 of float64's: the iterations correct most of what it leaves.
const svdTolerance = 1e-3

// Progress says how an encoding went.
type Progress struct {
	// Iterations is how often x was updated. It is 0 for a face that is an atom.
	Iterations int
	// WithError is how many of those updates saw an error term E that was not zero.
	WithError int
}

// xStep updates x over the atoms of a neighbourhood. For one face and many targets t, it solves
//
//	minimise ‖t − Σ xᵢAᵢ‖² + τ Σ (dᵢxᵢ)²,  with Σ xᵢ = 1.
type xStep interface {
	// begin prepares for a face whose atoms have been chosen.
	begin(face []float32) error
	// solve sets fit to the blend for target.
	solve(target, fit []float32)
	// code writes the chosen atoms' weights in the last blend.
	code(x []float32)
}

// Encoder writes faces as blends of atoms.
type Encoder struct {
	options EncoderOptions
	near    *neighbourhood
	blend   xStep

	// These have the shape of a face. The multiplier is the paper's Z/μ.
	turned, fit, noise, multiplier, target blas32.General

	correlation, rotation blas32.General
	turn, shrink          *kernels.SVD
}

// NewEncoder prepares to encode faces of rows × cols pixels. Each row of atoms
// is such a face. The atoms are not copied, and many encoders may share them.
func NewEncoder(atoms blas32.General, rows, cols int, options EncoderOptions) (*Encoder, error) {
	if err := errors.Join(checkRows("atoms", atoms), options.check()); err != nil {
		return nil, err
	}
	if rows < 1 || atoms.Cols%rows != 0 || atoms.Cols/rows != cols {
		return nil, fmt.Errorf("%w: atoms of %d pixels are not %d×%d", kernels.ErrShape, atoms.Cols, rows, cols)
	}
	ridge := options.Lambda
	if !options.Frobenius {
		ridge *= 2 / options.Mu
	}
	e := &Encoder{
		options: options, near: newNeighbourhood(atoms, options.Nearest, ridge),
		correlation: kernels.NewMatrix(cols, cols), rotation: kernels.NewMatrix(cols, cols),
		turn: kernels.NewSVD(cols, cols), shrink: kernels.NewSVD(rows, cols),
	}
	if options.Steps > 0 {
		e.blend = newDescent(e.near, options.Steps)
	} else {
		e.blend = newBlender(e.near)
	}
	e.turn.Tolerance, e.shrink.Tolerance = svdTolerance, svdTolerance
	for _, m := range []*blas32.General{&e.turned, &e.fit, &e.noise, &e.multiplier, &e.target} {
		*m = kernels.NewMatrix(rows, cols)
	}
	return e, nil
}

func (o EncoderOptions) check() error {
	positive := func(v float32) bool { return v > 0 && finite(v) }
	switch {
	case !positive(o.Lambda) || !o.Frobenius && !positive(o.Mu):
		return fmt.Errorf("solver: λ and μ must be positive, but are %g and %g", o.Lambda, o.Mu)
	case o.Iterations < 1:
		return fmt.Errorf("solver: an encoder needs at least one iteration, not %d", o.Iterations)
	case o.Nearest < 0 || o.Steps < 0 || !(o.Epsilon >= 0):
		return fmt.Errorf("solver: ε, the nearest atoms and the steps cannot be negative, but are %g, %d and %d", o.Epsilon, o.Nearest, o.Steps)
	}
	return nil
}

// Encode sets code, one weight an atom, to the blend that explains face. The
// weights sum to 1, and a face that is an atom gets that atom alone. Atoms
// that skip marks, if it is not nil, get no weight.
//
// The code depends only on the arguments, never on earlier calls.
func (e *Encoder) Encode(face []float32, skip []bool, code []float32) (Progress, error) {
	atoms := e.near.atoms
	err := errors.Join(checkLength("the face", len(face), atoms.Cols), checkSkip(skip, atoms.Rows), checkLength("the code", len(code), atoms.Rows))
	if err != nil {
		return Progress{}, err
	}
	clear(code)
	same, err := e.near.choose(face, skip)
	if err != nil {
		return Progress{}, err
	}
	if same >= 0 {
		code[same] = 1
		return Progress{}, nil
	}
	if err := e.blend.begin(face); err != nil {
		return Progress{}, err
	}
	progress, err := e.iterate(kernels.Matrix(e.fit.Rows, e.fit.Cols, face))
	if err == nil {
		e.blend.code(code)
	}
	return progress, err
}

// iterate is the paper's Algorithm 1, up to its last update of x.
func (e *Encoder) iterate(face blas32.General) (Progress, error) {
	turned, fit, target := e.turned.Data, e.fit.Data, e.target.Data
	copy(turned, face.Data)
	clear(e.noise.Data)
	clear(e.multiplier.Data)
	e.turn.Forget()
	e.shrink.Forget()
	var progress Progress
	for {
		kernels.Combine(target, 1, turned, -1, e.noise.Data)
		kernels.Axpy(1, e.multiplier.Data, target)
		e.blend.solve(target, fit)
		if progress.Iterations++; progress.Iterations == e.options.Iterations {
			return progress, nil
		}
		change, rank, err := e.update(face)
		if err != nil || change < e.options.Epsilon {
			return progress, err
		}
		progress.WithError += min(rank, 1)
	}
}

// update takes the Q, E and Z steps. It returns the size to compare with ε, and the rank of E.
func (e *Encoder) update(face blas32.General) (change float32, rank int, err error) {
	turned, target, multiplier := e.turned.Data, e.target.Data, e.multiplier.Data
	if !e.options.FixedQ {
		if err := e.turnFace(face); err != nil {
			return 0, 0, err
		}
	}
	if e.options.Frobenius { // The target still holds the last yQ.
		kernels.Axpy(-1, turned, target)
		return kernels.MaxAbs(target), 0, nil
	}
	kernels.Combine(target, 1, turned, -1, e.fit.Data)
	kernels.Axpy(1, target, multiplier)
	if rank, err = e.shrinkToNoise(e.multiplier); err != nil {
		return 0, 0, err
	}
	kernels.Axpy(-1, e.noise.Data, multiplier)
	kernels.Axpy(-1, e.noise.Data, target)
	return kernels.MaxAbs(target), rank, nil
}

// turnFace sets turned = yQ, for the orthogonal Q that brings it nearest to fit + E − Z/μ.
func (e *Encoder) turnFace(face blas32.General) error {
	aim := e.turned
	kernels.Combine(aim.Data, 1, e.fit.Data, 1, e.noise.Data)
	kernels.Axpy(-1, e.multiplier.Data, aim.Data)
	Must(kernels.Gemm(blas.Trans, blas.NoTrans, 1, face, aim, 0, e.correlation))
	if err := e.turn.Refactor(e.correlation); err != nil {
		return err
	}
	Must(kernels.Gemm(blas.Trans, blas.NoTrans, 1, e.turn.Ut, e.turn.Vt, 0, e.rotation))
	return kernels.Gemm(blas.NoTrans, blas.NoTrans, 1, face, e.rotation, 0, e.turned)
}

// shrinkToNoise sets E to m with 1/μ taken from each singular value, and returns its rank.
func (e *Encoder) shrinkToNoise(m blas32.General) (int, error) {
	threshold := 1 / e.options.Mu
	if kernels.Dot(m.Data, m.Data) <= threshold*threshold { // No singular value exceeds the Frobenius norm.
		clear(e.noise.Data)
		return 0, nil
	}
	if err := e.shrink.Refactor(m); err != nil {
		return 0, err
	}
	left, right := e.shrink.Ut, e.rotation
	left.Rows = 0
	for k, s := range e.shrink.S {
		if s > threshold {
			kernels.Combine(kernels.Row(right, k), s-threshold, kernels.Row(e.shrink.Vt, k), 0, kernels.Row(e.shrink.Vt, k))
			left.Rows++
		}
	}
	right.Rows = left.Rows
	return left.Rows, kernels.Gemm(blas.Trans, blas.NoTrans, 1, left, right, 0, e.noise)
}
