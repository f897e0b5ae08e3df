package picture

import (
	"bytes"
	"errors"
	"image"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// systemNames are what macOS, Windows, Linux and the NAS boxes of Synology and QNAP leave in folders.
var systemNames = []string{
	"__macosx", "thumbs.db", "desktop.ini", "$recycle.bin", "system volume information", "lost+found",
	"@eadir", "#recycle", "#snapshot", "@recycle", "@recently-snapshot",
}

var pictureExtensions = []string{
	".jpg", ".jpeg", ".jfif", ".png", ".gif", ".webp", ".tif", ".tiff", ".bmp",
	".pbm", ".pgm", ".ppm", ".pnm", ".heic", ".heif", ".avif", ".jxl",
}

// IsClutter reports whether a file or folder of this name was left by a system, not by the user.
func IsClutter(name string) bool {
	return strings.HasPrefix(name, ".") || slices.Contains(systemNames, strings.ToLower(name))
}

// IsPicture reports whether a file met in a folder is meant as a picture, by its name or its first bytes.
// Videos, notes and clutter are not. A damaged picture is, so that loading it tells the user.
func IsPicture(path string) bool {
	if IsClutter(filepath.Base(path)) {
		return false
	}
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		return false
	}
	if slices.Contains(pictureExtensions, strings.ToLower(filepath.Ext(path))) {
		return true
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	const longestSignature = 16
	start, _ := io.ReadAll(io.LimitReader(file, longestSignature))
	if isNetpbm(start) || isHEIC(start) {
		return true
	}
	_, _, err = image.DecodeConfig(bytes.NewReader(start))
	return !errors.Is(err, image.ErrFormat)
}
