package finder

import (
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
