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

// Load reads and checks a settings file. Relative paths in it start from its folder.
func Load(path string) (Settings, error) {
	data, err := readFile(path)
	if err != nil {
		return Settings{}, err
	}
	s, err := Parse(path, data)
	if err != nil {
		return Settings{}, err
	}
	s.Model = cmp.Or(s.Model, usualModel)
	for _, file := range []*string{
		&s.Model, &s.Camera.Source, &s.Serial.Port, &s.Record.Folder, &s.Unlock.RevokedFile,
		&s.MQTT.CAFile, &s.MQTT.CertFile, &s.MQTT.KeyFile,
	} {
		if *file != "" && *file != "-" && !strings.HasPrefix(*file, "/") {
			*file = filepath.Join(filepath.Dir(path), *file)
		}
	}
	return s, nil
}

// Parse checks the contents of a settings file, and leaves its paths as written.
// Errors begin with name.
func Parse(name string, data []byte) (Settings, error) {
	text, err := toUTF8(data)
	if err != nil {
		return Settings{}, fmt.Errorf("%s: %w", name, err)
	}
	s := Default()
	if err := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(&s); err != nil {
		return Settings{}, locate(name, err)
	}
	if err := s.Check(); err != nil {
		return Settings{}, fmt.Errorf("%s: %w", name, err)
	}
	return s, nil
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
	var unknown *toml.StrictMissingError
	if errors.As(err, &unknown) {
		cause = fmt.Sprintf("there is no setting %q", key)
	} else if key != "" {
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
