package outlet

import (
	"errors"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

var timing = Timing{MaxAge: 3 * time.Second, Patience: 2 * time.Second}

func TestSlowReaderLosesNothingToASenderThatSettles(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var got []int
		o := New(timing, SendFunc[int](func(n int) error {
			time.Sleep(time.Second)
			got = append(got, n)
			return nil
		}).Open)
		for n := range 3 * Capacity {
			o.Put(n)
			o.Settle(t.Context())
		}
		o.Close(t.Context())
		if len(got) != 3*Capacity || !slices.IsSorted(got) || o.Dropped() != 0 {
			t.Errorf("%d arrived and %d were dropped", len(got), o.Dropped())
		}
	})
}

func TestStalledReaderCostsOneWaitAndGetsNothingOld(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		reader := make(chan int)
		o := New(timing, SendFunc[int](func(n int) error { reader <- n; return nil }).Open)
		start := time.Now()
		for n := range 1000 {
			o.Put(n)
			o.Settle(t.Context())
		}
		if waited := time.Since(start); waited != timing.Patience || !errors.Is(o.Fault(), ErrStalled) {
			t.Errorf("waited %v, with fault %v", waited, o.Fault())
		}
		time.Sleep(timing.MaxAge + 1)
		o.Put(-1)
		if inFlight, next := <-reader, <-reader; inFlight != 0 || next != -1 {
			t.Errorf("got %d and %d", inFlight, next)
		}
		o.Close(t.Context())
		if o.Dropped() != 999 || o.Fault() != nil {
			t.Errorf("dropped %d, with fault %v", o.Dropped(), o.Fault())
		}
	})
}

func TestOutageKeepsOnlyFreshMessages(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var up atomic.Bool
		var got []int
		o := New(timing, SendFunc[int](func(second int) error {
			if !up.Load() {
				return errors.New("unplugged")
			}
			got = append(got, second)
			return nil
		}).Open)
		for second := range 10 {
			o.Put(second)
			time.Sleep(time.Second)
		}
		time.Sleep(time.Millisecond)
		if o.Fault() == nil {
			t.Error("no fault during the outage")
		}
		up.Store(true)
		time.Sleep(time.Second)
		o.Close(t.Context())
		if !slices.Equal(got, []int{8, 9}) || o.Dropped() != 8 || o.Fault() != nil {
			t.Errorf("got %v, dropped %d, with fault %v", got, o.Dropped(), o.Fault())
		}
	})
}
