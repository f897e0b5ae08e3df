package model

import "testing"

func TestDecide(t *testing.T) {
	for name, test := range map[string]struct {
		evidence []float32
		quality  float32
		nearest  int
		reason   Reason
	}{
		"clear":             {[]float32{0, 4, 1}, 1, 1, ""},
		"the only person":   {[]float32{3}, 0.1, 0, ""},
		"weak":              {[]float32{-1, -3, 2.3}, 1, 2, Stranger},
		"either of two":     {[]float32{5, 0, 4.7}, 1, 0, Ambiguous},
		"two about the bar": {[]float32{2.2, 2.4}, 1, 1, Ambiguous},
		"poor":              {[]float32{0, 9}, 0, 1, TooPoor},
	} {
		v := Decide(test.evidence, test.quality, 2.33)
		if v.Nearest != test.nearest || v.Reason != test.reason {
			t.Errorf("%s: got %+v", name, v)
		}
		if v.Named() && v.Score() < 0.99 || v.Reason == TooPoor && v.Score() > 0.5 {
			t.Errorf("%s: the score is %v", name, v.Score())
		}
	}
}
