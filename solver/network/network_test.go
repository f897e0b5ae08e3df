package network_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"glimpse/kernels"
	"glimpse/kernels/alloctest"
	"glimpse/solver/network"
)

func noise(random *rand.Rand, n int, size float64) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(size * random.NormFloat64())
	}
	return values
}

func withWeights(random *rand.Rand, l network.Layer, inChannels int) network.Layer {
	taps := l.Taps(inChannels)
	l.Weights, l.Bias = noise(random, taps*l.Channels, 1/math.Sqrt(float64(taps))), noise(random, l.Channels, 2)
	if l.Activation == network.PReLU {
		l.Slopes = noise(random, l.Channels, 1)
	}
	return l
}

// randomLayers draws a graph of every kind of layer, with awkward sizes.
func randomLayers(random *rand.Rand, input network.Shape) []network.Layer {
	var layers []network.Layer
	for shapes := []network.Shape{input}; len(layers) < 6; {
		l := network.Layer{Op: []network.Op{0, 0, 0, 0, 1, 1, 2}[random.IntN(7)], Input: network.Value(max(0, len(layers)-random.IntN(2)))}
		in := shapes[l.Input]
		l.Channels = in.Channels
		if l.Op == network.Conv && random.IntN(3) > 0 {
			l.Channels = []int{1, 3, 4, 8, 16, 21, 24, 32, 48, 70}[random.IntN(10)]
		}
		l.Window = network.Square(1+2*random.IntN(2), 1+random.IntN(4)/3)
		if h, w := 1+random.IntN(5), 1+random.IntN(5); random.IntN(3) == 0 {
			l.Window = network.Window{
				Height: h, Width: w, Stride: 1 + random.IntN(3),
				Top: random.IntN(h), Left: random.IntN(w), Bottom: random.IntN(h), Right: random.IntN(w),
			}
		}
		out, err := l.OutputShape(in)
		if err != nil || out.Len() > 1<<15 {
			continue
		}
		if l.Taps(in.Channels) > 0 {
			l.Activation, l.Residual = network.Activation(random.IntN(5)), network.Value(max(0, slices.Index(shapes, out)))
			l = withWeights(random, l, in.Channels)
		}
		layers, shapes = append(layers, l), append(shapes, out)
	}
	return layers
}

// define computes one output value of a layer from its definition.
func define(l *network.Layer, in network.Tensor, y, x, c int) float64 {
	at := func(y, x, c int) float64 { return float64(in.Data[(y*in.Width+x)*in.Channels+c]) }
	sum, largest, w := 0.0, math.Inf(-1), l.Window
	for tap := range w.Height * w.Width {
		switch y, x := y*w.Stride-w.Top+tap/w.Width, x*w.Stride-w.Left+tap%w.Width; {
		case y < 0 || x < 0 || y >= in.Height || x >= in.Width:
		case l.Op == network.MaxPool:
			largest = max(largest, at(y, x, c))
		case l.Op == network.Depthwise:
			sum += at(y, x, c) * float64(l.Weights[tap*l.Channels+c])
		default:
			for k := range in.Channels {
				sum += at(y, x, k) * float64(l.Weights[(tap*in.Channels+k)*l.Channels+c])
			}
		}
	}
	if l.Op == network.MaxPool {
		return largest
	}
	return sum + float64(l.Bias[c])
}

func activate(l *network.Layer, v float64, c int) float64 {
	switch l.Activation {
	case network.ReLU:
		return max(v, 0)
	case network.ReLU6:
		return min(max(v, 0), 6)
	case network.PReLU:
		return max(v, 0) + float64(l.Slopes[c])*min(v, 0)
	case network.Tanh:
		return math.Tanh(v)
	default:
		return v
	}
}

func defineAll(layers []network.Layer, input network.Tensor) []network.Tensor {
	values := []network.Tensor{input}
	for _, l := range layers {
		shape, _ := l.OutputShape(values[l.Input].Shape)
		out := make([]float32, shape.Len())
		for i := range out {
			pixel, c := i/shape.Channels, i%shape.Channels
			v := define(&l, values[l.Input], pixel/shape.Width, pixel%shape.Width, c)
			if l.Residual != 0 {
				v += float64(values[l.Residual].Data[i])
			}
			out[i] = float32(activate(&l, v, c))
		}
		values = append(values, network.Tensor{Shape: shape, Data: out})
	}
	return values
}

// tolerance is wider if a layer is rounded, which errs by a share of the values' size.
func tolerance(n *network.Network, values []network.Tensor) float32 {
	size := float32(1)
	if slices.ContainsFunc(n.Layers(), func(l network.Layer) bool {
		return l.Op == network.Conv && kernels.NewFilter(l.Weights, n.Channels(l.Input), l.Channels).Rounded()
	}) {
		for _, v := range values {
			size = max(size, kernels.MaxAbs(v.Data))
		}
	}
	return 1e-3 * size
}

func TestRandomNetworksMatchTheirDefinition(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		input := network.Shape{Height: 1 + random.IntN(14), Width: 1 + random.IntN(24), Channels: 1 + random.IntN(3)}
		layers, outputs := randomLayers(random, input), []network.Value{6, 5, 2}
		n, err := network.New(input.Channels, layers, outputs...)
		if err != nil {
			t.Fatal(err)
		}
		w, err := n.Workspace(input.Height, input.Width)
		if err != nil {
			t.Fatal(err)
		}
		for range 2 {
			copy(w.Input().Data, noise(random, input.Len(), 3))
			if allocations := alloctest.PerRun(1, w.Run); allocations > 0 {
				t.Fatalf("seed %d: %v allocations", seed, allocations)
			}
			want := defineAll(layers, w.Input())
			allowed := tolerance(n, want)
			near := func(a, b float32) bool { return max(a-b, b-a) < allowed }
			for i, v := range outputs {
				if got := w.Output(i); got.Shape != want[v].Shape || !slices.EqualFunc(got.Data, want[v].Data, near) {
					t.Fatalf("seed %d: value %d, of %v, is wrong", seed, v, got.Shape)
				}
			}
			// A size that the network refuses must leave the workspace as it was.
			_ = w.Resize(1+random.IntN(input.Height), 1+random.IntN(input.Width+1))
		}
	}
}

func TestBadNetworksAreRefused(t *testing.T) {
	for want, spoil := range map[string]func(l *network.Layer){
		"not yet computed":  func(l *network.Layer) { l.Input = 2 },
		"unknown operation": func(l *network.Layer) { l.Op = 9 },
		"stride 0":          func(l *network.Layer) { l.Window.Stride = 0 },
		"padding":           func(l *network.Layer) { l.Window.Left = 3 },
		"are needed":        func(l *network.Layer) { l.Activation = network.PReLU },
		"not finite":        func(l *network.Layer) { l.Bias[1] = float32(math.NaN()) },
		"cannot add":        func(l *network.Layer) { l.Window.Stride, l.Residual = 2, 1 },
		"smaller than the":  func(l *network.Layer) { l.Window = network.Window{Height: 9, Width: 1, Stride: 1} },
		"more weights":      func(l *network.Layer) { l.Window, l.Channels = network.Square(127, 1), network.MaxChannels },
	} {
		random, conv := rand.New(rand.NewPCG(1, 0)), network.Layer{Window: network.Square(3, 1), Channels: 2}
		layers := []network.Layer{withWeights(random, conv, 2), withWeights(random, conv, 2)}
		spoil(&layers[1])
		n, err := network.New(2, layers, 2)
		if err == nil {
			_, err = n.Workspace(8, 8)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestHugeRunsAreRefusedBeforeAllocating(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	n, err := network.New(1, []network.Layer{withWeights(random, network.Layer{Window: network.Square(63, 1), Channels: 4}, 1)}, 1)
	if err != nil {
		t.Fatal(err)
	}
	for _, side := range []int{0, 4000, network.MaxSide, math.MaxInt} {
		if _, err := n.Workspace(side, side); err == nil {
			t.Errorf("accepted a side of %d", side)
		}
	}
}

// One layer finds where a row of pixels gets brighter.
func Example() {
	n, err := network.New(1, []network.Layer{{
		Window: network.Window{Height: 1, Width: 2, Stride: 1}, Channels: 1,
		Weights: []float32{-1, 1}, Bias: []float32{0}, Activation: network.ReLU,
	}}, 1)
	if err != nil {
		panic(err)
	}
	w, err := n.Workspace(1, 5)
	if err != nil {
		panic(err)
	}
	copy(w.Input().Data, []float32{0, 0, 3, 3, 1})
	w.Run()
	fmt.Println(w.Output(0).Data)
	// Output: [0 3 0 0]
}
