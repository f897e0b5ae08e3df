package camera

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"log/slog"
	"strings"

	"glimpse/device/picture"
)

// Limits on a frame from a device or a stream.
const (
	MaxSide       = 8192
	MaxFrameBytes = 64 << 20
)

// Config says where frames come from, and how to turn and cut them.
type Config struct {
	// Source is a V4L2 device, a folder of pictures, a file or named pipe of MJPEG or Y4M, or "-" for standard input.
	Source string
	// Command replaces Source with a program, and its arguments, that writes MJPEG or Y4M.
	Command []string
	// Width and Height are asked of a V4L2 device, which may grant another size. Zero means 640×480.
	Width, Height int
	// Rotate turns frames clockwise by 0, 90, 180 or 270 degrees. Mirror then swaps left and right.
	Rotate int
	Mirror bool
	// Region is the part of the upright frame to keep. An empty one keeps all.
	Region image.Rectangle
	// Log hears when the camera is lost, is back or changes size. Nil means slog's default.
	Log *slog.Logger
}

// Check reports what is wrong with c, without opening anything.
func (c Config) Check() error {
	switch {
	case c.Source == "" && len(c.Command) == 0:
		return errors.New("no camera: give a source or a command")
	case c.Source != "" && len(c.Command) > 0:
		return errors.New("the camera has both a source and a command: keep one")
	case strings.Contains(c.Source, "://"): // Not quoted, since it may hold a password.
		return errors.New("a network camera is read through a command such as ffmpeg, not as a source")
	case min(c.Width, c.Height) < 0 || max(c.Width, c.Height) > MaxSide || (c.Width == 0) != (c.Height == 0):
		return fmt.Errorf("the camera's width and height must both be from 1 to %d, not %d and %d", MaxSide, c.Width, c.Height)
	case c.Rotate < 0 || c.Rotate > 270 || c.Rotate%90 != 0:
		return fmt.Errorf("the camera's rotation must be 0, 90, 180 or 270, not %d", c.Rotate)
	case c.Region != image.Rectangle{} && (c.Region.Empty() || min(c.Region.Min.X, c.Region.Min.Y) < 0):
		return errors.New("the camera's region must start inside the frame, and have a width and a height")
	}
	return nil
}

func (c Config) size() image.Point { return image.Pt(cmp.Or(c.Width, 640), cmp.Or(c.Height, 480)) }

func (c Config) orientation() picture.Orientation {
	if c.Mirror {
		return [...]picture.Orientation{picture.Mirror, picture.Turn90Mirror, picture.Turn180Mirror, picture.Turn270Mirror}[c.Rotate/90]
	}
	return [...]picture.Orientation{picture.Upright, picture.Turn90, picture.Turn180, picture.Turn270}[c.Rotate/90]
}
