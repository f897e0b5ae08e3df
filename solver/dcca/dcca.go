// Package dcca does deep canonical correlation analysis (Andrew et al., 2013): it trains two networks,
// the towers, so that their outputs for two views of a sample correlate most.
package dcca

import (
	"fmt"
	"math/rand/v2"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"

	"glimpse/kernels"
	"glimpse/solver"
	"glimpse/solver/learn"
	"glimpse/solver/network"
	"glimpse/solver/subspace"
)

// Options shape the towers and their training.
type Options struct {
	// Hidden holds the widths of each tower's hidden layers, which are rectified. With none in either,
	// the answer is linear CCA, and takes no training.
	Hidden [2][]int
	// Outputs is the most features that a tower gives.
	Outputs int
	// Adam takes Steps steps, each on Batch samples, at a rate that peaks at Rate.
	Steps, Batch int
	Rate         float32
	// Ridge is added to the variances of the towers' outputs.
	Ridge float32
}

// Towers map each view to its canonical features, which have about unit variance.
type Towers struct {
	// Networks each take one pixel, whose channels are the view.
	Networks [2]*network.Network
	// Correlations holds one number a feature, largest first.
	Correlations []float32
}

// Fit trains on two views, each with one sample a row. The same input gives the same towers.
// Training that diverges is an error.
func Fit(views [2]blas32.General, o Options) (Towers, error) {
	if views[0].Rows != views[1].Rows || views[0].Rows < 2 || o.Outputs < 1 {
		return Towers{}, fmt.Errorf("%w: %d outputs from views of %d and %d samples", kernels.ErrShape, o.Outputs, views[0].Rows, views[1].Rows)
	}
	var layers [2][]network.Layer
	outputs := views
	if len(o.Hidden[0])+len(o.Hidden[1]) > 0 {
		var err error
		if layers, outputs, err = train(views, o); err != nil {
			return Towers{}, err
		}
	}
	canonical, err := subspace.CCA(outputs[0], outputs[1], o.Ridge)
	if err != nil {
		return Towers{}, fmt.Errorf("dcca: %w", err)
	}
	towers := Towers{Correlations: canonical.Correlations[:min(o.Outputs, len(canonical.Correlations))]}
	for i, projection := range [2]solver.Projection{canonical.First, canonical.Second} {
		projection.Axes.Rows = len(towers.Correlations)
		layers[i] = append(layers[i], denseLayer(projection, network.Value(len(layers[i]))))
		if towers.Networks[i], err = network.New(views[i].Cols, layers[i], network.Value(len(layers[i]))); err != nil {
			return Towers{}, fmt.Errorf("dcca: %w", err)
		}
	}
	return towers, nil
}

// denseLayer returns the layer that does what p does.
func denseLayer(p solver.Projection, input network.Value) network.Layer {
	n := p.Axes.Rows
	layer := network.Layer{
		Op: network.Conv, Input: input, Window: network.Square(1, 1), Channels: n,
		Weights: make([]float32, n*p.Axes.Cols), Bias: make([]float32, n),
	}
	for k := range n {
		axis := kernels.Row(p.Axes, k)
		layer.Bias[k] = -kernels.Dot(axis, p.Mean)
		for j, v := range axis {
			layer.Weights[j*n+k] = v
		}
	}
	return layer
}

// tower is one network in training.
type tower struct {
	net    *learn.Net
	output *learn.Value
	adam   *learn.Adam
	batch  blas32.General
}

func newTower(inputs int, hidden []int, o Options, seed uint64) (*tower, error) {
	net := learn.New(network.Shape{Height: 1, Width: 1, Channels: inputs}, seed)
	x := net.Input()
	for _, width := range hidden {
		x = net.Dense(x, width, learn.Ending{Activation: network.ReLU})
	}
	x = net.Dense(x, o.Outputs, learn.Ending{})
	if err := net.Finish(x); err != nil {
		return nil, err
	}
	return &tower{net, x, learn.NewAdam(net.Parameters(), 0), kernels.NewMatrix(o.Batch, inputs)}, nil
}

// forward runs the tower on some rows of its view.
func (t *tower) forward(view blas32.General, rows []int) {
	for i, row := range rows {
		copy(kernels.Row(t.batch, i), kernels.Row(view, row))
	}
	t.net.Forward(t.batch.Data)
}

// rows views the output's Data or Gradient as a matrix.
func (t *tower) rows(data []float32) blas32.General {
	return kernels.Matrix(len(data)/t.output.Shape.Channels, t.output.Shape.Channels, data)
}

// train returns each tower's layers, and its outputs for all samples.
func train(views [2]blas32.General, o Options) (layers [2][]network.Layer, outputs [2]blas32.General, err error) {
	if o.Batch <= o.Outputs {
		return layers, outputs, fmt.Errorf("dcca: a batch of %d cannot measure the covariance of %d outputs", o.Batch, o.Outputs)
	}
	var towers [2]*tower
	for i, view := range views {
		if _, _, err := subspace.Centre(view); err != nil {
			return layers, outputs, err
		}
		if towers[i], err = newTower(view.Cols, o.Hidden[i], o, uint64(i)); err != nil {
			return layers, outputs, err
		}
	}
	random, rows := rand.New(rand.NewPCG(1, 2)), make([]int, o.Batch)
	for step := range o.Steps {
		for i := range rows {
			rows[i] = random.IntN(views[0].Rows)
		}
		for i, t := range towers {
			t.forward(views[i], rows)
		}
		if _, err := backward(towers, o.Ridge); err != nil {
			return layers, outputs, fmt.Errorf("dcca: training diverged at step %d: %w", step+1, err)
		}
		for _, t := range towers {
			t.adam.Step(learn.Schedule(o.Rate, float64(step)/float64(o.Steps)))
		}
	}
	for i, t := range towers {
		trained, err := t.net.Export(t.output)
		if err != nil {
			return layers, outputs, fmt.Errorf("dcca: training diverged: %w", err)
		}
		layers[i], outputs[i] = trained.Layers(), t.predict(views[i])
	}
	return layers, outputs, nil
}

// predict returns the outputs for a whole view, a batch at a time.
func (t *tower) predict(view blas32.General) blas32.General {
	var outputs []float32
	rows := make([]int, 0, t.batch.Rows)
	for row := range view.Rows {
		if rows = append(rows, row); len(rows) == cap(rows) || row == view.Rows-1 {
			t.forward(view, rows)
			outputs, rows = append(outputs, t.output.Data[:len(rows)*t.output.Shape.Channels]...), rows[:0]
		}
	}
	return t.rows(outputs)
}

// backward returns the sum of the canonical correlations of the towers' outputs, and passes the
// gradient of its negative back through them.
//
// With canonical features a = F·Aᵀ and b = G·Bᵀ and their correlations D, the gradient that Andrew et al.
// give for F is (b − aD)·A / (m − 1), and likewise for G.
func backward(towers [2]*tower, ridge float32) (total float32, err error) {
	f, g := towers[0].rows(towers[0].output.Data), towers[1].rows(towers[1].output.Data)
	canonical, err := subspace.CCA(f, g, ridge)
	if err != nil {
		return 0, err
	}
	features := [2]blas32.General{subspace.Project(canonical.First, f), subspace.Project(canonical.Second, g)}
	miss := kernels.NewMatrix(f.Rows, f.Cols)
	for i, axes := range [2]blas32.General{canonical.First.Axes, canonical.Second.Axes} {
		for sample := range miss.Rows {
			row, own, other := kernels.Row(miss, sample), kernels.Row(features[i], sample), kernels.Row(features[1-i], sample)
			for k, correlation := range canonical.Correlations {
				row[k] = own[k]*correlation - other[k]
			}
		}
		t := towers[i]
		solver.Must(kernels.Gemm(blas.NoTrans, blas.NoTrans, 1/float32(f.Rows-1), miss, axes, 0, t.rows(t.output.Gradient)))
		t.net.Backward()
	}
	for _, correlation := range canonical.Correlations {
		total += correlation
	}
	return total, nil
}
