package finder

import (
	"errors"

	"glimpse/kernels"
	"glimpse/model/face"
	"glimpse/solver/network"
)

// Stage looks at a patch around a face as it is thought to lie, and says how it really lies.
type Stage struct {
	// Network turns Side×Side pixels into StageChannels numbers.
	Network *network.Network
	Side    int
	// Zoom is how many times the face's extent the patch is wide.
	Zoom float32
	// Threshold is the least score of a face.
	Threshold float32
}

// StageChannels counts a stage's outputs. They are the score; the box's middle; the logarithms of its
// width and height; and the landmarks' offsets from face.Template. Lengths are in units of Grain.
const StageChannels = 15

// Grain is the share of a face's extent in which a stage measures, so that its outputs are near 1.
const Grain = 0.125

// Extent is the side of the square with the box's area. It changes less than the width as a head turns.
func Extent(b face.Box) float32 { return sqrt(b.W * b.H) }

// Pose maps the unit square onto the square of a face's extent, about its middle and leaning as it does.
func Pose(f *face.Face) face.Affine {
	lean, extent, centre := f.Frame(), Extent(f.Box), f.Box.Centre()
	cos, sin := extent, float32(0)
	// A face that leans past a quarter turn is a mistake that further looks should not follow.
	if scale := lean.Scale(); scale > 0 && lean.XX > 0 {
		cos, sin = lean.XX*extent/scale, lean.YX*extent/scale
	}
	return face.Affine{XX: cos, XY: -sin, X0: centre.X - (cos-sin)/2, YX: sin, YY: cos, Y0: centre.Y - (sin+cos)/2}
}

func (s *Stage) check() error {
	if s.Zoom < 0.5 || s.Zoom > 8 {
		return errors.New("a patch is not about the size of a face")
	}
	return checkNetwork(s.Network, s.Side, s.Side, network.Shape{Height: 1, Width: 1, Channels: StageChannels})
}

// Cut writes the network's input: the patch about pose, with its brightness and contrast evened out.
func (s *Stage) Cut(input []float32, warper *kernels.Warper, pyramid *Pyramid, pose face.Affine) {
	// leastVariance keeps the noise on a flat wall from being blown up into features.
	const leastVariance = 0.003
	pyramid.sample(input, s.Side, warper, pose.Zoomed(s.Zoom))
	kernels.FloatStops(input)
	count, ones := float32(len(input)), ones[:len(input)]
	kernels.Axpy(-kernels.Dot(input, ones)/count, ones, input)
	kernels.Scale(1/sqrt(kernels.Dot(input, input)/count+leastVariance), input)
}

var ones = func() (v [maxSide * maxSide]float32) {
	for i := range v {
		v[i] = 1
	}
	return v
}()

// Targets writes the outputs, after the score, that would make Read give f.
func Targets(outputs []float32, pose face.Affine, f *face.Face) {
	toUnit, extent := pose.Inverse(), pose.Scale()
	offset := func(at int, p, from face.Point) {
		p = toUnit.Apply(p)
		outputs[at], outputs[at+1] = (p.X-from.X)/Grain, (p.Y-from.Y)/Grain
	}
	offset(1, f.Box.Centre(), face.Point{X: 0.5, Y: 0.5})
	outputs[3], outputs[4] = log(f.Box.W/extent)/Grain, log(f.Box.H/extent)/Grain
	for i, p := range f.Landmarks {
		offset(5+2*i, p, face.Template[i])
	}
}

// Read places f as the network's outputs say, for the patch about pose.
func (f *Found) Read(outputs []float32, pose face.Affine) {
	const surest = 100
	length := func(at int) float32 { return bounded(outputs[at]*Grain, 1) }
	point := func(at int, from face.Point) face.Point {
		return pose.Apply(face.Point{X: from.X + length(at), Y: from.Y + length(at+1)})
	}
	centre, extent := point(1, face.Point{X: 0.5, Y: 0.5}), pose.Scale()
	width, height := extent*exp(length(3)), extent*exp(length(4))
	f.Score, f.Box = bounded(outputs[0], surest), face.Box{X: centre.X - width/2, Y: centre.Y - height/2, W: width, H: height}
	for i := range f.Landmarks {
		f.Landmarks[i] = point(5+2*i, face.Template[i])
	}
}
