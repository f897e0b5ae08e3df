package camera

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

const maxY4MLine = 1024

var (
	y4mMagic = []byte("YUV4MPEG2 ")
	y4mFrame = []byte("FRAME")
)

// A y4mSplitter reads YUV4MPEG2: a header line, then a FRAME line and the planes for each frame.
// A new header may come between frames, as when files are joined.
type y4mSplitter struct {
	layout     layout
	frameBytes int
}

func (y *y4mSplitter) split(data []byte, atEnd bool) (int, packet, error) {
	for used := 0; ; {
		rest := data[used:]
		lineBytes := bytes.IndexByte(rest[:min(len(rest), maxY4MLine)], '\n') + 1
		switch {
		case lineBytes == 0 && len(rest) < maxY4MLine:
			return used, packet{}, nil
		case lineBytes > 0 && bytes.HasPrefix(rest, y4mMagic):
			if err := y.readHeader(string(rest[len(y4mMagic):lineBytes])); err != nil {
				return 0, packet{}, err
			}
			used += lineBytes
		case y.frameBytes == 0:
			return 0, packet{}, errors.New("the Y4M header has no end")
		case lineBytes > 0 && bytes.HasPrefix(rest, y4mFrame):
			length, p := y.cutFrame(rest[lineBytes:], atEnd)
			if p.data != nil {
				used += lineBytes + length
			}
			return used, p, nil
		default:
			skip := bytes.Index(rest[1:], y4mFrame)
			if skip < 0 {
				return max(used, len(data)-len(y4mFrame)), packet{}, nil
			}
			used += 1 + skip
		}
	}
}

// cutFrame takes the planes from the start of data. Y4M has no checksum, but the planes of a
// frame that lost bytes take in the next one's FRAME line.
func (y *y4mSplitter) cutFrame(data []byte, atEnd bool) (int, packet) {
	if len(data) < y.frameBytes && !atEnd {
		return 0, packet{}
	}
	length := min(len(data), y.frameBytes)
	if after := data[length:]; length < y.frameBytes || len(after) > 0 && after[0] != y4mFrame[0] && after[0] != y4mMagic[0] {
		if next := bytes.Index(data[:min(len(data), length+len(y4mFrame))], y4mFrame); next >= 0 {
			length = next
		}
		return length, packet{data: data[:length], torn: true}
	}
	return length, packet{data: data[:y.layout.length()], layout: y.layout}
}

func (y *y4mSplitter) readHeader(line string) error {
	width, height, colours := 0, 0, "420"
	for field := range strings.FieldsSeq(line) {
		// A bad number is out of range below.
		switch value := field[1:]; field[0] {
		case 'W':
			width, _ = strconv.Atoi(value)
		case 'H':
			height, _ = strconv.Atoi(value)
		case 'C':
			colours = value
		}
	}
	if min(width, height) < 1 || max(width, height) > MaxSide {
		return fmt.Errorf("the Y4M header gives %d×%d pixels, and each side must be from 1 to %d", width, height, MaxSide)
	}
	size := width * height
	switch colours {
	case "mono":
	case "420", "420jpeg", "420mpeg2", "420paldv":
		size += 2 * ((width + 1) / 2) * ((height + 1) / 2)
	case "411":
		size += 2 * ((width + 3) / 4) * height
	case "422":
		size += 2 * ((width + 1) / 2) * height
	case "444":
		size *= 3
	case "444alpha":
		size *= 4
	default:
		return fmt.Errorf("the Y4M colour space %q is not an 8-bit one: give ffmpeg -pix_fmt gray", colours)
	}
	if size > MaxFrameBytes {
		return errTooLong
	}
	y.layout, y.frameBytes = layout{width: width, height: height, stride: width, step: 1}, size
	return nil
}
