package calibration

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestThresholdsAreNormalDeviates(t *testing.T) {
	for rate, want := range map[float64]float64{0.5: 0, 0.01: 2.3263, 0.001: 3.0902} {
		got := Threshold(rate)
		if math.Abs(float64(got)-want) > 1e-3 || math.Abs(FalseAccept(got)/rate-1) > 1e-4 {
			t.Errorf("rate %v: threshold %v, want %v, and back %v", rate, got, want, FalseAccept(got))
		}
	}
}

func TestFitHoldsItsRateOnSkewedScores(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func(n int) []float32 {
		scores := make([]float32, n)
		for i := range scores {
			scores[i] = float32(3 + math.Exp(0.4*random.NormFloat64()))
		}
		return scores
	}
	line, accepted := Fit(draw(5000)), 0
	for _, score := range draw(100000) {
		if line.Evidence(score) > Threshold(0.01) {
			accepted++
		}
	}
	if accepted < 700 || accepted > 1300 {
		t.Errorf("accepted %d of 100000, want about 1000", accepted)
	}
}

func TestEqualScoresGiveARisingLine(t *testing.T) {
	if line := Fit([]float32{2, 2, 2}); line.Spread < leastSpread || line.Evidence(1.9) > 0 {
		t.Errorf("got %+v", line)
	}
}
