// Package outlet carries messages to one destination without holding up the sender.
//
// An Outlet has a bounded queue and a goroutine of its own. It reconnects for ever, drops
// what has grown too old to act on, and counts what it drops.
package outlet

import (
	"context"
	"time"
)

// Capacity is how many messages may wait. One more pushes the oldest out.
const Capacity = 256

const retryEvery = 500 * time.Millisecond

// Link is an open connection to a destination.
type Link[T any] interface {
	// Send returns once the message has left. After an error, the link is closed and opened anew.
	Send(message T) error
	// Lost gives the cause if the link breaks while idle. It may be nil.
	Lost() <-chan error
	Close() error
}

// Timing says how long an outlet may take.
type Timing struct {
	// MaxAge is the age past which a message is dropped, not sent.
	MaxAge time.Duration
	// Patience is how long one step may take before the destination counts as stalled.
	Patience time.Duration
}

// Outlet is the queue to one destination. One goroutine may use it.
type Outlet[T any] struct {
	*State
	queue chan entry[T]
	open  func() (Link[T], error)
}

type entry[T any] struct {
	message T
	queued  time.Time
}

// New starts an outlet that gets its links from open.
func New[T any](timing Timing, open func() (Link[T], error)) *Outlet[T] {
	ctx, stop := context.WithCancel(context.Background())
	o := &Outlet[T]{
		State: &State{timing: timing, busySince: time.Now(), changed: make(chan struct{}, 1), stop: stop},
		queue: make(chan entry[T], Capacity),
		open:  open,
	}
	go o.run(ctx)
	return o
}

// Put queues a message, and never waits.
func (o *Outlet[T]) Put(message T) {
	o.update(func() { o.pending++ })
	if len(o.queue) == Capacity {
		select {
		case <-o.queue:
			o.drop()
		default:
		}
	}
	o.queue <- entry[T]{message, time.Now()}
}

func (o *Outlet[T]) run(ctx context.Context) {
	defer o.update(func() { o.stopped = true })
	var unsent *entry[T]
	for {
		o.begin()
		link, err := o.open()
		o.opened(err)
		if err == nil {
			unsent = o.serve(ctx, link, unsent)
			o.begin()
			_ = link.Close() // Whatever was sent has left, so a failure here loses nothing.
			o.update(func() { o.busySince = time.Time{} })
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(retryEvery):
		}
	}
}

// serve sends until the link breaks or the outlet stops, and returns the message that failed.
func (o *Outlet[T]) serve(ctx context.Context, link Link[T], next *entry[T]) *entry[T] {
	for ; ctx.Err() == nil; next = nil {
		if next == nil {
			select {
			case e := <-o.queue:
				next = &e
			case err := <-link.Lost():
				o.update(func() { o.linkFault = err })
				return nil
			case <-ctx.Done():
				return nil
			}
		}
		if time.Since(next.queued) > o.timing.MaxAge {
			o.drop()
			continue
		}
		o.begin()
		err := link.Send(next.message)
		o.sent(err)
		if err != nil {
			return next
		}
	}
	return nil
}

// SendFunc makes a link of a destination that needs no connection.
type SendFunc[T any] func(message T) error

// Open returns f as a link.
func (f SendFunc[T]) Open() (Link[T], error) { return f, nil }

// Send implements Link.
func (f SendFunc[T]) Send(message T) error { return f(message) }

// Lost implements Link.
func (f SendFunc[T]) Lost() <-chan error { return nil }

// Close implements Link.
func (f SendFunc[T]) Close() error { return nil }
