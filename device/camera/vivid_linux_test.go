//go:build rig

package camera

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"log/slog"
	"os"
	"strings"
	"testing"
	"time"
)

// These tests run inside the virtual box of tools/rig, whose video0 is single-planar and whose video1 is multi-planar.
func needVivid(t *testing.T) {
	if os.Getenv("GLIMPSE_VIVID") == "" {
		t.Skip("runs in the virtual box")
	}
}

// checkBars expects vivid's eight colour bars, which darken from left to right, on the rows below its text.
func checkBars(t *testing.T, img *image.Gray, size image.Point) {
	t.Helper()
	if img.Rect.Size() != size {
		t.Fatalf("the frame is %v, not %v", img.Rect.Size(), size)
	}
	for y := size.Y * 3 / 4; y < size.Y; y++ {
		for bar := 1; bar < 8; bar++ {
			if edge := bar * size.X / 8; img.GrayAt(edge-4, y).Y < img.GrayAt(edge+4, y).Y+8 {
				t.Fatalf("row %d has no step down at %d", y, edge)
			}
		}
	}
}

func TestVividGivesEveryFormatWithPaddedRows(t *testing.T) {
	needVivid(t)
	for _, path := range []string{"/dev/video0", "/dev/video1"} {
		for _, format := range pixelFormats {
			if format.step == 0 || format.name[1] == 'M' && path == "/dev/video0" {
				continue // vivid makes no JPEG, and separate planes need a multi-planar device.
			}
			t.Run(path[5:]+"/"+format.name, func(t *testing.T) {
				d, err := openDevice(path)
				if err != nil {
					t.Fatal(err)
				}
				defer d.close()
				if _, err := d.setFormat(format, v4l2Format{width: 640, height: 360, stride: 1408, planeStride: 1408}); err != nil || d.layout.stride != 1408 {
					t.Fatalf("got %+v, %v", d.layout, err)
				}
				ctx, stop := context.WithCancel(t.Context())
				defer stop()
				err = d.pump(ctx, func(p packet) {
					img, err := new(unpacker).unpack(p.data, p.layout)
					if err != nil {
						t.Fatal(err)
					}
					checkBars(t, img, image.Pt(640, 360))
					stop()
				})
				if !errors.Is(err, context.Canceled) {
					t.Fatal(err)
				}
			})
		}
	}
}

func TestVividIsReopenedAtTheSizeThatItGrants(t *testing.T) {
	needVivid(t)
	var log bytes.Buffer
	c := open(t, Config{Source: "/dev/video1", Width: 650, Height: 370, Log: slog.New(slog.NewTextHandler(&log, nil))})
	see := func() {
		frame, err := c.Next(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		checkBars(t, frame.Image, image.Pt(640, 360))
	}
	plug := func(action string) {
		if err := os.WriteFile(fmt.Sprint("/sys/bus/platform/drivers/vivid/", action), []byte("vivid.0"), 0); err != nil {
			t.Fatal(err)
		}
	}
	see()
	if err := runDevice(t.Context(), "/dev/video1", image.Pt(640, 480), nil); !strings.Contains(err.Error(), "stop the other program") {
		t.Errorf("a second reader got %v", err)
	}
	plug("unbind")
	for !errors.Is(c.Fault(), os.ErrNotExist) {
		time.Sleep(100 * time.Millisecond)
	}
	plug("bind")
	see()
	_ = c.Close()
	if strings.Count(log.String(), "is lost") != 1 || strings.Count(log.String(), "is back") != 1 {
		t.Errorf("the log is %q", &log)
	}
}
