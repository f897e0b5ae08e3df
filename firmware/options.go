package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime"

	"github.com/spf13/cobra"

	"glimpse/firmware/settings"
)

// options are the flags that override a settings file.
type options struct {
	command *cobra.Command
	config  string
	flags   settings.Settings
}

func newOptions(command *cobra.Command) *options {
	o := &options{command: command}
	command.Args = cobra.NoArgs
	flags := command.Flags()
	flags.StringVar(&o.config, "config", "", "the settings `FILE`, which the other options override")
	flags.StringVar(&o.flags.Model, "model", "", "the `MODEL` file, from glimpse-tools pack")
	flags.StringVar(&o.flags.Camera.Source, "source", "", "the frames' `SOURCE`: a V4L2 device, a folder of pictures, an MJPEG or Y4M file, or - for a pipe")
	flags.BoolVar(&o.flags.Faces.Cropped, "cropped", false, "each frame is already just a face")
	flags.IntVar(&o.flags.Cores, "cores", 0, "work on frames with at most `N` cores (default all)")
	return o
}

func (o *options) addSerial() {
	o.command.Flags().StringVar(&o.flags.Serial.Port, "serial", "", "also send events to this serial `PORT`")
	o.command.Flags().IntVar(&o.flags.Serial.Baud, "baud", settings.Default().Serial.Baud, "the serial port's `RATE`")
}

// settings returns the file's settings under the flags, with what depends on this machine filled in.
func (o *options) settings() (*settings.Settings, error) {
	s := settings.Default()
	var err error
	if o.config != "" {
		if s, err = settings.Load(o.config); err != nil {
			return nil, err
		}
	}
	for flag, override := range map[string]func(){
		"model":   func() { s.Model = o.flags.Model },
		"source":  func() { s.Camera.Source, s.Camera.Command = o.flags.Camera.Source, nil },
		"cropped": func() { s.Faces.Cropped = o.flags.Faces.Cropped },
		"cores":   func() { s.Cores = o.flags.Cores },
		"serial":  func() { s.Serial.Port = o.flags.Serial.Port },
		"baud":    func() { s.Serial.Baud = o.flags.Serial.Baud },
	} {
		if o.command.Flags().Changed(flag) {
			override()
		}
	}
	if err := s.Check(); err != nil {
		return nil, fmt.Errorf("%s: %w", cmp.Or(o.config, "options"), err)
	}
	if s.Model == "" {
		return nil, errors.New("no model: pass --model, or --config with a settings file")
	}
	host, _ := os.Hostname() // The next line has a name for a host without one.
	s.Name = cmp.Or(s.Name, host, "glimpse")
	s.Cores = min(cmp.Or(s.Cores, runtime.GOMAXPROCS(0)), runtime.GOMAXPROCS(0))
	return &s, nil
}

// installedSettings is settings for the commands that drive nothing. Given no file and no model, they look at the service's.
func (o *options) installedSettings() (*settings.Settings, error) {
	if _, err := os.Lstat(settings.Installed); !errors.Is(err, os.ErrNotExist) && o.config == "" && o.flags.Model == "" {
		o.config = settings.Installed
	}
	return o.settings()
}
