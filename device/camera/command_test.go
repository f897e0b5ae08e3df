//go:build unix

package camera

import (
	"errors"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestACommandIsRestartedAndNeedsNoShell(t *testing.T) {
	path := writeFile(t, filepath.Join(t.TempDir(), "a $HOME; b"), jpegFrame(10, 16, 16))
	c := open(t, Config{Command: []string{"sh", "-c", `cat "$0"; sleep 0.3`, path}, Log: slog.New(slog.DiscardHandler)})
	for number := 0; number == 0; {
		frame, err := c.Next(t.Context())
		if err != nil || frame.Image.Pix[0] != 10 || !c.Live() {
			t.Fatalf("got %+v, %v", frame, err)
		}
		number = frame.Number
	}
}

func TestACommandLeavesNoChildBehind(t *testing.T) {
	dir := t.TempDir()
	held := filepath.Join(dir, "held")
	if err := syscall.Mkfifo(held, 0o600); err != nil {
		t.Fatal(err)
	}
	c := open(t, Config{Command: []string{"sh", "-c", `sleep 1000 > "$0" & wait`, held}})
	fifo, err := os.Open(held)
	if err != nil {
		t.Fatal(err)
	}
	defer fifo.Close()
	_ = c.Close()
	if _, err := fifo.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		t.Error(err)
	}
}

func TestACommandsFaultHoldsNoPassword(t *testing.T) {
	for _, address := range []string{
		"rtsp://admin:hunter2@camera:554/stream",
		"rtsp://admin:x@hunter2/y#z@camera/",
		"rtsp://admin:my hunter2@camera/",
		"rtsp://admin:hunter%32@camera/",
		"http://camera/video?user=admin&pwd=hunter2",
		"rtsp://camera/user=admin_password=hunter2_channel=1",
	} {
		for want, args := range map[string][]string{
			"401 Unauthorized": {"sh", "-c", `echo "$0: 401 Unauthorized" >&2; exit 1`, address},
			"cannot resolve":   {"sh", "-c", `echo cannot resolve hunter2 >&2`, address},
			"exit status":      {"sh", "-c", `printf 'hunter2%2042s' ter2 | tr ' ' . >&2; exit 1`, address},
			"ffmpeg":           {"ffmpeg -i " + address},
		} {
			err := runCommand(t.Context(), args, func(packet) {})
			if message := err.Error(); strings.Contains(message, "unter") || !strings.Contains(message, want) {
				t.Errorf("%s: got %.200q, want %q", address, message, want)
			}
		}
	}
}
