package settings

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"
)

// Revoked reads the numbers in RevokedFile. Spaces, commas or lines part them,
// and # starts a comment. Only a file with the usual name may be missing.
func (u *Unlock) Revoked() ([]uint64, error) {
	data, err := readFile(u.RevokedFile)
	if errors.Is(err, fs.ErrNotExist) && filepath.Base(u.RevokedFile) == usualRevokedFile {
		_, err = os.Stat(filepath.Dir(u.RevokedFile))
		return nil, err
	}
	if err != nil {
		return nil, err
	}
	numbers, err := parseNumbers(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", u.RevokedFile, err)
	}
	return numbers, nil
}

func parseNumbers(data []byte) ([]uint64, error) {
	text, err := toUTF8(data)
	if err != nil {
		return nil, err
	}
	var numbers []uint64
	lines := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text))
	for i, line := range strings.Split(lines, "\n") {
		line, _, _ = strings.Cut(line, "#")
		for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return r == ',' || r == ';' || unicode.IsSpace(r) }) {
			number, err := strconv.ParseUint(word, 10, 64)
			if err != nil {
				return nil, fmt.Errorf("line %d holds something other than numbers", i+1) // It may be a name, which the log must not get.
			}
			numbers = append(numbers, number)
		}
	}
	return numbers, nil
}
