//go:build unix

package e2e

import (
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// mayImport gives the packages of ours that each top-level folder may use, beyond its own.
var mayImport = map[string][]string{
	"kernels":  {},
	"solver":   {"kernels"},
	"model":    {"solver", "kernels"},
	"device":   {"kernels"},
	"firmware": {"model", "device", "kernels"},
	"tools":    {"model", "device", "solver", "kernels", "firmware/settings"},
}

func under(path string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(path+"/", folder+"/") })
}

// Reading the files, and not asking go list, covers every system's build at once.
func TestImportsPointOneWay(t *testing.T) {
	checked := 0
	for _, path := range sources(t) {
		if !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(root, path), nil, parser.ImportsOnly)
		must(t, err)
		folder, _, _ := strings.Cut(path, "/")
		for _, spec := range file.Imports {
			if target, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), "glimpse/"); ours {
				checked++
				if !under(target, folder) && !under(target, mayImport[folder]...) {
					t.Errorf("%s imports %s", path, target)
				}
			}
		}
	}
	if checked == 0 {
		t.Error("found no import to check")
	}
}

func TestTheBoxHoldsNothingThatFits(t *testing.T) {
	linked := strings.Fields(string(run(t, root, "go", "list", "-deps", "./firmware")))
	if !slices.Contains(linked, "glimpse/model") {
		t.Fatalf("go list gave %q", linked)
	}
	for _, name := range linked {
		if under(name, "glimpse/tools", "glimpse/solver/learn", "gonum.org/v1/gonum/mat", "gonum.org/v1/plot",
			"github.com/gen2brain/heic", "github.com/schollz/progressbar", "google.golang.org/protobuf") {
			t.Errorf("glimpse links %s", name)
		}
	}
}
