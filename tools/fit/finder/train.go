// Package finder trains the face finder, on scenes that it makes by pasting labelled heads among clutter.
package finder

import (
	"fmt"
	"image"
	"io"
	"time"

	"glimpse/model/finder"
	"glimpse/solver/learn"
	"glimpse/solver/network"
	"glimpse/tools/lfw"
)

// How many mistakes each network may make in a cluttered frame of 320×240. The first two set
// how long a search takes.
const falseProposals, falseScreened, falseFaces = 30, 2, 0.1

type trainer struct {
	dice
	progress        io.Writer
	scenes, heldOut []*scene
	finder          finder.Finder
}

// Train returns a finder whose refiner was trained for so many steps, with everything else in
// proportion. It reports how the finder does on people and backdrops that it held out.
func Train(photos []lfw.Photo, backdrops []*image.Gray, steps int, progress io.Writer) (*finder.Finder, error) {
	t := &trainer{dice: newDice(1), progress: progress}
	var err error
	if t.scenes, err = paintScenes(photos, backdrops, false, steps/6+1); err != nil {
		return nil, err
	}
	if t.heldOut, err = paintScenes(photos, backdrops, true, min(steps/8+1, 4000)); err != nil {
		return nil, err
	}
	f := &t.finder
	if err := t.trainProposer(steps*2/3 + 1); err != nil {
		return nil, err
	}
	// Each network learns from more mistakes than it will meet.
	const lenience = 3
	f.Proposer.Threshold = t.threshold(proposed, lenience*falseProposals)
	if err := t.trainStage(&f.Screen, screening, t.decoys(proposed), 2*steps); err != nil {
		return nil, err
	}
	f.Screen.Threshold = t.threshold(screened, 2*lenience*falseScreened)
	if err := t.trainStage(&f.Refine, refining, t.decoys(screened), steps); err != nil {
		return nil, err
	}
	f.Proposer.Threshold = t.threshold(proposed, falseProposals)
	f.Screen.Threshold = t.threshold(screened, falseScreened)
	f.Refine.Threshold = t.threshold(refined, falseFaces)
	t.report()
	return f, nil
}

func paintScenes(photos []lfw.Photo, backdrops []*image.Gray, heldOut bool, count int) ([]*scene, error) {
	const mostHeads = 14
	s, err := newStock(photos, backdrops, heldOut)
	if err != nil {
		return nil, err
	}
	p, scenes := newPainter(s, 2), make([]*scene, count)
	for i := range scenes {
		scenes[i] = p.scene(1 + p.IntN(mostHeads))
	}
	return scenes, nil
}

// course is the training of one network.
type course struct {
	name         string
	input        network.Shape
	layers       func(*learn.Net) *learn.Value
	batch, steps int
	rate, decay  float32
	// draw fills in a batch's i-th sample, and loss then adds to the gradient of its outputs.
	draw func(i int, input []float32)
	loss func(i int, outputs, gradient []float32) float32
}

func (t *trainer) fit(c course) (*network.Network, error) {
	const reports = 10
	net := learn.New(c.input, 1)
	out := c.layers(net)
	if err := net.Finish(out); err != nil {
		return nil, err
	}
	adam, batch := learn.NewAdam(net.Parameters(), c.decay), make([]float32, c.batch*c.input.Len())
	loss, start, every := 0.0, time.Now(), max(c.steps/reports, 1)
	for step := range c.steps {
		for i := range c.batch {
			c.draw(i, batch[i*c.input.Len():][:c.input.Len()])
		}
		net.Forward(batch)
		for i := range c.batch {
			loss += float64(c.loss(i, out.Sample(i), out.SampleGradient(i)))
		}
		net.Backward()
		adam.Step(learn.Schedule(c.rate, float64(step)/float64(c.steps)))
		if (step+1)%every == 0 {
			fmt.Fprintf(t.progress, "%s: step %d of %d, loss %.4f, %v\n", c.name, step+1, c.steps, loss/float64(every*c.batch), time.Since(start).Round(time.Second))
			loss = 0
		}
	}
	return net.Export(out)
}

// logistic returns the weighted cross-entropy of a score, and adds its slope to gradient.
func logistic(score float32, isFace bool, weight float32, gradient *float32) float32 {
	// Beyond this the slope would be a denormal, which is slow.
	const surest = 20
	sign := float32(1)
	if isFace {
		sign = -1
	}
	wrong := 1 / (1 + exp(min(-sign*score, surest)))
	*gradient += weight * sign * wrong
	return -weight * log(max(1-wrong, 1e-7))
}

// huber returns the weighted size of an error, rounded off near 0, and adds its slope to gradient.
func huber(miss, weight float32, gradient *float32) float32 {
	const rounding = 0.1
	size := sqrt(miss*miss + rounding*rounding)
	*gradient += weight * miss / size
	return weight * (size - rounding)
}
