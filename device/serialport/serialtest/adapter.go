// Package serialtest plays a serial adapter that can be unplugged, with a pseudo-terminal.
package serialtest

import (
	"bufio"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// Adapter is a port, and the device at its far end.
type Adapter struct {
	// Path stays the same when the adapter comes back, as a name in /dev/serial/by-id does.
	Path string
	// Far reads what was sent.
	Far *bufio.Reader

	tb        testing.TB
	far, near *os.File
}

// New returns an adapter that is plugged in.
func New(tb testing.TB) *Adapter {
	a := &Adapter{Path: filepath.Join(tb.TempDir(), "port"), tb: tb}
	a.Plug()
	tb.Cleanup(a.Unplug)
	return a
}

// Plug plugs the adapter in.
func (a *Adapter) Plug() {
	far, near, err := pty.Open()
	if err != nil {
		a.tb.Skipf("no pseudo-terminal: %v", err)
	}
	// A copy that does not block can be closed, or time out, in mid-read.
	defer far.Close()
	fd, err := unix.FcntlInt(far.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err = errors.Join(err, unix.SetNonblock(fd, true), os.Symlink(near.Name(), a.Path)); err != nil {
		a.tb.Fatal(err)
	}
	a.far, a.near = os.NewFile(uintptr(fd), "far end"), near
	a.Far = bufio.NewReader(a.far)
}

// Unplug takes the adapter away.
func (a *Adapter) Unplug() {
	os.Remove(a.Path)
	a.far.Close()
	a.near.Close()
}

// Line returns the next line, with its ending.
func (a *Adapter) Line() string {
	a.tb.Helper()
	err := a.far.SetReadDeadline(time.Now().Add(30 * time.Second))
	line, unread := a.Far.ReadString('\n')
	if err = errors.Join(err, unread); err != nil {
		a.tb.Fatalf("reading the serial port: %v", err)
	}
	return line
}
