package main

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"glimpse/kernels"
	"glimpse/model/face"
	"glimpse/tools/packing"
)

func sharedLab(tb testing.TB) *lab {
	data := os.Getenv("GLIMPSE_DATA")
	if data == "" {
		tb.Skip("GLIMPSE_DATA is not set")
	}
	return newLab(filepath.Join(data, "protocols"))
}

func TestLCSOPRReachesThePublishedFiguresOnFERET(t *testing.T) {
	groups, err := sharedLab(t).measure(trial{"feret", variant{layers: 1}.parameters(), gaoSize})
	if err != nil {
		t.Fatal(err)
	}
	for i, published := range []float64{42, 43} {
		if got := *groups[i].Rank1; got < published {
			t.Errorf("%s: rank-1 is %.1f, under %g", groups[i].Group, got, published)
		}
	}
}

func TestNearestRowsLeavesOutTheRowItself(t *testing.T) {
	got := nearestRows(kernels.Matrix(4, 1, []float32{0, 1, 3, 7}), 2)
	if want := [][]int{{1, 2}, {0, 2}, {1, 0}, {2, 1}}; !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// BenchmarkName names one 8×8 probe of pie, through every layer and the classifier.
func BenchmarkName(b *testing.B) {
	l := sharedLab(b)
	for _, c := range []struct {
		name   string
		method method
	}{{"lcsopr", variant{layers: 1}.parameters()}, {"mlcsopr", variant{layers: 3}.parameters()}, {"srdcca-rc", zhang(true)}} {
		b.Run(c.name, func(b *testing.B) {
			m, photos, err := l.pack("pie", c.method, gaoSize)
			if err != nil {
				b.Fatal(err)
			}
			probes := make([]face.Face, len(photos))
			for i := range photos {
				probes[i] = face.Cropped(packing.Square(&photos[i].Face, gaoSize))
			}
			namer := m.NewNamer()
			for i := 0; b.Loop(); i++ {
				namer.Name(&probes[i%len(probes)])
			}
		})
	}
}
