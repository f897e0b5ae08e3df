// Package crew shares a frame's short jobs among cores.
package crew

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Crew serves one goroutine, which is worker 0. It does not allocate, and needs no closing.
//
// Waking a core can take as long as a whole batch. So nobody waits for a helper that has taken no
// job, and a helper stays awake for a moment, in case the frame's next batch follows.
type Crew struct {
	helpers []func()
	awake   []atomic.Bool

	job                 func(worker, job int)
	jobs                int32
	untaken, unfinished atomic.Int32
	finished            sync.WaitGroup
}

// patience is how often a worker looks before it sleeps: about as long as a few jobs take, on any processor.
const patience = 1 << 19

// New returns a crew of at most so many cores, and at least one.
func New(cores int) *Crew {
	c := &Crew{awake: make([]atomic.Bool, max(min(cores, runtime.NumCPU())-1, 0))}
	for i := range c.awake {
		c.helpers = append(c.helpers, func() {
			for c.work(i + 1); soon(func() bool { return c.untaken.Load() > 0 }); {
				c.work(i + 1)
			}
			c.awake[i].Store(false)
		})
	}
	return c
}

// Workers is one more than the highest worker's number.
func (c *Crew) Workers() int { return len(c.helpers) + 1 }

// Each does so many jobs. It wakes other cores only when there are enough to be worth it.
func (c *Crew) Each(jobs, enough int, job func(worker, job int)) {
	c.job, c.jobs = job, int32(jobs)
	c.finished.Add(jobs)
	c.unfinished.Store(c.jobs)
	c.untaken.Store(c.jobs)
	for i, help := range c.helpers {
		if jobs >= enough && !c.awake[i].Swap(true) {
			go help()
		}
	}
	c.work(0)
	soon(func() bool { return c.unfinished.Load() == 0 })
	c.finished.Wait()
}

func (c *Crew) work(worker int) {
	for left := c.untaken.Load(); left > 0; left = c.untaken.Load() {
		// The batch cannot end while one of its jobs is taken, so only then may it be read.
		if c.untaken.CompareAndSwap(left, left-1) {
			c.job(worker, int(c.jobs-left))
			c.unfinished.Add(-1)
			c.finished.Done()
		}
	}
}

// soon reports whether something comes true within patience.
func soon(happened func() bool) bool {
	for range patience {
		if happened() {
			return true
		}
	}
	return false
}
