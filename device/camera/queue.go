package camera

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"slices"
	"sync"
	"time"
)

const (
	// A source that is silent for stallTime has stalled. Its first frame may take startTime.
	stallTime = 5 * time.Second
	startTime = 20 * time.Second
	retryTime = time.Second
	// quietTime is how long a fault that comes and goes is kept out of the log.
	quietTime = time.Minute

	// A pipe may carry a camera or a recording. Frames wait in it for pipeLag at most,
	// unless pipeBurst of them come in that time, which no camera at a door does.
	pipeLag   = 400 * time.Millisecond
	pipeBurst = 32
)

var errStalled = errors.New("no frames are arriving")

// A queue carries packets from the goroutine that reads a source to the one that calls Next.
type queue struct {
	lag     time.Duration // How far a packet may be behind the newest.
	stop    func()
	arrival chan struct{}
	room    chan struct{}

	mu        sync.Mutex
	waiting   []packet
	lent      []byte   // The data of the packet that next returned last.
	spare     [][]byte // Buffers to use again.
	count     int
	recording bool // The source has outrun any camera, so it waits and nothing is dropped.
	fault     error
	end       error
}

func newQueue(lag time.Duration) *queue {
	return &queue{lag: lag, arrival: make(chan struct{}, 1), room: make(chan struct{}, 1)}
}

// readPipe reads a stream that cannot be reopened. Opening a named pipe waits for its writer.
func readPipe(open func() (io.ReadCloser, error)) *queue {
	ctx, cancel := context.WithCancel(context.Background())
	q := newQueue(pipeLag)
	q.stop = cancel // Without waiting: a read from standard input cannot be interrupted.
	go func() {
		r, err := open()
		if err == nil {
			context.AfterFunc(ctx, func() { _ = r.Close() })
			stall := time.AfterFunc(startTime, func() { q.setFault(errStalled) })
			defer stall.Stop()
			err = newStream(r).pump(ctx, func(p packet) {
				stall.Stop()
				q.push(ctx, p)
				stall.Reset(stallTime)
			})
		}
		q.mu.Lock()
		q.end = err
		q.mu.Unlock()
		signal(q.arrival)
	}()
	return q
}

// keepOpen calls run again whenever it fails, and logs each outage once.
func keepOpen(log *slog.Logger, run func(ctx context.Context, deliver func(packet)) error) *queue {
	ctx, cancel := context.WithCancel(context.Background())
	var reader sync.WaitGroup
	q := newQueue(0)
	q.stop = func() { cancel(); reader.Wait() }
	reader.Go(func() {
		var loggedLost bool
		var lastLoss time.Time
		deliver := func(p packet) {
			if loggedLost {
				log.Info("the camera is back")
				loggedLost = false
			}
			q.push(ctx, p)
		}
		for {
			err := run(ctx, deliver)
			if ctx.Err() != nil {
				return
			}
			q.setFault(err)
			if !loggedLost && time.Since(lastLoss) > quietTime {
				log.Warn("the camera is lost, and will be retried", "cause", err)
				loggedLost, lastLoss = true, time.Now()
			}
			select {
			case <-ctx.Done():
				return
			case <-time.After(retryTime):
			}
		}
	})
	return q
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// push adds a copy of p.
func (q *queue) push(ctx context.Context, p packet) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for q.recording && len(q.waiting) > 1 && ctx.Err() == nil {
		q.mu.Unlock()
		select {
		case <-q.room:
		case <-ctx.Done():
		}
		q.mu.Lock()
	}
	for !q.recording && len(q.waiting) > 0 && p.arrived.Sub(q.waiting[0].arrived) >= q.lag {
		q.spare = append(q.spare, q.pop().data)
	}
	var buffer []byte
	if last := len(q.spare) - 1; last >= 0 {
		buffer, q.spare = q.spare[last], q.spare[:last]
	}
	p.data, p.number = append(buffer[:0], p.data...), q.count
	q.waiting = append(q.waiting, p)
	q.count++
	q.fault = nil
	q.recording = q.recording || len(q.waiting) >= pipeBurst
	signal(q.arrival)
}

func (q *queue) pop() packet {
	p := q.waiting[0]
	q.waiting = slices.Delete(q.waiting, 0, 1)
	return p
}

func (q *queue) next(ctx context.Context) (packet, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.waiting) == 0 {
		if q.end != nil {
			return packet{}, q.end
		}
		q.mu.Unlock()
		select {
		case <-q.arrival:
		case <-ctx.Done():
		}
		q.mu.Lock()
		if err := ctx.Err(); err != nil {
			return packet{}, err
		}
	}
	p := q.pop()
	q.spare, q.lent = append(q.spare, q.lent), p.data
	signal(q.room)
	return p, nil
}

// setFault also drops what a live source left waiting, which would be old when it is taken.
func (q *queue) setFault(err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.fault = err
	if q.lag == 0 {
		q.waiting = nil
	}
}

func (q *queue) currentFault() error {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.fault
}

func (q *queue) live() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return !q.recording && q.end == nil
}

func (q *queue) Close() error {
	q.stop()
	return nil
}
