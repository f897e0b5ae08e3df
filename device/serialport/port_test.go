package serialport

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

func TestPortSetsItsRateKeepsBytesAndNoticesUnplugging(t *testing.T) {
	far, near, err := pty.Open()
	if err != nil {
		t.Skip(err)
	}
	defer near.Close()
	link, err := Open(near.Name(), 9600)
	if err != nil {
		t.Fatal(err)
	}
	defer link.Close()
	if mode, err := unix.IoctlGetTermios(int(near.Fd()), unix.TCGETS); err != nil || mode.Cflag&unix.CBAUD != unix.B9600 {
		t.Errorf("the rate is not set: %+v, %v", mode, err)
	}
	if _, err := far.WriteString("\x13chatter, with a stop character\n"); err != nil {
		t.Fatal(err)
	}
	const line = "Zoë\t\x7f\n"
	if err := link.Send([]byte(line)); err != nil {
		t.Fatal(err)
	}
	got := make([]byte, len(line))
	if _, err := io.ReadFull(far, got); err != nil || string(got) != line {
		t.Errorf("got %q, %v", got, err)
	}
	far.Close()
	if err := <-link.Lost(); !strings.Contains(err.Error(), "went away") {
		t.Error(err)
	}
}

func TestOnlySerialPortsOpen(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	if _, err := Open(file, 9600); err == nil || !strings.Contains(err.Error(), "plug the adapter in") {
		t.Errorf("a missing port: got %v", err)
	}
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := Open(file, 9600); err == nil || !strings.Contains(err.Error(), file) {
		t.Errorf("a plain file: got %v", err)
	}
}
