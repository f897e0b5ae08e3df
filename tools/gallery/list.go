package gallery

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/unicode/norm"
)

func (g *Gallery) readList(path string) error {
	table, err := ReadTable(path, "path", "person")
	if err != nil {
		return err
	}
	for _, row := range table.Rows {
		role := Role(strings.ToLower(row.Text("role")))
		switch role {
		case "":
			role = Enrol
		case Enrol, Train, Probe:
		default:
			return fmt.Errorf("line %d: the role %.40q is none of %s, %s and %s", row.Line, row.Text("role"), Enrol, Train, Probe)
		}
		if row.Text("path") == "" {
			return fmt.Errorf("line %d: the path is empty", row.Line)
		}
		if err := g.add(Entry{Locate(path, row.Text("path")), row.Text("person"), role, row.Text("group")}); err != nil {
			return fmt.Errorf("line %d: %w", row.Line, err)
		}
	}
	return nil
}

// Locate returns the file that a list means by a path, which is absolute or relative to the list.
// The list may have been made on Windows, or the files on a Mac.
func Locate(list, path string) string {
	join := func(path string) string {
		if filepath.IsAbs(path) {
			return filepath.Clean(path)
		}
		return filepath.Join(filepath.Dir(list), path)
	}
	slashed := strings.ReplaceAll(path, `\`, "/")
	for _, spelling := range []string{path, slashed, norm.NFC.String(slashed), norm.NFD.String(slashed)} {
		if _, err := os.Lstat(join(spelling)); err == nil {
			return join(spelling)
		}
	}
	return join(path)
}
