//go:build unix

package e2e

import (
	"os"

	"github.com/rogpeppe/go-internal/testscript"

	"glimpse/tools/onnx/onnxtest"
)

// embedder FILE writes an ONNX network whose outputs are random blends of a face's pixels.
func embedder(ts *testscript.TestScript, _ bool, args []string) {
	g := onnxtest.New(1, 3, 16, 16)
	out := g.Apply("Flatten", g.Apply("Conv", "input", g.Random(-1, 1, 96, 3, 16, 16)))
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), g.File(out), 0o600))
}
