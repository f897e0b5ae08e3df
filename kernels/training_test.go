package kernels

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// The plain forms are the oracle here. Package learn checks them against finite differences.
func TestTrainingPassesMatchPlainGo(t *testing.T) {
	atEachLevel(t, func(t *testing.T, random *rand.Rand) {
		for channels := 1; channels < 40; channels += 3 {
			pixels := 1 + random.IntN(5)
			list := func() []float32 { return randomVector(t, random, channels) }
			tensor := func() []float32 { return randomVector(t, random, pixels*channels) }
			zeros := func() []float32 { return make([]float32, channels) }
			x, a := tensor(), Activation{Scale: list(), Shift: list(), Slopes: list()}
			if channels%2 == 0 {
				a.Residual = tensor()
			}
			got := [][]float32{tensor(), list(), list(), list()}
			check := func(what string, want ...[]float32) {
				for i := range want {
					checkClose(t, what, got[i], want[i])
				}
			}
			y, first, second := slices.Clone(got[0]), zeros(), zeros()
			Moments(got[1], got[2], x, a.Shift)
			addMomentsGo(x, a.Shift, first, second)
			check("moments", y, first, second)

			a.Forward(got[0], x)
			activateGo(x, y, a.Residual, a.Scale, a.Shift, a.Slopes)
			check("activation", y)

			first, second, third := zeros(), zeros(), zeros()
			a.Backward(got[0], x, got[1], got[2], got[3])
			activateBackGo(x, y, a.Residual, a.Scale, a.Shift, a.Slopes, first, second, third)
			check("activation's gradient", y, first, second, third)

			BlendChannels(got[0], a.Scale, x, a.Slopes, a.Shift)
			blendChannelsGo(x, y, a.Slopes, a.Scale, a.Shift)
			check("blend", y)
		}
	})
}

func TestAdamStep(t *testing.T) {
	atEachLevel(t, func(t *testing.T, random *rand.Rand) {
		const n = 37
		weights, gradient, means, squares := randomVector(t, random, n), randomVector(t, random, n), guarded[float32](t, n), guarded[float32](t, n)
		gradient[0] = 0
		want := slices.Clone(weights)
		for i, g := range gradient {
			want[i] *= 0.5
			if g != 0 {
				want[i] -= 0.02 * 0.1 / 0.2 * g / max(g, -g)
			}
		}
		AdamStep{Keep: 0.5, Stride: 0.02, MeanShare: 0.1, SquareShare: 0.04}.Apply(weights, gradient, means, squares)
		checkClose(t, "weights", weights, want)
	})
}
