package srdcca

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/blas/blas32"

	"glimpse/kernels"
	"glimpse/model/srdcca"
	"glimpse/solver"
	"glimpse/solver/subspace"
)

// towerSide is the most that the large faces' tower sees.
const towerSide = 32

// pairing makes the pairs that the towers learn from. Towers soon learn a few thousand photos by heart,
// so each pair is a blend of two photos of one person: lights add up.
type pairing struct {
	// faces holds the training faces, small and large, and kin lists for each those of the same person.
	faces [2]blas32.General
	kin   [][]int
	// crossed is the share of pairs whose large face is another photo of the person. They lead the towers
	// to what stays the same in a face.
	crossed float32
}

// inputs returns the principal components that each tower takes.
func (p *pairing) inputs() (inputs [2]solver.Projection, err error) {
	// Components that few faces stand behind are noise, by which a tower would tell those faces apart.
	const least, most, facesEach, ridge = 16, 150, 4, 1e-3
	components := min(max(len(p.kin)/facesEach, least), most)
	for size, faces := range p.faces {
		views := kernels.NewMatrix(faces.Rows, srdcca.ViewsPerPixel*faces.Cols)
		for i := range faces.Rows {
			srdcca.View(kernels.Row(views, i), kernels.Row(faces, i))
		}
		principal, err := subspace.PCA(views, components)
		if err != nil {
			return inputs, err
		}
		inputs[size] = principal.Standardised(ridge)
	}
	return inputs, nil
}

// views returns the pairs as the towers take them.
func (p *pairing) views(inputs [2]solver.Projection) (views [2]blas32.General) {
	const batch, pairsPerFace, mostPairs = 256, 32, 16384
	var pictures [2][]float32
	var batches [2]blas32.General
	for size, input := range inputs {
		pictures[size], batches[size] = make([]float32, p.faces[size].Cols), kernels.NewMatrix(batch, len(input.Mean))
	}
	random := rand.New(rand.NewPCG(1, 0))
	for count := 0; count < min(pairsPerFace*len(p.kin), mostPairs); count += batch {
		for row := range batch {
			p.draw(pictures, (count+row)%len(p.kin), random)
			for size, picture := range pictures {
				srdcca.View(kernels.Row(batches[size], row), picture)
			}
		}
		for size, input := range inputs {
			views[size] = kernels.Matrix(count+batch, input.Axes.Rows, append(views[size].Data, subspace.Project(input, batches[size]).Data...))
		}
	}
	return views
}

// draw sets a small and a large picture, from a face and its kin.
func (p *pairing) draw(pictures [2][]float32, face int, random *rand.Rand) {
	const gainSpread, noise = 0.15, 0.01
	relative := func() int { return p.kin[face][random.IntN(len(p.kin[face]))] }
	second, share := relative(), random.Float32()/2
	gain := float32(math.Exp(gainSpread * random.NormFloat64()))
	for size, picture := range pictures {
		kernels.Combine(picture, gain*(1-share), kernels.Row(p.faces[size], face), gain*share, kernels.Row(p.faces[size], second))
	}
	small, large := pictures[0], pictures[1]
	if random.Float32() < p.crossed {
		copy(large, kernels.Row(p.faces[1], relative()))
	}
	mean := solver.Centre(small)
	for i := range small {
		small[i] += mean * float32(1+noise*random.NormFloat64())
	}
}
