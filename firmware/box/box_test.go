package box

import (
	"bytes"
	"image"
	"log"
	"maps"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"glimpse/device/pins"
	"glimpse/device/wiegand"
	"glimpse/model"
)

const (
	second = time.Second
	// leaving outlasts a track's memory.
	leaving = 4 * second

	lamps = `lamps = {known = "known", stranger = "stranger", healthy = "healthy"}
`
	doorway = `relay.pin = "relay"
wiegand = {d0 = "d0", d1 = "d1", facility = 5}
unlock.zone = [0, 0, 120, 150]
unlock.allow = [1]
unlock.false_accept = 0.01
`
	faceAlone = "unlock.face_alone = true\n"
	keypad    = "unlock.second_input.pin = \"keypad\"\n"
)

func known(person int) string  { return "known " + site.People[person].Name }
func unlock(person int) string { return "unlock " + site.People[person].Name }

// simulate runs a test on a pretend clock, and checks that no name reaches the log.
func simulate(t *testing.T, toml string, test func(*testing.T, *testBox)) {
	var logged bytes.Buffer
	log.SetOutput(&logged)
	defer log.SetOutput(os.Stderr)
	synctest.Test(t, func(t *testing.T) { test(t, newTestBox(t, toml)) })
	if strings.Contains(logged.String(), site.People[0].Name) {
		t.Errorf("a name is in the log:\n%s", &logged)
	}
}

func TestDefaultsNameEachVisitOnceAndTouchNoPin(t *testing.T) {
	simulate(t, "", func(t *testing.T, b *testBox) {
		b.start()
		expect(t, "the first visit", b.show(standing(0), 10*second), known(0))
		expect(t, "between", b.show(nobody(), leaving))
		expect(t, "the second", b.show(standing(1), second), known(1))
		if b.stop(); len(b.pins) > 0 || len(b.cards) > 0 {
			t.Errorf("touched %v", b.pins)
		}
	})
}

func TestLampsShowVisitsAndHealth(t *testing.T) {
	simulate(t, lamps, func(t *testing.T, b *testBox) {
		b.start()
		b.show(standing(0), 3*second)
		if e := b.pin("known").Edges(); len(e) != 2 || e[1].Sub(e[0]) != second || len(b.pin("stranger").Edges()) > 0 || !b.isOn("healthy") {
			t.Errorf("the known lamp moved at %v, and healthy is %v", e, b.isOn("healthy"))
		}
		before := b.alive.Load()
		if b.show(shot{}, 5*second); b.isOn("healthy") || b.alive.Load() < before+10 {
			t.Error("without a camera, the lamp must go out and the watchdog still be fed")
		}
		if b.show(nobody(), second); !b.isOn("healthy") {
			t.Error("the lamp stays out once the camera is back")
		}
		if b.stop(); b.isOn("healthy") {
			t.Error("the lamp is left on")
		}
	})
}

func TestUnlockingNeedsTheSecondInputAndTheAllowList(t *testing.T) {
	simulate(t, doorway+keypad, func(t *testing.T, b *testBox) {
		b.start()
		b.press("keypad")
		expect(t, "someone not allowed", b.show(standing(1), 2*second), known(1))
		b.show(nobody(), leaving)
		b.hangUp <- syscall.SIGHUP
		expect(t, "a face alone", b.show(standing(0), 2*second), known(0))
		if len(b.pin("relay").Edges()) > 0 {
			t.Error("the relay moved")
		}
		b.press("keypad")
		expect(t, "with the keypad", b.show(standing(0), 10*second), unlock(0))

		must(t, os.WriteFile(b.Settings.Unlock.RevokedFile, []byte("1"), 0o600))
		b.press("keypad")
		expect(t, "revoked", b.show(standing(0), 2*second))
		b.stop()
		card, err := wiegand.Encode(26, 5, 1234)
		must(t, err)
		if e := b.pin("relay").Edges(); len(e) != 2 || e[1].Sub(e[0]) != 3*second || !slices.Equal(b.cards, []wiegand.Frame{card}) {
			t.Errorf("the relay moved at %v, and the panel got %v", e, b.cards)
		}
	})
}

func TestStoppingEndsAPulseAndNoCardIsMadeUp(t *testing.T) {
	simulate(t, doorway+faceAlone, func(t *testing.T, b *testBox) {
		b.install(func(p *model.Person) { p.Card = 0 })
		b.start()
		expect(t, "at the door", b.show(standing(0), second), known(0), unlock(0))
		wasOn := b.isOn("relay")
		if b.stop(); !wasOn || b.isOn("relay") || len(b.cards) > 0 {
			t.Errorf("the relay moved at %v, and the panel got %v", b.pin("relay").Edges(), b.cards)
		}
	})
}

func TestReleaseGoesByThePinsThatWereTaken(t *testing.T) {
	simulate(t, doorway+keypad, func(t *testing.T, b *testBox) {
		b.RuntimeFolder = t.TempDir()
		b.Settings.Relay.Active.Low = true
		b.start()
		b.stop()
		noted, err := NotedPins(b.RuntimeFolder)
		must(t, err)
		idled := map[string]bool{}
		must(t, Release(Board{Output: func(name string, activeLow bool) (pins.Line, error) {
			idled[name] = activeLow
			return b.pin(name), nil
		}}, noted))
		if !maps.Equal(idled, map[string]bool{"relay": true, "d0": true, "d1": true}) {
			t.Errorf("drove %v", idled)
		}
	})
}

func TestCardThatDoesNotFitIsRefusedBeforeAnyPinIsTaken(t *testing.T) {
	simulate(t, doorway+faceAlone, func(t *testing.T, b *testBox) {
		b.install(func(p *model.Person) { p.Card = 65536 })
		if err := Run(t.Context(), b.Options); err == nil || !strings.Contains(err.Error(), "65536 does not fit") || len(b.pins) > 0 {
			t.Errorf("got %v, with pins %v", err, b.pins)
		}
	})
}

func TestNewModelIsTakenUpAndABadOneIsNot(t *testing.T) {
	simulate(t, lamps, func(t *testing.T, b *testBox) {
		b.start()
		first := b.show(standing(0), second)
		b.show(nobody(), leaving)
		must(t, os.Truncate(b.Settings.Model, 1000))
		lines := b.show(nobody(), 5*second)
		if expect(t, "a bad model", lines, "fault"); len(lines) != 1 || !strings.Contains(lines[0].Faults["model"], "cut short") || b.isOn("healthy") {
			t.Errorf("got %+v, and healthy is %v", lines, b.isOn("healthy"))
		}
		expect(t, "the old model", b.show(standing(0), second), known(0))
		b.show(nobody(), leaving)
		b.install(func(p *model.Person) { p.Name = "Renamed" })
		b.show(nobody(), second)
		last := b.show(standing(0), second)
		if expect(t, "the new model", last, "known Renamed"); len(first)+len(last) != 2 || last[0].Track != first[0].Track+2 || !b.isOn("healthy") {
			t.Errorf("got %+v, then %+v", first, last)
		}
	})
}

func TestBrokenPicturesNameNobody(t *testing.T) {
	for _, cropped := range []string{"false", "true"} {
		simulate(t, doorway+faceAlone+"faces.cropped = "+cropped, func(t *testing.T, b *testBox) {
			b.start()
			small := image.NewGray(image.Rect(0, 0, 8, 8))
			for name, s := range map[string]shot{
				"black": {flat(0), 0}, "white": {flat(255), 0}, "night": {flat(0), 20}, "grain": {flat(128), 30}, "snow": {flat(128), 127}, "small snow": {small, 255},
			} {
				if named := slices.DeleteFunc(b.show(s, 5*second), func(l line) bool { return l.Name == nil }); len(named) > 0 {
					t.Errorf("%s frames, cropped %s: %d names", name, cropped, len(named))
				}
			}
		})
	}
}

func TestFrozenCameraRepeatsNoNameAndOpensNothing(t *testing.T) {
	simulate(t, doorway+faceAlone, func(t *testing.T, b *testBox) {
		b.start()
		frozen := shot{portraits[0], 0}
		b.show(frozen, second)
		b.install(func(p *model.Person) { p.Name = "Renamed" })
		lines := slices.Concat(b.show(frozen, 10*second), b.show(shot{}, second), b.show(frozen, 10*second))
		if expect(t, "through a new model and an outage", lines); len(b.pin("relay").Edges()) > 0 {
			t.Error("the relay moved")
		}
	})
}

func TestMotionSensorWakesRecognition(t *testing.T) {
	simulate(t, `wake.motion = {pin = "pir", hold = "2s"}`, func(t *testing.T, b *testBox) {
		b.start()
		expect(t, "asleep", b.show(standing(0), 3*second))
		b.press("pir")
		expect(t, "woken", b.show(standing(0), 3*second), known(0))
		expect(t, "asleep again", b.show(standing(1), 3*second))
		b.pin("pir").Fail(syscall.EIO)
		expect(t, "with a failed sensor", b.show(standing(1), second), known(1))
	})
}

func TestHeatLowersTheFrameRate(t *testing.T) {
	for millidegrees, want := range map[string]int64{"69000": 200, "74000": 40} {
		simulate(t, "", func(t *testing.T, b *testBox) {
			b.zones["thermal_zone0/type"] = &fstest.MapFile{Data: []byte("cpu-thermal")}
			b.zones["thermal_zone0/temp"] = &fstest.MapFile{Data: []byte(millidegrees)}
			b.start()
			b.show(nobody(), 10*second)
			if got := b.camera.frames.Load(); got < want*3/4 || got > want*5/4 {
				t.Errorf("at %s: %d frames, want about %d", millidegrees, got, want)
			}
		})
	}
}

func TestLightSensorSwitchesTheLamp(t *testing.T) {
	simulate(t, `light.pin = "porch"`, func(t *testing.T, b *testBox) {
		b.start()
		for _, step := range []struct {
			lux int64
			on  bool
		}{{5, true}, {30, true}, {80, false}, {30, false}} {
			b.lux.Store(step.lux)
			if b.show(shot{}, 10*second); b.isOn("porch") != step.on {
				t.Errorf("at %d lx, the lamp is not %v", step.lux, step.on)
			}
		}
	})
}
