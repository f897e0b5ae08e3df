package kernels

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// roundedFilter is rounded on every processor, so that the plain forms are tested too.
func roundedFilter(weights []float32, conv *Convolution) *Filter {
	f := &Filter{depth: conv.depth(), channels: conv.Channels, weights: weights}
	f.round()
	return f
}

func atEachLevelWithPairs(t *testing.T, test func(t *testing.T, random *rand.Rand)) {
	t.Helper()
	atEachLevel(t, func(t *testing.T, random *rand.Rand) {
		if active == levelAVX512 && !pairsPay() {
			t.Skip("the processor lacks VNNI")
		}
		test(t, random)
	})
}

func TestRoundedFiltersStayClose(t *testing.T) {
	atEachLevelWithPairs(t, func(t *testing.T, random *rand.Rand) {
		var c Convolver
		for range 60 {
			conv, shape := randomConvolution(random)
			conv.Depthwise, conv.In.Channels = false, 2+2*random.IntN(40)
			vector := func(n int) []float32 { return randomVector(t, random, n) }
			in, got := vector(conv.Samples*conv.In.Len()), vector(conv.Samples*shape.Len())
			taps := conv.Window.Height * conv.Window.Width * conv.depth()
			weights, want := vector(taps*conv.Channels), slices.Clone(got)
			// Neither the input's size nor a channel's may matter.
			size := float32(math.Pow(10, 12*random.Float64()-6))
			Scale(size, in)
			channelSize := func(i int) float32 { return []float32{1, 1e-4, 300}[i%conv.Channels%3] }
			for i := range weights {
				weights[i] *= channelSize(i)
			}
			ending := Ending{Slopes: vector(conv.Channels), Ceiling: math.MaxFloat32}
			c.Forward(&conv, want, in, weights, &ending)
			c.Apply(&conv, got, in, roundedFilter(weights, &conv), &ending)
			for i := range want {
				usual := float64(size*channelSize(i)) * math.Sqrt(float64(taps)) / 3
				if !(math.Abs(float64(got[i]-want[i])) < 0.005*usual) {
					t.Fatalf("%+v: element %d is %g, want %g", conv, i, got[i], want[i])
				}
			}
		}
	})
}

func TestRoundedFiltersAtTheExtremes(t *testing.T) {
	atEachLevelWithPairs(t, func(t *testing.T, _ *rand.Rand) {
		for _, depth := range []int{2, 32, 1 << 13} {
			conv := Convolution{Window: Window{Height: 1, Width: 1, Stride: 1}, In: Shape{1, 1, depth}, Channels: 3, Samples: 1}
			// With equal numbers throughout, a sum is as near to overflowing as it can be.
			filter := roundedFilter(slices.Repeat([]float32{1, -1, 0}, depth), &conv)
			for _, v := range []float32{1, -7e20, 0, infinity} {
				out := make([]float32, 3)
				new(Convolver).Apply(&conv, out, slices.Repeat([]float32{v}, depth), filter, &Ending{})
				sum := float64(v) * float64(depth)
				near := func(got float32, want float64) bool { return math.Abs(float64(got)-want) <= 0.01*math.Abs(want) }
				if v == infinity && math.Abs(float64(out[0])) <= math.MaxFloat32 ||
					v != infinity && !(near(out[0], sum) && near(out[1], -sum) && out[2] == 0) {
					t.Errorf("%d inputs of %g gave %v", depth, v, out)
				}
			}
		}
	})
}
