package kernels

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func randomConvolution(random *rand.Rand) (conv Convolution, out Shape) {
	for out.Len() == 0 {
		h, w := 1+random.IntN(4), 1+random.IntN(4)
		conv = Convolution{
			Window: Window{h, w, 1 + random.IntN(3), random.IntN(h), random.IntN(w), random.IntN(h), random.IntN(w)},
			In:     Shape{1 + random.IntN(9), 1 + random.IntN(14), 1 + random.IntN(1+random.IntN(2)*40)},
			// The widths cover every tile, with and without a partial vector.
			Channels: 4*random.IntN(36) + 1 + 3*random.IntN(2), Samples: 1 + random.IntN(3), Depthwise: random.IntN(3) == 0,
		}
		if conv.Depthwise {
			conv.In.Channels = conv.Channels
		}
		out = conv.Window.Output(conv.In, conv.Channels)
	}
	return conv, out
}

// eachTerm defines a convolution: out[to] is the sum of in[from]·weights[weight].
func eachTerm(conv *Convolution, out Shape, visit func(to, from, weight int)) {
	w, in := conv.Window, conv.In
	for to := range conv.Samples * out.Len() {
		sample, pixel, channel := to/out.Len(), to%out.Len()/out.Channels, to%out.Channels
		for tap := range w.Height * w.Width {
			y, x := pixel/out.Width*w.Stride-w.Top+tap/w.Width, pixel%out.Width*w.Stride-w.Left+tap%w.Width
			if y < 0 || x < 0 || y >= in.Height || x >= in.Width {
				continue
			}
			from := sample*in.Len() + (y*in.Width+x)*in.Channels
			if conv.Depthwise {
				from += channel
			}
			for k := range conv.depth() {
				visit(to, from+k, (tap*conv.depth()+k)*out.Channels+channel)
			}
		}
	}
}

func checkClose(t *testing.T, what string, got, want []float32) {
	t.Helper()
	for i, w := range want {
		if !(math.Abs(float64(got[i]-w)) <= 2e-4*(1+math.Abs(float64(w)))) {
			t.Fatalf("%s: element %d is %g, want %g", what, i, got[i], w)
		}
	}
}

func TestConvolutionAndItsGradients(t *testing.T) {
	atEachLevel(t, func(t *testing.T, random *rand.Rand) {
		var c Convolver
		for range 80 {
			conv, shape := randomConvolution(random)
			name := fmt.Sprintf("%+v", conv)
			vector := func(n int) []float32 { return randomVector(t, random, n) }
			perhaps := func(n int) []float32 { return [][]float32{nil, vector(n)}[random.IntN(2)] }
			in, out := vector(conv.Samples*conv.In.Len()), vector(conv.Samples*shape.Len())
			weights := vector(conv.Window.Height * conv.Window.Width * conv.depth() * conv.Channels)
			ofIn, ofWeights, ofOut := vector(len(in)), vector(len(weights)), vector(len(out))
			ending := Ending{Bias: perhaps(conv.Channels), Slopes: perhaps(conv.Channels), Residual: perhaps(len(out)), Ceiling: 1.5}

			want, wantOfIn, wantOfWeights := make([]float32, len(out)), slices.Clone(ofIn), slices.Clone(ofWeights)
			copy(want, ending.Residual)
			eachTerm(&conv, shape, func(to, from, weight int) {
				want[to] += in[from] * weights[weight]
				wantOfIn[from] += ofOut[to] * weights[weight]
				wantOfWeights[weight] += ofOut[to] * in[from]
			})
			for i := range want {
				if ending.Bias != nil {
					want[i] += ending.Bias[i%conv.Channels]
				}
				if ending.Slopes != nil {
					want[i] = min(max(want[i], 0)+min(want[i], 0)*ending.Slopes[i%conv.Channels], ending.Ceiling)
				}
			}

			c.Forward(&conv, out, in, weights, &ending)
			checkClose(t, name, out, want)
			filter := NewFilter(weights, conv.depth(), conv.Channels)
			if !slices.Equal(filter.Weights(), weights) {
				t.Fatalf("the filter of %s changed its weights", name)
			}
			if !filter.Rounded() {
				clear(out)
				c.Apply(&conv, out, in, filter, &ending)
				checkClose(t, "filter of "+name, out, want)
			}
			c.AddWeightGradient(&conv, ofWeights, in, ofOut)
			checkClose(t, "weight gradient of "+name, ofWeights, wantOfWeights)
			c.AddInputGradient(&conv, ofIn, weights, ofOut, vector(len(weights)))
			checkClose(t, "input gradient of "+name, ofIn, wantOfIn)
		}
	})
}

func TestConvolutionRefusesSlicesThatDoNotFit(t *testing.T) {
	conv := Convolution{Window: Window{Height: 2, Width: 2, Stride: 1}, In: Shape{3, 3, 1}, Channels: 2, Samples: 1}
	for _, lengths := range [][4]int{{7, 9, 8, 2}, {8, 8, 8, 2}, {8, 9, 4, 2}, {8, 9, 8, 1}} {
		func() {
			defer func() {
				if err, _ := recover().(error); !errors.Is(err, ErrShape) {
					t.Errorf("lengths %v gave %v", lengths, err)
				}
			}()
			slice := func(i int) []float32 { return make([]float32, lengths[i]) }
			new(Convolver).Forward(&conv, slice(0), slice(1), slice(2), &Ending{Bias: slice(3)})
		}()
	}
}
