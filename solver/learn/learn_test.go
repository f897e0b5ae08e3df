package learn_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"glimpse/kernels"
	"glimpse/kernels/alloctest"
	"glimpse/solver/learn"
	"glimpse/solver/network"
)

func noise(seed uint64, n int) []float32 {
	random, values := rand.New(rand.NewPCG(seed, 1)), make([]float32, n)
	for i := range values {
		values[i] = float32(random.NormFloat64())
	}
	return values
}

var (
	prelu = learn.Ending{Normalise: true, Activation: network.PReLU}
	tanh  = learn.Ending{Activation: network.Tanh}
)

// designs holds every kind of layer, behind another so that the gradient of its input is checked too.
var designs = map[string]func(n *learn.Net) []*learn.Value{
	"strides and paddings": func(n *learn.Net) []*learn.Value {
		x := n.Conv(n.Input(), 5, network.Square(3, 1), tanh)
		x = n.Conv(x, 17, network.Square(3, 2), tanh)
		x = n.Conv(x, 4, network.Window{Height: 2, Width: 3, Stride: 1, Bottom: 1, Left: 2}, tanh)
		x = n.Conv(x, 8, network.Window{Height: 1, Width: 1, Stride: 2}, tanh)
		return []*learn.Value{n.Dense(x, 3, learn.Ending{})}
	},
	"residual block": func(n *learn.Net) []*learn.Value {
		x := n.Conv(n.Input(), 6, network.Square(3, 2), prelu)
		y := n.Conv(x, 4, network.Square(3, 1), learn.Ending{Activation: network.ReLU})
		y = n.Conv(y, 6, network.Square(1, 1), learn.Ending{Normalise: true, Residual: x, Activation: network.PReLU})
		return []*learn.Value{x, n.Dense(y, 3, learn.Ending{Normalise: true})}
	},
	"depthwise": func(n *learn.Net) []*learn.Value {
		x := n.Depthwise(n.Input(), network.Square(3, 1), tanh)
		x = n.Conv(x, 19, network.Square(1, 1), tanh)
		x = n.Depthwise(x, network.Square(3, 1), learn.Ending{Residual: x, Activation: network.Tanh})
		x = n.Depthwise(x, network.Square(3, 2), tanh)
		return []*learn.Value{n.Depthwise(x, network.Whole(x.Shape), learn.Ending{})}
	},
	"dropout": func(n *learn.Net) []*learn.Value {
		x := n.Conv(n.Dropout(n.Input(), 0.2), 4, network.Square(3, 1), tanh)
		return []*learn.Value{n.Dense(n.Dropout(x, 0.3), 3, tanh)}
	},
}

var sampleShape = network.Shape{Height: 7, Width: 6, Channels: 2}

func build(t *testing.T, design string) (*learn.Net, []*learn.Value) {
	t.Helper()
	n := learn.New(sampleShape, 1)
	outputs := designs[design](n)
	if err := n.Finish(outputs...); err != nil {
		t.Fatal(err)
	}
	return n, outputs
}

// randomLoss is a fixed blend of the outputs.
func randomLoss(n *learn.Net, outputs []*learn.Value) (loss float64) {
	n.Forward(noise(2, 5*sampleShape.Len()))
	for _, v := range outputs {
		copy(v.Gradient, noise(3, len(v.Data)))
		loss += float64(kernels.Dot(v.Gradient, v.Data))
	}
	return loss
}

func TestGradientsMatchDifferences(t *testing.T) {
	for design := range designs {
		n, outputs := build(t, design)
		randomLoss(n, outputs)
		n.Backward()
		for i, p := range n.Parameters() {
			direction := noise(4, len(p.Data))
			lossAt := func(distance float32) float64 {
				moved, outputs := build(t, design) // afresh, so that dropout repeats itself
				kernels.Axpy(distance, direction, moved.Parameters()[i].Data)
				return randomLoss(moved, outputs)
			}
			got, size := float64(kernels.Dot(p.Gradient, direction)), math.Sqrt(float64(kernels.Dot(p.Gradient, p.Gradient)))
			// A long step may cross a kink, and a short one drowns in rounding.
			least := math.Inf(1)
			for _, step := range []float32{2e-3, 5e-4, 1e-4} {
				least = min(least, math.Abs(got-(lossAt(step)-lossAt(-step))/float64(2*step)))
			}
			if !(least < 0.01*size+3e-3) {
				t.Errorf("%s: parameter %d: a slope of %g is off by %g", design, i, got, least)
			}
		}
	}
}

func train(t *testing.T, design string) (*learn.Net, []*learn.Value) {
	t.Helper()
	n, outputs := build(t, design)
	adam := learn.NewAdam(n.Parameters(), 0.1)
	for range 5 {
		randomLoss(n, outputs)
		n.Backward()
		adam.Step(0.01)
	}
	return n, outputs
}

func TestExportMatchesPredict(t *testing.T) {
	for design := range designs {
		n, outputs := train(t, design)
		n.Predict(noise(5, 2*sampleShape.Len()))
		exported, err := n.Export(outputs...)
		if err != nil {
			t.Fatal(err)
		}
		w, err := exported.Workspace(sampleShape.Height, sampleShape.Width)
		if err != nil {
			t.Fatal(err)
		}
		copy(w.Input().Data, n.Input().Sample(1))
		w.Run()
		for i, v := range outputs {
			if !slices.EqualFunc(w.Output(i).Data, v.Sample(1), func(a, b float32) bool { return max(a-b, b-a) < 1e-4 }) {
				t.Errorf("%s: output %d is %v, want %v", design, i, w.Output(i).Data, v.Sample(1))
			}
		}
	}
}

func TestTrainingRepeatsWithoutAllocating(t *testing.T) {
	for design := range designs {
		n, outputs := train(t, design)
		if _, again := train(t, design); !slices.Equal(outputs[0].Data, again[0].Data) {
			t.Errorf("%s: two runs differ", design)
		}
		batch := n.Input().Data
		if got := alloctest.PerRun(2, func() { n.Forward(batch); n.Backward() }); got > 0 {
			t.Errorf("%s: %v allocations a batch", design, got)
		}
	}
}

func TestDivergenceIsNotExported(t *testing.T) {
	n, outputs := build(t, "residual block")
	n.Forward(noise(1, 2*sampleShape.Len()))
	outputs[1].Gradient[0] = float32(math.Inf(1))
	n.Backward()
	learn.NewAdam(n.Parameters(), 0).Step(0.01)
	if _, err := n.Export(outputs...); err == nil {
		t.Error("exported")
	}
}

func TestFinishReportsBadShapes(t *testing.T) {
	for name, design := range map[string]func(n *learn.Net) *learn.Value{
		"large window": func(n *learn.Net) *learn.Value {
			return n.Dense(n.Conv(n.Input(), 4, network.Window{Height: 9, Width: 9, Stride: 1}, tanh), 2, tanh)
		},
		"no channels": func(n *learn.Net) *learn.Value { return n.Dense(n.Input(), 0, tanh) },
		"odd residual": func(n *learn.Net) *learn.Value {
			x := n.Dense(n.Input(), 3, tanh)
			return n.Dense(x, 4, learn.Ending{Residual: x})
		},
		"no layers": (*learn.Net).Input,
	} {
		if n := learn.New(sampleShape, 1); n.Finish(design(n)) == nil {
			t.Errorf("%s: accepted", name)
		}
	}
}

// A small net learns exclusive or.
func Example() {
	n := learn.New(network.Shape{Height: 1, Width: 1, Channels: 2}, 1)
	hidden := n.Dense(n.Input(), 8, learn.Ending{Activation: network.Tanh})
	out := n.Dense(hidden, 1, learn.Ending{})
	if err := n.Finish(out); err != nil {
		panic(err)
	}
	adam := learn.NewAdam(n.Parameters(), 0)
	for step := range 300 {
		n.Forward([]float32{0, 0, 0, 1, 1, 0, 1, 1})
		for i, want := range []float32{1, 2, 2, 1} {
			out.Gradient[i] = out.Data[i] - want // of half the squared error
		}
		n.Backward()
		adam.Step(learn.Schedule(0.05, float64(step)/300))
	}
	fmt.Printf("%.1f\n", out.Data)
	// Output: [1.0 2.0 2.0 1.0]
}

// BenchmarkTrain times a residual net of the recogniser's kind.
func BenchmarkTrain(b *testing.B) {
	const samples = 64
	n := learn.New(network.Shape{Height: 32, Width: 32, Channels: 1}, 1)
	x := n.Conv(n.Input(), 16, network.Square(3, 1), prelu)
	for _, channels := range []int{32, 64, 128} {
		x = n.Conv(x, channels, network.Square(3, 2), prelu)
		x = n.Conv(x, channels, network.Square(3, 1), learn.Ending{Normalise: true, Residual: x, Activation: network.PReLU})
	}
	x = n.Dense(x, 128, learn.Ending{Normalise: true})
	if err := n.Finish(x); err != nil {
		b.Fatal(err)
	}
	adam := learn.NewAdam(n.Parameters(), 0.05)
	batch, gradient := noise(1, samples*32*32), noise(2, samples*128)
	for b.Loop() {
		n.Forward(batch)
		copy(x.Gradient, gradient)
		n.Backward()
		adam.Step(1e-3)
	}
	b.ReportMetric(float64(b.N*samples)/b.Elapsed().Seconds(), "samples/s")
}
