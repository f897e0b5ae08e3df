// Package near names near faces with a face-embedding network that the user supplies, and blends
// its evidence with that of the model's own recogniser.
package near

import (
	"errors"
	"fmt"

	"glimpse/model/face"
	"glimpse/solver/network"
)

// Limits on an embedder, beyond those on any network.
const (
	MinSide   = 16
	MaxSide   = 320
	MinLength = 16
	MaxLength = 2048
)

// ErrNoEmbedder is wrapped by every error about a network that is made for another job.
var ErrNoEmbedder = errors.New("it is no face embedder")

// Embedder is a network that turns a square grey face, as brightness in 0…1, into a vector whose
// direction tells who it is. It never changes, so goroutines may share it.
type Embedder struct {
	network      *network.Network
	side, length int
	work         int64
}

// CheckSide reports a size of input that no face embedder has.
func CheckSide(side int) error {
	if side < MinSide || side > MaxSide {
		return fmt.Errorf("its input is %d pixels across, outside the limits of %d to %d", side, MinSide, MaxSide)
	}
	return nil
}

// NewEmbedder checks that the network runs on faces of side×side pixels, within the limits.
func NewEmbedder(n *network.Network, side int) (*Embedder, error) {
	if err := CheckSide(side); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNoEmbedder, err)
	}
	shapes, work, err := n.Shapes(side, side)
	if err != nil {
		return nil, err
	}
	out := shapes[n.Outputs()[0]]
	if n.Channels(network.Input) != 1 || out.Len() != out.Channels || out.Channels < MinLength || out.Channels > MaxLength {
		return nil, fmt.Errorf("%w: its output is %v, not a vector of %d to %d numbers", ErrNoEmbedder, out, MinLength, MaxLength)
	}
	return &Embedder{network: n, side: side, length: out.Channels, work: work}, nil
}

// Length is the number of values in an embedding.
func (e *Embedder) Length() int { return e.length }

// Work is the number of multiply-adds for one face.
func (e *Embedder) Work() int64 { return e.work }

// View maps the unit square of a network's input to the units of face.Template. InsightFace
// and OpenCV's SFace both put the landmarks at these pixels of 112, and most other networks follow them.
var View = func() face.Affine {
	landmarks := face.Landmarks{{X: 38.29, Y: 51.70}, {X: 73.53, Y: 51.50}, {X: 56.03, Y: 71.74}, {X: 41.55, Y: 92.37}, {X: 70.73, Y: 92.20}}
	for i, p := range landmarks {
		landmarks[i] = face.Point{X: (p.X + 0.5) / 112, Y: (p.Y + 0.5) / 112}
	}
	return face.Align(&landmarks, &face.Template)
}()

// Frame maps the unit square to the part of the picture that a network sees.
// A cropped face is taken to have its landmarks where face.Template does.
func Frame(f *face.Face) face.Affine { return f.Frame().After(View) }

// Workspace embeds faces without allocating. It serves one goroutine.
type Workspace struct {
	network *network.Workspace
	sampler face.Sampler
}

// NewWorkspace returns a workspace for one goroutine.
func (e *Embedder) NewWorkspace() *Workspace {
	w, err := e.network.Workspace(e.side, e.side)
	if err != nil {
		panic(err) // NewEmbedder has checked this size.
	}
	return &Workspace{network: w}
}

// Input is the square of brightnesses that Run reads.
func (w *Workspace) Input() network.Tensor { return w.network.Input() }

// Run returns the network's output, which is valid until the next call.
func (w *Workspace) Run() []float32 {
	w.network.Run()
	return w.network.Output(0).Data
}

// Embed is Run on a face.
func (w *Workspace) Embed(f *face.Face) []float32 {
	in := w.Input()
	w.sampler.Sample(in.Data, in.Width, f.Picture, Frame(f))
	return w.Run()
}
