package learn

import (
	"math"

	"glimpse/kernels"
)

// Parameter is a set of numbers to be learnt. A loss with weights of its own may make more.
type Parameter struct {
	Data, Gradient []float32
	// Decays says whether weight decay applies.
	Decays bool
}

// NewParameter returns a parameter that starts from data.
func NewParameter(data []float32, decays bool) *Parameter {
	return &Parameter{Data: data, Gradient: make([]float32, len(data)), Decays: decays}
}

// Adam is the AdamW optimiser.
type Adam struct {
	parameters     []*Parameter
	means, squares [][]float32
	decay          float32
	steps          int
}

// NewAdam returns an optimiser that shrinks weights by decay times the rate at each step.
func NewAdam(parameters []*Parameter, decay float32) *Adam {
	a := &Adam{parameters: parameters, decay: decay}
	for _, p := range parameters {
		a.means = append(a.means, make([]float32, len(p.Data)))
		a.squares = append(a.squares, make([]float32, len(p.Data)))
	}
	return a
}

// Step moves every parameter against its gradient, and clears the gradient.
func (a *Adam) Step(rate float32) {
	const meanMemory, squareMemory = 0.9, 0.99
	a.steps++
	// The averages start from zero, which this makes up for.
	correction := math.Sqrt(1-math.Pow(squareMemory, float64(a.steps))) / (1 - math.Pow(meanMemory, float64(a.steps)))
	for i, p := range a.parameters {
		step := kernels.AdamStep{Keep: 1, Stride: rate * float32(correction), MeanShare: 1 - meanMemory, SquareShare: 1 - squareMemory}
		if p.Decays {
			step.Keep -= rate * a.decay
		}
		step.Apply(p.Data, p.Gradient, a.means[i], a.squares[i])
		clear(p.Gradient)
	}
}

// Schedule is the learning rate when a share of the training, from 0 to 1, is done.
// It rises to peak over the first twentieth, and falls to nothing along half a cosine.
func Schedule(peak float32, done float64) float32 {
	const warmUp, start = 0.05, 0.02
	return peak * float32(min(1, start+done/warmUp)*(1+math.Cos(math.Pi*min(done, 1)))/2)
}
