package record

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestLinesAreKeptForTheSetTimeWhateverTheClockDoes(t *testing.T) {
	const day = 24 * time.Hour
	r := Record{Folder: filepath.Join(t.TempDir(), "events"), Keep: 2 * day}
	start := time.Date(2027, 1, 4, 9, 30, 0, 0, time.UTC)
	expect := func(when string, now time.Time, running time.Duration, want string) {
		t.Helper()
		if err := r.Prune(now, running); err != nil {
			t.Fatal(err)
		}
		files, _ := filepath.Glob(filepath.Join(r.Folder, "*"))
		got := ""
		for _, file := range files {
			data, _ := os.ReadFile(file)
			got += string(data)
			if info, err := os.Stat(file); err != nil || info.Mode().Perm() != 0o600 {
				t.Errorf("%s is not private", file)
			}
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", when, got, want)
		}
	}
	expect("new", start, 0, "")
	if err := errors.Join(
		r.Append(start, []byte("a")), r.Append(start, []byte("b")), r.Append(start.Add(day), []byte("c")),
		os.WriteFile(filepath.Join(r.Folder, "notes.jsonl"), []byte("!"), 0o600),
	); err != nil {
		t.Fatal(err)
	}
	expect("a day on", start.Add(day), day, "abc!")
	expect("two days on", start.Add(2*day), 2*day, "c!")
	expect("booted with no clock", time.Unix(0, 0), 0, "c!")
	expect("never given a clock", time.Unix(0, 0).Add(3*day), 3*day, "!")
}
