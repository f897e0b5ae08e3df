package camera

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// pipeOf writes count frames, one every interval, into the pipe that it returns.
func pipeOf(t *testing.T, count int, interval time.Duration) *queue {
	r, w := io.Pipe()
	go func() {
		_, _ = io.WriteString(w, "YUV4MPEG2 W1 H1 Cmono\n")
		for i := range count {
			time.Sleep(interval)
			_, _ = w.Write(y4mFrameOf(byte(i), 1))
		}
		_ = w.Close()
	}()
	q := readPipe(func() (io.ReadCloser, error) { return r, nil })
	t.Cleanup(q.stop)
	return q
}

func TestAPipedRecordingLosesNoFrame(t *testing.T) {
	for _, count := range []int{pipeBurst - 1, 200} {
		synctest.Test(t, func(t *testing.T) {
			q := pipeOf(t, count, time.Millisecond)
			for i := range count {
				p, err := q.next(t.Context())
				time.Sleep(time.Minute)
				if err != nil || p.number != i || p.data[0] != byte(i) || q.live() || q.currentFault() != nil {
					t.Fatalf("frame %d is %+v, %v", i, p, err)
				}
			}
			if _, err := q.next(t.Context()); !errors.Is(err, io.EOF) {
				t.Fatal(err)
			}
		})
	}
}

func TestAPipedCameraBuildsUpNoDelay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const interval = time.Second / 60
		start := time.Now()
		q := pipeOf(t, 3600, interval)
		for range 25 {
			time.Sleep(2 * time.Second)
			p, err := q.next(t.Context())
			if delay := time.Since(start) - time.Duration(p.number+1)*interval; err != nil || delay > pipeLag+interval || !q.live() {
				t.Fatalf("frame %d is %v late: %v", p.number, delay, err)
			}
		}
		time.Sleep(time.Minute)
	})
}

func TestALiveSourceGivesItsNewestFrameAndLogsAnOutageOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log bytes.Buffer
		unplugged := errors.New("unplugged")
		start := time.Now()
		q := keepOpen(slog.New(slog.NewTextHandler(&log, nil)), func(ctx context.Context, deliver func(packet)) error {
			if since := time.Since(start); since < time.Minute {
				if since < 10*time.Second { // At first it comes and goes.
					deliver(packet{data: []byte{0}, arrived: time.Now()})
				}
				return unplugged
			}
			for shade := range byte(10) {
				deliver(packet{data: []byte{shade}, arrived: time.Now()})
			}
			<-ctx.Done()
			return ctx.Err()
		})
		time.Sleep(30 * time.Second)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, err := q.next(ctx); !errors.Is(err, context.DeadlineExceeded) || !errors.Is(q.currentFault(), unplugged) {
			t.Errorf("while unplugged: %v, with the fault %v", err, q.currentFault())
		}
		time.Sleep(time.Minute)
		if p, err := q.next(t.Context()); err != nil || p.data[0] != 9 || p.number != 19 || q.currentFault() != nil {
			t.Errorf("when back: %+v, %v", p, err)
		}
		q.stop()
		if strings.Count(log.String(), "is lost") != 1 || strings.Count(log.String(), "is back") != 1 {
			t.Errorf("the log is %q", &log)
		}
	})
}
