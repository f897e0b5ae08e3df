package picture

import (
	"bytes"
	"errors"
	"image"
	"math"
	"slices"
)

// PGM and PPM are read here because the library for them skips a first pixel that has the value of a space.

var errNetpbm = errors.New("the picture is damaged: expected a number of a PGM or PPM file")

func isNetpbm(data []byte) bool {
	if len(data) < 3 || data[0] != 'P' || !slices.Contains([]byte("2356"), data[1]) || !isSpace(data[2]) {
		return false
	}
	r := netpbmReader{data: data[2:]}
	r.number()
	return !errors.Is(r.err, errNetpbm)
}

func isSpace(b byte) bool { return b == ' ' || b >= '\t' && b <= '\r' }

// netpbmReader holds the rest of a file, and the first fault met.
type netpbmReader struct {
	data []byte
	err  error
}

// number reads a decimal number, after any spaces and comments.
func (r *netpbmReader) number() (n int) {
	for len(r.data) > 0 && (isSpace(r.data[0]) || r.data[0] == '#') {
		skip := 1
		if r.data[0] == '#' {
			if skip = bytes.IndexAny(r.data, "\r\n"); skip < 0 {
				skip = len(r.data)
			}
		}
		r.data = r.data[skip:]
	}
	digits := 0
	for ; digits < len(r.data) && r.data[digits]-'0' <= 9 && n < math.MaxInt32/10; digits++ {
		n = 10*n + int(r.data[digits]-'0')
	}
	if len(r.data) == 0 {
		r.err = errCutShort
	} else if digits == 0 {
		r.err = errNetpbm
	}
	r.data = r.data[digits:]
	return n
}

// binary reads a big-endian number of one or two bytes.
func (r *netpbmReader) binary(length int) (n int) {
	for _, b := range r.data[:length] {
		n = n<<8 | int(b)
	}
	r.data = r.data[length:]
	return n
}

func decodeNetpbm(dst *image.Gray, data []byte) error {
	r := netpbmReader{data: data[2:]}
	width, height, white := r.number(), r.number(), r.number()
	if r.err != nil {
		return r.err
	}
	if white < 1 || white > math.MaxUint16 {
		return errNetpbm
	}
	if err := checkSize(width, height); err != nil {
		return err
	}
	text, channels, sampleBytes := data[1] < '4', 1, 1
	if data[1] == '3' || data[1] == '6' {
		channels = 3
	}
	if white > math.MaxUint8 {
		sampleBytes = 2
	}
	if len(r.data) <= width*height*channels*sampleBytes {
		return errCutShort
	}
	r.data = r.data[1:] // Exactly one space ends the header.
	resize(dst, width, height)
	if !text && channels == 1 && white == math.MaxUint8 {
		copy(dst.Pix, r.data)
		return nil
	}
	levels := make([]uint8, white+1)
	for v := range levels {
		levels[v] = uint8((255*v + white/2) / white)
	}
	var rgb [3]uint8
	for i := range dst.Pix {
		for c := range channels {
			if text {
				rgb[c] = levels[min(r.number(), white)]
			} else {
				rgb[c] = levels[min(r.binary(sampleBytes), white)]
			}
		}
		if dst.Pix[i] = rgb[0]; channels == 3 {
			dst.Pix[i] = luma(rgb[:])
		}
	}
	return r.err
}
