package coupled

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"

	"glimpse/kernels"
	"glimpse/solver"
)

// Limits on an album.
const (
	MostThumbnails    = 48 // of one person
	MostThumbnailSide = 8
)

// Album holds thumbnails of the enrolled photos. A blend of someone's thumbnails follows the light
// closely, which tells most where a face has too few pixels for the tower.
type Album struct {
	Side   int
	Weight float32
	// Pages holds one matrix a person, with a thumbnail in each row.
	Pages []blas32.General
}

const (
	// shortList is how many of the best people the album is opened for.
	shortList = 12
	// locality is the λ of the regression: it weighs each thumbnail by its distance from the face.
	locality = 0.1
	// ridge keeps the regression solvable when the face is one of the thumbnails.
	ridge = 1e-4
	// poorFit is that of a blend that misses by about a fifth of the thumbnail's length.
	poorFit = 1.5
)

// regression is the memory for locality-constrained regression.
type regression struct {
	differences [MostThumbnails * MostThumbnailSide * MostThumbnailSide]float32
	gram        [MostThumbnails * (MostThumbnails + 1)]float32
}

// settle moves each short-listed score by how well that person's thumbnails rebuild the face, against
// the others on the list. Everyone else moves as the worst of them does.
func (r *regression) settle(scores []float32, album *Album, thumbnail []float32) {
	var room [shortList]int
	best := leaders(room[:0], scores)
	var fits [shortList]float32
	for i, person := range best {
		fits[i] = r.fit(album.Pages[person], thumbnail)
	}
	// When nobody's thumbnails come close, as behind a mask, the least bad fit means nothing.
	weight := album.Weight * min(max(slices.Max(fits[:])-poorFit, 0), 1)
	solver.Centre(fits[:len(best)])
	var worst float32
	for _, fit := range fits {
		worst = min(worst, fit)
	}
	for person := range scores {
		scores[person] += weight * worst
	}
	for i, person := range best {
		scores[person] += weight * (fits[i] - worst)
	}
}

// leaders fills best, up to its capacity, with the places of the highest scores.
func leaders(best []int, scores []float32) []int {
	for person, score := range scores {
		if len(best) < cap(best) {
			best = append(best, person)
		} else if score <= scores[best[len(best)-1]] {
			continue
		}
		at := len(best) - 1
		for ; at > 0 && score > scores[best[at-1]]; at-- {
			best[at] = best[at-1]
		}
		best[at] = person
	}
	return best
}

// fit returns −½·log of the least ‖y − Σ xᵢAᵢ‖² + λ Σ (dᵢxᵢ)² with Σ xᵢ = 1, which is ½·log 1ᵀG⁻¹1.
func (r *regression) fit(page blas32.General, y []float32) float32 {
	n := page.Rows
	differences := kernels.Matrix(n, len(y), r.differences[:n*len(y)])
	for i := range n {
		kernels.Combine(kernels.Row(differences, i), 1, y, -1, kernels.Row(page, i))
	}
	// G has a column of ones beside it, which Cholesky turns into a vector whose square is 1ᵀG⁻¹1.
	bordered := kernels.Matrix(n, n+1, r.gram[:n*(n+1)])
	gram := bordered
	gram.Cols = n
	solver.Must(kernels.Gemm(blas.NoTrans, blas.Trans, 1, differences, differences, 0, gram))
	for i := range n {
		row := kernels.Row(bordered, i)
		row[i] += locality*row[i]*row[i] + ridge
		row[n] = 1
	}
	if kernels.Cholesky(bordered) != nil {
		return 0 // As far as a thumbnail can be.
	}
	var square float32
	for i := range n {
		v := kernels.Row(bordered, i)[n]
		square += v * v
	}
	return float32(math.Log(float64(max(square, 1)))) / 2
}
