package picture

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"math"
	"slices"
)

var errHEIC = errors.New("cannot read HEIC, which only glimpse-tools does: save it as JPEG")

func isHEIC(data []byte) bool {
	return len(data) >= 12 && slices.Contains([]string{"ftypheic", "ftypheix", "ftypmif1"}, string(data[4:12]))
}

// heicSize returns the largest extent that the file states for any of its pictures or tiles.
// The decoder's own way to ask fails on files beyond 32 kB.
func heicSize(data []byte) (largest image.Config) {
	const extentBox = "\x00\x00\x00\x14ispe\x00\x00\x00\x00"
	for {
		var found bool
		if _, data, found = bytes.Cut(data, []byte(extentBox)); !found || len(data) < 8 {
			return largest
		}
		width, height := min(binary.BigEndian.Uint32(data), math.MaxInt32), min(binary.BigEndian.Uint32(data[4:]), math.MaxInt32)
		if int64(width)*int64(height) > int64(largest.Width)*int64(largest.Height) {
			largest.Width, largest.Height = int(width), int(height)
		}
	}
}

func (d *Decoder) decodeHEIC(data []byte) (*image.Gray, error) {
	if d.HEIC == nil {
		return nil, errHEIC
	}
	size := heicSize(data)
	if err := checkSize(size.Width, size.Height); err != nil {
		return nil, err
	}
	img, err := d.HEIC(data)
	if err != nil {
		return nil, explain(err)
	}
	return toGrey(img, "heic"), nil
}
