package netfile_test

import (
	"slices"
	"testing"

	"glimpse/model/codec"
	"glimpse/model/netfile"
	"glimpse/solver/network"
)

func example(tb testing.TB) *network.Network {
	tb.Helper()
	n, err := network.New(1, []network.Layer{
		{
			Window: network.Window{Height: 1, Width: 3, Stride: 1, Left: 2}, Channels: 2,
			Weights: []float32{100, 0.01, -37, 0.002, 55, -0.007}, Bias: []float32{1, 2},
			Activation: network.PReLU, Slopes: []float32{0.1, 0.2},
		},
		{Op: network.MaxPool, Input: 1, Window: network.Square(3, 1), Channels: 2},
		{Op: network.Depthwise, Input: 2, Residual: 1, Window: network.Square(1, 1), Channels: 2, Weights: []float32{2, 0}, Bias: []float32{0, 1}},
	}, 3, 1)
	if err != nil {
		tb.Fatal(err)
	}
	return n
}

func encoded(n *network.Network, precision netfile.Precision) []byte {
	var w codec.Writer
	netfile.Encode(&w, n, precision)
	return w.Data()
}

func TestRoundTripKeepsEachChannelsPrecision(t *testing.T) {
	want := example(t)
	for precision, tolerance := range map[netfile.Precision]float32{netfile.Bits8: 0.03, netfile.Bits16: 2e-4} {
		r := codec.NewReader(encoded(want, precision))
		got := netfile.Decode(r)
		if r.Err() != nil || r.Len() > 0 || !slices.Equal(got.Outputs(), want.Outputs()) {
			t.Fatalf("%d bits: %v, with %d bytes left", precision, r.Err(), r.Len())
		}
		near := func(a, b float32) bool { return max(a-b, b-a) <= tolerance*max(b, -b) }
		for i, w := range want.Layers() {
			g := got.Layers()[i]
			if g.Op != w.Op || g.Input != w.Input || g.Residual != w.Residual || g.Window != w.Window || g.Activation != w.Activation ||
				!slices.EqualFunc(g.Weights, w.Weights, near) || !slices.Equal(g.Bias, w.Bias) || !slices.Equal(g.Slopes, w.Slopes) {
				t.Errorf("%d bits: layer %d is %+v, want %+v", precision, i, g, w)
			}
		}
	}
}

func TestEveryCutIsRefused(t *testing.T) {
	data := encoded(example(t), netfile.Bits8)
	for length := range data {
		if r := codec.NewReader(data[:length]); netfile.Decode(r) != nil || r.Err() == nil {
			t.Fatalf("accepted %d of %d bytes", length, len(data))
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(encoded(example(f), netfile.Bits8))
	f.Add(encoded(example(f), netfile.Bits16))
	f.Fuzz(func(t *testing.T, data []byte) {
		r := codec.NewReader(data)
		n := netfile.Decode(r)
		if (n == nil) != (r.Err() != nil) {
			t.Fatalf("network %v with error %v", n, r.Err())
		}
		if n == nil {
			return
		}
		if w, err := n.Workspace(5, 4); err == nil {
			w.Run()
		}
	})
}
