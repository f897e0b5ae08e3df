// Package coupled fits the default recogniser to a gallery. For each size of face it degrades the
// enrolled photos as cameras do, and finds the directions in the tower's features that tell these
// people apart whatever the camera did.
package coupled

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/blas32"

	"glimpse/kernels"
	"glimpse/model/coupled"
	"glimpse/solver"
	"glimpse/solver/network"
	"glimpse/solver/subspace"
	"glimpse/tools/fit"
)

const (
	// ridge keeps directions in which the copies hardly vary from being trusted too far.
	ridge = 0.12
	// flattening plays down the widest differences, such as beards, which many strangers share with someone enrolled.
	flattening = 0.2
	// mostAxes is the longest template of the maps.
	mostAxes = 128
	// leastToAdapt is the smallest gallery whose differences say anything about strangers.
	leastToAdapt = 6
)

// Parts chooses among the recogniser's parts, to measure what each adds.
type Parts struct {
	// NoAdaptation compares the tower's embeddings as they are.
	NoAdaptation bool
	// NoAlbum leaves near ties as they are.
	NoAlbum bool
}

type fitter struct {
	Parts
	options    fit.Options
	recogniser *coupled.Recogniser
	lengths    [2]int
	names      []string
	sitters    []sitter
	// twins holds, for each person, the first of those who cannot be told from them.
	twins []int
	notes []string
}

// Fit fits the tower to the set.
func (p Parts) Fit(tower *network.Network, set *fit.Set, options fit.Options) (fit.Result, error) {
	lengths, err := coupled.Lengths(tower)
	if err != nil {
		return fit.Result{}, err
	}
	r := &coupled.Recogniser{Tower: tower, Surrounded: set.Gallery[0].Face.Found, Most: options.Size}
	if options.Size != 0 && options.Size < leastPixels {
		return fit.Result{}, fmt.Errorf("%s needs a --size of at least %d", coupled.Method, leastPixels)
	}
	if r.Surrounded {
		r.Most = int(coupled.SurroundWidths * float32(r.Most))
	}
	if r.Most >= coupled.Side {
		r.Most = 0 // The tower averages faces down to its own side anyway.
	}
	f := &fitter{Parts: p, options: options, recogniser: r, lengths: lengths, names: set.Names}
	if err := f.gather(set); err != nil {
		return fit.Result{}, err
	}
	// The largest faces come first, since they show best who cannot be told apart.
	for _, sizes := range slices.Backward(spans(r)) {
		band, err := f.fitBand(sizes)
		if err != nil {
			return fit.Result{}, fmt.Errorf("fitting faces from %d px: %w", sizes.least, err)
		}
		r.Bands = append(r.Bands, band)
	}
	slices.Reverse(r.Bands)
	f.reviewPhotos()
	return fit.Result{Recogniser: r, Notes: f.notes}, nil
}

// span is a range of pixels across the tower's input.
type span struct{ least, most int }

func (s span) stage(doing string) string { return fmt.Sprintf("%s faces from %d px", doing, s.least) }

// spans returns the sizes of each band. A set size gets a band of its own.
func spans(r *coupled.Recogniser) []span {
	all := []span{{4, 5}, {6, 7}, {8, 10}, {11, 15}, {16, 23}, {24, coupled.Side}}
	if r.Surrounded {
		all = []span{{10, 15}, {16, 21}, {22, 30}, {31, 40}}
	}
	if r.Most == 0 {
		return all
	}
	var kept []span
	for _, s := range all {
		if s.least < r.Most {
			kept = append(kept, span{s.least, min(s.most, r.Most-1)})
		}
	}
	return append(kept, span{r.Most, r.Most})
}

// adaptation is what a band is built from, for the whole gallery or for a part of it.
type adaptation struct {
	sizes     span
	classes   [2]*subspace.Classes
	whitening blas32.General
	album     coupled.Album
}

func (f *fitter) fitBand(sizes span) (coupled.Band, error) {
	sources := []int{coupled.Embedding}
	if len(f.sitters) >= leastToAdapt && !f.NoAdaptation {
		sources = append(sources, coupled.Maps)
	}
	a := &adaptation{sizes: sizes, album: f.album(sizes)}
	var err error
	if a.classes, err = f.measure(sizes, sources); err != nil {
		return coupled.Band{}, err
	}
	if a.whitening, err = a.classes[coupled.Embedding].Whitening(); err != nil {
		return coupled.Band{}, err
	}
	if f.NoAdaptation {
		clear(a.whitening.Data)
		for i := range a.whitening.Rows {
			kernels.Row(a.whitening, i)[i] = 1
		}
	}
	band, err := a.band(f.everyoneBut(func(int) bool { return false }))
	if err != nil {
		return band, err
	}
	if f.twins == nil {
		f.findTwins(&band)
	}
	f.mergeTwins(&band)
	band.Line, err = f.calibrate(a)
	return band, err
}

func (f *fitter) everyoneBut(out func(person int) bool) (people []int) {
	for person := range f.sitters {
		if !out(person) {
			people = append(people, person)
		}
	}
	return people
}

// band returns an uncalibrated band that knows the given people alone.
func (a *adaptation) band(people []int) (coupled.Band, error) {
	band := coupled.Band{Least: a.sizes.least, Album: a.album}
	band.Album.Pages = nil
	for _, person := range people {
		band.Album.Pages = append(band.Album.Pages, a.album.Pages[person])
	}
	if a.classes[coupled.Maps] == nil {
		// The mean of so few would be no fair centre. The embedding's own is that of the training faces.
		band.Album.Weight = 0
		band.Views = []coupled.View{a.view(coupled.Embedding, a.whitening, people, 0, 1)}
		return band, nil
	}
	axes, err := a.classes[coupled.Maps].Discriminant(people, mostAxes)
	if err != nil {
		return band, err
	}
	if axes, err = a.classes[coupled.Maps].Flatten(axes, people, flattening); err != nil {
		return band, err
	}
	// Cosines along few axes scatter widely by chance, so in a small gallery the embedding leads.
	trust := float32(math.Sqrt(min(float64(axes.Rows)/60, 1)))
	count := float32(len(people))
	band.Album.Weight *= trust
	band.Views = []coupled.View{
		a.view(coupled.Embedding, a.whitening, people, count/(count+3), 0.3-0.18*trust*trust),
		a.view(coupled.Maps, axes, people, 1, 0.7*trust),
	}
	return band, nil
}

// view projects onto the axes, about the given share of the people's mean.
func (a *adaptation) view(source int, axes blas32.General, people []int, centring, weight float32) coupled.View {
	means := kernels.NewMatrix(len(people), axes.Cols)
	projection := solver.Projection{Axes: axes, Mean: make([]float32, axes.Cols)}
	for i, person := range people {
		copy(kernels.Row(means, i), kernels.Row(a.classes[source].Means, person))
		kernels.Axpy(centring/float32(len(people)), kernels.Row(means, i), projection.Mean)
	}
	templates := subspace.Project(projection, means)
	for i := range people {
		solver.Normalise(kernels.Row(templates, i))
	}
	return coupled.View{Source: source, Projection: projection, Templates: templates, Weight: weight}
}

// album makes thumbnails of each person's photos, or of an even choice of them.
func (f *fitter) album(sizes span) coupled.Album {
	side := min(sizes.least, coupled.MostThumbnailSide)
	album := coupled.Album{Side: side, Weight: 16 / float32(side*side)}
	if f.NoAlbum {
		album.Weight = 0
	}
	eye := coupled.NewEye(f.recogniser.Tower)
	for _, photos := range f.sitters {
		page := kernels.NewMatrix(min(len(photos), coupled.MostThumbnails), side*side)
		for i := range page.Rows {
			p := &photos[i*len(photos)/page.Rows]
			eye.Thumbnail(kernels.Row(page, i), side, p.head.Picture, p.frame())
		}
		album.Pages = append(album.Pages, page)
	}
	return album
}
