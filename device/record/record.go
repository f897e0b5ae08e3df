// Package record keeps lines in a folder for a set time, in one private file an hour.
package record

import (
	"errors"
	"os"
	"path/filepath"
	"time"
)

const fileName = "glimpse-2006-01-02T15Z.jsonl"

// Record is a folder of lines.
type Record struct {
	Folder string
	Keep   time.Duration
}

// Append adds a line to the file for the hour of now.
func (r Record) Append(now time.Time, line []byte) error {
	file, err := os.OpenFile(filepath.Join(r.Folder, now.UTC().Format(fileName)), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(line)
	return errors.Join(err, file.Close())
}

// Prune makes the folder if need be, and deletes each file whose hour began more than Keep before now.
//
// A file from the future means that the clock was reset, and has no known age. It goes
// once running, the time for which we have been watching it, passes Keep.
func (r Record) Prune(now time.Time, running time.Duration) error {
	if err := os.MkdirAll(r.Folder, 0o700); err != nil {
		return err
	}
	entries, failures := os.ReadDir(r.Folder)
	for _, entry := range entries {
		hour, err := time.Parse(fileName, entry.Name())
		if age := now.Sub(hour); err == nil && (age > r.Keep || age < -time.Hour && running > r.Keep) {
			failures = errors.Join(failures, os.Remove(filepath.Join(r.Folder, entry.Name())))
		}
	}
	return failures
}
