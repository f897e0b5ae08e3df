package picture

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/color/palette"
	"image/draw"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"
)

// sample is a colour picture with slopes, edges and grain, as a photo has.
func sample(width, height int) *image.RGBA {
	img, random := image.NewRGBA(image.Rect(0, 0, width, height)), rand.New(rand.NewPCG(1, 2))
	for y := range height {
		for x := range width {
			v := 110 + 60*math.Sin(float64(x)/9)*math.Cos(float64(y)/13) + float64(40*((x/21+y/17)%2)) + 8*random.Float64()
			img.SetRGBA(x, y, color.RGBA{uint8(v + 20), uint8(v), uint8(v - float64(x%40)), 255})
		}
	}
	return img
}

func converted[T draw.Image](dst T, src image.Image) T {
	draw.Draw(dst, dst.Bounds(), src, image.Point{}, draw.Src)
	return dst
}

func greyOf(src image.Image) *image.Gray { return converted(image.NewGray(src.Bounds()), src) }

func encoded(t testing.TB, encode func(io.Writer, image.Image) error, img image.Image) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := encode(&file, img); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func jpegAt(quality int) func(io.Writer, image.Image) error {
	return func(w io.Writer, img image.Image) error { return jpeg.Encode(w, img, &jpeg.Options{Quality: quality}) }
}

func decoded(t *testing.T, data []byte) *image.Gray {
	t.Helper()
	img, err := Decode(data)
	if err != nil {
		t.Fatal(err)
	}
	return img
}

func TestEveryFormatGivesTheSameGrey(t *testing.T) {
	src := sample(50, 37)
	few := converted(image.NewPaletted(src.Rect, palette.Plan9), src)
	toTIFF := func(w io.Writer, img image.Image) error {
		return tiff.Encode(w, img, &tiff.Options{Compression: tiff.Deflate})
	}
	for name, c := range map[string]struct {
		encode func(io.Writer, image.Image) error
		img    image.Image
	}{
		"PNG":              {png.Encode, src},
		"PNG, 16-bit":      {png.Encode, converted(image.NewRGBA64(src.Rect), src)},
		"PNG, 16-bit grey": {png.Encode, converted(image.NewGray16(src.Rect), src)},
		"PNG, palette":     {png.Encode, few},
		"GIF":              {func(w io.Writer, img image.Image) error { return gif.Encode(w, img, nil) }, few},
		"BMP":              {bmp.Encode, src},
		"TIFF":             {toTIFF, converted(image.NewNRGBA(src.Rect), src)},
		"JPEG":             {jpegAt(100), src},
		"JPEG, grey":       {jpegAt(100), greyOf(src)},
	} {
		if d := difference(t, decoded(t, encoded(t, c.encode, c.img)), greyOf(c.img)); d > 0.6 {
			t.Errorf("%s: off by %.2f grey levels", name, d)
		}
	}
}

// The files in testdata are sample(45, 35) as Pillow saves it, in kinds that Go cannot write.
func TestKindsFromAnotherEncoder(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.*")
	if len(paths) == 0 {
		t.Fatal("no samples")
	}
	var d Decoder
	for _, path := range paths {
		got, err := d.Load(path)
		if err != nil {
			t.Error(err)
		} else if off := difference(t, got, greyOf(sample(45, 35))); off > 2 {
			t.Errorf("%s: off by %.2f grey levels", path, off)
		}
	}
}

func TestTransparencyShowsWhite(t *testing.T) {
	img := &image.NRGBA{Pix: []byte{9, 9, 9, 0, 0, 0, 0, 128, 9, 9, 9, 255}, Stride: 12, Rect: image.Rect(0, 0, 3, 1)}
	if got, want := decoded(t, encoded(t, png.Encode, img)).Pix, []byte{255, 127, 9}; !bytes.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestLossyWebPIsWidenedToFullRange(t *testing.T) {
	img := image.NewYCbCr(image.Rect(0, 0, 4, 1), image.YCbCrSubsampleRatio420)
	copy(img.Y, []byte{3, 16, 126, 235})
	if got, want := toGrey(img, "webp").Pix, []byte{0, 0, 128, 255}; !bytes.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestNetpbm(t *testing.T) {
	for file, want := range map[string][]byte{
		"P5 2 1 255\n\n ":                      {'\n', ' '},
		"P5\n# a comment\n2\n1\n255 #\xff":     {'#', 255},
		"P5 2 1 1023\n\x03\xff\x02\x00":        {255, 128},
		"P2\r\n2 1\r\n15\r\n0\r\n5\r\n":        {0, 85},
		"P3 2 1 65535 65535 0 0  0 65535 0":    {76, 150},
		"P6 2 1 255\n\x00\x00\xff\x20\x20\x20": {29, 32},
	} {
		if got := decoded(t, []byte(file)).Pix; !bytes.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", file, got, want)
		}
	}
}

func exifFor(order binary.AppendByteOrder, mark string, o Orientation) []byte {
	data := order.AppendUint16(order.AppendUint32([]byte(mark), 8), 1)
	data = order.AppendUint32(order.AppendUint16(order.AppendUint16(data, 0x0112), 3), 1)
	return append(order.AppendUint16(data, uint16(o)), make([]byte, 6)...)
}

func pngChunk(name string, body []byte) []byte {
	chunk := slices.Concat(binary.BigEndian.AppendUint32(nil, uint32(len(body))), []byte(name), body)
	return binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk[4:]))
}

func jpegSegment(marker byte, body []byte) []byte {
	return append(binary.BigEndian.AppendUint16([]byte{0xff, marker}, uint16(2+len(body))), body...)
}

const pngHeaderBytes = 33

func TestPicturesComeOutUpright(t *testing.T) {
	stored := encoded(t, png.Encode, &image.Gray{Pix: []byte("abcdef"), Stride: 3, Rect: image.Rect(0, 0, 3, 2)})
	for o, want := range map[Orientation]string{
		0: "abcdef", Upright: "abcdef", Mirror: "cbafed", Turn180: "fedcba", Turn180Mirror: "defabc",
		Turn90Mirror: "adbecf", Turn90: "daebfc", Turn270Mirror: "fcebda", Turn270: "cfbead", 9: "abcdef",
	} {
		file := slices.Concat(stored[:pngHeaderBytes], pngChunk("eXIf", exifFor(binary.LittleEndian, "II*\x00", o)), stored[pngHeaderBytes:])
		if got := string(decoded(t, file).Pix); got != want {
			t.Errorf("orientation %d: got %s, want %s", o, got, want)
		}
	}
}

func TestOrientationIsFoundInEachContainer(t *testing.T) {
	data := exifFor(binary.BigEndian, "MM\x00*", Turn90)
	for name, file := range map[string][]byte{
		"JPEG": slices.Concat([]byte{0xff, 0xd8}, jpegSegment(markerExif, []byte("XMP")), jpegSegment(markerExif, append([]byte(exifPrefix), data...))),
		"WebP": slices.Concat([]byte("RIFF\x00\x00\x00\x00WEBPodd \x01\x00\x00\x00..EXIF\x1a\x00\x00\x00"), data),
		"TIFF": data,
	} {
		if got := orientation(file); got != Turn90 {
			t.Errorf("%s: got %d, want %d", name, got, Turn90)
		}
	}
}

func TestUnreadableFilesAreRefusedByName(t *testing.T) {
	photo, drawing := encoded(t, jpegAt(90), sample(64, 64)), encoded(t, png.Encode, sample(64, 64))
	huge := slices.Concat(drawing[:8], pngChunk("IHDR", []byte{0, 0, 0x9c, 0x40, 0, 0, 0x9c, 0x40, 8, 0, 0, 0, 0}), drawing[pngHeaderBytes:])
	path := filepath.Join(t.TempDir(), "a.jpg")
	expect := func(cause string) {
		t.Helper()
		if _, err := Load(path); err == nil || !strings.HasPrefix(err.Error(), path+": ") || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want the path and %q", err, cause)
		}
	}
	for content, cause := range map[string]string{
		"":                                 "empty",
		"<html>":                           "not a picture",
		string(photo[:len(photo)-200]):     "cut short",
		string(photo[:100]):                "cut short",
		string(drawing[:len(drawing)/2]):   "cut short",
		string(huge):                       "limit of 120 megapixels",
		"P5 99999 99999 255\n":             "limit of 120 megapixels",
		"P5 9 9 255\nshort":                "cut short",
		"P5 0 9 255\n":                     "no pixels",
		"\x00\x00\x00\x18ftypheic\x00\x00": "HEIC",
	} {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		expect(cause)
	}
	if err := os.Truncate(path, MaxBytes+1); err != nil {
		t.Fatal(err)
	}
	expect("limit of 256 MB")
}

func TestHEICSizeIsThatOfTheWholeGrid(t *testing.T) {
	const box = "\x00\x00\x00\x14ispe\x00\x00\x00\x00"
	const tile, grid = box + "\x00\x00\x02\x00\x00\x00\x02\x00", box + "\x00\x00\x9c\x40\x00\x00\x75\x30"
	d := Decoder{HEIC: func([]byte) (image.Image, error) { return sample(2, 2), nil }}
	start := "\x00\x00\x00\x18ftypheix" + strings.Repeat(".", 1<<16)
	if _, err := d.Decode([]byte(start + tile)); err != nil {
		t.Error(err)
	}
	if _, err := d.Decode([]byte(start + tile + grid + tile)); err == nil || !strings.Contains(err.Error(), "40000×30000") {
		t.Errorf("got %v", err)
	}
}

func TestSaveIsPrivateAndLossless(t *testing.T) {
	path, want := filepath.Join(t.TempDir(), "a.png"), greyOf(sample(9, 7))
	if err := Save(path, want); err != nil {
		t.Fatal(err)
	}
	got, err := Load(path)
	if err != nil || difference(t, got, want) != 0 {
		t.Errorf("the picture came back changed: %v", err)
	}
	if info, _ := os.Stat(path); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the mode is %v", info.Mode())
	}
}

func TestIsPicture(t *testing.T) {
	folder, drawing := t.TempDir(), string(encoded(t, png.Encode, sample(4, 4)))
	for name, c := range map[string]struct {
		content string
		want    bool
	}{
		"no extension": {drawing, true}, "broken.JPG": {"", true}, "._a.png": {drawing, false}, "Thumbs.db": {drawing, false},
		"clip.mov": {"\x00\x00\x00\x14ftypqt  ", false}, "notes.txt": {"P5 is the car park's level", false},
	} {
		path := filepath.Join(folder, name)
		if err := os.WriteFile(path, []byte(c.content), 0o600); err != nil {
			t.Fatal(err)
		}
		if IsPicture(path) != c.want {
			t.Errorf("%s: want %v", name, c.want)
		}
	}
}

// FuzzDecode goes round Decode's other decoders, which are not ours, and its recovery from their panics.
func FuzzDecode(f *testing.F) {
	photo := encoded(f, jpegAt(50), sample(20, 20))
	f.Add(photo)
	f.Add(withoutTables(photo))
	f.Add(stored(f, "progressive-restarts.jpg"))
	f.Add([]byte("P3 1 1 9 1 2 3"))
	f.Add([]byte("P5 1 1 999 12"))
	f.Add(exifFor(binary.BigEndian, "MM\x00*", Turn90))
	f.Add([]byte("RIFF\x00\x00\x00\x00WEBPEXIF\x00\x00\x00\x00"))
	var j jpegDecoder
	var img, upright image.Gray
	f.Fuzz(func(t *testing.T, data []byte) {
		o := orientation(data)
		if isJPEG(data) && j.decode(&img, data) == nil || isNetpbm(data) && decodeNetpbm(&img, data) == nil {
			if out := o.Apply(&upright, &img); out.Rect.Empty() || out.PixOffset(out.Rect.Dx()-1, out.Rect.Dy()-1) >= len(out.Pix) {
				t.Errorf("bounds %v do not fit %d pixels", out.Rect, len(out.Pix))
			}
		}
	})
}
