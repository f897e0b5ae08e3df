package near

import (
	"image"
	"slices"

	"glimpse/model/face"
	"glimpse/model/near"
	"glimpse/solver"
	"glimpse/tools/degrade"
	"glimpse/tools/fit"
	"glimpse/tools/madeup"
)

// view is the embedding, of unit length, of a photo or of a copy of it.
type view struct {
	embedding []float32
	person    int
	kind
}

// kind is how a copy was made.
type kind struct {
	band  int // indexes sizes
	plain bool
}

// original is the kind of the photo itself.
var original = kind{band: -1}

// varieties are how a face at a door differs from its photo. One copy in three is plain, since
// strangers can score highest when they are seen just as the gallery was.
var varieties = map[bool]degrade.Variety{
	false: {Yaw: 0.25, Pitch: 0.15, Roll: 0.03, Shift: 0.015, Zoom: 0.03, Mirror: 0.5, Relight: 0.25, Spoil: 0.55, OffGrid: true},
	true:  {Shift: 0.005, OffGrid: true},
}

// rounds returns how many copies of each photo to make at each size: as many as a few seconds allow.
func rounds(photos int, e *near.Embedder) int {
	const budget, leastCopies, mostRounds = 6e11, 200, 10 // the budget is in multiply-adds
	copies := max(leastCopies, min(budget/e.Work(), 5000))
	return min(max(int(copies)/(photos*len(sizes)), 1), mostRounds)
}

// embedAll returns the views of each photo, and of so many copies at each size.
func embedAll(e *near.Embedder, photos []fit.Photo, rounds int, stage string, options fit.Options) []view {
	each := 1 + rounds*len(sizes)
	views := make([]view, len(photos)*each)
	options.Each(stage, len(photos), func() func(int) {
		w, copier := e.NewWorkspace(), degrade.NewCopier(0)
		var sampler face.Sampler
		return func(i int) {
			f, out := &photos[i].Face, views[i*each:][:0]
			keep := func(embedding []float32, k kind) {
				solver.Normalise(embedding)
				out = append(out, view{slices.Clone(embedding), photos[i].Person, k})
			}
			keep(w.Embed(f), original)
			copier.Seed(uint64(i))
			head := reduce(&sampler, f)
			for n := range each - 1 {
				k := kind{band: n % len(sizes), plain: (i+n)%3 == 0}
				copied := copier.Copy(head, near.View, sizes[k.band].pixels*near.View.Scale(), varieties[k.plain])
				in := w.Input()
				sampler.Square(in.Data, in.Width, &copied)
				keep(w.Run(), k)
			}
		}
	})
	return views
}

// reduce averages a large face down, since copies are drawn by sampling points.
func reduce(sampler *face.Sampler, f *face.Face) degrade.Head {
	const side, zoom = 108, 1.8
	if f.Frame().Scale() <= side/zoom {
		return degrade.Head{Picture: f.Picture, Frame: f.Frame()}
	}
	around := face.Affine{XX: 1, YY: 1}.Zoomed(zoom)
	pixels, picture := make([]float32, side*side), image.NewGray(image.Rect(0, 0, side, side))
	sampler.Sample(pixels, side, f.Picture, f.Frame().After(around))
	degrade.Camera{}.Shoot(picture, pixels, degrade.NewCopier(0).Random)
	return degrade.Head{Picture: picture, Frame: face.Affine{XX: side, YY: side}.After(around.Inverse())}
}

// drawnFaces show what a network says of any face at all, which one or two people's photos cannot.
func drawnFaces() []fit.Photo {
	photos := make([]fit.Photo, 12)
	for i := range photos {
		photos[i] = fit.Photo{Face: face.Cropped(madeup.Person(i).Crop(1, 64)), Person: i}
	}
	return photos
}
