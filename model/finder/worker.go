package finder

import (
	"runtime"
	"sync"
	"sync/atomic"

	"glimpse/kernels"
	"glimpse/solver/network"
)

// worker is one core's memory. Its jobs read the Searcher, and write only their own candidate.
type worker struct {
	searcher                    *Searcher
	proposer, screener, refiner *network.Workspace
	warper                      kernels.Warper
	proposals                   []proposal
}

func newWorker(s *Searcher) *worker {
	f := s.finder
	return &worker{
		searcher: s,
		proposer: workspace(f.Proposer.Network, f.Proposer.Pixels(tileRows), f.Proposer.Pixels(tileColumns)),
		screener: workspace(f.Screen.Network, f.Screen.Side, f.Screen.Side),
		refiner:  workspace(f.Refine.Network, f.Refine.Side, f.Refine.Side),
	}
}

func (w *worker) propose(job int) {
	p, t := &w.searcher.finder.Proposer, w.searcher.tiles[job]
	if w.proposer.Resize(p.Pixels(t.cells.Dy()), p.Pixels(t.cells.Dx())) != nil {
		return // Proposer.check has passed the smallest tile and the largest.
	}
	p.Fill(w.proposer.Input().Data, &w.searcher.pyramid.Levels[t.level], t.cells)
	w.proposer.Run()
	lenience := w.searcher.lenience(Octave * float32(int(1)<<t.level))
	w.proposals = peaks(w.proposals, w.proposer.Output(0), t, p.Threshold-lenience/2)
}

func (w *worker) screen(job int) {
	w.look(&w.searcher.finder.Screen, w.screener, &w.searcher.candidates[job])
}

// refine looks again until the face stays put, since a centred patch is judged best.
func (w *worker) refine(job int) {
	const mostLooks, hopeless, settled = 3, 4, 0.06
	stage, f := &w.searcher.finder.Refine, &w.searcher.candidates[job]
	for range mostLooks {
		if moved := w.look(stage, w.refiner, f); moved < settled || f.Score < stage.Threshold-hopeless {
			return
		}
	}
}

// look runs a stage on f, and returns by what share of its extent that moved it.
func (w *worker) look(stage *Stage, net *network.Workspace, f *Found) float32 {
	pose, before := Pose(&f.Face), f.Box
	stage.Cut(net.Input().Data, &w.warper, &w.searcher.pyramid, pose)
	net.Run()
	f.Read(net.Output(0).Data, pose)
	growth := Extent(f.Box) - Extent(before)
	return max(distance(f.Box.Centre(), before.Centre()), growth/2, -growth/2) / Extent(before)
}

// crew shares jobs among workers, without allocating.
type crew struct {
	workers []*worker
	// helpers each set one worker but the first to work.
	helpers []func()
	job     func(*worker, int)
	jobs    int32
	next    atomic.Int32
	busy    sync.WaitGroup
}

func (c *crew) hire(s *Searcher, cores int) {
	for i := range min(cores, runtime.NumCPU()) {
		w := newWorker(s)
		c.workers = append(c.workers, w)
		if i > 0 {
			c.helpers = append(c.helpers, func() {
				defer c.busy.Done()
				c.work(w)
			})
		}
	}
}

// each does so many jobs. It wakes other cores only when there are enough to be worth it.
func (c *crew) each(jobs, enough int, job func(*worker, int)) {
	c.job, c.jobs = job, int32(jobs)
	c.next.Store(0)
	if jobs >= enough {
		c.busy.Add(len(c.helpers))
		for _, help := range c.helpers {
			go help()
		}
	}
	c.work(c.workers[0])
	c.busy.Wait()
}

func (c *crew) work(w *worker) {
	for job := c.next.Add(1) - 1; job < c.jobs; job = c.next.Add(1) - 1 {
		c.job(w, int(job))
	}
}
