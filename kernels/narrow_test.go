package kernels

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestNarrowLayersMatchTheGeneralKernel(t *testing.T) {
	atEachLevel(t, func(t *testing.T, random *rand.Rand) {
		var c Convolver
		for _, l := range narrowLayers {
			for spare := range 30 * l.stride {
				conv := Convolution{
					Window: Window{Height: l.side, Width: l.side, Stride: l.stride}, Channels: l.outputs, Samples: 1, Depthwise: l.depthwise,
					In: Shape{Height: l.side + random.IntN(3*l.stride), Width: l.side + spare, Channels: l.inputs},
				}
				in, weights := randomVector(t, random, conv.In.Len()), randomVector(t, random, l.side*l.side*conv.depth()*l.outputs)
				ending := Ending{Bias: randomVector(t, random, l.outputs), Ceiling: math.MaxFloat32}
				if spare%2 == 0 {
					ending.Slopes = randomVector(t, random, l.outputs)
				}
				got := randomVector(t, random, conv.Window.Output(conv.In, l.outputs).Len())
				c.Forward(&conv, got, in, weights, &ending)
				// Only the general kernel adds a residual.
				want := make([]float32, len(got))
				ending.Residual = want
				c.Forward(&conv, want, in, weights, &ending)
				for i := range want {
					if !(math.Abs(float64(got[i]-want[i])) < 1e-5) {
						t.Fatalf("%+v: output %d is %g, want %g", conv, i, got[i], want[i])
					}
				}
			}
		}
	})
}
