// Package pinstest has a GPIO line for tests.
package pinstest

import (
	"slices"
	"sync"
	"time"
)

// Line records its edges. Like a Raspberry Pi's, it holds its level once closed.
type Line struct {
	mu    sync.Mutex
	edges []time.Time
	fault error
}

// Set implements pins.Line. A test calls it to play an input.
func (l *Line) Set(active bool) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.fault == nil && active != (len(l.edges)%2 == 1) {
		l.edges = append(l.edges, time.Now())
	}
	return l.fault
}

// Active implements pins.Line.
func (l *Line) Active() (bool, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.edges)%2 == 1, l.fault
}

// Close implements pins.Line.
func (l *Line) Close() error { return nil }

// Fail makes every use fail with err, until it is called with nil.
func (l *Line) Fail(err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.fault = err
}

// Edges returns when the line changed. It starts idle.
func (l *Line) Edges() []time.Time {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.edges)
}
