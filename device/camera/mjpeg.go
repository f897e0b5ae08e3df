package camera

import (
	"bytes"
	"encoding/binary"
)

// JPEG markers, from table B.1 of ITU-T T.81.
const (
	markerFirstSegment = 0xc0
	markerFirstRestart = 0xd0
	markerStart        = 0xd8
	markerEnd          = 0xd9
	markerScan         = 0xda
)

var jpegStart = []byte{0xff, markerStart, 0xff}

// An mjpegSplitter finds JPEG pictures, whatever lies between them, such as HTTP's multipart headers.
type mjpegSplitter struct {
	searched int // How far into the present frame its end has been sought.
}

func (m *mjpegSplitter) split(data []byte, atEnd bool) (int, packet, error) {
	start := bytes.Index(data, jpegStart)
	if start < 0 {
		return max(0, len(data)-len(jpegStart)+1), packet{}, nil
	}
	frame := data[start:]
	length, whole := m.findEnd(frame, atEnd)
	if length == 0 {
		if !atEnd {
			return start, packet{}, nil
		}
		length = len(frame)
	}
	m.searched = 0
	return start + length, packet{data: frame[:length], torn: !whole}, nil
}

// findEnd returns the frame's length, or 0 if more data is needed. A frame that the next one interrupts is not whole.
func (m *mjpegSplitter) findEnd(frame []byte, atEnd bool) (length int, whole bool) {
	for at := max(m.searched, 2); ; at++ {
		gap := bytes.IndexByte(frame[at:], 0xff)
		if gap < 0 {
			m.searched = len(frame)
			return 0, false
		}
		at += gap
		m.searched = at
		if at+1 == len(frame) {
			return 0, false
		}
		switch marker := frame[at+1]; {
		case marker == markerEnd:
			return at + 2, true
		case marker == markerStart:
			return at, false
		case marker < markerFirstSegment, marker == 0xff, marker >= markerFirstRestart && marker <= markerScan:
			continue
		}
		// Skip the segment, which may hold a thumbnail with markers of its own. In a torn header, its
		// length points into the next frame instead.
		end := len(frame)
		if at+4 <= len(frame) {
			end = at + 2 + int(binary.BigEndian.Uint16(frame[at+2:]))
		}
		if end >= len(frame) && !atEnd {
			return 0, false
		}
		if end >= len(frame) || frame[end] != 0xff {
			continue
		}
		if segment := frame[at : end+1]; leavesPictureOpen(segment) {
			return at + bytes.Index(segment, jpegStart), false
		}
		at = end - 1
	}
}

func leavesPictureOpen(segment []byte) bool {
	return bytes.LastIndex(segment, jpegStart) > bytes.LastIndex(segment, []byte{0xff, markerEnd})
}
