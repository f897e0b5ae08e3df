// Package settings reads and checks a box's TOML settings.
package settings

import (
	_ "embed"
	"time"
)

// Example is the commented file that a new box starts with.
//
//go:embed glimpse.toml
var Example []byte

// Installed is where a box keeps its settings.
const Installed = "/etc/glimpse/glimpse.toml"

// Settings is everything that a box can be told. docs/settings.md describes each one.
type Settings struct {
	Name      string   `toml:"name"` // The box's name in events. Empty means the host name.
	Model     string   `toml:"model"`
	Cores     int      `toml:"cores"` // 0 means all.
	Heartbeat Duration `toml:"heartbeat"`

	Camera      Camera      `toml:"camera"`
	Faces       Faces       `toml:"faces"`
	Serial      Serial      `toml:"serial"`
	MQTT        MQTT        `toml:"mqtt"`
	Record      Record      `toml:"record"`
	Lamps       Lamps       `toml:"lamps"`
	Relay       Relay       `toml:"relay"`
	Wiegand     Wiegand     `toml:"wiegand"`
	Unlock      Unlock      `toml:"unlock"`
	Wake        Wake        `toml:"wake"`
	Light       Light       `toml:"light"`
	Temperature Temperature `toml:"temperature"`
}

// Camera says where frames come from: a Source or a Command.
type Camera struct {
	Source  string   `toml:"source"`
	Command []string `toml:"command"`
	Width   int      `toml:"width"`
	Height  int      `toml:"height"`
	Rotate  int      `toml:"rotate"` // Degrees clockwise.
	Mirror  bool     `toml:"mirror"`
	Region  Area     `toml:"region"`
}

// Faces says what to look for in a frame.
type Faces struct {
	Cropped  bool `toml:"cropped"`
	MinWidth int  `toml:"min_width"` // In pixels. 0 sets no limit.
	MaxWidth int  `toml:"max_width"`
}

// Serial is the serial output, which is on when Port is set.
type Serial struct {
	Port   string `toml:"port"`
	Baud   int    `toml:"baud"`
	Format Format `toml:"format"`
}

// MQTT is the broker output, which is on when Broker is set.
type MQTT struct {
	Broker    string `toml:"broker"`
	Username  string `toml:"username"`
	Password  string `toml:"password"`
	CAFile    string `toml:"ca_file"`
	CertFile  string `toml:"cert_file"`
	KeyFile   string `toml:"key_file"`
	Topic     string `toml:"topic"`
	Discovery string `toml:"discovery"` // Home Assistant's prefix. Empty turns discovery off.
}

// Record keeps events in Folder, when it is set, for Days.
type Record struct {
	Folder string `toml:"folder"`
	Days   int    `toml:"days"`
}

// Lamps names the pins that show what the box sees.
type Lamps struct {
	Known    string   `toml:"known"`
	Stranger string   `toml:"stranger"`
	Healthy  string   `toml:"healthy"`
	Active   Level    `toml:"active"`
	Pulse    Duration `toml:"pulse"`
}

// Relay is the door relay, which is on when Pin is set.
type Relay struct {
	Pin    string   `toml:"pin"`
	Active Level    `toml:"active"`
	Pulse  Duration `toml:"pulse"`
}

// Wiegand is the card reader output, which is on when its pins are set.
type Wiegand struct {
	D0       string `toml:"d0"`
	D1       string `toml:"d1"`
	Active   Level  `toml:"active"` // High suits a transistor that inverts.
	Bits     int    `toml:"bits"`
	Facility uint32 `toml:"facility"`
}

// Unlock says who is admitted.
type Unlock struct {
	Allow       []uint32 `toml:"allow"`
	RevokedFile string   `toml:"revoked_file"`
	Zone        Area     `toml:"zone"`
	MinWidth    int      `toml:"min_width"`
	FalseAccept float64  `toml:"false_accept"`
	Pause       Duration `toml:"pause"`
	FaceAlone   bool     `toml:"face_alone"`
	SecondInput Input    `toml:"second_input"`
}

// Input is a contact or a sensor's output.
type Input struct {
	Pin      string   `toml:"pin"`
	Active   Level    `toml:"active"`
	Debounce Duration `toml:"debounce"`
	Hold     Duration `toml:"hold"` // How long the input still counts once it is released.
}

// Wake names the inputs that start recognition. With none, it never stops.
type Wake struct {
	Motion Input `toml:"motion"`
	Door   Input `toml:"door"`
}

// Light switches a lamp from a BH1750 sensor, when Pin is set.
type Light struct {
	Pin      string  `toml:"pin"`
	Active   Level   `toml:"active"`
	Bus      int     `toml:"bus"`
	Address  uint16  `toml:"address"`
	OnBelow  float64 `toml:"on_below"` // Lux.
	OffAbove float64 `toml:"off_above"`
}

// Temperature slows a live camera as the processor warms.
type Temperature struct {
	SlowAbove float64 `toml:"slow_above"` // °C.
}

// Default returns the settings of an empty file. They touch no pin and keep no record.
func Default() Settings {
	const debounce = 30 * time.Millisecond
	return Settings{
		Heartbeat: Duration{30 * time.Second},
		Camera:    Camera{Width: 640, Height: 480},
		Serial:    Serial{Baud: 115200, Format: JSON},
		MQTT:      MQTT{Topic: "glimpse", Discovery: "homeassistant"},
		Lamps:     Lamps{Active: High, Pulse: Duration{time.Second}},
		Relay:     Relay{Active: High, Pulse: Duration{3 * time.Second}},
		Wiegand:   Wiegand{Active: Low, Bits: 26},
		Unlock: Unlock{
			RevokedFile: usualRevokedFile,
			MinWidth:    16,
			FalseAccept: 0.001,
			Pause:       Duration{5 * time.Second},
			SecondInput: Input{Active: Low, Debounce: Duration{debounce}, Hold: Duration{5 * time.Second}},
		},
		Wake: Wake{
			Motion: Input{Active: High, Debounce: Duration{debounce}, Hold: Duration{20 * time.Second}},
			Door:   Input{Active: High, Debounce: Duration{debounce}, Hold: Duration{20 * time.Second}},
		},
		Light:       Light{Active: High, Bus: 1, Address: 0x23, OnBelow: 10, OffAbove: 50},
		Temperature: Temperature{SlowAbove: 70},
	}
}

// usualRevokedFile lies beside the settings. flash leaves it alone, so a rollback cannot undo it.
const usualRevokedFile = "revoked.txt"

// Unlocks reports whether the box decides on a door: for the relay, for Wiegand, or for whatever reads its events.
func (s *Settings) Unlocks() bool {
	return s.Relay.Pin != "" || s.Wiegand.D0 != "" || len(s.Unlock.Allow) > 0
}
