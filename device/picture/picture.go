// Package picture reads picture files as upright grey images, and writes private PNG files.
//
// Content decides the format: JPEG, PNG, GIF, WebP, TIFF, BMP, PGM and PPM.
package picture

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	_ "image/gif" // These imports register their formats.
	"image/png"
	"io"
	"io/fs"
	"os"

	_ "golang.org/x/image/bmp" // Likewise.
	_ "golang.org/x/image/tiff"
	_ "golang.org/x/image/webp"
)

// Limits, checked before a picture is decoded.
const (
	MaxPixels = 120_000_000
	MaxBytes  = 256 << 20
)

var (
	errNotPicture    = errors.New("not a picture: expected JPEG, PNG, GIF, WebP, TIFF, BMP, PGM or PPM")
	errEmpty         = errors.New("the file is empty")
	errCutShort      = errors.New("the picture is cut short")
	errTooManyPixels = fmt.Errorf("more pixels than the limit of %d megapixels", MaxPixels/1_000_000)
	errTooLong       = fmt.Errorf("the file is larger than the limit of %d MB", MaxBytes>>20)
)

// Load reads a picture file. An error starts with the path.
func Load(path string) (*image.Gray, error) {
	var d Decoder
	return d.Load(path)
}

// Decode reads a picture from the bytes of a file or of an MJPEG frame.
func Decode(data []byte) (*image.Gray, error) {
	var d Decoder
	return d.Decode(data)
}

// A Decoder reads pictures one after another, and reuses its memory: each picture is valid
// until the next call. The zero value is ready. A picture's bounds start at (0, 0), and its
// stride may exceed its width.
type Decoder struct {
	// HEIC decodes that format, if it is set. The library for it is too large for a box.
	HEIC func(data []byte) (image.Image, error)

	file             bytes.Buffer
	decoded, upright image.Gray
	jpeg             *jpegDecoder
}

// Load reads a picture file. An error starts with the path.
func (d *Decoder) Load(path string) (*image.Gray, error) {
	if err := d.read(path); err != nil {
		if inner, ok := errors.AsType[*fs.PathError](err); ok {
			err = inner.Err
		}
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	img, err := d.Decode(d.file.Bytes())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return img, nil
}

func (d *Decoder) read(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	if info.Size() > MaxBytes {
		return errTooLong
	}
	d.file.Reset()
	d.file.Grow(int(info.Size()) + bytes.MinRead)
	// A pipe has no size to check beforehand.
	if _, err := d.file.ReadFrom(io.LimitReader(f, MaxBytes+1)); err != nil {
		return err
	}
	if d.file.Len() > MaxBytes {
		return errTooLong
	}
	return nil
}

// Decode reads a picture from the bytes of a file or of an MJPEG frame.
func (d *Decoder) Decode(data []byte) (*image.Gray, error) {
	var err error
	img := &d.decoded
	switch {
	case len(data) == 0:
		err = errEmpty
	case isNetpbm(data):
		err = decodeNetpbm(img, data)
	case isHEIC(data):
		img, err = d.decodeHEIC(data)
	case isJPEG(data):
		if d.jpeg == nil {
			d.jpeg = new(jpegDecoder)
		}
		if err = d.jpeg.decode(img, data); errors.Is(err, errOtherJPEG) {
			img, err = decodeRegistered(data)
		}
	default:
		img, err = decodeRegistered(data)
	}
	if err != nil {
		return nil, err
	}
	return orientation(data).Apply(&d.upright, img), nil
}

// decodeRegistered decodes with whichever library knows the format.
func decodeRegistered(data []byte) (grey *image.Gray, err error) {
	defer func() {
		// Some decoders panic on damaged files, and one file must not stop the others.
		if cause := recover(); cause != nil {
			grey, err = nil, fmt.Errorf("the picture is damaged: %v", cause)
		}
	}()
	config, format, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return nil, explain(err)
	}
	if err := checkSize(config.Width, config.Height); err != nil {
		return nil, err
	}
	img, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, explain(err)
	}
	return toGrey(img, format), nil
}

func checkSize(width, height int) error {
	if width <= 0 || height <= 0 {
		return errors.New("the picture has no pixels")
	}
	if width > MaxPixels/height {
		return fmt.Errorf("%d×%d is %w", width, height, errTooManyPixels)
	}
	return nil
}

func explain(err error) error {
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF), errors.Is(err, png.FormatError("not enough pixel data")):
		return errCutShort
	case errors.Is(err, png.UnsupportedError("dimension overflow")): // On 32-bit processors, before the size is known.
		return errTooManyPixels
	case errors.Is(err, image.ErrFormat):
		return errNotPicture
	}
	return fmt.Errorf("the picture is damaged or of an unsupported kind: %w", err)
}
