package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"glimpse/device/camera"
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
		return nil, err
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

func openCamera(s *settings.Settings) (*camera.Camera, error) {
	if s.Camera.Source == "" && len(s.Camera.Command) == 0 {
		return nil, errors.New("no camera: pass --source, or set camera.source or camera.command")
	}
	c := &s.Camera
	return camera.Open(camera.Config{
		Source: c.Source, Command: c.Command, Width: c.Width, Height: c.Height,
		Rotate: c.Rotate, Mirror: c.Mirror, Region: c.Region.Rectangle(),
	})
}

// frameWait is how long a camera may take over a frame, where somebody is waiting for it.
const frameWait = 15 * time.Second

// nextFrame returns the next whole frame. Unlike the service, it gives up on a camera that has failed.
func nextFrame(ctx context.Context, c *camera.Camera) (camera.Frame, error) {
	cause := errors.New("check that it is on and sends MJPEG or Y4M")
	for deadline := time.Now().Add(frameWait); time.Now().Before(deadline); {
		glance, cancel := context.WithTimeout(ctx, 100*time.Millisecond)
		frame, err := c.Next(glance)
		cancel()
		if _, bad := errors.AsType[*camera.BadFrameError](err); bad {
			cause = err
		} else if !errors.Is(err, context.DeadlineExceeded) || ctx.Err() != nil {
			return frame, err
		} else if fault := c.Fault(); fault != nil {
			return frame, fault
		}
	}
	return camera.Frame{}, fmt.Errorf("no frame from the camera in %v: %w", frameWait, cause)
}
