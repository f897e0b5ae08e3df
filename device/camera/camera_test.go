package camera

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func writeFile(t testing.TB, path string, parts ...[]byte) string {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, slices.Concat(parts...), 0o600)); err != nil {
		t.Fatal(err)
	}
	return path
}

func open(t testing.TB, config Config) *Camera {
	t.Helper()
	c, err := Open(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	return c
}

// play lists each frame as its number and its first pixel.
func play(t *testing.T, c *Camera) (string, error) {
	t.Helper()
	var seen []string
	for {
		frame, err := c.Next(t.Context())
		if bad, ok := errors.AsType[*BadFrameError](err); ok {
			seen = append(seen, fmt.Sprintf("%d:bad", bad.Number))
			continue
		}
		if err != nil {
			return strings.Join(seen, " "), err
		}
		seen = append(seen, fmt.Sprintf("%d:%d", frame.Number, frame.Image.Pix[0]))
	}
}

func TestAFileGivesEveryWholeFrame(t *testing.T) {
	var log bytes.Buffer
	path := writeFile(t, filepath.Join(t.TempDir(), "clip"), jpegFrame(10, 16, 16), jpegFrame(20, 16, 16)[:400], jpegFrame(30, 32, 16), jpegFrame(40, 32, 16))
	c := open(t, Config{Source: path, Log: slog.New(slog.NewTextHandler(&log, nil))})
	if got, err := play(t, c); got != "0:10 1:bad 2:30 3:40" || !errors.Is(err, io.EOF) || c.Live() {
		t.Errorf("got %s, %v", got, err)
	}
	if strings.Count(log.String(), "changed size") != 1 {
		t.Errorf("the log is %q", &log)
	}
}

func TestAFileWithoutFramesIsAnError(t *testing.T) {
	for _, content := range []string{"", "\x00\x00\x00 ftypisom", "\xff\xd8\xff\xe0"} {
		path := writeFile(t, filepath.Join(t.TempDir(), "clip.mp4"), []byte(content))
		if _, err := play(t, open(t, Config{Source: path})); !errors.Is(err, errNoFrames) || !strings.Contains(err.Error(), path) {
			t.Errorf("%q: got %v", content, err)
		}
	}
}

func TestAFolderGivesItsPicturesInOrder(t *testing.T) {
	for _, names := range [][]string{{"f8.jpg", "f9.jpg", "f10.jpg"}, {"a/long name.jpg", "b.JPG", "c"}} {
		dir := t.TempDir()
		for _, clutter := range []string{"._f8.jpg", "Thumbs.db", "@eaDir/f8.jpg", "notes.txt"} {
			writeFile(t, filepath.Join(dir, clutter), []byte("clutter"))
		}
		writeFile(t, filepath.Join(dir, names[0]), jpegFrame(10, 16, 16))
		writeFile(t, filepath.Join(dir, names[1]), jpegFrame(20, 16, 16)[:400])
		writeFile(t, filepath.Join(dir, names[2]), jpegFrame(30, 16, 16))
		if got, err := play(t, open(t, Config{Source: dir})); got != "0:10 1:bad 2:30" || !errors.Is(err, io.EOF) {
			t.Errorf("%q: got %s, %v", names, got, err)
		}
	}
}

func TestTurningMirroringAndCutting(t *testing.T) {
	path := writeFile(t, filepath.Join(t.TempDir(), "clip"), []byte("YUV4MPEG2 W3 H2 Cmono\nFRAME\nabcdef"))
	for _, test := range []struct {
		config Config
		want   string
	}{
		{Config{}, "abc def"},
		{Config{Rotate: 90}, "da eb fc"},
		{Config{Rotate: 180}, "fed cba"},
		{Config{Rotate: 270}, "cf be ad"},
		{Config{Mirror: true}, "cba fed"},
		{Config{Rotate: 90, Mirror: true}, "ad be cf"},
		{Config{Rotate: 180, Mirror: true}, "def abc"},
		{Config{Rotate: 270, Mirror: true}, "fc eb da"},
		{Config{Rotate: 90, Region: image.Rect(1, 1, 9, 9)}, "b c"},
		{Config{Region: image.Rect(3, 0, 9, 9)}, path + ": the region (3,0)-(9,9) lies outside the 3×2 frame"},
	} {
		test.config.Source = path
		frame, err := open(t, test.config).Next(t.Context())
		got := fmt.Sprint(err)
		if img := frame.Image; err == nil {
			var rows []string
			for y := range img.Rect.Max.Y {
				rows = append(rows, string(img.Pix[y*img.Stride:][:img.Rect.Max.X]))
			}
			got = strings.Join(rows, " ")
		}
		if got != test.want {
			t.Errorf("%+v: got %q, want %q", test.config, got, test.want)
		}
	}
}

func TestBadConfigsAreRefused(t *testing.T) {
	for want, config := range map[string]Config{
		"no camera":        {},
		"both":             {Source: "-", Command: []string{"cat"}},
		"command such as":  {Source: "rtsp://admin:hunter2@camera/"},
		"width and height": {Source: "-", Width: 640},
		"rotation":         {Source: "-", Rotate: 45},
		"region":           {Source: "-", Region: image.Rect(-1, 0, 4, 4)},
		"no such file":     {Source: filepath.Join(t.TempDir(), "missing")},
		"no pictures":      {Source: t.TempDir()},
	} {
		if _, err := Open(config); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestStreamsAllocateNothingForAFrame(t *testing.T) {
	path := writeFile(t, filepath.Join(t.TempDir(), "clip"), []byte("YUV4MPEG2 W64 H64 Cmono\n"), bytes.Repeat(y4mFrameOf(1, 4096), 101))
	c := open(t, Config{Source: path, Rotate: 90, Region: image.Rect(1, 1, 9, 9)})
	if n := testing.AllocsPerRun(100, func() { _, _ = c.Next(t.Context()) }); n != 0 {
		t.Errorf("%v allocations a frame", n)
	}
}

func BenchmarkSplitMJPEG640x480(b *testing.B) {
	frame := jpegFrame(1, 640, 480)
	b.SetBytes(int64(len(frame)))
	for b.Loop() {
		if used, _, _ := new(mjpegSplitter).split(frame, false); used != len(frame) {
			b.Fatal("no frame")
		}
	}
}

func BenchmarkUnpackYUYV640x480(b *testing.B) {
	var u unpacker
	l := layout{width: 640, height: 480, stride: 1280, step: 2}
	data := make([]byte, l.length())
	for b.Loop() {
		if _, err := u.unpack(data, l); err != nil {
			b.Fatal(err)
		}
	}
}
