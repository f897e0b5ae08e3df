package camera

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"
)

// maxJunk is how much of a stream may lie between frames. It allows joining a stream in mid-frame.
const maxJunk = 8 << 20

var (
	errNoFrames = errors.New("no readable frames: expected MJPEG or Y4M, which ffmpeg can make from other video")
	errTooLong  = fmt.Errorf("a frame is larger than the limit of %d MB", MaxFrameBytes>>20)
)

// A splitter finds the first frame in data. It returns how many bytes it is done with, and a
// packet without data if it needs more. It is called again on the rest, with more behind it.
type splitter interface {
	split(data []byte, atEnd bool) (used int, p packet, err error)
}

// A stream cuts MJPEG or Y4M into packets.
type stream struct {
	io.Closer
	scanner  *bufio.Scanner
	splitter splitter
	found    packet
	count    int
	junk     int
}

func newStream(r io.ReadCloser) *stream {
	s := &stream{Closer: r, scanner: bufio.NewScanner(r)}
	s.scanner.Buffer(make([]byte, 128<<10), MaxFrameBytes+maxY4MLine)
	s.scanner.Split(s.split)
	return s
}

func (s *stream) split(data []byte, atEnd bool) (int, []byte, error) {
	if s.splitter == nil {
		switch {
		case bytes.HasPrefix(data, y4mMagic):
			s.splitter = &y4mSplitter{}
		case bytes.HasPrefix(y4mMagic, data):
			return 0, nil, nil
		default:
			s.splitter = &mjpegSplitter{}
		}
	}
	used, p, err := s.splitter.split(data, atEnd)
	if s.found, s.junk = p, s.junk+used; p.data != nil {
		s.junk = 0
	} else if s.junk > maxJunk {
		err = errNoFrames
	}
	return used, p.data, err
}

func (s *stream) next(context.Context) (packet, error) {
	if !s.scanner.Scan() {
		if errors.Is(s.scanner.Err(), bufio.ErrTooLong) {
			return packet{}, errTooLong
		}
		return packet{}, cmp.Or(s.scanner.Err(), io.EOF)
	}
	s.found.number, s.found.arrived = s.count, time.Now()
	s.count++
	return s.found, nil
}

// pump delivers packets until the stream ends, fails or is cancelled.
func (s *stream) pump(ctx context.Context, deliver func(packet)) error {
	for ctx.Err() == nil {
		p, err := s.next(ctx)
		if err != nil {
			return err
		}
		deliver(p)
	}
	return ctx.Err()
}
