package picture

import (
	"bytes"
	"encoding/binary"
	"image"
	"slices"
)

const exifPrefix = "Exif\x00\x00"

// Orientation says how to make a picture upright. Its values are Exif's.
type Orientation int

// The turns are clockwise.
const (
	Upright Orientation = 1 + iota
	Mirror
	Turn180
	Turn180Mirror
	Turn90Mirror
	Turn90
	Turn270Mirror
	Turn270
)

// orientation reads a file's Exif data. Damaged data counts as upright, as it does in viewers.
func orientation(data []byte) Orientation {
	const orientationTag, entryBytes = 0x0112, 12
	tiff := bytes.TrimPrefix(exif(data), []byte(exifPrefix))
	var order binary.ByteOrder
	switch {
	case len(tiff) < 8:
		return Upright
	case string(tiff[:4]) == "II*\x00":
		order = binary.LittleEndian
	case string(tiff[:4]) == "MM\x00*":
		order = binary.BigEndian
	default:
		return Upright
	}
	start := uint64(order.Uint32(tiff[4:]))
	if start+2 > uint64(len(tiff)) {
		return Upright
	}
	entries := tiff[start+2:]
	for i := range min(int(order.Uint16(tiff[start:])), len(entries)/entryBytes) {
		entry := entries[i*entryBytes:]
		if value := Orientation(order.Uint16(entry[8:])); order.Uint16(entry) == orientationTag && value >= Upright && value <= Turn270 {
			return value
		}
	}
	return Upright
}

// exif returns the part of a file that holds its Exif data. In a TIFF file, that is the whole.
func exif(data []byte) []byte {
	switch {
	case isJPEG(data):
		for s := range segments(data[2:]) {
			if s.marker == markerExif && bytes.HasPrefix(s.body, []byte(exifPrefix)) {
				return s.body
			}
		}
	case bytes.HasPrefix(data, []byte("\x89PNG")):
		// A chunk is a length, a name, a body and a checksum.
		for at := uint64(8); at+8 <= uint64(len(data)); at += 12 + uint64(binary.BigEndian.Uint32(data[at:])) {
			if string(data[at+4:at+8]) == "eXIf" {
				return data[at+8:]
			}
		}
	case bytes.HasPrefix(data, []byte("RIFF")):
		// A chunk is a name, a length and a body padded to an even length.
		for at := uint64(12); at+8 <= uint64(len(data)); at += 8 + (uint64(binary.LittleEndian.Uint32(data[at+4:]))+1)&^1 {
			if string(data[at:at+4]) == "EXIF" {
				return data[at+8:]
			}
		}
	}
	return data
}

// Apply returns src if it is upright already, and otherwise dst, whose memory it reuses.
func (o Orientation) Apply(dst, src *image.Gray) *image.Gray {
	if o == Upright {
		return src
	}
	width, height := src.Rect.Dx(), src.Rect.Dy()
	// The result's pixel (x, y) is src.Pix[first + x*right + y*down].
	first, right, down := 0, 1, src.Stride
	if o == Mirror || o == Turn180 || o == Turn270Mirror || o == Turn270 {
		first, right = first+width-1, -right
	}
	if o == Turn180 || o == Turn180Mirror || o == Turn90 || o == Turn270Mirror {
		first, down = first+(height-1)*down, -down
	}
	if o >= Turn90Mirror {
		width, height, right, down = height, width, down, right
	}
	resize(dst, width, height)
	const strip = 64 // Turning in narrow strips keeps the source's rows in the cache.
	for left := 0; left < width; left += strip {
		for y := range height {
			row := dst.Pix[y*width:][left:min(left+strip, width)]
			at := first + left*right + y*down
			for x := range row {
				row[x] = src.Pix[at]
				at += right
			}
		}
	}
	return dst
}

// resize gives img a new size, in the memory that it has if that is enough.
func resize(img *image.Gray, width, height int) {
	pix := slices.Grow(img.Pix[:0], width*height)[:width*height]
	*img = image.Gray{Pix: pix, Stride: width, Rect: image.Rect(0, 0, width, height)}
}
