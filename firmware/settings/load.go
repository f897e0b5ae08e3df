package settings

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxFileSize = 1 << 20
	usualModel  = "site.glm"
)

// Load reads a settings file. Relative paths in it start from its folder.
// The caller applies its overrides, and then calls Check.
func Load(path string) (Settings, error) {
	data, err := readFile(path)
	if err != nil {
		return Settings{}, err
	}
	s, err := decode(path, data)
	if err != nil {
		return Settings{}, err
	}
	s.Model = cmp.Or(s.Model, usualModel)
	for _, file := range []*string{
		&s.Model, &s.Camera.Source, &s.Serial.Port, &s.Record.Folder, &s.Unlock.RevokedFile,
		&s.MQTT.CAFile, &s.MQTT.CertFile, &s.MQTT.KeyFile,
	} {
		if *file != "" && *file != "-" && !strings.HasPrefix(*file, "/") && !isURL(*file) {
			*file = filepath.Join(filepath.Dir(path), *file)
		}
	}
	return s, nil
}

// Parse checks the contents of a settings file, and leaves its paths as written.
// Errors begin with name.
func Parse(name string, data []byte) (Settings, error) {
	s, err := decode(name, data)
	if err != nil {
		return Settings{}, err
	}
	if err := s.Check(); err != nil {
		return Settings{}, fmt.Errorf("%s: %w", name, err)
	}
	return s, nil
}

func isURL(text string) bool { return strings.Contains(text, "://") }

func decode(name string, data []byte) (Settings, error) {
	text, err := toUTF8(data)
	if err != nil {
		return Settings{}, fmt.Errorf("%s: %w", name, err)
	}
	s := Default()
	if err := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(&s); err != nil {
		return Settings{}, locate(name, err)
	}
	return s, nil
}

// typeWords puts the decoder's types in a user's words.
var typeWords = map[string]string{
	"string":        `text in quotes, as in "GPIO17"`,
	"[]string":      `a list of words in quotes, as in ["rpicam-vid", "-t", "0"]`,
	"bool":          "true or false, without quotes",
	"int":           "a whole number, without quotes",
	"uint16":        "a whole number, without quotes",
	"uint32":        "made of whole numbers, without quotes",
	"[]uint32":      "a list of numbers, as in [1, 7]",
	"float64":       "a number, without quotes",
	"settings.Area": "[x, y, width, height] in pixels",
}

// locate names the line of a decoding error. It never quotes the line, which may hold a password.
func locate(name string, err error) error {
	var at *toml.DecodeError
	if !errors.As(err, &at) {
		return fmt.Errorf("%s: %w", name, err)
	}
	line, _ := at.Position()
	key := strings.Join(at.Key(), ".")
	cause := strings.TrimPrefix(at.Error(), "toml: ")
	_, unknown := errors.AsType[*toml.StrictMissingError](err)
	_, goType, mistyped := strings.Cut(cause, " of type ")
	switch {
	case unknown:
		cause = fmt.Sprintf("there is no setting %q", key)
	case mistyped:
		cause = key + ": must be " + cmp.Or(typeWords[goType], "a section, with settings of its own")
	case strings.HasSuffix(cause, "at start of value"):
		cause = `text needs straight quotes, as in "GPIO17", and true and false need small letters`
	case key != "":
		cause = key + ": " + cause
	}
	return fmt.Errorf("%s: line %d: %s", name, line, cause)
}

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if len(data) > maxFileSize {
		return nil, fmt.Errorf("%s: larger than 1 MB", path)
	}
	return data, err
}

func toUTF8(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text, err
}
