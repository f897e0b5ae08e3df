package learn

import (
	"fmt"
	"math/rand/v2"

	"glimpse/solver/network"
)

// Dropout zeroes a random share of the values in training, and scales up the rest to match.
func (n *Net) Dropout(in *Value, share float32) *Value {
	if !(share >= 0 && share < 1) {
		n.fail(fmt.Errorf("cannot drop a share of %g", share))
	}
	out := &Value{Shape: in.Shape, constant: in.constant}
	return n.add(&dropout{in: in, out: out, share: share, random: n.random}, out)
}

type dropout struct {
	in, out *Value
	share   float32
	random  *rand.Rand
	factors []float32
}

func (d *dropout) forward(training bool) {
	if !training {
		copy(d.out.Data, d.in.Data)
		return
	}
	d.factors = resized(d.factors, len(d.in.Data))
	for i, v := range d.in.Data {
		d.factors[i] = 0
		if d.random.Float32() >= d.share {
			d.factors[i] = 1 / (1 - d.share)
		}
		d.out.Data[i] = v * d.factors[i]
	}
}

func (d *dropout) backward() {
	d.in.startSum()
	for i, g := range d.out.Gradient {
		d.in.Gradient[i] += g * d.factors[i]
	}
}

func (d *dropout) export(layers []network.Layer, values map[*Value]network.Value) []network.Layer {
	values[d.out] = values[d.in]
	return layers
}
