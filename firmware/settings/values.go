package settings

import (
	"image"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2/unstable" // Its errors gain the line of an unquoted value too.
)

// Duration is written with its unit, as in "3s".
type Duration struct{ time.Duration }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) (err error) {
	if d.Duration, err = time.ParseDuration(strings.ToLower(strings.ReplaceAll(string(text), " ", ""))); err != nil {
		return unstable.NewParserError(text, `%q is no length of time: write it like "500ms", "3s" or "2m"`, text)
	}
	return nil
}

// Level is the level at which a pin is active. It is a struct, as is Format,
// because the TOML decoder would fill a string without asking UnmarshalText.
type Level struct {
	Low bool `toml:"-"`
}

// The two levels.
var (
	High = Level{}
	Low  = Level{Low: true}
)

// UnmarshalText implements encoding.TextUnmarshaler.
func (l *Level) UnmarshalText(text []byte) (err error) {
	l.Low, err = isSecond(text, "high", "low")
	return err
}

// Format is the form of a serial line.
type Format struct {
	Short bool `toml:"-"`
}

// JSON is the default Format.
var JSON = Format{}

// UnmarshalText implements encoding.TextUnmarshaler.
func (f *Format) UnmarshalText(text []byte) (err error) {
	f.Short, err = isSecond(text, "json", "short")
	return err
}

func isSecond(text []byte, first, second string) (bool, error) {
	word := strings.ToLower(string(text))
	if word != first && word != second {
		return false, unstable.NewParserError(text, "%q is neither %q nor %q", text, first, second)
	}
	return word == second, nil
}

// Area is [x, y, width, height] in pixels. Left out, it is the whole frame.
type Area []int

// Rectangle returns the area, or the empty rectangle for the whole frame.
func (a Area) Rectangle() image.Rectangle {
	if len(a) == 0 {
		return image.Rectangle{}
	}
	return image.Rect(a[0], a[1], a[0]+a[2], a[1]+a[3])
}

func (a Area) valid() bool {
	return len(a) == 0 || len(a) == 4 && slices.Min(a) >= 0 && slices.Max(a) <= maxSide && a[2] > 0 && a[3] > 0
}
