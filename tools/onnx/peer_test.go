package onnx_test

import (
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"glimpse/model/near"
	"glimpse/tools/onnx"
)

func dataPath(tb testing.TB, parts ...string) string {
	tb.Helper()
	if os.Getenv("GLIMPSE_DATA") == "" {
		tb.Skip("GLIMPSE_DATA is not set")
	}
	return filepath.Join(os.Getenv("GLIMPSE_DATA"), filepath.Join(parts...))
}

func TestDetectorsAreNoEmbedders(t *testing.T) {
	for _, name := range []string{"yunet_s_dynamic.onnx", "face_detection_yunet_2023mar.onnx"} {
		if _, err := onnx.Load(dataPath(t, "peers", name)); !errors.Is(err, near.ErrNoEmbedder) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func BenchmarkPeer(b *testing.B) {
	b.Run("network", func(b *testing.B) {
		e, err := onnx.Load(dataPath(b, "peers", "mobilefacenet.onnx"))
		if err != nil {
			b.Fatal(err)
		}
		w, random := e.NewWorkspace(), rand.New(rand.NewPCG(1, 2))
		pixels := make([]float32, 2*len(w.Input().Data))
		for i := range pixels {
			pixels[i] = random.Float32()
		}
		for b.Loop() {
			copy(w.Input().Data, pixels[random.IntN(len(pixels)/2):])
			w.Run()
		}
		b.ReportMetric(float64(e.Work())*float64(b.N)/b.Elapsed().Seconds()/1e9, "GMAC/s")
	})
}
