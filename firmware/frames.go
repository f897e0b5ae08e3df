package main

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"log/slog"
	"time"

	"glimpse/device/camera"
	"glimpse/firmware/settings"
)

func openCamera(s *settings.Settings, logger *slog.Logger) (*camera.Camera, error) {
	if s.Camera.Source == "" && len(s.Camera.Command) == 0 {
		return nil, errors.New("no camera: pass --source, or set camera.source or camera.command")
	}
	c := &s.Camera
	return camera.Open(camera.Config{
		Source: c.Source, Command: c.Command, Width: c.Width, Height: c.Height,
		Rotate: c.Rotate, Mirror: c.Mirror, Region: c.Region.Rectangle(), Log: logger,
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

// eachFrame hands over at least one frame, and more until use has had enough, a recording ends,
// or a live camera has run for watch.
func eachFrame(ctx context.Context, s *settings.Settings, watch time.Duration, use func(*camera.Frame) (more bool, err error)) error {
	c, err := openCamera(s, slog.New(slog.DiscardHandler)) // Its faults come back as errors.
	if err != nil {
		return err
	}
	defer c.Close()
	var start time.Time
	for {
		frame, err := nextFrame(ctx, c)
		if errors.Is(err, io.EOF) && !start.IsZero() {
			return nil
		} else if err != nil {
			return err
		}
		if start.IsZero() {
			start = time.Now()
		}
		if more, err := use(&frame); err != nil || !more || c.Live() && time.Since(start) >= watch {
			return err
		}
	}
}

// cut copies a part of a frame, which is only lent.
func cut(frame *image.Gray, part image.Rectangle) *image.Gray {
	part = part.Intersect(frame.Rect)
	kept := image.NewGray(image.Rectangle{Max: part.Size()})
	for y := range part.Dy() {
		copy(kept.Pix[y*kept.Stride:][:kept.Stride], frame.Pix[frame.PixOffset(part.Min.X, part.Min.Y+y):])
	}
	return kept
}
