package outlet

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"
)

// ErrStalled is the fault of a destination that has stopped taking messages.
var ErrStalled = errors.New("stalled: the other end takes nothing")

// State is the part of an outlet that is the same whatever it carries.
type State struct {
	timing  Timing
	changed chan struct{}
	stop    context.CancelFunc

	mu        sync.Mutex
	pending   int
	dropped   int
	stopped   bool
	busySince time.Time // The start of the present step, or zero when idle.
	linkFault error     // Mended by a new link.
	sendFault error     // Mended only by a message that leaves.
}

// Dropped returns how many messages were given up.
func (s *State) Dropped() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.dropped
}

// Fault returns why messages are not getting through, or nil.
func (s *State) Fault() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	var stalled error
	if !s.busySince.IsZero() && time.Since(s.busySince) >= s.timing.Patience {
		stalled = ErrStalled
	}
	return cmp.Or(s.linkFault, s.sendFault, stalled)
}

// Settle waits until every message has left, but not for a destination that is down or stalled.
// A sender that can afford to wait calls it after each Put, and then loses nothing to a slow reader.
func (s *State) Settle(ctx context.Context) {
	s.await(ctx, func() bool { return s.pending == 0 || s.linkFault != nil || s.sendFault != nil })
}

// Close stops the outlet, and drops the messages that still wait.
func (s *State) Close(ctx context.Context) {
	s.stop()
	s.await(ctx, func() bool { return s.stopped })
	s.update(func() { s.dropped, s.pending = s.dropped+s.pending, 0 })
}

// await returns when over holds, or when a step outlasts the patience.
func (s *State) await(ctx context.Context, over func() bool) {
	for {
		s.mu.Lock()
		finished, left := over(), s.timing.Patience
		if !s.busySince.IsZero() {
			left -= time.Since(s.busySince)
		}
		s.mu.Unlock()
		if finished || left <= 0 {
			return
		}
		select {
		case <-s.changed:
		case <-time.After(left):
		case <-ctx.Done():
			return
		}
	}
}

func (s *State) update(change func()) {
	s.mu.Lock()
	change()
	s.mu.Unlock()
	select {
	case s.changed <- struct{}{}:
	default:
	}
}

func (s *State) begin() { s.update(func() { s.busySince = time.Now() }) }

func (s *State) drop() { s.update(func() { s.pending, s.dropped = s.pending-1, s.dropped+1 }) }

func (s *State) opened(err error) {
	s.update(func() { s.busySince, s.linkFault = time.Time{}, err })
}

func (s *State) sent(err error) {
	s.update(func() {
		s.busySince, s.sendFault = time.Time{}, err
		if err == nil {
			s.pending--
		}
	})
}
