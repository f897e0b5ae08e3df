package tower

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"

	"glimpse/kernels"
	"glimpse/solver"
	"glimpse/solver/learn"
)

// label says who a face in the batch is, and how many pixels lay across it.
type label struct {
	person int
	pixels float32
}

// margin is by how much a face's cosine with its own centre should win. Less is asked of small faces.
func (l label) margin() float32 { return 0.25 * min(max((l.pixels-5)/20, 0), 1) }

const (
	// sharpness turns cosines into logits.
	sharpness = 24
	// coupling weighs the agreement of each pair against telling who it is.
	coupling = 2
)

// identityLoss is a softmax over the cosines with one learnt centre a person, with a margin, plus
// the disagreement within each pair.
type identityLoss struct {
	centres                         *learn.Parameter
	unitCentres, unitFaces, cosines blas32.General
	centreLengths, faceLengths      []float32
}

func newIdentityLoss(people int, random *rand.Rand) *identityLoss {
	start := make([]float32, people*embeddingLen)
	for i := range start {
		start[i] = 0.05 * float32(random.NormFloat64())
	}
	return &identityLoss{
		centres:       learn.NewParameter(start, true),
		unitCentres:   kernels.NewMatrix(people, embeddingLen),
		unitFaces:     kernels.NewMatrix(faces, embeddingLen),
		cosines:       kernels.NewMatrix(faces, people),
		centreLengths: make([]float32, people),
		faceLengths:   make([]float32, faces),
	}
}

// backward sets the gradients of the embedding and the centres, and returns the mean loss.
func (l *identityLoss) backward(embedding *learn.Value, labels []label) (float64, error) {
	normaliseRows(l.unitCentres, l.centreLengths, l.centres.Data)
	normaliseRows(l.unitFaces, l.faceLengths, embedding.Data)
	err := kernels.Gemm(blas.NoTrans, blas.Trans, 1, l.unitFaces, l.unitCentres, 0, l.cosines)
	var loss float64
	for i, label := range labels {
		loss += softmaxGradient(kernels.Row(l.cosines, i), label)
	}
	ofFaces := kernels.Matrix(faces, embeddingLen, embedding.Gradient[:faces*embeddingLen])
	ofCentres := kernels.Matrix(l.unitCentres.Rows, embeddingLen, l.centres.Gradient)
	err = errors.Join(err,
		kernels.Gemm(blas.NoTrans, blas.NoTrans, 1.0/faces, l.cosines, l.unitCentres, 0, ofFaces),
		kernels.Gemm(blas.Trans, blas.NoTrans, 1.0/faces, l.cosines, l.unitFaces, 0, ofCentres))
	for i := range faces {
		partner := kernels.Row(l.unitFaces, i^1)
		loss += coupling * float64(1-kernels.Dot(partner, kernels.Row(l.unitFaces, i))) / 2
		kernels.Axpy(-coupling*1.0/faces, partner, kernels.Row(ofFaces, i))
	}
	throughNormalising(ofFaces, l.unitFaces, l.faceLengths)
	throughNormalising(ofCentres, l.unitCentres, l.centreLengths)
	return loss / faces, err
}

// softmaxGradient replaces one face's cosines with the gradient of its loss, which it returns.
func softmaxGradient(cosines []float32, label label) float64 {
	cosines[label.person] -= label.margin()
	largest := slices.Max(cosines)
	var sum float32
	for i, c := range cosines {
		cosines[i] = float32(math.Exp(float64(sharpness * (c - largest))))
		sum += cosines[i]
	}
	loss := -math.Log(float64(cosines[label.person] / sum))
	kernels.Scale(sharpness/sum, cosines)
	cosines[label.person] -= sharpness
	return loss
}

func normaliseRows(units blas32.General, lengths, from []float32) {
	copy(units.Data, from)
	for i := range lengths {
		lengths[i] = solver.Normalise(kernels.Row(units, i))
	}
}

// throughNormalising turns the gradient of unit rows into that of the rows they were made from.
func throughNormalising(gradient, units blas32.General, lengths []float32) {
	for i, length := range lengths {
		row, unit := kernels.Row(gradient, i), kernels.Row(units, i)
		kernels.Axpy(-kernels.Dot(row, unit), unit, row)
		kernels.Scale(1/length, row)
	}
}

// facenessLoss sets the gradient of a logistic loss in which faces and other things weigh the same.
func facenessLoss(logits *learn.Value) {
	const weight = 0.5
	for i, logit := range logits.Data {
		chance := 1 / (1 + float32(math.Exp(float64(-logit))))
		if i < faces {
			logits.Gradient[i] = weight * (chance - 1) / faces
		} else {
			logits.Gradient[i] = weight * chance / (batchSize - faces)
		}
	}
}
