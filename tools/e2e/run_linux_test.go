package e2e

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"glimpse/device/serialport/serialtest"
)

// croppedSite packs made-up faces in a new folder, and returns glimpse run for them.
func croppedSite(t *testing.T, source string, options ...string) *exec.Cmd {
	folder := t.TempDir()
	must(t, writeFaces(filepath.Join(folder, "g"), 3, 2, 8))
	run(t, folder, "glimpse-tools", "pack", "g", "-o", "site.glm", "--cropped", "--method", "lcsopr")
	command := exec.CommandContext(t.Context(), "glimpse", append([]string{"run", "--model", "site.glm", "--cropped", "--source", source}, options...)...)
	command.Dir = folder
	return command
}

func TestEveryPictureArrivesWholeOnASlowSerialPort(t *testing.T) {
	const pictures = 1500
	t.Parallel()
	port := serialtest.New(t)
	command := croppedSite(t, "many", "--serial", port.Path)
	must(t, os.Mkdir(filepath.Join(command.Dir, "many"), 0o700))
	for i := range pictures {
		must(t, os.Symlink("../g/Ben/1.png", filepath.Join(command.Dir, "many", fmt.Sprint(i, ".png"))))
	}
	var stdout, wire bytes.Buffer
	command.Stdout = &stdout
	must(t, command.Start())
	for i := range pictures {
		if wire.WriteString(port.Line()); i%500 == 0 {
			time.Sleep(200 * time.Millisecond)
		}
	}
	must(t, command.Wait())
	if named := strings.Count(wire.String(), `"name":"Ben"`); named != pictures || wire.String() != stdout.String() {
		t.Errorf("%d names arrived, in %d bytes of %d", named, wire.Len(), stdout.Len())
	}
}

// startService starts a command on a silent pipe, as systemd would. It returns a check of the next notification.
func startService(tb testing.TB, command *exec.Cmd) (expect func(string)) {
	address := &net.UnixAddr{Net: "unixgram", Name: "@glimpse-test-" + rand.Text()}
	manager, err := net.ListenUnixgram(address.Net, address)
	must(tb, err)
	tb.Cleanup(func() { manager.Close() })
	command.Env = append(os.Environ(), "NOTIFY_SOCKET="+address.Name)
	_, err = command.StdinPipe()
	must(tb, errors.Join(err, manager.SetReadDeadline(time.Now().Add(time.Minute)), command.Start()))
	return func(want string) {
		message := make([]byte, 100)
		if n, err := manager.Read(message); err != nil || string(message[:n]) != want {
			tb.Fatalf("got %q, %v, want %s", message[:n], err, want)
		}
	}
}

func TestAServiceWithNoFramesIsReadyFedAndStoppedCleanly(t *testing.T) {
	t.Parallel()
	command := croppedSite(t, "-")
	expect := startService(t, command)
	for _, want := range []string{"READY=1", "WATCHDOG=1", "WATCHDOG=1"} {
		expect(want)
		must(t, command.Process.Signal(syscall.SIGHUP))
	}
	must(t, command.Process.Signal(syscall.SIGTERM))
	must(t, command.Wait())
}

// BenchmarkReady times run from its start to its word to systemd, with 100 people.
func BenchmarkReady(b *testing.B) {
	gallery, packed := b.TempDir(), filepath.Join(b.TempDir(), "site.glm")
	must(b, writeFaces(gallery, 100, 3, 0))
	run(b, gallery, "glimpse-tools", "pack", ".", "-o", packed)
	for b.Loop() {
		command := exec.Command("glimpse", "run", "--model", packed, "--source", "-")
		startService(b, command)("READY=1")
		b.StopTimer()
		must(b, errors.Join(command.Process.Signal(syscall.SIGTERM), command.Wait()))
		b.StartTimer()
	}
}

func TestNoEventGoesToTheJournal(t *testing.T) {
	t.Parallel()
	command := croppedSite(t, "g/Ada")
	journal, err := os.Create(filepath.Join(command.Dir, "journal"))
	must(t, err)
	defer journal.Close()
	var stream syscall.Stat_t
	must(t, syscall.Stat(journal.Name(), &stream))
	command.Stdout, command.Stderr, command.Env = journal, journal, append(os.Environ(), fmt.Sprintf("JOURNAL_STREAM=%d:%d", stream.Dev, stream.Ino))
	must(t, command.Run())
	if kept, err := os.ReadFile(journal.Name()); err != nil || len(kept) > 0 {
		t.Errorf("got %q, %v", kept, err)
	}
}

// Death by SIGPIPE would leave a relay on.
func TestAClosedStandardOutputEndsTheRunInGoodOrder(t *testing.T) {
	t.Parallel()
	command := croppedSite(t, "g/Ada")
	reader, writer, err := os.Pipe()
	must(t, err)
	defer writer.Close()
	must(t, reader.Close())
	var messages bytes.Buffer
	command.Stdout, command.Stderr = writer, &messages
	if err := command.Run(); command.ProcessState.ExitCode() != 1 || !strings.Contains(messages.String(), "standard output: ") {
		t.Errorf("got %v: %s", err, &messages)
	}
}
