//go:build unix

package e2e

import (
	"bytes"
	"encoding/json"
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
	data := os.Getenv("GLIMPSE_DATA")
	if data == "" {
		t.Skip("needs GLIMPSE_DATA")
	}
	var report struct {
		Groups []struct {
			Group     string
			Named     float64 `json:"shipped_named"`
			Strangers float64 `json:"shipped_strangers_named"`
		}
	}
	out := run(t, t.TempDir(), "glimpse-tools", "eval", filepath.Join(data, "protocols", "door.csv"), "--enrol", "1", "--draws", "10", "--json")
	must(t, json.Unmarshal(out, &report))
	for _, g := range report.Groups {
		if g.Strangers > 1 || g.Named < 25 {
			t.Errorf("%+v", g)
		}
	}
	if len(report.Groups) == 0 {
		t.Errorf("eval said %s", out)
	}
}
