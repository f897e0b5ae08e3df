//go:build unix

package e2e

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// saved is what pack replaces.
type saved struct{ people, model []byte }

func readSaved(t *testing.T, folder string) saved {
	t.Helper()
	people, err := os.ReadFile(filepath.Join(folder, "g", "people.csv"))
	must(t, err)
	model, err := os.ReadFile(filepath.Join(folder, "site.glm"))
	must(t, err)
	return saved{people, model}
}

func TestAKilledPackLeavesEachFileWhole(t *testing.T) {
	const kills = 200
	t.Parallel()
	folder := t.TempDir()
	pack := []string{"pack", "g", "-o", "site.glm", "--cropped", "--method", "lcsopr", "--size", "4"}
	must(t, writeFaces(filepath.Join(folder, "g"), 2, 1, 8))
	run(t, folder, "glimpse-tools", pack...)
	before := readSaved(t, folder)
	must(t, os.Rename(filepath.Join(folder, "g", "Ben"), filepath.Join(folder, "g", "Abe")))
	start := time.Now()
	run(t, folder, "glimpse-tools", pack...)
	whole, after := time.Since(start), readSaved(t, folder)

	random, outcomes := rand.New(rand.NewPCG(1, 1)), map[[2]bool]int{}
	for kill := range kills {
		must(t, errors.Join(os.WriteFile(filepath.Join(folder, "g", "people.csv"), before.people, 0o600), os.WriteFile(filepath.Join(folder, "site.glm"), before.model, 0o600)))
		command := exec.Command("glimpse-tools", pack...)
		command.Dir = folder
		must(t, command.Start())
		ended := make(chan bool, 1)
		go func() { ended <- command.Wait() == nil }()
		delay := time.Duration(random.Int64N(int64(whole)))
		// Writing is a small part of the run, so every other kill waits for it to start.
		for kill%2 == 1 && len(ended) == 0 {
			if drafts, _ := filepath.Glob(filepath.Join(folder, "g", ".people.csv.*")); len(drafts) > 0 {
				delay = time.Duration(random.Int64N(int64(2 * time.Millisecond)))
				break
			}
			time.Sleep(100 * time.Microsecond)
		}
		time.Sleep(delay)
		_ = command.Process.Kill() // It may have finished.
		<-ended

		got := readSaved(t, folder)
		newPeople, newModel := bytes.Equal(got.people, after.people), bytes.Equal(got.model, after.model)
		if !newPeople && !bytes.Equal(got.people, before.people) || !newModel && !bytes.Equal(got.model, before.model) || newModel && !newPeople {
			t.Fatalf("kill %d left %d bytes of model and the people %q", kill, len(got.model), got.people)
		}
		outcomes[[2]bool{newPeople, newModel}]++
		if drafts, _ := filepath.Glob(filepath.Join(folder, "*", ".*")); len(drafts) > 0 || newPeople != newModel {
			run(t, folder, "glimpse-tools", pack...)
			drafts, _ = filepath.Glob(filepath.Join(folder, "*", ".*"))
			if got := readSaved(t, folder); !bytes.Equal(got.people, after.people) || !bytes.Equal(got.model, after.model) || len(drafts) > 0 {
				t.Fatalf("after kill %d, packing again gave the people %q and left %q", kill, got.people, drafts)
			}
		}
	}
	t.Logf("kills by whether [people.csv model] were new: %v", outcomes)
}
