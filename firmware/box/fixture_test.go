package box

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/renameio/v2"

	"glimpse/device/camera"
	"glimpse/device/picture"
	"glimpse/device/pins"
	"glimpse/device/pins/pinstest"
	"glimpse/device/wiegand"
	"glimpse/firmware/report"
	"glimpse/firmware/settings"
	"glimpse/model"
)

// The made-up site that TestMain has glimpse-tools draw and pack.
var (
	site *model.Model
	// portraits holds an enrolled photo of each of the first people.
	portraits [2]*image.Gray
)

func TestMain(m *testing.M) {
	if err := makeSite(); err != nil {
		log.Fatal(err)
	}
	m.Run()
}

func makeSite() error {
	folder, err := os.MkdirTemp("", "glimpse")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	tools, gallery, packed := filepath.Join(folder, "tools"), filepath.Join(folder, "gallery"), filepath.Join(folder, "site.glm")
	run := func(program string, args ...string) {
		if err != nil {
			return
		}
		if out, failure := exec.Command(program, args...).CombinedOutput(); failure != nil {
			err = fmt.Errorf("%s %q: %w\n%s", program, args, failure, out)
		}
	}
	run("go", "build", "-tags", "nodynamic", "-ldflags", "-s -w", "-o", tools, "glimpse/tools")
	run(tools, "demo", folder)
	// The four who are left pack quickly.
	others, _ := filepath.Glob(filepath.Join(gallery, "[E-Z]*"))
	for _, person := range others {
		err = errors.Join(err, os.RemoveAll(person))
	}
	if run(tools, "pack", gallery, "-o", packed); err != nil {
		return err
	}
	if site, err = model.Load(packed); err != nil {
		return err
	}
	site.People[0].Card = 1234
	for i := range portraits {
		photos, _ := filepath.Glob(filepath.Join(gallery, site.People[i].Name, "*"))
		if portraits[i], err = picture.Load(photos[0]); err != nil {
			return err
		}
	}
	return nil
}

func flat(shade byte) *image.Gray {
	img := image.NewGray(portraits[0].Rect)
	img.Pix = bytes.Repeat([]byte{shade}, len(img.Pix))
	return img
}

// shot is what a camera is pointed at, and how much noise it adds. With no picture it is unplugged.
type shot struct {
	picture *image.Gray
	noise   int
}

func standing(person int) shot { return shot{portraits[person], 3} }

func nobody() shot { return shot{flat(120), 3} }

// studio is a live camera that a test can point.
type studio struct {
	shot     atomic.Pointer[shot]
	interval time.Duration
	frames   atomic.Int64
	random   *rand.Rand
	frame    image.Gray
}

func (s *studio) Next(ctx context.Context) (camera.Frame, error) {
	if s.interval > 0 {
		sleep(ctx, s.interval)
	}
	now := s.shot.Load()
	if now.picture == nil {
		<-ctx.Done()
	}
	if ctx.Err() != nil {
		return camera.Frame{}, ctx.Err()
	}
	s.frame = image.Gray{Pix: append(s.frame.Pix[:0], now.picture.Pix...), Stride: now.picture.Stride, Rect: now.picture.Rect}
	var bits uint64
	for i, p := range s.frame.Pix {
		if bits >>= 8; i%8 == 0 {
			bits = s.random.Uint64()
		}
		s.frame.Pix[i] = byte(min(max(int(p)+int(int8(bits))*now.noise>>7, 0), 255))
	}
	return camera.Frame{Image: &s.frame, Number: int(s.frames.Add(1) - 1), Time: time.Now()}, nil
}

func (s *studio) Live() bool { return true }

func (s *studio) Fault() error {
	if s.shot.Load().picture == nil {
		return errors.New("unplugged")
	}
	return nil
}

// line is a line of standard output.
type line struct {
	report.Event
	Faults map[string]string
}

// testBox is a box with a pretend camera and board.
type testBox struct {
	Options
	t      *testing.T
	camera *studio
	zones  fstest.MapFS
	lux    atomic.Int64
	alive  atomic.Int64
	hangUp chan os.Signal
	stop   func()

	mu    sync.Mutex
	pins  map[string]*pinstest.Line
	cards []wiegand.Frame
	lines []line
}

func newTestBox(t *testing.T, toml string) *testBox {
	config := filepath.Join(t.TempDir(), "glimpse.toml")
	must(t, os.WriteFile(config, []byte(toml), 0o600))
	s, err := settings.Load(config)
	must(t, errors.Join(err, s.Check()))
	b := &testBox{
		t: t, pins: map[string]*pinstest.Line{}, hangUp: make(chan os.Signal, 1), zones: fstest.MapFS{},
		camera: &studio{interval: time.Second / 20, random: rand.New(rand.NewPCG(1, 2))},
	}
	open := func(name string, _ bool) (pins.Line, error) { return b.pin(name), nil }
	b.Options = Options{
		Settings: &s, Camera: b.camera, Stdout: b, Reload: b.hangUp, Alive: func() { b.alive.Add(1) },
		Board: Board{
			Output: open, Input: open, ThermalZones: b.zones,
			Panel:      func(settings.Wiegand) (Panel, error) { return b, nil },
			CheckRelay: func(settings.Relay) error { return nil },
			Lux:        func(settings.Light) (float64, error) { return float64(b.lux.Load()), nil },
		},
	}
	b.camera.shot.Store(new(nobody()))
	b.install(func(*model.Person) {})
	return b
}

// install replaces the model file with the site's, after a change to its first person.
func (b *testBox) install(change func(*model.Person)) {
	m := *site
	m.People = slices.Clone(m.People)
	change(&m.People[0])
	must(b.t, renameio.WriteFile(b.Settings.Model, m.Encode(), 0o600))
}

func (b *testBox) start() {
	ctx, cancel := context.WithCancel(context.Background())
	ready, ended := make(chan struct{}), make(chan error, 1)
	b.Ready = func() { close(ready) }
	go func() { ended <- Run(ctx, b.Options) }()
	b.stop = sync.OnceFunc(func() {
		cancel()
		must(b.t, <-ended)
	})
	select {
	case <-ready:
		b.t.Cleanup(b.stop)
	case err := <-ended:
		b.t.Fatal(err)
	}
}

// show points the camera for a while, and returns the lines written since the last call.
func (b *testBox) show(s shot, length time.Duration) []line {
	b.camera.shot.Store(&s)
	time.Sleep(length)
	b.mu.Lock()
	defer b.mu.Unlock()
	lines := b.lines
	b.lines = nil
	return lines
}

func (b *testBox) pin(name string) *pinstest.Line {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.pins[name] == nil {
		b.pins[name] = new(pinstest.Line)
	}
	return b.pins[name]
}

func (b *testBox) isOn(name string) bool { return len(b.pin(name).Edges())%2 == 1 }

func (b *testBox) press(name string) {
	must(b.t, b.pin(name).Set(true))
	time.Sleep(100 * time.Millisecond)
	must(b.t, b.pin(name).Set(false))
}

// Write is standard output.
func (b *testBox) Write(text []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.lines = append(b.lines, line{})
	return len(text), json.Unmarshal(text, &b.lines[len(b.lines)-1])
}

// Send and Close are the access panel.
func (b *testBox) Send(f wiegand.Frame) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.cards = append(b.cards, f)
	return nil
}

func (b *testBox) Close() error { return nil }

// expect compares lines with their kinds and names, as in "known Ada".
func expect(t *testing.T, when string, lines []line, want ...string) {
	t.Helper()
	var got []string
	for _, l := range lines {
		if got = append(got, string(l.Kind)); l.Name != nil {
			got[len(got)-1] += " " + *l.Name
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("%s: got %q, want %q", when, got, want)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
