package picture

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/jpeg"
	"iter"
	"sync"
)

// JPEG markers, from table B.1 of ITU-T T.81.
const (
	markerBaseline        = 0xc0
	markerSequential      = 0xc1
	markerProgressive     = 0xc2
	markerEnd             = 0xd9
	markerHuffman         = 0xc4
	markerFirstRestart    = 0xd0
	markerScan            = 0xda
	markerQuantiser       = 0xdb
	markerRestartInterval = 0xdd
	markerExif            = 0xe1
	markerAdobe           = 0xee
)

func isJPEG(data []byte) bool { return bytes.HasPrefix(data, []byte{0xff, 0xd8}) }

// A segment is a marker's content, and everything in the file after it.
type segment struct {
	marker     byte
	body, rest []byte
}

// segments yields a JPEG file's segments, from after its first marker or a scan, up to and including the next scan's header.
func segments(data []byte) iter.Seq[segment] {
	return func(yield func(segment) bool) {
		for len(data) >= 4 {
			if data[0] != 0xff || data[1] == 0xff { // Padding.
				data = data[1:]
				continue
			}
			end := 2 + int(binary.BigEndian.Uint16(data[2:]))
			if end < 4 || end > len(data) || !yield(segment{data[1], data[4:end], data[end:]}) || data[1] == markerScan {
				return
			}
			data = data[end:]
		}
	}
}

// standardHuffman holds the tables of T.81 annex K, which webcams leave out and image/jpeg always writes.
var standardHuffman = sync.OnceValue(func() []byte {
	var file bytes.Buffer
	_ = jpeg.Encode(&file, image.NewRGBA(image.Rect(0, 0, 1, 1)), nil) // Writing to memory cannot fail.
	var tables []byte
	for s := range segments(file.Bytes()[2:]) {
		if s.marker == markerHuffman {
			tables = append(tables, s.body...)
		}
	}
	return tables
})
