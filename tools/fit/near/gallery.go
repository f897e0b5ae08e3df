package near

import (
	"errors"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/mat"

	"glimpse/kernels"
	"glimpse/model/near"
	"glimpse/solver"
)

// These were chosen on held-out faces.
const (
	// damping is how far the whitening goes, from 0 for none to 1 for all the way.
	damping = 0.65
	// drawnWeight is how much the embeddings of drawn faces count as noise, against each person's own scatter.
	drawnWeight = 0.3
	// centreDoubt is at how many other people half of the gallery's mean is taken away. The mean
	// of a few people is mostly what tells them from strangers.
	centreDoubt = 3
	// originalWeight is what a photo counts for in its person's template, against one copy at each size.
	originalWeight = 1.5
)

// person is what the fit needs of someone's views.
type person struct {
	views []view
	mean  []float32
}

func groupViews(views []view, count int) []person {
	people := make([]person, count)
	for _, v := range views {
		people[v.person].views = append(people[v.person].views, v)
	}
	for i := range people {
		p := &people[i]
		p.mean = make([]float32, len(views[0].embedding))
		for _, v := range p.views {
			kernels.Axpy(1/float32(len(p.views)), v.embedding, p.mean)
		}
	}
	return people
}

// scatter sums the outer products of the views, each less its person's mean.
func scatter(people []person, length int) blas32.General {
	sum := kernels.NewMatrix(length, length)
	for _, p := range people {
		rows := kernels.NewMatrix(len(p.views), length)
		for i, v := range p.views {
			kernels.Combine(kernels.Row(rows, i), 1, v.embedding, -1, p.mean)
		}
		solver.Must(kernels.Gemm(blas.Trans, blas.NoTrans, 1, rows, rows, 1, sum))
	}
	return sum
}

func trace(a blas32.General) (sum float32) {
	for i := range a.Rows {
		sum += a.Data[i*a.Stride+i]
	}
	return sum
}

// fitGallery enrols people. drawn is the scatter of drawn faces about zero.
func fitGallery(people []person, drawn blas32.General) (near.Gallery, error) {
	length := drawn.Rows
	noise := scatter(people, length)
	kernels.Combine(noise.Data, 1/trace(noise), noise.Data, drawnWeight/trace(drawn), drawn.Data)
	whitening, err := whiten(noise)
	if err != nil {
		return near.Gallery{}, err
	}
	g := near.Gallery{Centre: make([]float32, length), Whitening: whitening, Templates: kernels.NewMatrix(len(people), length)}
	others := float32(len(people) - 1)
	for _, p := range people {
		kernels.Axpy(others/(others+centreDoubt)/float32(len(people)), p.mean, g.Centre)
	}
	for i, p := range people {
		g.Project(kernels.Row(g.Templates, i), p.template())
	}
	return g, nil
}

// template is the mean of the person's views, with the photos themselves counted more.
func (p *person) template() []float32 {
	photos := 0
	sum := make([]float32, len(p.mean))
	for _, v := range p.views {
		if v.kind == original {
			photos++
			kernels.Axpy(1, v.embedding, sum)
		}
	}
	share := originalWeight / (originalWeight + float32(len(sizes)))
	template := slices.Clone(p.mean)
	kernels.Combine(template, 1-share, template, share/float32(photos), sum)
	return template
}

// whiten returns the inverse of the Cholesky factor of a covariance whose trace is about 1, eased towards the identity.
func whiten(covariance blas32.General) (blas32.General, error) {
	n := covariance.Rows
	eased := mat.NewSymDense(n, nil)
	for i := range n {
		for j, v := range kernels.Row(covariance, i)[:i+1] {
			eased.SetSym(i, j, damping*float64(n)*float64(v))
		}
		eased.SetSym(i, i, eased.At(i, i)+1-damping)
	}
	var factors mat.Cholesky
	var upper mat.TriDense
	if !factors.Factorize(eased) || upper.InverseTri(factors.RawU()) != nil {
		return blas32.General{}, errors.New("the network's embeddings cannot be whitened")
	}
	whitening := kernels.NewMatrix(n, n)
	for i := range whitening.Data {
		whitening.Data[i] = float32(upper.At(i%n, i/n))
	}
	return whitening, nil
}
