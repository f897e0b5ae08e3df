// Package tower trains the network behind the coupled recogniser. Each step shows it pairs of one
// person's faces, a large and a small, and asks that they agree with each other and tell who it is.
package tower

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"glimpse/model/coupled"
	"glimpse/solver/learn"
	"glimpse/solver/network"
	"glimpse/tools/lfw"
)

// A batch holds pairs of faces, and then a few pictures of other things.
const (
	pairs     = 60
	faces     = 2 * pairs
	batchSize = faces + 8
	inputLen  = coupled.Side * coupled.Side * coupled.Channels
)

const (
	embeddingLen = 128
	peakRate     = 0.004
	weightDecay  = 0.12
	reports      = 20
)

type trainer struct {
	net                       *learn.Net
	maps, embedding, faceness *learn.Value
	drawer                    *drawer
	people                    []person
	// odds is the running sum of each person's chance to be drawn.
	odds   []float32
	batch  []float32
	labels [faces]label
}

// Train returns a tower with the outputs that package coupled expects. It reports to log as it goes.
func Train(photos []lfw.Photo, steps int, log io.Writer) (*network.Network, error) {
	people, heldOut := group(photos)
	if len(people) < 2 {
		return nil, errors.New("training needs labelled faces of at least two people")
	}
	t := &trainer{drawer: newDrawer(1), people: people, batch: make([]float32, batchSize*inputLen)}
	if err := t.build(); err != nil {
		return nil, err
	}
	var sum float32
	for _, p := range people {
		// People with several photos teach more, but a few famous ones must not fill the batches.
		sum += float32(math.Pow(float64(min(len(p), 20)), 0.8))
		t.odds = append(t.odds, sum)
	}
	identity := newIdentityLoss(len(people), t.drawer.Random)
	adam := learn.NewAdam(slices.Concat(t.net.Parameters(), []*learn.Parameter{identity.centres}), weightDecay)
	var loss, count float64
	for step := range steps {
		t.drawBatch()
		t.net.Forward(t.batch)
		batchLoss, err := identity.backward(t.embedding, t.labels[:])
		if err != nil {
			return nil, err
		}
		facenessLoss(t.faceness)
		t.net.Backward()
		adam.Step(learn.Schedule(peakRate, float64(step)/float64(steps)))
		loss, count = loss+batchLoss, count+1
		if (step+1)*reports/steps > step*reports/steps {
			fmt.Fprintf(log, "step %d of %d: loss %.2f, held-out rank-1 %.1f%% at 10 px, %.1f%% at 24 px\n",
				step+1, steps, loss/count, t.rank1(heldOut, 10), t.rank1(heldOut, 24))
			loss, count = 0, 0
		}
	}
	return t.net.Export(t.maps, t.embedding, t.faceness)
}

func (t *trainer) build() error {
	n := learn.New(network.Shape{Height: coupled.Side, Width: coupled.Side, Channels: coupled.Channels}, 1)
	plain := learn.Ending{Normalise: true, Activation: network.PReLU}
	x := n.Conv(n.Input(), 32, network.Square(5, 2), plain)
	for _, channels := range []int{48, 96} {
		x = n.Conv(x, channels, network.Square(3, 2), plain)
		shortcut := plain
		shortcut.Residual = x
		x = n.Conv(n.Conv(x, channels, network.Square(3, 1), plain), channels, network.Square(3, 1), shortcut)
	}
	t.net, t.maps = n, x
	t.embedding = n.Dense(n.Dropout(x, 0.2), embeddingLen, learn.Ending{Normalise: true})
	t.faceness = n.Dense(x, 1, learn.Ending{})
	return n.Finish(t.embedding, t.faceness)
}

func (t *trainer) input(i int) []float32 { return t.batch[i*inputLen:][:inputLen] }

func (t *trainer) drawBatch() {
	d := t.drawer
	for pair := range pairs {
		who, _ := slices.BinarySearch(t.odds, d.Between(0, t.odds[len(t.odds)-1]))
		heads := t.people[who]
		view, found := d.crop()
		small := d.LogBetween(4.5, 20)
		if found {
			small *= 1.5 // The surround is that much wider than the face.
		}
		for i, pixels := range [2]float32{d.LogBetween(14, coupled.Side), small} {
			d.face(t.input(2*pair+i), heads[d.Random.IntN(len(heads))], view, found, pixels)
			t.labels[2*pair+i] = label{person: who, pixels: pixels}
		}
	}
	for i := faces; i < batchSize; i++ {
		heads := t.people[d.Random.IntN(len(t.people))]
		d.notFace(t.input(i), heads[0])
	}
}
