//go:build unix

package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestOnePictureSavedInManyWaysGivesOneAnswer(t *testing.T) {
	data, folder := os.Getenv("GLIMPSE_DATA"), t.TempDir()
	files, _ := filepath.Glob(filepath.Join(data, "inputs", "same-picture", "*"))
	if len(files) == 0 {
		t.Skip("needs GLIMPSE_DATA")
	}
	run(t, folder, "glimpse-tools", "pack", filepath.Join(data, "protocols", "door.csv"), "-o", "door.glm")
	type line struct {
		Name, Nearest string
		Box           [4]int
	}
	identify := func(path string) (l line) {
		if out := run(t, folder, "glimpse", "identify", "--model", "door.glm", path); json.Unmarshal(out, &l) != nil {
			t.Errorf("want one face, got %s", out)
		}
		return l
	}
	want := identify(filepath.Join(data, "inputs", "same-picture", "reference.png"))
	if want.Nearest != "person03" {
		t.Errorf("the reference gave %+v", want)
	}
	must(t, os.MkdirAll(filepath.Join(folder, "g", "One"), 0o700))
	for _, path := range files {
		must(t, os.Symlink(path, filepath.Join(folder, "g", "One", filepath.Base(path))))
		if filepath.Ext(path) == ".heic" {
			continue
		}
		got := identify(path)
		same := got.Name == want.Name && got.Nearest == want.Nearest
		for i, side := range got.Box {
			same = same && max(side, want.Box[i])-min(side, want.Box[i]) <= 2
		}
		if !same {
			t.Errorf("%s gave %+v, want %+v", filepath.Base(path), got, want)
		}
	}
	if out := run(t, folder, "glimpse-tools", "pack", "g", "-o", "one.glm"); !bytes.Contains(out, []byte("from 22 photos")) {
		t.Errorf("pack said %s", out)
	}
}

func TestOnePersonIsToldFromStrangersBeforeTheSameCamera(t *testing.T) {
	checkStrangers(t, 1, 25, filepath.Join(dataFolder(t), "protocols", "door.csv"), "--enrol", "1", "--draws", "10")
}

func TestOneCropAPersonIsToldFromStrangersInTheSamePose(t *testing.T) {
	people, err := filepath.Glob(filepath.Join(dataFolder(t), "faces", "feret", "*"))
	must(t, err)
	rows := "path,person,role,group\n"
	for _, folder := range people {
		rows += fmt.Sprintf("%s/ba.png,%s,gallery,\n%[1]s/bj.png,%[2]s,probe,bj\n", folder, filepath.Base(folder))
	}
	protocol := filepath.Join(t.TempDir(), "frontal.csv")
	must(t, os.WriteFile(protocol, []byte(rows), 0o600))
	checkStrangers(t, 1, 25, protocol, "--cropped", "--size", "8")
}

// A few people's worth of strangers is a coarse measure, hence the half point to spare.
func TestMLCSOPRTellsAFewPeopleFromStrangers(t *testing.T) {
	checkStrangers(t, 1.5, 10, filepath.Join(dataFolder(t), "protocols", "orl.csv"), "--cropped", "--method", "mlcsopr", "--enrol", "20", "--draws", "5")
}

func dataFolder(t *testing.T) string {
	t.Helper()
	if os.Getenv("GLIMPSE_DATA") == "" {
		t.Skip("needs GLIMPSE_DATA")
	}
	return os.Getenv("GLIMPSE_DATA")
}

// checkStrangers wants the default rate kept, though not by naming nobody. Its bounds are in percent.
func checkStrangers(t *testing.T, mostStrangers, leastNamed float64, protocol string, options ...string) {
	t.Helper()
	var report struct {
		Groups []struct {
			Group     string
			Named     float64 `json:"shipped_named"`
			Strangers float64 `json:"shipped_strangers_named"`
		}
	}
	out := run(t, t.TempDir(), "glimpse-tools", append([]string{"eval", protocol, "--json"}, options...)...)
	must(t, json.Unmarshal(out, &report))
	for _, g := range report.Groups {
		if g.Strangers > mostStrangers || g.Named < leastNamed {
			t.Errorf("%+v", g)
		}
	}
	if len(report.Groups) == 0 {
		t.Errorf("eval said %s", out)
	}
}
