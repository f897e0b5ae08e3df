package pins

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"glimpse/device/pins/pinstest"
)

func TestPulseIsNeverLengthenedAndEndsOnClose(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		line := new(pinstest.Line)
		s := NewSwitch(line)
		for range 7 {
			s.Pulse(time.Second)
			time.Sleep(300 * time.Millisecond)
		}
		if err := s.Close(); err != nil {
			t.Fatal(err)
		}
		s.Pulse(time.Second)
		time.Sleep(time.Minute)
		if e := line.Edges(); len(e) != 4 || e[1].Sub(e[0]) != time.Second || e[3].Sub(e[2]) != 900*time.Millisecond {
			t.Errorf("edges at %v", e)
		}
	})
}

func TestPulseEndsWhenAFailedLineComesBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		line := new(pinstest.Line)
		s := NewSwitch(line)
		s.Pulse(time.Second)
		line.Fail(errors.New("bus error"))
		time.Sleep(2 * time.Second)
		if s.Fault() == nil {
			t.Error("no fault")
		}
		line.Fail(nil)
		time.Sleep(time.Second)
		if active, _ := line.Active(); active || s.Fault() != nil {
			t.Errorf("active is %v, with fault %v", active, s.Fault())
		}
	})
}

func TestContact(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		line := new(pinstest.Line)
		_ = line.Set(true)
		c := NewContact(line, 30*time.Millisecond, time.Second)
		defer c.Close()
		play := func(active bool, length time.Duration) {
			_ = line.Set(active)
			time.Sleep(length)
		}
		expect := func(when string, recent, pressed bool) {
			t.Helper()
			if c.Recent() != recent || c.Pressed() != pressed {
				t.Errorf("%s: recent is %v, and pressed %v", when, c.Recent(), c.Pressed())
			}
		}
		play(true, 501*time.Millisecond)
		expect("shorted from the start", true, false)
		play(false, 500*time.Millisecond)
		expect("within the hold", true, false)
		play(false, time.Second)
		for range 10 {
			play(true, 20*time.Millisecond)
			play(false, 20*time.Millisecond)
		}
		expect("after spikes", false, false)
		play(true, 50*time.Millisecond)
		expect("pressed", true, true)
		c.Spend()
		play(false, 20*time.Millisecond)
		play(true, 100*time.Millisecond)
		expect("spent, then bouncing", true, false)
		play(false, 50*time.Millisecond)
		play(true, 2*time.Second)
		expect("held down", true, false)
	})
}
