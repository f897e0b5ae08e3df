package pins

import (
	"sync"
	"time"
)

// samples is how many readings in a row must agree, across the debouncing time.
const samples = 4

// Contact watches a button, a door contact or a motion sensor. It polls, since not every chip has interrupts.
type Contact struct {
	line Line
	hold time.Duration
	stop chan struct{}

	mu         sync.Mutex
	fault      error
	lastActive time.Time
	pressed    time.Time
}

// NewContact takes over an input. A level counts once it has lasted for debounce.
// What it signals goes on counting for hold.
func NewContact(line Line, debounce, hold time.Duration) *Contact {
	c := &Contact{line: line, hold: hold, stop: make(chan struct{})}
	go c.poll(debounce / (samples - 1))
	return c
}

func (c *Contact) poll(every time.Duration) {
	ticker := time.NewTicker(every)
	defer ticker.Stop()
	var last, active, armed bool
	for run := 0; ; {
		select {
		case <-c.stop:
			return
		case <-ticker.C:
		}
		level, err := c.line.Active()
		if level != last || err != nil {
			last, run = level, 0
		}
		c.mu.Lock()
		if run = min(run+1, samples); run == samples {
			if level && armed {
				c.pressed = time.Now()
			}
			active, armed = level, !level
		}
		if c.fault = err; active {
			c.lastActive = time.Now()
		}
		c.mu.Unlock()
	}
}

// Recent reports whether the contact is active, or was within the hold.
func (c *Contact) Recent() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return time.Since(c.lastActive) <= c.hold
}

// Pressed reports whether the contact went from idle to active within the hold, and that press
// is not spent. A contact that is stuck, or shorted since the start, is not pressed.
func (c *Contact) Pressed() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return time.Since(c.pressed) <= c.hold
}

// Spend uses the last press up.
func (c *Contact) Spend() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pressed = time.Time{}
}

// Fault returns the error of the last reading.
func (c *Contact) Fault() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.fault
}

// Close stops watching, and gives the line back.
func (c *Contact) Close() error {
	c.stop <- struct{}{}
	return c.line.Close()
}
