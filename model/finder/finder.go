// Package finder finds faces from 8 pixels across, with five landmarks each.
//
// A tiny network proposes faces over a pyramid of the picture. Two larger ones then look at a
// patch cut around each proposal: the first screens, and the second decides and places the landmarks.
package finder

import (
	"errors"
	"fmt"

	"glimpse/model/codec"
	"glimpse/model/face"
	"glimpse/model/netfile"
	"glimpse/solver/network"
)

// Finder holds the networks. It never changes, so goroutines may share it.
type Finder struct {
	Proposer       Proposer
	Screen, Refine Stage
}

// Found is a face that a Finder found.
type Found struct {
	face.Face
	// Score is the logarithm of the odds that it is a face.
	Score float32
	// Still is true when a Stream kept the face from its last frame, since nothing near it moved.
	Still bool
}

// Limits on a stored finder, far above the shipped one.
const (
	maxSide = 64
	maxWork = 1 << 28
)

// Encode writes f.
func (f *Finder) Encode(w *codec.Writer) {
	w.Int(f.Proposer.Field)
	w.Float32(f.Proposer.Threshold)
	netfile.Encode(w, f.Proposer.Network, netfile.Bits16)
	for _, s := range []*Stage{&f.Screen, &f.Refine} {
		w.Int(s.Side)
		w.Float32(s.Zoom)
		w.Float32(s.Threshold)
		netfile.Encode(w, s.Network, netfile.Bits8)
	}
}

// Decode reads what Encode wrote. It reports faults through r, and its result is then of no use.
func Decode(r *codec.Reader) *Finder {
	f := &Finder{Proposer: Proposer{Field: r.Int("the proposer's field", Stride, maxSide), Threshold: r.Float32(), Network: netfile.Decode(r)}}
	for _, s := range []*Stage{&f.Screen, &f.Refine} {
		*s = Stage{Side: r.Int("the side of a patch", 2, maxSide), Zoom: r.Float32(), Threshold: r.Float32(), Network: netfile.Decode(r)}
	}
	if r.Err() == nil {
		r.Fail(errors.Join(f.Proposer.check(), f.Screen.check(), f.Refine.check()))
	}
	return f
}

// checkNetwork returns an error unless n turns one channel of the given size into want, cheaply.
func checkNetwork(n *network.Network, height, width int, want network.Shape) error {
	shapes, work, err := n.Shapes(height, width)
	switch {
	case err != nil:
		return err
	case n.Channels(network.Input) != 1 || shapes[n.Outputs()[0]] != want:
		return fmt.Errorf("a network turns %v into %v, not %v", shapes[network.Input], shapes[n.Outputs()[0]], want)
	case work > maxWork:
		return errors.New("a network is too large")
	}
	_, err = n.Workspace(height, width)
	return err
}

// workspace is for sizes that checkNetwork has passed, and for networks that are yet to be trained.
func workspace(n *network.Network, height, width int) *network.Workspace {
	if n == nil {
		return nil
	}
	w, err := n.Workspace(height, width)
	if err != nil {
		panic(err)
	}
	return w
}
