package solver

import (
	"errors"

	"gonum.org/v1/gonum/blas/blas32"

	"glimpse/kernels"
)

const (
	// distanceFloor is the least distance to an atom, as a share of the mean. Much less breaks float32.
	distanceFloor = 1e-4
	// sameFace is the squared distance under which two faces differ only by rounding.
	sameFace = 1e-13
)

var errNoAtoms = errors.New("solver: every atom is left out")

// neighbourhood is the atoms that a face is blended from, each with its weight wᵢ = 1/(τdᵢ²).
type neighbourhood struct {
	atoms blas32.General
	ridge float32 // τ
	limit int     // on the number of atoms

	distances []float32
	indices   []int
	chosen    []int
	roots     []float32 // √w
}

func newNeighbourhood(atoms blas32.General, limit int, ridge float32) *neighbourhood {
	if limit == 0 || limit > atoms.Rows {
		limit = atoms.Rows
	}
	return &neighbourhood{
		atoms: atoms, ridge: ridge, limit: limit,
		distances: make([]float32, atoms.Rows), indices: make([]int, atoms.Rows), roots: make([]float32, limit),
	}
}

// choose picks the atoms to use and weighs them. It returns an atom that equals face, or -1.
func (n *neighbourhood) choose(face []float32, skip []bool) (int, error) {
	Must(kernels.SquaredDistances(n.atoms, face, n.distances))
	n.chosen = nearest(n.indices, n.distances, skip, n.limit)
	if len(n.chosen) == 0 {
		return -1, errNoAtoms
	}
	n.roots = n.roots[:len(n.chosen)]
	roots, distances := n.roots, n.distances
	var sum float32
	for i, atom := range n.chosen {
		if roots[i] = distances[atom]; roots[i] < sameFace {
			return atom, nil
		}
		sum += roots[i]
	}
	if !finite(sum) {
		return -1, kernels.ErrNotFinite
	}
	floor, scale := distanceFloor*sum/float32(len(n.chosen)), 1/sqrt(n.ridge)
	for i, distance := range roots {
		if distance < floor { // Quicker than max, which must mind NaNs.
			distance = floor
		}
		roots[i] = scale / distance
	}
	return -1, nil
}
