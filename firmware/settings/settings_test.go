package settings

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
)

const clean = `name = "Tür"
[serial]
port = "/dev/ttyUSB0"
format = "short"
[relay]
pin = "GPIO5"
active = "low"
pulse = "2s"
[unlock]
allow = [1, 7]
zone = [10, 20, 30, 40]
second_input.pin = "GPIO6"
`

func write(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestNotepadFilesReadLikeCleanOnes(t *testing.T) {
	want := Default()
	want.Name = "Tür"
	want.Serial.Port, want.Serial.Format.Short = "/dev/ttyUSB0", true
	want.Relay = Relay{Pin: "GPIO5", Active: Low, Pulse: Duration{2 * time.Second}}
	want.Unlock.Allow, want.Unlock.Zone, want.Unlock.SecondInput.Pin = []uint32{1, 7}, Area{10, 20, 30, 40}, "GPIO6"

	windows := strings.ReplaceAll(clean, "\n", "\r\n")
	utf16 := func(order unicode.Endianness) string {
		text, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(windows)
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	for name, text := range map[string]string{
		"clean":       clean,
		"CRLF":        windows,
		"BOM":         "\ufeff" + windows,
		"UTF-16 LE":   utf16(unicode.LittleEndian),
		"UTF-16 BE":   utf16(unicode.BigEndian),
		"letter case": strings.NewReplacer("[relay]", "[Relay]", "port", "PORT", "low", "Low", "short", "SHORT", "2s", "2 S").Replace(clean),
	} {
		if got, err := Parse(name, []byte(text)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestBadSettingsAreRefusedByName(t *testing.T) {
	for text, want := range map[string]string{
		"[serial]\n\nbuad = 9600":                               `line 3: there is no setting "serial.buad"`,
		"\n[seriall]\nbaud = 9600":                              `line 2: there is no setting "seriall"`,
		"[serial]\nbaud = \"fast\"":                             "line 2",
		"\nname = \"T\xfcr\"":                                   "line 2",
		"lamps.known = 17":                                      "line 1: lamps.known: must be text in quotes",
		"unlock.allow = 7":                                      "must be a list of numbers",
		"unlock.zone = 7":                                       "must be [x, y, width, height]",
		"unlock.second_input = \"GPIO4\"":                       "must be a section",
		"camera.command = \"ffmpeg -i rtsp://a:secret@camera\"": "must be a list of words",
		"name = “door”":                                         "straight quotes",
		"relay.active.low = true":                               "there is no setting",
		"[relay]\npulse = 3":                                    "line 2",
		"[relay]\nactive = \"on\"":                              "line 2",
		"[relay]\npulse = \"11s\"":                              "relay.pulse: must be from 10ms to 10s",
		"[relay]\npin = \"GPIO17\"":                             "face_alone",
		"relay.pin = \"GPIO17\"\nunlock.face_alone = true":      "unlock.zone",
		"[relay]\npin = \"GPIO8\"":                              "pulls GPIO8 up",
		"[relay]\npin = \"gpio9\"\nactive = \"low\"":            "pulls gpio9 down",
		"[wiegand]\nfacility = 256":                             "facility code 256 does not fit",
		"[wiegand]\nbits = 32":                                  "26, 34 or 37",
		"[wiegand]\nd1 = \"GPIO2\"":                             "go together",
		"[unlock]\nfalse_accept = nan":                          "unlock.false_accept",
		"[camera]\nregion = [1, 2, 3]":                          "camera.region",
		"[camera]\nsource = \"rtsp://a:secret@camera\"":         "camera.command",
		"[lamps]\nknown = \"GPIO2\"\nhealthy = \"gpio2\"":       "gpio2 is also lamps.known",
		"[record]\nfolder = \"events\"":                         "record.days",
		"[mqtt]\nbroker = \"mqtt://a:secret@broker\"":           "mqtt.password",
		"[mqtt]\nbroker = \"mqtt://b\"\nca_file = \"ca\"":       "mqtts://",
		"[mqtt]\npassword = secret":                             "line 2",
		strings.Repeat("#", maxFileSize+1):                      "larger than 1 MB",
	} {
		path := write(t, text)
		s, err := Load(path)
		if err == nil && s.Check() != nil {
			err = fmt.Errorf("%s: %w", path, s.Check())
		}
		if err == nil || !strings.HasPrefix(err.Error(), path) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%.60q: got %v, want %q", text, err, want)
		}
	}
}

// The example shows each default as "#key = value", and suggestions as "# key = value".
func TestExampleShowsTheDefaults(t *testing.T) {
	want := Default()
	want.Camera.Source = "/dev/video0"
	for _, text := range [][]byte{Example, regexp.MustCompile(`(?m)^#(\w)`).ReplaceAll(Example, []byte("$1"))} {
		if got, err := Parse("example", text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v", got, err)
		}
	}
}

func TestDefaultsTouchNothing(t *testing.T) {
	s, err := Parse("empty", nil)
	if err != nil || len(s.Pins()) > 0 || s.Unlocks() || s.Record.Folder != "" {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestPathsStartFromTheFile(t *testing.T) {
	path := write(t, "model = \"site.glm\"\ncamera.source = \"-\"")
	s, err := Load(path)
	if err != nil || s.Model != filepath.Join(filepath.Dir(path), "site.glm") || s.Camera.Source != "-" {
		t.Errorf("got %q, %q, %v", s.Model, s.Camera.Source, err)
	}
}

// Whatever a list holds, a number added on a line of its own is never silently missed.
func FuzzRevokedNumbers(f *testing.F) {
	f.Add("1, 2 # left\r3")
	f.Fuzz(func(t *testing.T, text string) {
		numbers, err := parseNumbers([]byte("\ufeff" + text + "\n77"))
		if err == nil && !slices.Contains(numbers, 77) {
			t.Errorf("got %v", numbers)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add(Example)
	f.Add([]byte(clean))
	f.Fuzz(func(t *testing.T, data []byte) {
		if s, err := Parse("file", data); err == nil && s.Unlocks() && !s.Unlock.FaceAlone && s.Unlock.SecondInput.Pin == "" {
			t.Error("unlocking needs neither a second input nor the choice to do without")
		}
	})
}

func TestRevokedNumbers(t *testing.T) {
	u := Unlock{RevokedFile: write(t, "\ufeff# left in 2026\r7, 08\r\n\r\n12 # Ada\n")}
	if got, err := u.Revoked(); err != nil || !slices.Equal(got, []uint64{7, 8, 12}) {
		t.Errorf("got %v, %v", got, err)
	}
	u.RevokedFile = write(t, "7\nAda")
	if _, err := u.Revoked(); err == nil || !strings.Contains(err.Error(), "line 2") {
		t.Errorf("a name: got %v", err)
	}
	u.RevokedFile += ".missing"
	if _, err := u.Revoked(); err == nil {
		t.Error("a misspelt path revoked nobody, silently")
	}
}
