package camera

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"
)

// jpegFrame is a textured picture whose top left block has the given shade.
func jpegFrame(shade byte, width, height int) []byte {
	img := image.NewGray(image.Rect(0, 0, width, height))
	for i := range img.Pix {
		if img.Pix[i] = byte(i * i >> 3); i%width < 8 && i/width < 8 {
			img.Pix[i] = shade
		}
	}
	var file bytes.Buffer
	if err := jpeg.Encode(&file, img, &jpeg.Options{Quality: 100}); err != nil {
		panic(err)
	}
	return file.Bytes()
}

func withThumbnail(frame []byte) []byte {
	thumbnail := jpegFrame(0, 8, 8)
	length := len(thumbnail) + 2
	return slices.Concat(frame[:2], []byte{0xff, 0xe2, byte(length >> 8), byte(length)}, thumbnail, frame[2:])
}

func y4mFrameOf(shade byte, size int) []byte {
	return append([]byte("FRAME\n"), bytes.Repeat([]byte{shade}, size)...)
}

// packets returns copies of all that r holds, and the error that ended them.
func packets(r io.Reader) ([]packet, error) {
	var all []packet
	for s := newStream(io.NopCloser(r)); ; {
		p, err := s.next(context.Background())
		if err != nil {
			return all, err
		}
		p.data = bytes.Clone(p.data)
		all = append(all, p)
	}
}

func TestMJPEGFramesSurviveTornNeighbours(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var data []byte
		var want [][]byte
		for range rapid.IntRange(1, 5).Draw(t, "frames") {
			frame := jpegFrame(rapid.Byte().Draw(t, "shade"), 24, 16)
			switch rapid.IntRange(0, 3).Draw(t, "before") {
			case 0:
				data = append(data, "\r\n--boundary\r\nContent-Type: image/jpeg\r\n\r\n"...)
			case 1:
				data = append(data, frame[:rapid.IntRange(3, len(frame)-2).Draw(t, "tear")]...)
			case 2:
				frame = withThumbnail(frame)
			}
			data, want = append(data, frame...), append(want, frame)
		}
		all, err := packets(iotest.HalfReader(bytes.NewReader(data)))
		var whole [][]byte
		for _, p := range all {
			if !p.torn {
				whole = append(whole, p.data)
			}
		}
		if !errors.Is(err, io.EOF) || !slices.EqualFunc(whole, want, bytes.Equal) {
			t.Fatalf("got %d whole frames and %v, want %d", len(whole), err, len(want))
		}
	})
}

func TestMJPEGTablesAreNotTakenForMarkers(t *testing.T) {
	for quality := 1; quality <= 100; quality++ {
		var file bytes.Buffer
		if err := jpeg.Encode(&file, image.NewRGBA(image.Rect(0, 0, 8, 8)), &jpeg.Options{Quality: quality}); err != nil {
			t.Fatal(err)
		}
		if used, p, _ := new(mjpegSplitter).split(file.Bytes(), false); used != file.Len() || p.torn {
			t.Errorf("at quality %d, the frame ends after %d of %d bytes", quality, used, file.Len())
		}
	}
}

func TestY4MColourSpaces(t *testing.T) {
	for colours, size := range map[string]int{
		"": 27, " Cmono": 15, " C420jpeg XYSCSS=420JPEG": 27, " C420mpeg2": 27, " C411": 27, " C422": 33, " C444": 45, " C444alpha": 60,
	} {
		data := slices.Concat([]byte("YUV4MPEG2 W5 H3 F25:1 Ip A1:1"+colours+"\n"), y4mFrameOf(1, size), y4mFrameOf(2, size))
		all, err := packets(iotest.OneByteReader(bytes.NewReader(data)))
		if !errors.Is(err, io.EOF) || len(all) != 2 || !bytes.Equal(all[1].data, bytes.Repeat([]byte{2}, 15)) {
			t.Errorf("%q: got %v, %v", colours, all, err)
		}
	}
}

func TestY4MSkipsTornFrames(t *testing.T) {
	header := []byte("YUV4MPEG2 W8 H8 Cmono\n")
	all, _ := packets(bytes.NewReader(slices.Concat(header, y4mFrameOf(1, 64), y4mFrameOf(2, 40), y4mFrameOf(3, 64), header, y4mFrameOf(4, 64), y4mFrameOf(5, 9))))
	var got []string
	for _, p := range all {
		got = append(got, fmt.Sprint(p.data[0], p.torn))
	}
	if want := []string{"1 false", "2 true", "3 false", "4 false", "5 true"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

type zeros struct{}

func (zeros) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}

func TestEndlessBadStreamsAreRefused(t *testing.T) {
	for start, want := range map[string]string{
		"":                                "expected MJPEG or Y4M",
		"\xff\xd8\xff":                    "limit of 64 MB",
		"YUV4MPEG2 W9000 H1\n":            "from 1 to 8192",
		"YUV4MPEG2 W-4 H4\n":              "from 1 to 8192",
		"YUV4MPEG2 W8192 H8192 C444\n":    "limit of 64 MB",
		"YUV4MPEG2 W4 H4 C420p10\n":       "-pix_fmt gray",
		"YUV4MPEG2 W4 H4":                 "has no end",
		"YUV4MPEG2 W4 H4\nand no frames.": "expected MJPEG or Y4M",
	} {
		all, err := packets(io.MultiReader(strings.NewReader(start), zeros{}))
		if len(all) > 0 || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %d frames and %v, want %q", start, len(all), err, want)
		}
	}
}

func FuzzStream(f *testing.F) {
	f.Add(slices.Concat(withThumbnail(jpegFrame(1, 8, 8)), jpegFrame(2, 8, 8)[:90], jpegFrame(3, 8, 8)))
	f.Add(slices.Concat([]byte("YUV4MPEG2 W4 H2 C420\n"), y4mFrameOf(1, 12), y4mFrameOf(2, 5), y4mFrameOf(3, 12)))
	f.Fuzz(func(t *testing.T, data []byte) {
		atOnce, _ := packets(bytes.NewReader(data))
		byByte, _ := packets(iotest.OneByteReader(bytes.NewReader(data)))
		for _, p := range slices.Concat(atOnce, byByte) {
			if !bytes.Contains(data, p.data) || !p.torn && len(p.data) < p.layout.length() {
				t.Fatalf("bad packet %+v", p)
			}
		}
		// Y4M is exempt, since it notices a tear by bytes that have already arrived.
		same := func(a, b packet) bool { return a.torn == b.torn && bytes.Equal(a.data, b.data) }
		if !bytes.HasPrefix(data, y4mMagic) && !slices.EqualFunc(atOnce, byByte, same) {
			t.Fatal("the frames depend on how the bytes arrive")
		}
	})
}

func TestUnpackingFindsEveryPixel(t *testing.T) {
	var u unpacker
	rapid.Check(t, func(t *rapid.T) {
		l := layout{width: rapid.IntRange(1, 19).Draw(t, "width"), height: rapid.IntRange(1, 4).Draw(t, "height"), step: rapid.IntRange(1, 2).Draw(t, "step")}
		l.offset, l.stride = rapid.IntRange(0, l.step-1).Draw(t, "offset"), l.width*l.step+rapid.IntRange(0, 5).Draw(t, "padding")
		data := rapid.SliceOfN(rapid.Byte(), l.length(), l.length()).Draw(t, "data")
		if _, err := u.unpack(data[1:], l); !errors.Is(err, errTorn) {
			t.Fatalf("a short frame gave %v", err)
		}
		img, err := u.unpack(data, l)
		if err != nil {
			t.Fatal(err)
		}
		for i := range l.width * l.height {
			if x, y := i%l.width, i/l.width; img.GrayAt(x, y).Y != data[y*l.stride+x*l.step+l.offset] {
				t.Fatalf("pixel %d,%d is wrong", x, y)
			}
		}
	})
}
