package solver

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"gonum.org/v1/gonum/blas/blas32"

	"glimpse/kernels"
)

// The reference faces are 8×8: this many atoms, and then the probes.
const referenceAtoms, referenceProbes = 1360, 64

func readReference(tb testing.TB, name string) []byte {
	tb.Helper()
	data, err := os.ReadFile(filepath.Join(os.Getenv("GLIMPSE_DATA"), "reference", name))
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

func referenceFaces(tb testing.TB) blas32.General {
	tb.Helper()
	faces := kernels.NewMatrix(referenceAtoms+referenceProbes, 64)
	if _, err := binary.Decode(readReference(tb, "pie-8x8.f32"), binary.LittleEndian, faces.Data); err != nil {
		tb.Fatal(err)
	}
	return faces
}

func TestEncoderMatchesTheReferenceVectors(t *testing.T) {
	if os.Getenv("GLIMPSE_DATA") == "" {
		t.Skip("GLIMPSE_DATA is not set")
	}
	var cases []struct {
		Probe, Atoms, Iterations int
		Lambda, Mu               float32
		Procrustes               bool
		X                        []float64
	}
	if err := json.Unmarshal(readReference(t, "vectors.json"), &cases); err != nil || len(cases) == 0 {
		t.Fatalf("%d cases: %v", len(cases), err)
	}
	faces := referenceFaces(t)
	for _, c := range cases {
		t.Run(fmt.Sprint("probe ", c.Probe), func(t *testing.T) {
			o := EncoderOptions{Lambda: c.Lambda, Mu: c.Mu, Iterations: c.Iterations, FixedQ: !c.Procrustes}
			got, _ := encodeOnce(t, firstRows(faces, c.Atoms), 8, 8, o, kernels.Row(faces, referenceAtoms+c.Probe), nil)
			checkCode(t, got, c.X)
		})
	}
}

// BenchmarkPeer encodes 8×8 faces over all atoms, for 30 iterations. They are made up unless GLIMPSE_DATA is set.
func BenchmarkPeer(b *testing.B) {
	faces := smoothFaces(referenceAtoms+referenceProbes, 8, 8)
	if os.Getenv("GLIMPSE_DATA") != "" {
		faces = referenceFaces(b)
	}
	b.Run("encode", func(b *testing.B) { benchmarkEncode(b, faces, 8, EncoderOptions{Lambda: 30, Mu: 30, Iterations: 30}) })
}

func BenchmarkEncodeLarge(b *testing.B) {
	faces := smoothFaces(referenceAtoms+referenceProbes, 32, 32)
	benchmarkEncode(b, faces, 32, EncoderOptions{Lambda: 14, Mu: 300, Iterations: 3, Nearest: 768, Steps: 8})
}

func benchmarkEncode(b *testing.B, faces blas32.General, side int, o EncoderOptions) {
	encoder, err := NewEncoder(firstRows(faces, referenceAtoms), side, side, o)
	Must(err)
	code := make([]float32, referenceAtoms)
	for i := 0; b.Loop(); i++ {
		_, err := encoder.Encode(kernels.Row(faces, referenceAtoms+i%referenceProbes), nil, code)
		Must(err)
	}
}
