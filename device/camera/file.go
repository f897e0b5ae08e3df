package camera

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"glimpse/device/picture"
)

func openStandardInput() (source, error) {
	info, err := os.Stdin.Stat()
	if err != nil {
		return nil, err
	}
	if info.Mode().IsRegular() {
		return newStream(io.NopCloser(os.Stdin)), nil
	}
	return readPipe(func() (io.ReadCloser, error) { return io.NopCloser(os.Stdin), nil }), nil
}

func openPath(path string) (source, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return openFolder(path)
	case !info.Mode().IsRegular():
		return readPipe(func() (io.ReadCloser, error) { return os.Open(path) }), nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	return newStream(file), nil
}

// A folder yields its pictures, and those of its sub-folders, in the order of their names.
type folder struct {
	paths []string
	count int
}

func openFolder(root string) (source, error) {
	var paths []string
	err := fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", root, err)
		case entry.IsDir() && path != "." && picture.IsClutter(entry.Name()):
			return fs.SkipDir
		case picture.IsPicture(filepath.Join(root, path)):
			paths = append(paths, filepath.Join(root, path))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("%s: the folder holds no pictures", root)
	}
	if isNumbered(paths) {
		slices.SortStableFunc(paths, func(a, b string) int { return len(a) - len(b) })
	}
	return &folder{paths: paths}, nil
}

// isNumbered reports whether paths differ only in a number before the extension, so that 9.png belongs before 10.png.
func isNumbered(paths []string) bool {
	stem := func(path string) string {
		return strings.TrimRight(strings.TrimSuffix(path, filepath.Ext(path)), "0123456789") + filepath.Ext(path)
	}
	return !slices.ContainsFunc(paths, func(path string) bool { return stem(path) != stem(paths[0]) })
}

func (f *folder) next(context.Context) (packet, error) {
	if f.count == len(f.paths) {
		return packet{}, io.EOF
	}
	p := packet{path: f.paths[f.count], number: f.count, arrived: time.Now()}
	f.count++
	return p, nil
}

func (*folder) Close() error { return nil }
