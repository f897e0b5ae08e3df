package model

import (
	"bytes"
	"crypto/sha256"
	"image"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/blas/blas32"

	"glimpse/kernels"
	"glimpse/model/calibration"
	"glimpse/model/coupled"
	"glimpse/model/face"
	"glimpse/solver"
	"glimpse/solver/network"
)

// tinyModel has every part of a real one, in so few bytes that a fuzzer reaches its sizes.
func tinyModel(t testing.TB) *Model {
	t.Helper()
	pool := network.Layer{Op: network.MaxPool, Window: network.Window{Height: coupled.Side, Width: coupled.Side, Stride: 1}, Channels: 2}
	mix := network.Layer{Input: 1, Window: network.Square(1, 1), Channels: 2, Weights: []float32{1, 0, 0, 1}, Bias: []float32{0, 0}}
	tower, err := network.New(coupled.Channels, []network.Layer{pool, mix}, 1, 2, 2)
	if err != nil {
		t.Fatal(err)
	}
	identity, page := kernels.Matrix(2, 2, []float32{1, 0, 0, 1}), kernels.Matrix(1, 1, []float32{1})
	return &Model{
		People:      []Person{{Name: "Zoë \"Z\"\n", ID: 7, Card: 1 << 34}, {Name: "李", ID: 8}},
		FalseAccept: DefaultFalseAccept,
		Recogniser: &coupled.Recogniser{Tower: tower, Bands: []coupled.Band{{
			Least: 4,
			Views: []coupled.View{{Projection: solver.Projection{Mean: []float32{0, 0}, Axes: identity}, Templates: identity, Weight: 1}},
			Album: coupled.Album{Side: 1, Pages: []blas32.General{page, page}},
			Line:  calibration.Line{Spread: 1},
		}}},
	}
}

func TestAModelComesBack(t *testing.T) {
	want := tinyModel(t)
	file := want.Encode()
	got, err := Decode(file)
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(got.People, want.People) || got.FalseAccept != want.FalseAccept || got.Version != FormatVersion {
		t.Errorf("got %+v", got)
	}
	if !bytes.Equal(got.Encode(), file) {
		t.Error("the model is written differently after it was read")
	}
}

func TestBadFilesGetOneLineWithTheirNameAndCause(t *testing.T) {
	good := tinyModel(t).Encode()
	changed := func(at int, value byte) []byte {
		file := slices.Clone(good)
		file[at] = value
		return file
	}
	twice := tinyModel(t)
	twice.People[1].ID = twice.People[0].ID
	for cause, content := range map[string][]byte{
		"no such file":                 nil,
		"is empty":                     {},
		"not a glimpse model":          []byte("<html>"),
		"cut short, at 5 bytes":        good[:5],
		"cut short, at 100 of":         good[:100],
		"checksum":                     changed(headerBytes+20, 0xff),
		"header does not fit":          append(slices.Clone(good), 0),
		"version 2, newer":             changed(versionAt, 2),
		"two people have the number 7": twice.Encode(),
	} {
		path := filepath.Join(t.TempDir(), "site.glm")
		if content != nil {
			if err := os.WriteFile(path, content, 0o600); err != nil {
				t.Fatal(err)
			}
		}
		_, err := Load(path)
		if err == nil || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), path) || strings.Contains(err.Error(), "\n") {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}

// survive seals body with a valid checksum, and uses the model if it opens.
func survive(t *testing.T, body []byte) {
	t.Helper()
	m, err := Decode(seal(body))
	if err != nil {
		return
	}
	picture := image.NewGray(image.Rect(0, 0, 12, 12))
	for i := range picture.Pix {
		picture.Pix[i] = uint8(i * i)
	}
	f := face.Cropped(picture)
	if v := m.NewNamer().Name(&f); v.Nearest >= len(m.People) || math.IsNaN(v.Score()) {
		t.Fatalf("got %+v among %d people", v, len(m.People))
	}
}

func body(file []byte) []byte { return slices.Clone(file[headerBytes : len(file)-sha256.Size]) }

func TestHostileSizesAreSurvived(t *testing.T) {
	good, random := tinyModel(t).Encode(), rand.New(rand.NewPCG(1, 1))
	for at := range body(good) {
		for _, value := range []byte{0, 1, 0x5d, 0x7f, 0xff, byte(random.Uint32())} {
			hostile := body(good)
			hostile[at] = value
			survive(t, hostile)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(body(tinyModel(f).Encode()))
	f.Fuzz(survive)
}
