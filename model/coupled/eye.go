package coupled

import (
	"errors"
	"image"

	"glimpse/kernels"
	"glimpse/model/face"
	"glimpse/solver"
	"glimpse/solver/network"
)

// The tower's outputs, in order.
const (
	// Maps is the last convolution's features, which keep where on the face each thing is.
	Maps = iota
	// Embedding is what the tower was trained to tell people apart by.
	Embedding
	// faceness is the logit that the picture is a face at all.
	faceness
)

// mostFeatures bounds the length of the tower's outputs, and mostWork its multiply-adds.
const (
	mostFeatures = 1 << 13
	mostWork     = 1 << 28
)

// Features is what the tower makes of a face.
type Features struct {
	// Vectors holds the Maps and the Embedding, each of unit length.
	Vectors  [2][]float32
	Faceness float32
}

// Eye runs the tower. It serves one goroutine, and does not allocate.
type Eye struct {
	tower   *network.Workspace
	sampler face.Sampler
	pixels  [Side * Side]float32
}

// Lengths checks that the network is a tower, and returns the lengths of its Maps and its Embedding.
func Lengths(tower *network.Network) ([2]int, error) {
	shapes, work, err := tower.Shapes(Side, Side)
	if err != nil {
		return [2]int{}, err
	}
	outputs := tower.Outputs()
	if tower.Channels(network.Input) != Channels || len(outputs) != faceness+1 || work > mostWork {
		return [2]int{}, errors.New("the tower has the wrong inputs or outputs, or is too large")
	}
	lengths := [2]int{shapes[outputs[Maps]].Len(), shapes[outputs[Embedding]].Len()}
	if max(lengths[Maps], lengths[Embedding]) > mostFeatures {
		return [2]int{}, errors.New("the tower has too many features")
	}
	return lengths, nil
}

// NewEye returns a workspace for a tower that Lengths accepts.
func NewEye(tower *network.Network) *Eye {
	workspace, err := tower.Workspace(Side, Side)
	solver.Must(err)
	return &Eye{tower: workspace}
}

// See looks at where frame puts the unit square. The features are valid until the next call.
func (e *Eye) See(picture *image.Gray, frame face.Affine) Features {
	e.sampler.Sample(e.pixels[:], Side, picture, frame)
	Prepare(e.tower.Input().Data, e.pixels[:])
	e.tower.Run()
	features := Features{Faceness: e.tower.Output(faceness).Data[0]}
	for i := range features.Vectors {
		features.Vectors[i] = e.tower.Output(i).Data
		solver.Normalise(features.Vectors[i])
	}
	return features
}

// Thumbnail fills dst with side×side pixels of the frame, at unit length.
func (e *Eye) Thumbnail(dst []float32, side int, picture *image.Gray, frame face.Affine) {
	e.sampler.Sample(dst, side, picture, frame)
	solver.Normalise(dst)
}

// Shrink averages the frame down to side×side pixels, at most Side, and returns them in the memory of old.
func (e *Eye) Shrink(old *image.Gray, side int, picture *image.Gray, frame face.Affine) face.Face {
	pixels := e.pixels[:side*side]
	e.sampler.Sample(pixels, side, picture, frame)
	kernels.Scale(255, pixels)
	*old = image.Gray{Pix: old.Pix[:0], Stride: side, Rect: image.Rect(0, 0, side, side)}
	for _, v := range pixels {
		old.Pix = append(old.Pix, uint8(v+0.5))
	}
	return face.Cropped(old)
}
