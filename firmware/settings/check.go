package settings

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"glimpse/device/pins"
	"glimpse/device/wiegand"
)

const (
	maxSide       = 8192
	maxName       = 64
	maxRelayPulse = 10 * time.Second
)

// faults gathers everything that is wrong, so that a file can be mended in one go.
type faults []error

func (f *faults) need(ok bool, key, cause string) {
	if !ok {
		*f = append(*f, fmt.Errorf("%s: %s", key, cause))
	}
}

func (f *faults) add(key string, err error) {
	if err != nil {
		*f = append(*f, fmt.Errorf("%s: %w", key, err))
	}
}

func within[T int | float64 | time.Duration](f *faults, key string, value, least, most T) {
	f.need(value >= least && value <= most, key, fmt.Sprintf("must be from %v to %v, not %v", least, most, value))
}

// Check reports every value that is out of range, unsafe, or at odds with another.
func (s *Settings) Check() error {
	f := new(faults)
	f.need(len(s.Name) <= maxName, "name", fmt.Sprintf("is longer than %d bytes", maxName))
	within(f, "cores", s.Cores, 0, 1024)
	within(f, "heartbeat", s.Heartbeat.Duration, 100*time.Millisecond, 10*time.Minute)
	within(f, "serial.baud", s.Serial.Baud, 1200, 12_000_000)
	within(f, "lamps.pulse", s.Lamps.Pulse.Duration, time.Millisecond, time.Hour)
	within(f, "temperature.slow_above", s.Temperature.SlowAbove, 30, 120)
	if s.Record.Folder != "" {
		within(f, "record.days", s.Record.Days, 1, 3650)
	}
	s.checkCamera(f)
	s.MQTT.check(f)
	s.checkDoor(f)
	s.checkSensors(f)
	users := map[string]string{}
	for _, pin := range s.Pins() {
		name := strings.ToUpper(pin.Name)
		f.need(users[name] == "", pin.Key, pin.Name+" is also "+users[name])
		users[name] = pin.Key
	}
	return errors.Join(*f...)
}

const areaForm = "must be [x, y, width, height] in pixels"

func (s *Settings) checkCamera(f *faults) {
	c := &s.Camera
	f.need(c.Source == "" || len(c.Command) == 0, "camera", "give a source or a command, not both")
	f.need(!isURL(c.Source), "camera.source", "a network camera is read through camera.command, with ffmpeg")
	within(f, "camera.width", c.Width, 1, maxSide)
	within(f, "camera.height", c.Height, 1, maxSide)
	f.need(slices.Contains([]int{0, 90, 180, 270}, c.Rotate), "camera.rotate", "must be 0, 90, 180 or 270")
	f.need(c.Region.valid(), "camera.region", areaForm)
	within(f, "faces.min_width", s.Faces.MinWidth, 0, maxSide)
	if s.Faces.MaxWidth != 0 {
		within(f, "faces.max_width", s.Faces.MaxWidth, max(s.Faces.MinWidth, 8), maxSide)
	}
}

func (m *MQTT) check(f *faults) {
	if m.Broker == "" {
		return
	}
	broker, err := url.Parse(m.Broker)
	if err != nil || broker.Hostname() == "" || broker.Scheme != "mqtt" && broker.Scheme != "mqtts" {
		f.need(false, "mqtt.broker", `must be like "mqtts://host:8883", or "mqtt://host:1883" without TLS`)
		return
	}
	f.need(broker.User == nil, "mqtt.broker", "put the credentials in mqtt.username and mqtt.password")
	f.need(m.Password == "" || m.Username != "", "mqtt.password", "needs mqtt.username")
	f.need(broker.Scheme == "mqtts" || m.CAFile+m.CertFile == "", "mqtt.broker", "must start with mqtts:// for the certificates to be used")
	f.need((m.CertFile == "") == (m.KeyFile == ""), "mqtt", "cert_file and key_file go together")
	f.need(m.Topic != "" && !strings.ContainsAny(m.Topic, "#+\x00"), "mqtt.topic", "must be a topic without # or +")
	f.need(!strings.ContainsAny(m.Discovery, "#+\x00"), "mqtt.discovery", "must be a topic without # or +")
}

func (s *Settings) checkDoor(f *faults) {
	within(f, "relay.pulse", s.Relay.Pulse.Duration, 10*time.Millisecond, maxRelayPulse)
	f.add("relay.pin", pins.CheckBootPull(s.Relay.Pin, s.Relay.Active.Low))
	f.need((s.Wiegand.D0 == "") == (s.Wiegand.D1 == ""), "wiegand", "d0 and d1 go together")
	_, err := wiegand.Encode(s.Wiegand.Bits, uint64(s.Wiegand.Facility), 0)
	f.add("wiegand", err)

	u := &s.Unlock
	f.need(u.Zone.valid(), "unlock.zone", areaForm)
	f.need(u.RevokedFile != "", "unlock.revoked_file", "must name a file")
	within(f, "unlock.min_width", u.MinWidth, 0, maxSide)
	within(f, "unlock.false_accept", u.FalseAccept, 1e-6, 0.01)
	within(f, "unlock.pause", u.Pause.Duration, time.Second, time.Hour)
	u.SecondInput.check(f, "unlock.second_input", time.Minute)
	f.need(!u.FaceAlone || u.SecondInput.Pin == "", "unlock", "choose second_input or face_alone, not both")
	if s.Unlocks() {
		f.need(u.FaceAlone || u.SecondInput.Pin != "", "unlock",
			"a photograph passes for a face, so unlocking needs unlock.second_input.pin, or else unlock.face_alone = true")
		f.need(len(u.Zone) > 0 || s.Faces.Cropped, "unlock.zone",
			"unlocking needs the part of the frame where a person stands at the door, as [x, y, width, height]")
	}
}

func (s *Settings) checkSensors(f *faults) {
	s.Wake.Motion.check(f, "wake.motion", time.Hour)
	s.Wake.Door.check(f, "wake.door", time.Hour)
	within(f, "light.bus", s.Light.Bus, 0, 1023)
	f.need(s.Light.Address == 0x23 || s.Light.Address == 0x5c, "light.address", "a BH1750 is at 0x23 or 0x5c")
	f.need(s.Light.OnBelow > 0 && s.Light.OffAbove > s.Light.OnBelow, "light", "on_below must be above 0, and off_above higher still")
}

func (i *Input) check(f *faults, key string, longestHold time.Duration) {
	within(f, key+".debounce", i.Debounce.Duration, time.Millisecond, 5*time.Second)
	within(f, key+".hold", i.Hold.Duration, 100*time.Millisecond, longestHold)
}

// Pin is a GPIO line and the setting that names it.
type Pin struct {
	Key, Name        string
	ActiveLow, Input bool
}

// Pins lists every line that the settings name, the relay first.
func (s *Settings) Pins() []Pin {
	output := func(key, name string, level Level) Pin { return Pin{key, name, level.Low, false} }
	input := func(key string, in Input) Pin { return Pin{key, in.Pin, in.Active.Low, true} }
	return slices.DeleteFunc([]Pin{
		output("relay.pin", s.Relay.Pin, s.Relay.Active),
		output("wiegand.d0", s.Wiegand.D0, s.Wiegand.Active),
		output("wiegand.d1", s.Wiegand.D1, s.Wiegand.Active),
		output("lamps.known", s.Lamps.Known, s.Lamps.Active),
		output("lamps.stranger", s.Lamps.Stranger, s.Lamps.Active),
		output("lamps.healthy", s.Lamps.Healthy, s.Lamps.Active),
		output("light.pin", s.Light.Pin, s.Light.Active),
		input("unlock.second_input.pin", s.Unlock.SecondInput),
		input("wake.motion.pin", s.Wake.Motion),
		input("wake.door.pin", s.Wake.Door),
	}, func(p Pin) bool { return p.Name == "" })
}
