//go:build unix

package e2e

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"glimpse/model"
)

var methods = []string{"coupled", "lcsopr", "mlcsopr", "srdcca", "srdcca-rc"}

var update = flag.Bool("update", false, "make the fixtures of the present format, which must not yet be released")

// answer is what must stay the same in a line of identify.
type answer struct {
	Source, Name, Nearest string
	ID                    uint32
}

type scoredAnswer struct {
	answer
	Score float64
}

func answers(t *testing.T, lines []byte) (all []scoredAnswer) {
	t.Helper()
	for decoder := json.NewDecoder(bytes.NewReader(lines)); ; {
		var line scoredAnswer
		err := decoder.Decode(&line)
		if errors.Is(err, io.EOF) {
			return all
		}
		must(t, err)
		all = append(all, line)
	}
}

func identify(t *testing.T, folder, method string, sources []string) []byte {
	t.Helper()
	args := []string{"identify", "--model", method + ".glm"}
	if strings.HasPrefix(sources[0], "crops/") {
		args = append(args, "--cropped")
	}
	return run(t, folder, "glimpse", append(args, sources...)...)
}

// Each released format keeps its folder for ever.
func TestStoredModelsGiveTheSameNames(t *testing.T) {
	present := fmt.Sprint("testdata/format-", model.FormatVersion)
	if *update {
		writeFixtures(t, present)
	}
	folders, _ := filepath.Glob("testdata/format-*")
	if !slices.Contains(folders, present) {
		t.Fatalf("there is no %s: run this test with -update", present)
	}
	for _, folder := range folders {
		for _, method := range methods {
			t.Run(filepath.Base(folder)+"/"+method, func(t *testing.T) {
				lines, err := os.ReadFile(filepath.Join(folder, method+".jsonl"))
				must(t, err)
				want := answers(t, lines)
				var sources []string
				for _, line := range want {
					sources = append(sources, line.Source)
				}
				got := answers(t, identify(t, folder, method, sources))
				if !slices.EqualFunc(got, want, func(a, b scoredAnswer) bool { return a.answer == b.answer }) {
					t.Errorf("got  %v\nwant %v", got, want)
				}
			})
		}
	}
}

func writeFixtures(t *testing.T, folder string) {
	// The papers' methods need more people to calibrate on than coupled does.
	const cropped, photographed, strangers, kept = 18, 7, 6, 6
	scratch := t.TempDir()
	must(t, errors.Join(os.RemoveAll(folder), writeFaces(filepath.Join(scratch, "crops"), cropped+strangers, 1, 8), writeFaces(filepath.Join(scratch, "photos"), photographed+strangers, 4, 0)))
	must(t, errors.Join(writeFaces(filepath.Join(scratch, "crops-gallery"), cropped, 3, 16), writeFaces(filepath.Join(scratch, "photos-gallery"), photographed, 3, 0)))
	keep := func(name string) {
		content, err := os.ReadFile(filepath.Join(scratch, name))
		must(t, err)
		must(t, errors.Join(os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o755), os.WriteFile(filepath.Join(folder, name), content, 0o644)))
	}
	for _, method := range methods {
		// One model with a finder is enough.
		args, probes := []string{"crops-gallery", "--cropped"}, "crops/*/1.png"
		if method == "coupled" {
			args, probes = []string{"photos-gallery"}, "photos/*/4.png"
		}
		run(t, scratch, "glimpse-tools", append([]string{"pack", "--method", method, "-o", method + ".glm"}, args...)...)
		sources, _ := filepath.Glob(filepath.Join(scratch, probes))
		for i := range sources {
			sources[i], _ = filepath.Rel(scratch, sources[i])
		}
		// Processors round differently, so only answers far from the threshold are kept.
		var named, refused []string
		for _, line := range answers(t, identify(t, scratch, method, sources)) {
			if line.Name != "" && line.Score > 0.995 && len(named) < kept {
				named = append(named, line.Source)
			} else if line.Nearest != "" && line.Score < 0.95 && len(refused) < kept/3 {
				refused = append(refused, line.Source)
			}
		}
		if len(named) == 0 || len(refused) == 0 {
			t.Fatalf("%s clearly names %q and refuses %q, but a fixture needs some of each", method, named, refused)
		}
		sources = slices.Concat(named, refused)
		must(t, os.WriteFile(filepath.Join(scratch, method+".jsonl"), identify(t, scratch, method, sources), 0o600))
		for _, name := range append(sources, method+".glm", method+".jsonl") {
			keep(name)
		}
	}
}
