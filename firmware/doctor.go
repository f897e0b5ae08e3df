package main

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/sys/unix"

	"glimpse/device/camera"
	"glimpse/device/gpiochip"
	"glimpse/device/sensor"
	"glimpse/device/serialport"
	"glimpse/firmware/box"
	"glimpse/firmware/report"
	"glimpse/firmware/settings"
	"glimpse/kernels"
	"glimpse/model"
)

func doctorCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Check this box, and say how to mend each fault",
		Long: `Check the processor, settings, model, camera, pins, sensors, serial port and broker.
No pin moves and nothing is sent. With no options, it checks ` + settings.Installed + ".",
		Example: `  sudo -u glimpse glimpse doctor
  glimpse doctor --model site.glm --source /dev/video0 --serial /dev/ttyUSB0`,
	}
	o := newOptions(command)
	o.addSerial()
	command.RunE = func(command *cobra.Command, _ []string) error {
		d := doctor{out: command.OutOrStdout(), board: box.Linux()}
		s, err := o.installedSettings()
		if d.say("settings", "good", err) {
			d.examine(command.Context(), s)
		}
		if d.failed {
			return errReported
		}
		return nil
	}
	return command
}

type doctor struct {
	out    io.Writer
	board  box.Board
	failed bool
}

// say prints a part's state or its fault, and reports whether it is well.
func (d *doctor) say(part, state string, fault error) bool {
	mark := "ok"
	if fault != nil {
		mark, state, d.failed = "FAULT", strings.ReplaceAll(fault.Error(), "\n", "; "), true
	}
	fmt.Fprintf(d.out, "%-5s  %-15s  %s\n", mark, part, state)
	return fault == nil
}

func (d *doctor) examine(ctx context.Context, s *settings.Settings) {
	d.processor(s)
	if eyes, err := box.LoadEyes(s); err != nil {
		d.say("model", "", fmt.Errorf("%w (glimpse-tools pack makes a model)", err))
	} else {
		m := eyes.Model
		d.say("model", fmt.Sprintf("%s: %d people, method %s, hash %.8s", s.Model, len(m.People), m.Recogniser.Method(), m.Hash), nil)
		if s.Unlocks() {
			d.say("unlock", fmt.Sprintf("%d people allowed", len(s.Unlock.Allow)), checkAllowed(s, m))
		}
	}
	d.camera(ctx, s)
	for _, pin := range s.Pins() {
		d.pin(s, pin)
	}
	if s.Unlocks() {
		revoked, err := s.Unlock.Revoked()
		d.say("revoked", fmt.Sprintf("%s: %d numbers", s.Unlock.RevokedFile, len(revoked)), err)
	}
	if s.Light.Pin != "" {
		lux, err := d.board.Lux(s.Light)
		d.say("light", fmt.Sprintf("%.0f lx", lux), err)
	}
	if s.Serial.Port != "" {
		port, err := serialport.Open(s.Serial.Port, s.Serial.Baud)
		if err == nil {
			err = port.Close()
		}
		d.say("serial", fmt.Sprintf("%s at %d baud", s.Serial.Port, s.Serial.Baud), err)
	}
	if s.MQTT.Broker != "" {
		client := report.NewBroker(s, version)
		d.say("mqtt", fmt.Sprintf("%s, under %s", s.MQTT.Broker, client.Topic("")), client.Probe())
	}
	if s.Record.Folder != "" {
		d.say("record", fmt.Sprintf("%s, for %d days", s.Record.Folder, s.Record.Days), checkWritable(s.Record.Folder))
	}
}

func describeProcessor(cores int) string {
	return fmt.Sprintf("%s with %s, %d of %d cores", runtime.GOARCH, kernels.InstructionSet(), cores, runtime.NumCPU())
}

func (d *doctor) processor(s *settings.Settings) {
	d.say("processor", describeProcessor(s.Cores), nil)
	if celsius, ok := sensor.NewThermometer(d.board.ThermalZones).Celsius(); ok {
		var hot error
		if celsius > s.Temperature.SlowAbove {
			hot = fmt.Errorf("%.0f °C, which lowers the frame rate: add a heat sink or shade", celsius)
		}
		d.say("temperature", fmt.Sprintf("%.0f °C", celsius), hot)
	}
}

func (d *doctor) camera(ctx context.Context, s *settings.Settings) {
	var size image.Point
	err := eachFrame(ctx, s, 0, func(frame *camera.Frame) (bool, error) {
		size = frame.Image.Rect.Size()
		return false, nil
	})
	if err == nil && s.Unlocks() && !s.Faces.Cropped && !s.Unlock.Zone.Rectangle().Overlaps(image.Rectangle{Max: size}) {
		err = fmt.Errorf("unlock.zone lies outside the %d×%d frame: glimpse snapshot draws it", size.X, size.Y)
	}
	d.say("camera", fmt.Sprintf("%d×%d", size.X, size.Y), err)
}

// pin only looks the line up, since taking it could move it.
func (d *doctor) pin(s *settings.Settings, pin settings.Pin) {
	place, err := gpiochip.Find(pin.Name)
	state := pin.Name + " is free"
	switch {
	case err != nil:
	case place.Owner == gpiochip.Consumer:
		state = pin.Name + " is held by a running glimpse"
	case place.Owner != "":
		err = place.Taken()
	case pin.Name == s.Relay.Pin:
		err = d.board.CheckRelay(s.Relay)
	}
	d.say(pin.Key, state, err)
}

func checkAllowed(s *settings.Settings, m *model.Model) (faults error) {
	if len(s.Unlock.Allow) == 0 {
		return errors.New("nobody is admitted: list people's numbers, from people.csv, in unlock.allow")
	}
	for _, id := range s.Unlock.Allow {
		switch i := slices.IndexFunc(m.People, func(p model.Person) bool { return p.ID == id }); {
		case i < 0:
			faults = errors.Join(faults, fmt.Errorf("the model has no person %d: take the number out of unlock.allow", id))
		case s.Wiegand.D0 != "" && m.People[i].Card == 0:
			faults = errors.Join(faults, fmt.Errorf("person %d has no card: fill in the card column of people.csv, and pack again", id))
		}
	}
	return faults
}

// checkWritable looks at the nearest folder that exists, since run makes the rest.
func checkWritable(folder string) error {
	err := unix.Access(folder, unix.W_OK)
	if parent := filepath.Dir(folder); errors.Is(err, os.ErrNotExist) && parent != folder {
		return checkWritable(parent)
	}
	if err != nil {
		return fmt.Errorf("%s: %w: the service may write under /var/lib/glimpse", folder, err)
	}
	return nil
}
