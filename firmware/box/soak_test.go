//go:build rig

package box

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"glimpse/device/broker/brokertest"
	"glimpse/device/camera"
	"glimpse/device/serialport/serialtest"
	"glimpse/firmware/report"
	"glimpse/model"
)

var soakFrames = flag.Int64("soak-frames", 10_000, "how many frames TestSoak runs")

// switchedCamera shows the studio, or else a real camera command that keeps dying.
type switchedCamera struct {
	studio, command Camera
	useCommand      atomic.Bool
}

func (s *switchedCamera) current() Camera {
	if s.useCommand.Load() {
		return s.command
	}
	return s.studio
}

func (s *switchedCamera) Next(ctx context.Context) (camera.Frame, error) {
	return s.current().Next(ctx)
}
func (s *switchedCamera) Fault() error { return s.current().Fault() }
func (s *switchedCamera) Live() bool   { return true }

type usage struct{ heapKB, goroutines, descriptors int }

// leastUsage samples for a while, to see past whatever is reconnecting just now.
func leastUsage(t *testing.T) usage {
	least := usage{1 << 30, 1 << 30, 1 << 30}
	for range 10 {
		time.Sleep(100 * time.Millisecond)
		runtime.GC()
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		open, err := os.ReadDir("/proc/self/fd")
		must(t, err)
		least = usage{min(least.heapKB, int(memory.HeapAlloc>>10)), min(least.goroutines, runtime.NumGoroutine()), min(least.descriptors, len(open))}
	}
	return least
}

// TestSoak runs frames at full speed while the camera, the port and the broker come and go, and models are swapped.
func TestSoak(t *testing.T) {
	log.SetOutput(io.Discard)
	defer log.SetOutput(os.Stderr)
	mosquitto, port := brokertest.New(t, ""), serialtest.New(t)
	b := newTestBox(t, lamps+doorway+faceAlone+fmt.Sprintf(`heartbeat = "300ms"
relay.pulse = "50ms"
unlock.pause = "1s"
record = {folder = "events", days = 1}
serial.port = %q
mqtt.broker = %q`, port.Path, mosquitto.URL()))
	b.Settings.Name, b.camera.interval = "soak", 0

	clip := filepath.Join(t.TempDir(), "clip.y4m")
	must(t, os.WriteFile(clip, slices.Concat([]byte("YUV4MPEG2 W32 H32 Cmono\nFRAME\n"), make([]byte, 32*32)), 0o600))
	command, err := camera.Open(camera.Config{Command: []string{"cat", clip}})
	must(t, err)
	defer command.Close()
	switched := &switchedCamera{studio: b.camera, command: command}
	b.Camera = switched
	b.start()

	counts := map[report.Kind]int{}
	count := func(lines []line) {
		for _, l := range lines {
			if counts[l.Kind]++; l.Kind == report.Unlock && *l.ID != site.People[0].ID {
				t.Errorf("unlocked for %s", *l.Name)
			}
		}
	}
	visitors := func(frames int64) {
		for end := b.camera.frames.Load() + frames; b.camera.frames.Load() < end; {
			for _, s := range []shot{standing(0), nobody(), standing(1), {flat(128), 10}, {flat(0), 0}} {
				for until := b.camera.frames.Load() + 100; b.camera.frames.Load() < until; {
					count(b.show(s, 2*time.Millisecond))
				}
			}
		}
	}

	rounds := min(max(*soakFrames/25_000, 4), 40)
	var first, last usage
	for round := range rounds {
		mosquitto.Stop()
		port.Unplug()
		must(t, os.Truncate(b.Settings.Model, 100))
		visitors(*soakFrames / rounds / 2)
		switched.useCommand.Store(true)
		time.Sleep(second)
		mosquitto.Start()
		port.Plug()
		go func(far io.Reader) { _, _ = io.Copy(io.Discard, far) }(port.Far)
		b.install(func(p *model.Person) { p.Name = fmt.Sprint("Round ", round) })
		switched.useCommand.Store(false)
		visitors(*soakFrames / rounds / 2)
		count(b.show(shot{}, second))
		if last = leastUsage(t); round == 0 {
			first = last
		}
	}
	b.camera.shot.Store(new(nobody()))
	if time.Sleep(2 * second); !b.isOn("healthy") {
		t.Error("some part has not recovered")
	}
	b.stop()
	count(b.show(shot{}, 0))

	pulses := len(b.pin("relay").Edges()) / 2
	t.Logf("%d frames in %d rounds, %v, %d pulses; usage went from %+v to %+v", b.camera.frames.Load(), rounds, counts, pulses, first, last)
	if pulses == 0 || pulses != counts[report.Unlock] || len(b.cards) > pulses || b.isOn("relay") || counts["fault"] != int(rounds) {
		t.Error("pulses, cards and faults do not match their causes")
	}
	if last.heapKB > first.heapKB+256 || last.goroutines > first.goroutines+1 || last.descriptors > first.descriptors+1 {
		t.Error("something leaks")
	}
}
