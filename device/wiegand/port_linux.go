package wiegand

import (
	"errors"
	"log"
	"time"

	"glimpse/device/gpiochip"
)

// Panels take pulses of 20 to 100 µs, up to 20 ms apart. Delays only lengthen them, so we aim low.
const (
	pulseWidth   = 35 * time.Microsecond
	pulseGap     = time.Millisecond
	longestPulse = 100 * time.Microsecond
	longestGap   = 20 * time.Millisecond
	// frameGap is the silence by which a panel knows that a frame has ended.
	frameGap = 250 * time.Millisecond
)

// Port is the two data lines: a pulse on the first is a 0, and on the second a 1.
type Port [2]*gpiochip.Line

// Open takes the lines, and leaves them idle.
func Open(d0, d1 string, activeLow bool) (*Port, error) {
	zero, err := gpiochip.Output(d0, activeLow)
	if err != nil {
		return nil, err
	}
	one, err := gpiochip.Output(d1, activeLow)
	if err != nil {
		return nil, errors.Join(err, zero.Close())
	}
	return &Port{zero, one}, nil
}

// Send sends one frame, and the silence after it.
func (p *Port) Send(f Frame) error {
	lines := make([]*gpiochip.Line, f.Length)
	for i := range lines {
		lines[i] = p[f.Bits>>(f.Length-1-i)&1]
	}
	pulse, gap, err := gpiochip.Train(lines, pulseWidth, pulseGap)
	if pulse > longestPulse || gap > longestGap {
		log.Printf("wiegand: pulses lasted up to %v and gaps up to %v, which the panel may refuse: allow real-time priority, as the service does", pulse, gap)
	}
	time.Sleep(frameGap)
	return err
}

// Close gives the lines back.
func (p *Port) Close() error { return errors.Join(p[0].Close(), p[1].Close()) }
