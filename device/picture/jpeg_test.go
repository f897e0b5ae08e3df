package picture

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"glimpse/kernels/alloctest"
)

func withoutTables(data []byte) []byte {
	stripped := []byte{0xff, 0xd8}
	for s := range segments(data[2:]) {
		if s.marker != markerHuffman {
			stripped = append(stripped, jpegSegment(s.marker, s.body)...)
		}
		if s.marker == markerScan {
			stripped = append(stripped, s.rest...)
		}
	}
	return stripped
}

func TestJPEGAgreesWithTheStandardLibrary(t *testing.T) {
	var j jpegDecoder // Shared, so that leftovers of one picture would show in the next.
	var got image.Gray
	rapid.Check(t, func(r *rapid.T) {
		colour := sample(rapid.IntRange(1, 70).Draw(r, "width"), rapid.IntRange(1, 70).Draw(r, "height"))
		copy(colour.Pix, rapid.SliceOf(rapid.Byte()).Draw(r, "noise"))
		src := rapid.SampledFrom([]image.Image{colour, greyOf(colour)}).Draw(r, "picture")
		data := encoded(t, jpegAt(rapid.IntRange(1, 100).Draw(r, "quality")), src)
		want, err := decodeRegistered(data)
		if rapid.Bool().Draw(r, "webcam") {
			data = withoutTables(data)
		}
		if err != nil || j.decode(&got, data) != nil || got.Rect != want.Rect {
			r.Fatal("cannot decode")
		}
		expectSame(r, &got, want)
	})
}

func expectSame(t rapid.TB, got, want *image.Gray) {
	t.Helper()
	for i := range want.Rect.Dx() * want.Rect.Dy() {
		x, y := i%want.Rect.Dx(), i/want.Rect.Dx()
		if a, b := got.GrayAt(x, y).Y, want.GrayAt(x, y).Y; max(a, b)-min(a, b) > 1 {
			t.Fatalf("pixel %d,%d is %d, want %d", x, y, a, b)
		}
	}
}

func stored(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestProgressiveAgreesWithTheStandardLibrary(t *testing.T) {
	for _, name := range []string{"progressive.jpg", "progressive-grey.jpg"} {
		var got image.Gray
		want, err := decodeRegistered(stored(t, name))
		if err := errors.Join(err, new(jpegDecoder).decode(&got, stored(t, name))); err != nil {
			t.Fatal(err)
		}
		expectSame(t, &got, want)
	}
}

// stacked is one picture of 16×16 pixels repeated downwards, with a restart marker between copies.
func stacked(t *testing.T, copies int) []byte {
	t.Helper()
	file := append([]byte{0xff, 0xd8}, jpegSegment(markerRestartInterval, []byte{0, 1})...)
	for s := range segments(encoded(t, jpegAt(80), sample(16, 16))[2:]) {
		if s.marker == markerBaseline {
			s.body[2] = byte(16 * copies)
		}
		file = append(file, jpegSegment(s.marker, s.body)...)
		for i := 0; s.marker == markerScan && i < copies; i++ {
			file = append(append(file, s.rest[:len(s.rest)-2]...), 0xff, markerFirstRestart+byte(i%8))
		}
	}
	file[len(file)-1] = markerEnd
	return file
}

func TestRestartMarkers(t *testing.T) {
	one, file := decoded(t, stacked(t, 1)), stacked(t, 11)
	if got := decoded(t, file); !bytes.Equal(got.Pix, bytes.Repeat(one.Pix, 11)) {
		t.Error("the copies differ")
	}
	from, to := bytes.Index(file, []byte{0xff, markerFirstRestart + 2}), bytes.Index(file, []byte{0xff, markerFirstRestart + 3})
	if _, err := Decode(slices.Concat(file[:from], file[to:])); err == nil {
		t.Error("a frame with a piece missing was accepted")
	}
}

func TestEveryCutOfAJPEGIsRefused(t *testing.T) {
	var d Decoder
	for _, file := range [][]byte{encoded(t, jpegAt(80), sample(40, 24)), stacked(t, 3), stored(t, "progressive.jpg")} {
		for end := range len(file) - 2 {
			if _, err := d.Decode(file[:end]); err == nil {
				t.Fatalf("%d of %d bytes were accepted", end, len(file))
			}
		}
	}
}

func TestAStreamAllocatesNothing(t *testing.T) {
	var d Decoder
	frame := withoutTables(encoded(t, jpegAt(80), sample(64, 48)))
	if n := alloctest.PerRun(5, func() { _, _ = d.Decode(frame) }); n != 0 {
		t.Errorf("%v allocations a frame", n)
	}
}

func BenchmarkJPEG(b *testing.B) {
	for _, size := range []image.Point{{320, 240}, {1920, 1080}} {
		data := encoded(b, jpegAt(85), sample(size.X, size.Y))
		var d Decoder
		for name, decode := range map[string]func() error{
			"picture": func() error { _, err := d.Decode(data); return err },
			"stdlib":  func() error { _, err := jpeg.Decode(bytes.NewReader(data)); return err },
		} {
			b.Run(fmt.Sprintf("%dx%d/%s", size.X, size.Y, name), func(b *testing.B) {
				for b.Loop() {
					if err := decode(); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
