// Package camera reads grey frames from V4L2 devices, commands, pipes, files and folders.
//
// A live source gives its newest frame and is reopened for ever. A recording gives every frame.
package camera

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"log/slog"
	"os"
	"strings"
	"time"

	"glimpse/device/picture"
)

// A Frame is one picture from a source.
type Frame struct {
	// Image is upright, cut to the region, and valid until the next call of Next.
	// Its bounds start at (0, 0), and its stride may exceed its width.
	Image *image.Gray
	// Number counts from 0, and includes frames that were dropped or torn.
	Number int
	// Time is when the frame arrived.
	Time time.Time
	// Path is the picture's file, if the source is a folder.
	Path string
}

// A BadFrameError reports a torn frame or an unreadable picture. The frames after it can still be read.
type BadFrameError struct {
	Number int
	Path   string // Empty unless the source is a folder.
	Err    error
}

func (e *BadFrameError) Error() string {
	if e.Path != "" {
		return e.Err.Error() // It starts with the path.
	}
	return fmt.Sprintf("frame %d: %v", e.Number, e.Err)
}

func (e *BadFrameError) Unwrap() error { return e.Err }

// A source yields packets, each valid until the next call.
type source interface {
	next(ctx context.Context) (packet, error)
	io.Closer
}

// A Camera is an open source. Live and Fault may be called from any goroutine, and the rest from one at a time.
type Camera struct {
	config Config
	name   string
	source source

	size            image.Point // Of the last good frame; zero before the first.
	decoder         picture.Decoder
	unpacker        unpacker
	turned, cropped image.Gray
}

// Open starts reading. A device or command that does not work yet is no error: see Fault.
func Open(config Config) (*Camera, error) {
	if err := config.Check(); err != nil {
		return nil, err
	}
	config.Log = cmp.Or(config.Log, slog.Default())
	c := &Camera{config: config, name: config.Source}
	var err error
	switch {
	case len(config.Command) > 0:
		c.name = "the camera command"
		c.source = keepOpen(config.Log, func(ctx context.Context, deliver func(packet)) error {
			return runCommand(ctx, config.Command, deliver)
		})
	case config.Source == "-":
		c.name = "standard input"
		c.source, err = openStandardInput()
	case isDevice(config.Source):
		c.source = keepOpen(config.Log, func(ctx context.Context, deliver func(packet)) error {
			return runDevice(ctx, config.Source, config.size(), deliver)
		})
	default:
		c.source, err = openPath(config.Source)
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

// isDevice tells a camera from a file. One that is unplugged has only its name to go by.
func isDevice(path string) bool {
	info, err := os.Stat(path)
	if err != nil {
		return strings.HasPrefix(path, "/dev/") && !strings.HasPrefix(path, "/dev/shm/")
	}
	return info.Mode()&os.ModeCharDevice != 0
}

// Next returns the next frame. The error is io.EOF at the end of a recording. After ctx's own
// error or a *BadFrameError, Next may be called again.
func (c *Camera) Next(ctx context.Context) (Frame, error) {
	if err := ctx.Err(); err != nil {
		return Frame{}, err
	}
	p, err := c.source.next(ctx)
	switch {
	case err == nil:
	case errors.Is(err, ctx.Err()), errors.Is(err, io.EOF) && c.size != image.Point{}:
		return Frame{}, err
	case errors.Is(err, io.EOF):
		return Frame{}, fmt.Errorf("%s: %w", c.name, errNoFrames)
	default:
		return Frame{}, fmt.Errorf("%s: %w", c.name, err)
	}
	img, err := c.decode(p)
	if err != nil {
		return Frame{}, &BadFrameError{p.number, p.path, err}
	}
	if size := img.Rect.Size(); size != c.size {
		if p.path == "" && c.size != (image.Point{}) {
			c.config.Log.Warn("the camera changed size", "width", size.X, "height", size.Y)
		}
		c.size = size
	}
	if img, err = c.frame(img); err != nil {
		return Frame{}, fmt.Errorf("%s: %w", c.name, err)
	}
	return Frame{img, p.number, p.arrived, p.path}, nil
}

func (c *Camera) decode(p packet) (*image.Gray, error) {
	switch {
	case p.torn:
		return nil, errTorn
	case p.path != "":
		return c.decoder.Load(p.path)
	case p.layout == layout{}:
		return c.decoder.Decode(p.data)
	default:
		return c.unpacker.unpack(p.data, p.layout)
	}
}

// frame turns, mirrors and cuts a decoded picture.
func (c *Camera) frame(img *image.Gray) (*image.Gray, error) {
	img = c.config.orientation().Apply(&c.turned, img)
	if c.config.Region.Empty() {
		return img, nil
	}
	region := c.config.Region.Intersect(img.Rect)
	if region.Empty() {
		return nil, fmt.Errorf("the region %v lies outside the %d×%d frame", c.config.Region, img.Rect.Dx(), img.Rect.Dy())
	}
	c.cropped = image.Gray{
		Pix:    img.Pix[img.PixOffset(region.Min.X, region.Min.Y):],
		Stride: img.Stride,
		Rect:   image.Rectangle{Max: region.Size()},
	}
	return &c.cropped, nil
}

// Live reports whether frames are dropped to keep up. A pipe is live until it outruns any camera.
func (c *Camera) Live() bool {
	q, ok := c.source.(*queue)
	return ok && q.live()
}

// Fault says why a live source gives no frames at present, or is nil.
func (c *Camera) Fault() error {
	if q, ok := c.source.(*queue); ok {
		return q.currentFault()
	}
	return nil
}

// Close releases the source, and ends its command.
func (c *Camera) Close() error { return c.source.Close() }
