// Package srdcca names and enhances small faces by deep canonical correlation analysis, after Zhang,
// Yuan, Shen and Li (2018). Package tools/fit/srdcca fits it.
package srdcca

import (
	"errors"
	"fmt"

	"gonum.org/v1/gonum/blas/blas32"

	"glimpse/kernels"
	"glimpse/model/canvas"
	"glimpse/model/codec"
	"glimpse/model/face"
	"glimpse/model/judge"
	"glimpse/model/netfile"
	"glimpse/solver"
	"glimpse/solver/network"
)

// The methods' names, without and with residual compensation.
const (
	Plain       = "srdcca"
	Compensated = "srdcca-rc"
)

// The limits on a Recogniser.
const (
	MaxTraining   = 2048
	MaxNeighbours = 512
	maxAxes       = 1024
)

// Recogniser is a fitted SRDCCA. Matrices hold one face a row.
type Recogniser struct {
	Canvas canvas.Canvas
	// Tower gives the features of a small face. The large faces' tower is needed only in fitting.
	Tower Tower
	// Features pairs the features of the small training faces with those of the large ones.
	Features Pairs
	// Radial maps a large face's features to its coordinates in LargeFaces. SmallFaces is LargeFaces
	// made small. Both hold faces divided by their Exposure.
	Radial                 solver.RadialBasis
	LargeFaces, SmallFaces solver.Projection
	// Residuals is nil without compensation.
	Residuals *Residuals
	// Gallery holds the features of the large enrolled faces, at unit length.
	Gallery blas32.General
	Judge   judge.Judge
}

// Pairs links points that a small face gives with those of the large face, for neighbour embedding.
type Pairs struct {
	Small, Large blas32.General
	Neighbours   int
	Ridge        float32
}

// Residuals holds what each training face misses when it is rebuilt from the others.
type Residuals struct{ Features, Pictures Pairs }

// Method implements face.Recogniser.
func (r *Recogniser) Method() string {
	if r.Residuals != nil {
		return Compensated
	}
	return Plain
}

// Facts implements face.Recogniser.
func (r *Recogniser) Facts() []face.Fact {
	return append(r.Canvas.Facts(),
		face.Fact{Name: "gallery faces", Value: fmt.Sprint(r.Gallery.Rows)},
		face.Fact{Name: "training faces", Value: fmt.Sprint(r.Features.Small.Rows)},
		face.Fact{Name: "features", Value: fmt.Sprint(r.Gallery.Cols)},
		face.Fact{Name: "neighbours", Value: fmt.Sprint(r.Features.Neighbours)},
		r.Judge.Fact())
}

// Encode implements face.Recogniser.
func (r *Recogniser) Encode(w *codec.Writer) {
	r.Canvas.Encode(w)
	r.Judge.Encode(w)
	netfile.Encode(w, r.Tower.Network, netfile.Bits16)
	w.Floats(r.Tower.Weights)
	encodeProjection(w, r.Tower.Input, w.Rows16)
	w.Ints([]int{r.Features.Small.Rows, r.Radial.Weights.Cols})
	r.Features.encode(w, w.Rows16)
	w.Float32(r.Radial.Sigma)
	w.Rows16(r.Radial.Weights.Data, r.Radial.Weights.Cols)
	encodeProjection(w, r.LargeFaces, w.Rows8)
	encodeProjection(w, r.SmallFaces, w.Rows16)
	w.Rows16(r.Gallery.Data, r.Gallery.Cols)
	if r.Residuals != nil {
		r.Residuals.Features.encode(w, w.Rows16)
		r.Residuals.Pictures.encode(w, w.Rows8)
	}
}

// DecodePlain reads a Recogniser without compensation.
func DecodePlain(r *codec.Reader, people int) face.Recogniser { return decode(r, people) }

// DecodeCompensated reads a Recogniser with compensation.
func DecodeCompensated(r *codec.Reader, people int) face.Recogniser {
	s := decode(r, people)
	n, features := s.Features.Small.Rows, s.Gallery.Cols
	s.Residuals = &Residuals{
		Features: decodePairs(r, r.Rows16, n, features, features),
		Pictures: decodePairs(r, r.Rows8, n, len(s.SmallFaces.Mean), len(s.LargeFaces.Mean)),
	}
	return s
}

func decode(r *codec.Reader, people int) *Recogniser {
	s := &Recogniser{Canvas: canvas.Decode(r)}
	small, large := s.Canvas.Small*s.Canvas.Small, s.Canvas.Large*s.Canvas.Large
	s.Judge = judge.Decode(r, s.Canvas.Small, people)
	s.Tower = decodeTower(r, small)
	features := len(s.Tower.Weights)
	n, axes := r.Int("the number of training faces", 1, MaxTraining), r.Int("the number of axes", 1, maxAxes)
	s.Features = decodePairs(r, r.Rows16, n, features, features)
	s.Radial = solver.RadialBasis{Centres: s.Features.Large, Sigma: r.Float32(), Weights: rowReader(r.Rows16).matrix(n, axes)}
	s.LargeFaces, s.SmallFaces = decodeProjection(r, r.Rows8, axes, large), decodeProjection(r, r.Rows16, axes, small)
	s.Gallery = rowReader(r.Rows16).matrix(s.Judge.Faces.Rows, features)
	return s
}

func decodeTower(r *codec.Reader, pixels int) Tower {
	n := netfile.Decode(r)
	if n == nil {
		return Tower{}
	}
	for _, layer := range n.Layers() {
		// Any other layer could make a tensor far larger than the file.
		if layer.Op != network.Conv || layer.Window != network.Square(1, 1) || layer.Channels > maxAxes {
			r.Fail(errors.New("a layer of the tower is not dense, or is too wide"))
		}
	}
	_, err := n.Workspace(1, 1)
	r.Fail(err)
	return Tower{
		Network: n, Weights: r.Floats(1, n.Channels(n.Outputs()[0])),
		Input: decodeProjection(r, r.Rows16, n.Channels(network.Input), ViewsPerPixel*pixels),
	}
}

// rowWriter and rowReader store rows at some precision.
type (
	rowWriter func(values []float32, cols int)
	rowReader func(rows, cols int) []float32
)

func (read rowReader) matrix(rows, cols int) blas32.General {
	return kernels.Matrix(rows, cols, read(rows, cols))
}

func encodeProjection(w *codec.Writer, p solver.Projection, write rowWriter) {
	w.Floats(p.Mean)
	write(p.Axes.Data, p.Axes.Cols)
}

func decodeProjection(r *codec.Reader, read rowReader, axes, length int) solver.Projection {
	return solver.Projection{Mean: r.Floats(1, length), Axes: read.matrix(axes, length)}
}

func (p *Pairs) encode(w *codec.Writer, write rowWriter) {
	write(p.Small.Data, p.Small.Cols)
	write(p.Large.Data, p.Large.Cols)
	w.Int(p.Neighbours)
	w.Float32(p.Ridge)
}

func decodePairs(r *codec.Reader, read rowReader, n, small, large int) Pairs {
	p := Pairs{read.matrix(n, small), read.matrix(n, large), r.Int("the number of neighbours", 1, MaxNeighbours), r.Float32()}
	if p.Ridge <= 0 {
		r.Fail(errors.New("a ridge is not above 0"))
	}
	return p
}
