// Package pins gives GPIO lines their behaviour in time: pulses of a bounded length, and debounced contacts.
package pins

import (
	"errors"
	"sync"
	"time"
)

// Line is a GPIO line, which knows the level at which it is active.
type Line interface {
	Set(active bool) error
	Active() (bool, error)
	Close() error
}

// Switch drives a relay or a lamp. A nil Switch is one that is not wired, and does nothing.
type Switch struct {
	mu    sync.Mutex
	line  Line // Nil once closed.
	on    bool
	until time.Time
	fault error
}

// NewSwitch takes over an idle output.
func NewSwitch(line Line) *Switch { return &Switch{line: line} }

// Set turns the switch on or off.
func (s *Switch) Set(on bool) {
	s.locked(func() {
		if on != s.on || s.fault != nil {
			s.drive(on)
		}
	})
}

// Pulse turns the switch on for length. A pulse under way is never lengthened.
func (s *Switch) Pulse(length time.Duration) {
	s.locked(func() {
		if !s.on {
			s.drive(true)
			s.until = time.Now().Add(length)
			time.AfterFunc(length, s.release)
		}
	})
}

// release keeps trying, since a line behind an I²C expander can fail and come back.
func (s *Switch) release() {
	s.locked(func() {
		if s.drive(false); s.fault != nil {
			time.AfterFunc(100*time.Millisecond, s.release)
		}
	})
}

// Left returns how much of the present pulse is to come.
func (s *Switch) Left() (left time.Duration) {
	s.locked(func() { left = max(time.Until(s.until), 0) })
	return left
}

// Fault returns the error of the last write.
func (s *Switch) Fault() (err error) {
	s.locked(func() { err = s.fault })
	return err
}

// Close turns the switch off, even in mid-pulse, and gives its line back.
func (s *Switch) Close() (err error) {
	s.locked(func() {
		if s.on {
			s.drive(false)
		}
		err = errors.Join(s.fault, s.line.Close())
		s.line = nil
	})
	return err
}

func (s *Switch) drive(on bool) {
	s.fault = s.line.Set(on)
	s.on = on || s.fault != nil // After a failure it may be either.
}

func (s *Switch) locked(do func()) {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.line != nil {
		do()
	}
}
