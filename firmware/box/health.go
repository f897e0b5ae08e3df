package box

import (
	"context"
	"fmt"
	"log"
	"runtime/debug"
	"sync/atomic"
	"time"

	"glimpse/device/sensor"
	"glimpse/firmware/report"
)

const (
	restPerDegree = 50 * time.Millisecond
	longestRest   = 500 * time.Millisecond
	senseEvery    = 2 * time.Second
)

// health is what the box knows of its own state.
type health struct {
	faults     map[string]string // Causes, by part.
	beatDue    bool
	greeted    bool
	lastBeat   time.Time
	lightFault atomic.Pointer[error]

	thermometer *sensor.Thermometer
	lastSensed  time.Time
	heatRest    time.Duration
}

// tend does what must be done even when no frames come.
func (b *box) tend() error {
	b.Alive()
	select {
	case r := <-b.reloads:
		b.swapModel(r)
		go debug.FreeOSMemory()
	default:
	}
	b.checkParts()
	if time.Since(b.lastSensed) >= senseEvery {
		b.feelHeat()
	}
	b.wiring.healthy.Set(len(b.faults) == 0 && b.frames > 0)
	// A recording's output is only its events, unless it is long or something is wrong.
	if !b.greeted && b.Camera.Live() {
		b.greeted, b.beatDue = true, true
	}
	if b.beatDue || time.Since(b.lastBeat) >= b.Settings.Heartbeat.Duration {
		b.beatDue, b.lastBeat = false, time.Now()
		b.reporter.Heartbeat(b.faults)
	}
	return b.stdoutFault()
}

func (b *box) swapModel(r reload) {
	if r.err != nil {
		delete(b.faults, "model") // Each bad model is news.
		b.note("model", fmt.Errorf("keeping the old model: %w", r.err))
		b.reporter.Fault(b.faults)
		return
	}
	b.note("model", nil)
	if r.eyes.Model.Hash == b.eyes.Model.Hash {
		return
	}
	b.endVisits()
	b.eyes, b.tracksBefore, b.beatDue = r.eyes, b.lastTrack, true
	b.reporter.UseModel(b.eyes.Model)
	log.Printf("now using model %.8s, with %d people", b.eyes.Model.Hash, len(b.eyes.Model.People))
}

func (b *box) checkParts() {
	// The camera logs its own faults.
	if fault := b.Camera.Fault(); b.record("camera", fault) && fault != nil {
		b.endVisits()
	}
	b.reporter.Check(b.note)
	for name, p := range b.wiring.parts {
		b.note(name, p.Fault())
	}
	if fault := b.lightFault.Load(); fault != nil {
		b.note("light", *fault)
	}
	if b.door != nil {
		err := b.door.ReadRevoked()
		if err != nil {
			err = fmt.Errorf("admitting nobody: %w", err)
		}
		b.note("revoked", err)
	}
}

// record keeps a part's fault, or nil, and reports whether the part has just failed or recovered.
func (b *box) record(part string, fault error) bool {
	_, wasFaulty := b.faults[part]
	if fault != nil {
		b.faults[part] = fault.Error()
	} else {
		delete(b.faults, part)
	}
	changed := wasFaulty != (fault != nil)
	b.beatDue = b.beatDue || changed
	return changed
}

// note is record, with one line in the log for each change. A failure of standard output ends the run instead.
func (b *box) note(part string, fault error) {
	switch {
	case !b.record(part, fault), part == report.StandardOutput:
	case fault != nil:
		log.Printf("%s: %v", part, fault)
	default:
		log.Printf("%s: working again", part)
	}
}

func (b *box) stdoutFault() error {
	if cause, failed := b.faults[report.StandardOutput]; failed {
		return fmt.Errorf("standard output: %s", cause)
	}
	return nil
}

func (b *box) feelHeat() {
	celsius, _ := b.thermometer.Celsius() // Without a sensor it is 0.
	over := max(celsius-b.Settings.Temperature.SlowAbove, 0)
	b.lastSensed, b.heatRest = time.Now(), min(time.Duration(over*float64(restPerDegree)), longestRest)
}

// followLight leaves the lamp as it is while the sensor fails.
func (b *box) followLight(ctx context.Context) {
	dusk := sensor.Dusk{OnBelow: b.Settings.Light.OnBelow, OffAbove: b.Settings.Light.OffAbove}
	for more := true; more; more = sleep(ctx, senseEvery) {
		lux, err := b.Board.Lux(b.Settings.Light)
		if b.lightFault.Store(&err); err == nil {
			b.wiring.light.Set(dusk.Dark(lux))
		}
	}
}
