package learn

import (
	"fmt"
	"math/rand/v2"

	"glimpse/kernels"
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

// MaxPool keeps the largest value in each window.
func (n *Net) MaxPool(in *Value, window network.Window) *Value {
	return n.addPicker(in, network.Layer{Op: network.MaxPool, Window: window, Channels: in.Shape.Channels})
}

// Upsample repeats each pixel 2×2 times.
func (n *Net) Upsample(in *Value) *Value {
	return n.addPicker(in, network.Layer{Op: network.Upsample, Channels: in.Shape.Channels})
}

func (n *Net) addPicker(in *Value, layer network.Layer) *Value {
	shape, err := layer.OutputShape(in.Shape)
	n.fail(err)
	out := &Value{Shape: shape, constant: in.constant}
	return n.add(&picker{in: in, out: out, layer: layer}, out)
}

// picker is a layer whose outputs are copies of its inputs.
type picker struct {
	in, out *Value
	layer   network.Layer
}

func (p *picker) forward(bool) {
	for i := range p.in.samples() {
		p.layer.Apply(p.out.tensor(p.out.Data, i), p.in.tensor(p.in.Data, i), nil)
	}
}

func (p *picker) backward() {
	p.in.startSum()
	in, out := p.in.Shape, p.out.Shape
	for i := range p.in.samples() {
		x, dx, y, dy := p.in.Sample(i), p.in.SampleGradient(i), p.out.Sample(i), p.out.SampleGradient(i)
		if p.layer.Op == network.Upsample {
			for at := range out.Height * out.Width {
				from := at/out.Width/2*in.Width + at%out.Width/2
				kernels.Axpy(1, dy[at*in.Channels:][:in.Channels], dx[from*in.Channels:][:in.Channels])
			}
			continue
		}
		p.layer.Window.Each(out, in, func(to, from, _ int) {
			for c := range in.Channels {
				if x[from+c] == y[to+c] {
					dx[from+c] += dy[to+c]
					dy[to+c] = 0 // only the first of equal values gets it
				}
			}
		})
	}
}

func (p *picker) export(layers []network.Layer, values map[*Value]network.Value) []network.Layer {
	layer := p.layer
	layer.Input, values[p.out] = values[p.in], network.Value(len(layers)+1)
	return append(layers, layer)
}
