// Package serialport writes lines to a serial port.
package serialport

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"go.bug.st/serial"
	"golang.org/x/sys/unix"

	"glimpse/device/outlet"
)

// stallAfter is how much longer than its bits a line may take.
const stallAfter = 2 * time.Second

// Patience returns how long a usual line may take at the given rate.
func Patience(baud int) time.Duration { return stallAfter + lineTime(256, baud) }

func lineTime(bytes, baud int) time.Duration {
	const bitsPerByte = 10
	return time.Duration(bytes*bitsPerByte) * time.Second / time.Duration(baud)
}

type port struct {
	file *os.File
	baud int
	lost chan error
}

// Open opens a port with 8 data bits, no parity, one stop bit and no flow control.
func Open(path string, baud int) (outlet.Link[[]byte], error) {
	// The library only sets the port up. Its own descriptor would leak into camera commands,
	// and cannot say what is still unsent.
	file, err := os.OpenFile(path, os.O_RDWR|unix.O_NOCTTY|unix.O_NONBLOCK, 0)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%w: plug the adapter in, or take its name from /dev/serial/by-id", err)
	case errors.Is(err, fs.ErrPermission):
		return nil, fmt.Errorf("%w: add the user to the dialout group", err)
	case err != nil:
		return nil, err
	}
	setUp, err := serial.Open(path, &serial.Mode{BaudRate: baud})
	if err == nil {
		err = setUp.Close()
	}
	if err != nil {
		file.Close()
		return nil, fmt.Errorf("%s at %d baud: %w", path, baud, err)
	}
	p := &port{file: file, baud: baud, lost: make(chan error, 1)}
	go func() {
		// Reading notices an unplugged adapter at once. It gets its name back only if we let go of it.
		_, err := io.Copy(io.Discard, file)
		p.lost <- fmt.Errorf("%s went away: %w", path, cmp.Or(err, io.EOF))
	}()
	return p, nil
}

// Send waits until the line is on the wire, so that the kernel never holds old lines for a stalled device.
func (p *port) Send(line []byte) error {
	if _, err := p.file.Write(line); err != nil {
		return err
	}
	deadline := time.Now().Add(stallAfter + lineTime(len(line), p.baud))
	for {
		unsent, err := p.unsent(time.Now().After(deadline))
		if unsent == 0 || err != nil {
			return err
		}
		time.Sleep(min(max(lineTime(unsent, p.baud), time.Millisecond), stallAfter))
	}
}

// unsent returns how many bytes the driver holds. If they are late, it discards them.
func (p *port) unsent(late bool) (count int, err error) {
	raw, err := p.file.SyscallConn()
	if err != nil {
		return 0, err
	}
	closed := raw.Control(func(fd uintptr) {
		if count, err = unix.IoctlGetInt(int(fd), unix.TIOCOUTQ); count > 0 && late {
			err = errors.Join(outlet.ErrStalled, unix.IoctlSetInt(int(fd), unix.TCFLSH, unix.TCOFLUSH))
		}
	})
	return count, cmp.Or(closed, err)
}

func (p *port) Lost() <-chan error { return p.lost }

func (p *port) Close() error { return p.file.Close() }
