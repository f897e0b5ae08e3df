// Package near enrols people with the user's own face network, and calibrates it.
package near

import (
	"fmt"
	"math"
	"slices"

	"glimpse/kernels"
	"glimpse/model/near"
	"glimpse/tools/fit"
)

// sizes are those at which copies are made, and the network's share in the blend at each.
// The shares were chosen on held-out faces.
var sizes = []struct{ pixels, share float32 }{{14, 0}, {17, 0.3}, {24, 0.55}, {34, 0.7}, {52, 0.8}}

// Fit enrols the set's people. The same input gives the same bytes, however many cores there are.
func Fit(e *near.Embedder, set *fit.Set, options fit.Options) (*near.Recogniser, error) {
	photos := slices.DeleteFunc(slices.Concat(set.Gallery, set.Train), func(p fit.Photo) bool { return p.Person == fit.Unenrolled })
	drawnViews := embedAll(e, drawnFaces(), 1, "trying the network", options)
	if err := check(drawnViews); err != nil {
		return nil, err
	}
	views := embedAll(e, photos, rounds(len(photos), e), "running the network", options)
	if err := check(views); err != nil {
		return nil, err
	}
	people := groupViews(views, len(set.Names))
	drawn := scatter([]person{{views: drawnViews, mean: make([]float32, e.Length())}}, e.Length())
	gallery, err := fitGallery(people, drawn)
	if err != nil {
		return nil, err
	}
	scores, err := strangerScores(people, drawn)
	if err != nil {
		return nil, err
	}
	r := &near.Recogniser{Embedder: e, Gallery: gallery, MostSize: options.Size}
	for i, size := range sizes {
		band := near.Band{Size: size.pixels, Share: size.share}
		band.Cautious, band.Hopeful = calibrate(scores, i, len(people))
		r.Bands = append(r.Bands, band)
	}
	return r, nil
}

// check refuses embeddings that could tell nobody apart.
func check(views []view) error {
	const alike = 0.9999
	least := float32(1)
	for _, v := range views {
		cosine := kernels.Dot(v.embedding, views[0].embedding)
		if length := kernels.Dot(v.embedding, v.embedding); !(math.Abs(float64(length-1)) < 0.01) {
			return fmt.Errorf("%w: its output for a face is zero or not finite", near.ErrNoEmbedder)
		}
		least = min(least, cosine)
	}
	if least > alike {
		return fmt.Errorf("%w: its output is the same for every face", near.ErrNoEmbedder)
	}
	return nil
}
