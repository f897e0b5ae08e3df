package finder

import (
	"glimpse/kernels"
	"glimpse/model/face"
	"glimpse/model/finder"
	"glimpse/solver/learn"
	"glimpse/solver/network"
)

// lesson is how one stage is trained.
type lesson struct {
	name   string
	side   int
	zoom   float32
	layers func(*learn.Net) *learn.Value
	// settled is the share of faces shown about as a look of this stage leaves them, and not as the proposer does.
	settled float32
	// placing weighs the box and landmarks against the score.
	placing float32
}

var screening = lesson{name: "screen", side: 20, zoom: 1.8, placing: 0.12, layers: func(n *learn.Net) *learn.Value {
	x := n.Conv(n.Input(), 16, valid(4, 2), hidden)
	x = n.Conv(x, 32, valid(3, 2), hidden)
	return n.Dense(n.Dense(x, 64, hidden), finder.StageChannels, learn.Ending{})
}}

var refining = lesson{name: "refiner", side: 40, zoom: 1.75, settled: 0.7, placing: 0.25, layers: func(n *learn.Net) *learn.Value {
	x := n.Conv(n.Input(), 16, valid(4, 2), hidden)
	x = n.Conv(x, 32, valid(3, 2), hidden)
	x = n.Conv(x, 32, valid(3, 1), hidden)
	x = n.Conv(x, 64, valid(3, 2), hidden)
	return n.Dense(n.Dense(x, 128, hidden), finder.StageChannels, learn.Ending{})
}}

// patch is a place in a scene to be shown to a stage.
type patch struct {
	scene *scene
	pose  face.Affine
	// face is nil where there is none.
	face *face.Face
}

// drill holds the patches of one stage's training.
type drill struct {
	*trainer
	lesson
	stage *finder.Stage
	// decoys fooled the earlier stages. hard ones have lately fooled this one too.
	decoys, hard []patch
	batch        [patchesInBatch]patch
	warper       kernels.Warper
}

const patchesInBatch = 64

func (t *trainer) trainStage(stage *finder.Stage, l lesson, decoys []patch, steps int) (err error) {
	*stage = finder.Stage{Side: l.side, Zoom: l.zoom}
	d := &drill{trainer: t, lesson: l, stage: stage, decoys: decoys}
	stage.Network, err = t.fit(course{
		name: l.name, input: network.Shape{Height: l.side, Width: l.side, Channels: 1}, layers: l.layers,
		batch: patchesInBatch, steps: steps, rate: 0.004, decay: 0.02, draw: d.draw, loss: d.loss,
	})
	return err
}

func (d *drill) draw(i int, input []float32) {
	const anywhereShare, hardShare, leastHard = 0.12, 0.3, 2000
	var p patch
	switch {
	case i%2 == 0:
		p = d.drawFace()
	case len(d.decoys) == 0 || d.chance(anywhereShare):
		p = d.drawAnywhere()
	case len(d.hard) > leastHard && d.chance(hardShare):
		at, last := d.IntN(len(d.hard)), len(d.hard)-1
		p, d.hard[at], d.hard = d.hard[at], d.hard[last], d.hard[:last]
		p.pose = d.shaken(p.pose, 0.03, 0.06)
	default:
		p = pick(d.dice, d.decoys)
		p.pose = d.shaken(p.pose, 0.04, 0.08)
	}
	if p.face == nil && d.chance(0.5) {
		p.pose = p.pose.After(face.Affine{XX: -1, X0: 1, YY: 1})
	}
	d.batch[i] = p
	d.stage.Cut(input, &d.warper, p.scene.pyramid, p.pose)
}

func (d *drill) drawFace() patch {
	s := pick(d.dice, d.scenes)
	for len(s.faces) == 0 {
		s = pick(d.dice, d.scenes)
	}
	f := &s.faces[d.IntN(len(s.faces))]
	pose := finder.Pose(f)
	if d.chance(d.settled) {
		return patch{s, d.shaken(pose, 0.04, 0.08), f}
	}
	// The proposer knows nothing of leaning.
	extent, centre := pose.Scale(), f.Box.Centre()
	upright := face.Affine{XX: extent, X0: centre.X - extent/2, YY: extent, Y0: centre.Y - extent/2}
	return patch{s, d.shaken(upright, 0.09, 0.03), f}
}

// drawAnywhere returns any place without a face. A Stream looks at such, where a face has just been.
func (d *drill) drawAnywhere() patch {
	for {
		s, extent := pick(d.dice, d.scenes), d.logSpread(8, 60)
		box := face.Box{X: d.between(0, sceneSide) - extent/2, Y: d.between(0, sceneSide) - extent/2, W: extent, H: extent}
		if s.empty(box) {
			return patch{scene: s, pose: d.shaken(face.Affine{XX: extent, X0: box.X, YY: extent, Y0: box.Y}, 0, 0.2)}
		}
	}
}

// shaken returns pose, shifted and scaled by about shift and turned by about turn.
func (d *drill) shaken(pose face.Affine, shift, turn float32) face.Affine {
	size := exp(d.normal(1.5 * shift))
	moved := placed(face.Point{X: 0.5 + d.normal(shift), Y: 0.5 + d.normal(shift)}, size, size, d.normal(turn))
	return pose.After(moved).After(face.Affine{XX: 2, X0: -1, YY: 2, Y0: -1})
}

func (d *drill) loss(i int, outputs, gradient []float32) float32 {
	p := d.batch[i]
	loss := logistic(outputs[0], p.face != nil, 1, &gradient[0])
	if p.face == nil {
		d.keepIfHard(p, outputs)
		return loss
	}
	var targets [finder.StageChannels]float32
	finder.Targets(targets[:], p.pose, p.face)
	for c := 1; c < len(targets); c++ {
		loss += huber(outputs[c]-targets[c], d.placing, &gradient[c])
	}
	return loss
}

// keepIfHard shows a decoy again, where a second look would fall. Now and then it lets one go,
// since the hardest may be a face that the labels missed.
func (d *drill) keepIfHard(p patch, outputs []float32) {
	const hardScore, kept, mostHard = -2.5, 0.85, 30000
	if outputs[0] < hardScore || !d.chance(kept) || len(d.hard) >= mostHard {
		return
	}
	var f finder.Found
	f.Found = true
	f.Read(outputs, p.pose)
	if p.pose.XX > 0 && p.scene.empty(f.Box) {
		p.pose = finder.Pose(&f.Face)
	}
	d.hard = append(d.hard, p)
}
