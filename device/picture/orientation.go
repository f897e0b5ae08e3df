package picture

import (
	"bytes"
	"encoding/binary"
	"image"
)

const exifPrefix = "Exif\x00\x00"

// orientation returns a file's Exif orientation, from 1 to 8. Damaged Exif data counts as upright, as it does in viewers.
func orientation(data []byte) int {
	const orientationTag, entryBytes = 0x0112, 12
	tiff := bytes.TrimPrefix(exif(data), []byte(exifPrefix))
	var order binary.ByteOrder
	switch {
	case len(tiff) < 8:
		return 1
	case string(tiff[:4]) == "II*\x00":
		order = binary.LittleEndian
	case string(tiff[:4]) == "MM\x00*":
		order = binary.BigEndian
	default:
		return 1
	}
	start := uint64(order.Uint32(tiff[4:]))
	if start+2 > uint64(len(tiff)) {
		return 1
	}
	entries := tiff[start+2:]
	for i := range min(int(order.Uint16(tiff[start:])), len(entries)/entryBytes) {
		entry := entries[i*entryBytes:]
		if value := int(order.Uint16(entry[8:])); order.Uint16(entry) == orientationTag && value >= 1 && value <= 8 {
			return value
		}
	}
	return 1
}

// exif returns the part of a file that holds its Exif data. In a TIFF file, that is the whole.
func exif(data []byte) []byte {
	switch {
	case isJPEG(data):
		for s := range segments(data) {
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

// upright undoes an Exif orientation.
func upright(src *image.Gray, orientation int) *image.Gray {
	if orientation == 1 {
		return src
	}
	width, height := src.Rect.Dx(), src.Rect.Dy()
	// The result's pixel (x, y) is src.Pix[first + x*right + y*down].
	first, right, down := 0, 1, src.Stride
	if orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8 {
		first, right = first+width-1, -right
	}
	if orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7 {
		first, down = first+(height-1)*down, -down
	}
	if orientation >= 5 {
		width, height, right, down = height, width, down, right
	}
	dst := image.NewGray(image.Rect(0, 0, width, height))
	const strip = 32 // Turning in narrow strips keeps the source's rows in the cache.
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
