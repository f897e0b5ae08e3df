// Package box is the loop from frame to identity, and all that keeps it running for years.
package box

import (
	"context"
	"errors"
	"io"
	"log"
	"os"
	"sync"
	"time"

	"glimpse/device/camera"
	"glimpse/device/sensor"
	"glimpse/device/wiegand"
	"glimpse/firmware/door"
	"glimpse/firmware/report"
	"glimpse/firmware/settings"
)

const (
	// tick is how often the box looks after itself, with or without frames.
	tick = 250 * time.Millisecond
	// lastWords is how long the outputs get once the box is told to stop.
	lastWords = time.Second
)

// ErrUnreadable ends a run in which some of a folder's pictures could not be read. Each has been logged.
var ErrUnreadable = errors.New("some pictures could not be read")

// Camera is where frames come from.
type Camera interface {
	Next(context.Context) (camera.Frame, error)
	Live() bool
	Fault() error
}

// Options are a box's surroundings.
type Options struct {
	Settings *settings.Settings
	Camera   Camera
	Board    Board
	Version  string
	// Stdout gets the events, unless it is nil.
	Stdout io.Writer
	// Reload asks for the model to be read again.
	Reload <-chan os.Signal
	// RuntimeFolder, if set, gets a note of the pins for NotedPins.
	RuntimeFolder string
	// Ready is called once the box works, and Alive several times a second while its loop turns.
	Ready, Alive func()
}

type box struct {
	Options
	eyes     *Eyes
	wiring   *wiring
	reporter *report.Reporter
	door     *door.Door // Nil unless the box unlocks.
	reloads  chan reload

	sight
	health
}

// Run works until the frames end, ctx ends or something fails for good. It leaves every output idle.
func Run(ctx context.Context, o Options) (err error) {
	s := o.Settings
	b := &box{Options: o, reloads: make(chan reload)}
	modelFile, _ := os.Stat(s.Model) // Taken first, so that no change is missed. Loading reports a failure.
	if b.eyes, err = LoadEyes(s); err != nil {
		return err
	}
	if b.wiring, err = wire(s, o.Board); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, b.wiring.close()) }()
	if o.RuntimeFolder != "" {
		if err := notePins(o.RuntimeFolder, s.Pins()); err != nil {
			return err
		}
	}
	b.openDoorAndOutputs()
	b.health = health{faults: map[string]string{}, lastBeat: time.Now(), thermometer: sensor.NewThermometer(o.Board.ThermalZones)}

	background, stop := context.WithCancel(ctx)
	var helpers sync.WaitGroup
	defer helpers.Wait()
	defer stop()
	helpers.Go(func() { followModel(background, s, modelFile, o.Reload, b.reloads) })
	if b.wiring.light != nil {
		helpers.Go(func() { b.followLight(background) })
	}

	o.Ready()
	return b.finish(ctx, b.loop(ctx))
}

func (b *box) openDoorAndOutputs() {
	var panel func(wiegand.Frame) error
	if b.wiring.panel != nil {
		panel = b.wiring.panel.Send
	}
	b.reporter = report.New(b.Settings, b.eyes.Model, b.Version, b.Stdout, panel)
	if b.Settings.Unlocks() {
		var second door.SecondInput
		if b.wiring.second != nil {
			second = b.wiring.second
		}
		b.door = door.New(b.Settings, second)
	}
}

// loop returns io.EOF at the end of a recording, and nil when ctx ends.
func (b *box) loop(ctx context.Context) error {
	for ctx.Err() == nil {
		if err := b.takeFrames(ctx); err != nil {
			return err
		}
		if err := b.tend(); err != nil {
			return err
		}
	}
	return nil
}

// takeFrames works for one tick.
func (b *box) takeFrames(ctx context.Context) error {
	turn, cancel := context.WithTimeout(ctx, tick)
	defer cancel()
	for {
		frame, err := b.Camera.Next(turn)
		bad, isBad := errors.AsType[*camera.BadFrameError](err)
		switch {
		case err == nil:
			b.see(&frame)
		case isBad:
			b.skip(bad)
		case errors.Is(err, turn.Err()):
			return nil
		default:
			return err
		}
		if b.Camera.Live() {
			b.rest(ctx)
		} else {
			b.reporter.Settle(ctx)
		}
	}
}

// finish lets a recording's last events and pulses run out. When told to stop, it is quick instead.
func (b *box) finish(ctx context.Context, err error) error {
	b.endVisits()
	if errors.Is(err, io.EOF) {
		err = nil
		b.reporter.Settle(ctx)
		for b.wiring.pulsesLeft() > 0 && sleep(ctx, min(b.wiring.pulsesLeft(), tick)) {
			b.Alive()
		}
	}
	b.wiring.relay.Set(false)
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastWords)
	defer cancel()
	b.reporter.Settle(last)
	b.reporter.Check(b.note)
	b.reporter.Close(last)
	for output, count := range b.reporter.Dropped() {
		log.Printf("%s: messages dropped: %d", output, count)
	}
	switch {
	case err == nil && b.unreadable:
		return ErrUnreadable
	case err == nil:
		return b.stdoutFault()
	}
	return err
}

// sleep reports whether it slept the whole length.
func sleep(ctx context.Context, length time.Duration) bool {
	select {
	case <-time.After(length):
		return true
	case <-ctx.Done():
		return false
	}
}
