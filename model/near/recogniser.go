package near

import (
	"errors"
	"fmt"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"

	"glimpse/kernels"
	"glimpse/model/calibration"
	"glimpse/model/codec"
	"glimpse/model/face"
	"glimpse/model/netfile"
	"glimpse/solver"
)

// Recogniser is an embedder and what was fitted to the enrolled people. It never changes, so goroutines may share it.
type Recogniser struct {
	Embedder *Embedder
	Gallery
	// Bands rise in Size. Between two, a face gets some of each. Below the first, the network is not run.
	Bands []Band
	// MostSize is the size to which larger faces are averaged down, or 0.
	MostSize int
}

// Gallery turns an embedding into a score for each person.
type Gallery struct {
	// Centre is taken from an embedding of unit length, and Whitening then damps what varies between views of one person.
	Centre    []float32
	Whitening blas32.General
	// Templates has a row of unit length for each person.
	Templates blas32.General
}

// Band is what the network's scores are worth for faces of one size.
//
// A few people tell little of how strangers score, so there are two calibrations, with the truth
// between them. The network raises evidence only as far as Cautious allows, and lowers it only as far as Hopeful does.
type Band struct {
	// Size is how many pixels lie across the unit square of face.Template.
	Size float32
	// Share is the network's part in the blend, from 0 to 1.
	Share             float32
	Cautious, Hopeful calibration.Line
}

// maxBands and maxSize are far above what pack writes.
const maxBands, maxSize = 32, 1024

// Project turns an embedding of unit length into a feature of unit length. It overwrites the embedding.
func (g *Gallery) Project(feature, embedding []float32) {
	kernels.Axpy(-1, g.Centre, embedding)
	solver.Must(kernels.Gemv(blas.NoTrans, 1, g.Whitening, embedding, 0, feature))
	solver.Normalise(feature)
}

// Score writes the cosine between a feature and each person.
func (g *Gallery) Score(scores, feature []float32) {
	solver.Must(kernels.Gemv(blas.NoTrans, 1, g.Templates, feature, 0, scores))
}

// size is the detail that the network gets of a face.
func (r *Recogniser) size(f *face.Face) float32 {
	size := f.Size()
	if f.Found {
		size = f.Frame().Scale()
	}
	if r.MostSize > 0 {
		size = min(size, float32(r.MostSize))
	}
	return size
}

// band interpolates between the bands on either side of a size.
func (r *Recogniser) band(size float32) Band {
	low := r.Bands[0]
	for _, high := range r.Bands[1:] {
		if size < high.Size {
			way := (size - low.Size) / (high.Size - low.Size)
			return Band{size, low.Share + way*(high.Share-low.Share), low.Cautious.Towards(high.Cautious, way), low.Hopeful.Towards(high.Hopeful, way)}
		}
		low = high
	}
	return low
}

// Facts describes the recogniser to a user.
func (r *Recogniser) Facts() []face.Fact {
	e := r.Embedder
	return []face.Fact{{
		Name:  "network",
		Value: fmt.Sprintf("%d×%[1]d pixels to %d numbers, in %.1f million multiply-adds", e.side, e.length, float64(e.work)/1e6),
	}}
}

// Encode writes what Decode reads.
func (r *Recogniser) Encode(w *codec.Writer) {
	w.Int(r.Embedder.side)
	netfile.Encode(w, r.Embedder.network, netfile.Bits16)
	w.Floats(r.Centre)
	w.Rows16(r.Whitening.Data, r.Embedder.length)
	w.Rows16(r.Templates.Data, r.Embedder.length)
	w.Int(r.MostSize)
	w.Int(len(r.Bands))
	for _, b := range r.Bands {
		w.Float32(b.Size)
		w.Float32(b.Share)
		b.Cautious.Encode(w)
		b.Hopeful.Encode(w)
	}
}

// Decode reads a recogniser for so many people. It reports faults through r, and its result is then of no use.
func Decode(r *codec.Reader, people int) *Recogniser {
	side, n := r.Int("the side of the network's input", MinSide, MaxSide), netfile.Decode(r)
	if r.Err() != nil {
		return nil
	}
	e, err := NewEmbedder(n, side)
	if r.Fail(err); err != nil {
		return nil
	}
	decoded := &Recogniser{Embedder: e}
	decoded.Centre = r.Floats(1, e.length)
	decoded.Whitening = kernels.Matrix(e.length, e.length, r.Rows16(e.length, e.length))
	decoded.Templates = kernels.Matrix(people, e.length, r.Rows16(people, e.length))
	decoded.MostSize = r.Int("the largest size", 0, maxSize)
	var smaller float32
	for range r.Int("the number of sizes", 1, maxBands) {
		b := Band{Size: r.Float32(), Share: r.Float32(), Cautious: calibration.Decode(r), Hopeful: calibration.Decode(r)}
		if b.Size <= smaller || b.Share < 0 || b.Share > 1 {
			r.Fail(errors.New("the sizes do not rise, or a share is outside 0 to 1"))
		}
		decoded.Bands, smaller = append(decoded.Bands, b), b.Size
	}
	return decoded
}
