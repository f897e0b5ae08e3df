package srdcca

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/blas/blas32"

	"glimpse/kernels"
	"glimpse/model/canvas"
	"glimpse/model/srdcca"
	"glimpse/solver"
	"glimpse/solver/subspace"
	"glimpse/tools/fit"
	"glimpse/tools/fit/stock"
)

const (
	// towerSide is the most that the large faces' tower sees, and towerInputs how many components a tower takes.
	towerSide   = 32
	towerInputs = 150
	// pairCount is how many pairs the towers learn from.
	pairCount = 16384
)

// pairs is what the towers learn from: small and large faces, as principal components.
type pairs struct {
	inputs [2]solver.Projection
	views  [2]blas32.General
	// people holds the person in each pair.
	people []int
}

// makePairs varies the training faces, as towers soon learn a few thousand pairs by heart. Each pair is a blend of two
// photos of one person, since lights add up. The share crossed of pairs has another of that person's photos for
// its large face, which leads the towers to what stays the same in a face. Faces that are not named blend with none.
func makePairs(training stock.Faces, named []bool, shrink canvas.Resizer, crossed float32, options fit.Options) (*pairs, error) {
	p := &pairs{people: make([]int, pairCount)}
	pictures := [2]blas32.General{training.Small, shrink.ResizeAll(training.Large)}
	for size, faces := range pictures {
		views := kernels.NewMatrix(faces.Rows, srdcca.ViewsPerPixel*faces.Cols)
		for i := range faces.Rows {
			srdcca.View(kernels.Row(views, i), kernels.Row(faces, i))
		}
		principal, err := subspace.PCA(views, towerInputs)
		if err != nil {
			return nil, err
		}
		const ridge = 1e-3
		p.inputs[size] = principal.Standardised(ridge)
		p.views[size] = kernels.NewMatrix(pairCount, principal.Axes.Rows)
	}
	photosOf := map[int][]int{}
	for i, person := range training.People {
		if named[i] {
			photosOf[person] = append(photosOf[person], i)
		}
	}
	const batch = 256
	options.Each("varying faces", pairCount/batch, func() func(int) {
		var views [2]blas32.General
		for size := range views {
			views[size] = kernels.NewMatrix(batch, len(p.inputs[size].Mean))
		}
		small, large := make([]float32, pictures[0].Cols), make([]float32, pictures[1].Cols)
		return func(job int) {
			random := rand.New(rand.NewPCG(uint64(job), 0))
			for row := range batch {
				first := (job*batch + row) % len(named)
				others := []int{first}
				if named[first] {
					others = photosOf[training.People[first]]
				}
				drawPair(small, large, pictures, first, others, crossed, random)
				srdcca.View(kernels.Row(views[0], row), small)
				srdcca.View(kernels.Row(views[1], row), large)
				p.people[job*batch+row] = training.People[first]
			}
			for size, view := range views {
				copy(p.views[size].Data[job*batch*p.views[size].Cols:], subspace.Project(p.inputs[size], view).Data)
			}
		}
	})
	return p, nil
}

// drawPair sets small and large from the face first, and from others of the same person.
func drawPair(small, large []float32, pictures [2]blas32.General, first int, others []int, crossed float32, random *rand.Rand) {
	const gainSpread, noise = 0.15, 0.01
	second, share := others[random.IntN(len(others))], random.Float32()/2
	gain := float32(math.Exp(gainSpread * random.NormFloat64()))
	for size, dst := range [2][]float32{small, large} {
		clear(dst)
		kernels.Axpy(gain*(1-share), kernels.Row(pictures[size], first), dst)
		kernels.Axpy(gain*share, kernels.Row(pictures[size], second), dst)
	}
	if random.Float32() < crossed {
		copy(large, kernels.Row(pictures[1], others[random.IntN(len(others))]))
	}
	mean := solver.Centre(small)
	for i := range small {
		small[i] += mean * float32(1+noise*random.NormFloat64())
	}
}
