package coupled

import (
	"gonum.org/v1/gonum/blas/blas32"

	"glimpse/kernels"
	"glimpse/model/calibration"
	"glimpse/model/codec"
	"glimpse/model/face"
	"glimpse/model/netfile"
)

// MostDimensions bounds the length of a template.
const MostDimensions = 512

const (
	mostBands = 16
	mostViews = 4
)

// Encode implements face.Recogniser.
func (r *Recogniser) Encode(w *codec.Writer) {
	netfile.Encode(w, r.Tower, netfile.Bits8)
	w.Bool(r.Surrounded)
	w.Int(r.Most)
	w.Int(len(r.Bands))
	for i := range r.Bands {
		r.Bands[i].encode(w)
	}
}

func (b *Band) encode(w *codec.Writer) {
	w.Int(b.Least)
	b.Line.Encode(w)
	w.Int(len(b.Views))
	for i := range b.Views {
		view := &b.Views[i]
		axes := view.Projection.Axes
		w.Int(view.Source)
		w.Float32(view.Weight)
		w.Int(axes.Rows)
		w.Rows16(view.Projection.Mean, axes.Cols)
		w.Rows8(axes.Data, axes.Cols)
		w.Rows8(view.Templates.Data, axes.Rows)
	}
	w.Int(b.Album.Side)
	w.Float32(b.Album.Weight)
	for _, page := range b.Album.Pages {
		w.Int(page.Rows)
		w.Rows8(page.Data, page.Cols)
	}
}

// Decode reads a Recogniser for so many people. It reports faults through r.
func Decode(r *codec.Reader, people int) face.Recogniser {
	recogniser := &Recogniser{Tower: netfile.Decode(r)}
	if r.Err() != nil {
		return nil
	}
	lengths, err := Lengths(recogniser.Tower)
	r.Fail(err)
	recogniser.Surrounded = r.Bool()
	recogniser.Most = r.Int("the probe's side", 0, Side)
	recogniser.Bands = make([]Band, r.Int("the number of bands", 1, mostBands))
	for i := range recogniser.Bands {
		recogniser.Bands[i].decode(r, lengths, people)
	}
	return recogniser
}

func (b *Band) decode(r *codec.Reader, lengths [2]int, people int) {
	rows8 := func(rows, cols int) blas32.General { return kernels.Matrix(rows, cols, r.Rows8(rows, cols)) }
	b.Least = r.Int("a band's size", 1, 4*Side)
	b.Line = calibration.Decode(r)
	b.Views = make([]View, r.Int("the number of views", 1, mostViews))
	for i := range b.Views {
		view := &b.Views[i]
		view.Source, view.Weight = r.Int("a view's source", Maps, Embedding), r.Float32()
		dimensions := r.Int("a template's length", 1, MostDimensions)
		view.Projection.Mean = r.Rows16(1, lengths[view.Source])
		view.Projection.Axes = rows8(dimensions, lengths[view.Source])
		view.Templates = rows8(people, dimensions)
	}
	b.Album.Side, b.Album.Weight = r.Int("a thumbnail's side", 1, MostThumbnailSide), r.Float32()
	b.Album.Pages = make([]blas32.General, people)
	for i := range b.Album.Pages {
		b.Album.Pages[i] = rows8(r.Int("the number of thumbnails", 1, MostThumbnails), b.Album.Side*b.Album.Side)
	}
}
