package packing

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// File is a file to write.
type File struct {
	Path    string
	Content []byte
	Mode    fs.FileMode
}

// Replace writes all files beside their places, and only then moves them in, in order. A full disk therefore changes
// none of them, and a crash leaves each wholly old or wholly new. Unlike renameio, this holds on Windows too.
func Replace(files ...File) error {
	drafts, targets := make([]string, len(files)), make([]string, len(files))
	for i, file := range files {
		targets[i] = file.Path
		if linked, err := filepath.EvalSymlinks(file.Path); err == nil {
			targets[i] = linked
		}
		draft, err := newDraft(targets[i])
		if err != nil {
			return cannotWrite(file.Path, err)
		}
		drafts[i] = draft.Name()
		defer os.Remove(drafts[i])
		_, err = draft.Write(file.Content)
		// A memory card's file system has no modes to change, and the draft is private already.
		_ = draft.Chmod(file.Mode)
		if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
			return cannotWrite(file.Path, err)
		}
	}
	for i, file := range files {
		if err := os.Rename(drafts[i], targets[i]); err != nil {
			return cannotWrite(file.Path, err)
		}
		if folder, err := os.Open(filepath.Dir(targets[i])); err == nil {
			_ = folder.Sync() // This keeps the order through a power cut, where the system can do it.
			folder.Close()
		}
	}
	return nil
}

// CheckWritable fails as Replace would, if no file can be made at path.
func CheckWritable(path string) error {
	draft, err := newDraft(path)
	if err == nil {
		err = errors.Join(draft.Close(), os.Remove(draft.Name()))
	}
	if err != nil {
		return cannotWrite(path, err)
	}
	return nil
}

// newDraft makes a hidden file beside path. It removes those of a killed run, which may hold people's faces.
func newDraft(path string) (*os.File, error) {
	folder, prefix := filepath.Dir(path), "."+filepath.Base(path)+".draft-"
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix) {
			_ = os.Remove(filepath.Join(folder, entry.Name()))
		}
	}
	return os.CreateTemp(folder, prefix)
}

// cannotWrite leaves out the draft's name, which means nothing to the user.
func cannotWrite(path string, err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	} else if inner, ok := errors.AsType[*os.LinkError](err); ok {
		err = inner.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
