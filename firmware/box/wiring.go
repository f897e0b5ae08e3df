package box

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"periph.io/x/host/v3/sysfs"

	"glimpse/device/gpiochip"
	"glimpse/device/pins"
	"glimpse/device/sensor"
	"glimpse/device/wiegand"
	"glimpse/firmware/settings"
)

// Board is how a box reaches its pins and sensors. Tests bring their own.
type Board struct {
	Output, Input func(name string, activeLow bool) (pins.Line, error)
	Panel         func(settings.Wiegand) (Panel, error)
	CheckRelay    func(settings.Relay) error
	Lux           func(settings.Light) (float64, error)
	ThermalZones  fs.FS
}

// Panel is an access panel's reader input.
type Panel interface {
	Send(wiegand.Frame) error
	Close() error
}

// Linux returns the board that we are running on.
func Linux() Board {
	return Board{
		Output: func(name string, activeLow bool) (pins.Line, error) { return gpiochip.Output(name, activeLow) },
		Input:  func(name string, activeLow bool) (pins.Line, error) { return gpiochip.Input(name, activeLow) },
		Panel:  func(w settings.Wiegand) (Panel, error) { return wiegand.Open(w.D0, w.D1, w.Active.Low) },
		// The settings have checked the pin by its name, but a Pi's pins have other names too.
		CheckRelay: func(r settings.Relay) error {
			place, err := gpiochip.Find(r.Pin)
			if err != nil {
				return err
			}
			return pins.CheckBootPull(place.PiName, r.Active.Low)
		},
		Lux: func(l settings.Light) (float64, error) {
			bus, err := sysfs.NewI2C(l.Bus)
			if err != nil {
				return 0, fmt.Errorf("%w: turn I²C on, and add the user to the i2c group", err)
			}
			defer bus.Close()
			return sensor.Lux(bus, l.Address)
		},
		ThermalZones: os.DirFS(sensor.ThermalZones),
	}
}

// wiring is the lines that a box holds. Those that the settings do not name are nil.
type wiring struct {
	relay, known, stranger, healthy, light *pins.Switch
	second, motion, door                   *pins.Contact
	panel                                  Panel

	parts map[string]part
}

// part is a switch or a contact.
type part interface {
	Fault() error
	Close() error
}

// wire takes every line that the settings name, idle, or else none.
func wire(s *settings.Settings, board Board) (*wiring, error) {
	if s.Relay.Pin != "" {
		if err := board.CheckRelay(s.Relay); err != nil {
			return nil, fmt.Errorf("relay: %w", err)
		}
	}
	w := &wiring{parts: map[string]part{}}
	var failures error
	take := func(key string, open func(string, bool) (pins.Line, error), name string, level settings.Level) pins.Line {
		if name == "" {
			return nil
		}
		line, err := open(name, level.Low)
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", key, err))
			return nil
		}
		return line
	}
	output := func(key, name string, level settings.Level) (s *pins.Switch) {
		if line := take(key, board.Output, name, level); line != nil {
			s = pins.NewSwitch(line)
			w.parts[key] = s
		}
		return s
	}
	input := func(key string, in settings.Input) (c *pins.Contact) {
		if line := take(key, board.Input, in.Pin, in.Active); line != nil {
			c = pins.NewContact(line, in.Debounce.Duration, in.Hold.Duration)
			w.parts[key] = c
		}
		return c
	}
	w.relay = output("relay", s.Relay.Pin, s.Relay.Active)
	w.known = output("lamps.known", s.Lamps.Known, s.Lamps.Active)
	w.stranger = output("lamps.stranger", s.Lamps.Stranger, s.Lamps.Active)
	w.healthy = output("lamps.healthy", s.Lamps.Healthy, s.Lamps.Active)
	w.light = output("light.pin", s.Light.Pin, s.Light.Active)
	w.second = input("unlock.second_input", s.Unlock.SecondInput)
	w.motion = input("wake.motion", s.Wake.Motion)
	w.door = input("wake.door", s.Wake.Door)
	if s.Wiegand.D0 != "" {
		if panel, err := board.Panel(s.Wiegand); err != nil {
			failures = errors.Join(failures, fmt.Errorf("wiegand: %w", err))
		} else {
			w.panel = panel
		}
	}
	if failures != nil {
		return nil, errors.Join(failures, w.close())
	}
	return w, nil
}

// awake reports whether anything calls for recognition. A sensor that fails must not blind the box.
func (w *wiring) awake() bool {
	calls := func(c *pins.Contact) bool { return c != nil && (c.Recent() || c.Fault() != nil) }
	return w.motion == nil && w.door == nil || calls(w.motion) || calls(w.door) || calls(w.second)
}

// pulsesLeft returns how long until every pulse has ended.
func (w *wiring) pulsesLeft() time.Duration {
	return max(w.relay.Left(), w.known.Left(), w.stranger.Left())
}

// close leaves every output idle.
func (w *wiring) close() (err error) {
	for _, p := range w.parts {
		err = errors.Join(err, p.Close())
	}
	if w.panel != nil {
		err = errors.Join(err, w.panel.Close())
	}
	return err
}
