package srdcca

import (
	"math"

	"glimpse/kernels"
	"glimpse/solver"
	"glimpse/solver/network"
)

// Tower maps a face to features, which correlate with those that its partner gives at the other size.
type Tower struct {
	// Input reduces what View makes of the face to principal components, for Network.
	Input   solver.Projection
	Network *network.Network
	// Weights holds each feature's correlation, by which it is multiplied.
	Weights []float32
}

// ViewsPerPixel is how many numbers View makes of each pixel.
const ViewsPerPixel = 2

// View sets dst to a picture's brightnesses and then their logarithms. Light adds up in the first,
// which the smallest faces need, and the second shows what lies in shadow.
func View(dst, picture []float32) {
	const black, shadow = 0.002, 0.1
	mean := float32(black)
	for _, v := range picture {
		mean += max(v, 0) / float32(len(picture))
	}
	gain := 2 / float32(math.Sqrt(float64(mean+5*black)))
	logarithms := dst[len(picture):]
	for i, v := range picture {
		dst[i] = gain * max(v, 0)
		logarithms[i] = float32(math.Log(float64(max(v, 0)/mean + shadow)))
	}
}

// Exposure returns what a face is divided by before it is rebuilt, given its small picture. It brings dark
// and bright faces halfway together: brightness says something of how a face is lit.
func Exposure(small []float32) float32 {
	const black = 0.02
	return float32(math.Sqrt(math.Sqrt(float64(kernels.Dot(small, small))/float64(len(small))) + black))
}

// Climber runs a Tower. It serves one goroutine, and does not allocate.
type Climber struct {
	*Tower
	view      []float32
	workspace *network.Workspace
}

// NewClimber returns a workspace.
func (t *Tower) NewClimber() *Climber {
	workspace, err := t.Network.Workspace(1, 1)
	solver.Must(err)
	return &Climber{t, make([]float32, len(t.Input.Mean)), workspace}
}

// Climb sets a picture's features.
func (c *Climber) Climb(features, picture []float32) {
	View(c.view, picture)
	solver.Must(c.Input.Project(c.workspace.Input().Data, c.view))
	c.workspace.Run()
	for i, v := range c.workspace.Output(0).Data {
		features[i] = v * c.Weights[i]
	}
}
