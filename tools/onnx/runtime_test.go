//go:build rig

package onnx_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"glimpse/device/picture"
	"glimpse/model/face"
	"glimpse/tools/onnx"
)

var (
	update = flag.Bool("update", false, "write "+answersFile+" anew")
	other  = flag.String("network", "", "compare this `FILE.onnx`, which takes −1…1, in place of the peer")
)

// runtimeScript reads grey pictures, and prints the output for each.
const runtimeScript = `
import json, sys, numpy, onnxruntime
options = onnxruntime.SessionOptions()
options.intra_op_num_threads, options.log_severity_level = 1, 3
session = onnxruntime.InferenceSession(sys.argv[1], options)
port = session.get_inputs()[0]
channels, side = port.shape[1:3]
pictures = numpy.float32(json.load(sys.stdin)).reshape(-1, 1, 1, side, side).repeat(channels, axis=2)
json.dump([session.run(None, {port.name: p})[0].ravel().tolist() for p in pictures], sys.stdout)
`

// onnxRuntime runs a file with the Python that $PYTHON names.
func onnxRuntime(t *testing.T, path string, pixels []float32, black, white float32) (outputs [][]float32) {
	t.Helper()
	python := cmp.Or(os.Getenv("PYTHON"), "python3")
	if exec.CommandContext(t.Context(), python, "-c", "import onnxruntime").Run() != nil {
		t.Skip("set PYTHON to one that has onnxruntime")
	}
	for i, v := range pixels {
		pixels[i] = black + (white-black)*v
	}
	in, encodeErr := json.Marshal(pixels)
	command := exec.CommandContext(t.Context(), python, "-c", runtimeScript, path)
	command.Stdin, command.Stderr = bytes.NewReader(in), os.Stderr
	out, runErr := command.Output()
	if err := cmp.Or(encodeErr, runErr, json.Unmarshal(out, &outputs)); err != nil {
		t.Fatal(err)
	}
	return outputs
}

func TestAnswersAreONNXRuntimes(t *testing.T) {
	answers := map[string][]float32{}
	for name, d := range designs {
		path, pixels := filepath.Join(t.TempDir(), "net.onnx"), make([]float32, side*side)
		if err := os.WriteFile(path, d.file(), 0o600); err != nil {
			t.Fatal(err)
		}
		for i := range pixels {
			pixels[i] = pattern(i)
		}
		answers[name] = onnxRuntime(t, path, pixels, d.black, d.white)[0]
	}
	if *update {
		data, err := json.Marshal(answers)
		if err = errors.Join(err, os.WriteFile(answersFile, bytes.ReplaceAll(data, []byte("],"), []byte("],\n")), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	for name, stored := range readAnswers(t) {
		if !(cosine(stored, answers[name]) > 0.999999) {
			t.Errorf("%s: the stored answer is stale", name)
		}
	}
}

func TestRealFacesMatchONNXRuntime(t *testing.T) {
	path := cmp.Or(*other, dataPath(t, "peers", "mobilefacenet.onnx"))
	e, err := onnx.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	photos, err := filepath.Glob(dataPath(t, "faces", "lfw", "000?", "00.jpg"))
	if err != nil || len(photos) == 0 {
		t.Fatal("no photos", err)
	}
	var pixels []float32
	var ours [][]float32
	w := e.NewWorkspace()
	for _, photo := range photos {
		grey, err := picture.Load(photo)
		if err != nil {
			t.Fatal(err)
		}
		ours = append(ours, slices.Clone(w.Embed(&face.Face{Picture: grey, Box: face.Box{X: 33, Y: 33, W: 59, H: 59}})))
		pixels = append(pixels, w.Input().Data...)
	}
	least := 1.0
	for i, theirs := range onnxRuntime(t, path, pixels, -1, 1) {
		least = min(least, cosine(ours[i], theirs))
	}
	if t.Logf("least cosine of %d faces: %.7f", len(ours), least); !(least > 0.999) {
		t.Fail()
	}
}
