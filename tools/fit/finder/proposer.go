package finder

import (
	"image"

	"glimpse/model/face"
	"glimpse/model/finder"
	"glimpse/solver/learn"
	"glimpse/solver/network"
)

// The proposer is trained on squares of so many cells, and so many of them at a time.
const cropCells, cropsInBatch = sceneSide / 2 / finder.Stride, 12

// field is the side of the pixels behind one of proposerLayers' cells.
const field = 22

func valid(side, stride int) network.Window {
	return network.Window{Height: side, Width: side, Stride: stride}
}

var hidden = learn.Ending{Normalise: true, Activation: network.PReLU}

func proposerLayers(n *learn.Net) *learn.Value {
	const channels = 16
	x := n.Conv(n.Input(), channels, valid(6, finder.Stride), hidden)
	for range 2 {
		x = n.Conv(n.Depthwise(x, valid(3, 1), learn.Ending{}), channels, valid(1, 1), hidden)
	}
	return n.Conv(x, finder.ProposalChannels, valid(1, 1), learn.Ending{})
}

// crop is a square of cells on one level of a scene.
type crop struct {
	scene *scene
	level int
	first image.Point
}

func (t *trainer) trainProposer(steps int) error {
	p := &t.finder.Proposer
	p.Field = field
	input := network.Shape{Height: p.Pixels(cropCells), Width: p.Pixels(cropCells), Channels: 1}
	var crops [cropsInBatch]crop
	var err error
	p.Network, err = t.fit(course{
		name: "proposer", input: input, layers: proposerLayers, batch: cropsInBatch, steps: steps, rate: 0.01, decay: 0.005,
		draw: func(i int, input []float32) {
			c := crop{scene: pick(t.dice, t.scenes), level: 1}
			if t.chance(0.7) {
				c.level, c.first = 0, image.Pt(t.IntN(cropCells+1), t.IntN(cropCells+1))
			}
			p.Fill(input, &c.scene.pyramid.Levels[c.level], image.Rectangle{Min: c.first, Max: c.first.Add(image.Pt(cropCells, cropCells))})
			crops[i] = c
		},
		loss: func(i int, outputs, gradient []float32) float32 { return crops[i].loss(outputs, gradient) },
	})
	return err
}

// loss asks that the best of the cells around each face score high, and that all cells far from faces score low.
func (c crop) loss(outputs, gradient []float32) (loss float32) {
	var spared [cropCells * cropCells]bool
	for _, box := range c.scene.bystanders {
		c.spare(&spared, box)
	}
	for i := range c.scene.faces {
		c.spare(&spared, c.scene.faces[i].Box)
		loss += c.faceLoss(outputs, gradient, c.scene.faces[i].Box)
	}
	for cell, skip := range spared {
		// The many cells that are plainly no face teach nothing.
		const plain = -7
		if at := cell * finder.ProposalChannels; !skip && outputs[at] > plain {
			loss += logistic(outputs[at], false, 1, &gradient[at])
		}
	}
	return loss
}

// inCells returns a box's middle in the crop's cells, and the logarithm of its extent in octaves.
func (c crop) inCells(box face.Box) (centre face.Point, growth float32) {
	scale, middle := float32(int(1)<<c.level), box.Centre()
	centre = face.Point{X: middle.X/scale/finder.Stride - float32(c.first.X), Y: middle.Y/scale/finder.Stride - float32(c.first.Y)}
	return centre, log(finder.Extent(box) / scale / finder.Octave)
}

// cellsAround returns the cells whose middles are within reach of centre.
func cellsAround(centre face.Point, reach float32) image.Rectangle {
	const offset = 1000 // makes the conversions round down
	first := func(v float32) int { return int(v+0.5+offset) - offset }
	return image.Rect(first(centre.X-reach), first(centre.Y-reach), first(centre.X+reach), first(centre.Y+reach)).Intersect(image.Rect(0, 0, cropCells, cropCells))
}

func (c crop) spare(spared *[cropCells * cropCells]bool, box face.Box) {
	const mostGrowth, reach = 0.65, 1.6
	centre, growth := c.inCells(box)
	cells := cellsAround(centre, reach)
	for y := cells.Min.Y; y < cells.Max.Y && abs(growth) < mostGrowth; y++ {
		for x := cells.Min.X; x < cells.Max.X; x++ {
			spared[y*cropCells+x] = true
		}
	}
}

func (c crop) faceLoss(outputs, gradient []float32, box face.Box) (loss float32) {
	// A level serves a little more than its octave, and a missed face costs more than a false proposal.
	const mostGrowth, reach, faceWeight, shiftWeight, growthWeight = 0.42, 0.85, 8, 0.7, 1.5
	centre, growth := c.inCells(box)
	if abs(growth) > mostGrowth || !(face.Box{W: cropCells, H: cropCells}).Contains(centre) {
		return 0
	}
	cells, best := cellsAround(centre, reach), -1
	for y := cells.Min.Y; y < cells.Max.Y; y++ {
		for x := cells.Min.X; x < cells.Max.X; x++ {
			at := (y*cropCells + x) * finder.ProposalChannels
			if best < 0 || outputs[at] > outputs[best] {
				best = at
			}
			loss += huber(outputs[at+1]-(centre.X-float32(x)-0.5), shiftWeight, &gradient[at+1])
			loss += huber(outputs[at+2]-(centre.Y-float32(y)-0.5), shiftWeight, &gradient[at+2])
			loss += huber(outputs[at+3]-growth, growthWeight, &gradient[at+3])
		}
	}
	return loss + logistic(outputs[best], true, faceWeight, &gradient[best])
}
