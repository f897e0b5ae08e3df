package finder

import (
	"cmp"
	"image"
	"slices"

	"glimpse/model/crew"
	"glimpse/model/face"
)

// Options narrow a search. Zero gives each its default.
type Options struct {
	// MinSize and MaxSize bound a face's width in pixels. By default every size is found, down to
	// SmallestFace or, in pictures beyond full HD, to the same share of the picture as it is of that.
	MinSize, MaxSize int
	// MaxFaces is the most faces in one picture. The largest are kept.
	MaxFaces int
	// Cores is how many may work on a large or crowded picture. The default is one.
	Cores int
}

const (
	// SmallestFace is the width in pixels down to which faces are found.
	SmallestFace = 8
	// DefaultMaxFaces is the default of Options.MaxFaces.
	DefaultMaxFaces = 64
)

// Searcher finds faces in one picture after another. It serves one goroutine, and allocates only
// when it meets a larger or busier picture than before.
type Searcher struct {
	finder  *Finder
	options Options
	crew    *crew.Crew
	workers []*worker
	// These are made once, since a new closure would allocate.
	proposing, screening, refining func(worker, job int)

	picture           *image.Gray
	pyramid           Pyramid
	smallest, largest float32
	tiles             []tile
	proposals         []proposal
	// candidates are under examination, and faces have passed it.
	candidates, faces []Found
}

// NewSearcher returns a workspace for finding faces.
func (f *Finder) NewSearcher(options Options) *Searcher {
	options.MaxFaces = cmp.Or(max(options.MaxFaces, 0), DefaultMaxFaces)
	s := &Searcher{finder: f, options: options, crew: crew.New(options.Cores)}
	for range s.crew.Workers() {
		s.workers = append(s.workers, newWorker(s))
	}
	s.proposing = func(worker, job int) { s.workers[worker].propose(job) }
	s.screening = func(worker, job int) { s.workers[worker].screen(job) }
	s.refining = func(worker, job int) { s.workers[worker].refine(job) }
	return s
}

// Find returns the picture's faces, surest first. They are valid until the next call.
func (s *Searcher) Find(picture *image.Gray) []Found {
	s.load(picture)
	s.faces = s.faces[:0]
	s.search(s.pyramid.Levels[0].Rect)
	return s.faces
}

// Proposed is Find with only the first network, for training the second.
func (s *Searcher) Proposed(picture *image.Gray) []Found {
	s.load(picture)
	s.faces = s.faces[:0]
	s.propose(s.pyramid.Levels[0].Rect)
	return s.candidates
}

// Screened is Find without the last network, for training it.
func (s *Searcher) Screened(picture *image.Gray) []Found {
	s.Proposed(picture)
	s.screen()
	return s.candidates
}

func (s *Searcher) load(picture *image.Gray) {
	const fullHD = 1080
	s.picture = picture
	s.pyramid.Build(picture)
	width, height := picture.Rect.Dx(), picture.Rect.Dy()
	s.smallest, s.largest = float32(s.options.MinSize), float32(s.options.MaxSize)
	if s.largest <= 0 {
		s.largest = float32(2 * max(width, height))
	}
	if s.smallest <= 0 {
		s.smallest = min(SmallestFace*max(float32(min(width, height))/fullHD, 1), s.largest/2)
	}
}

// search adds the faces that touch region to those that are known already.
func (s *Searcher) search(region image.Rectangle) {
	s.propose(region)
	s.screen()
	s.refine(0)
	s.faces = distinct(s.faces, overlap)
	if len(s.faces) > s.options.MaxFaces {
		slices.SortStableFunc(s.faces, func(a, b Found) int { return cmp.Compare(b.Box.W, a.Box.W) })
		s.faces = s.faces[:s.options.MaxFaces]
		slices.SortStableFunc(s.faces, surestFirst)
	}
}

// propose makes candidates of the likeliest places in region.
func (s *Searcher) propose(region image.Rectangle) {
	const leastProposals, pixelsPerProposal = 256, 1000
	s.listTiles(region)
	s.crew.Each(len(s.tiles), 12, s.proposing)
	s.proposals, s.candidates = s.proposals[:0], s.candidates[:0]
	for _, w := range s.workers {
		s.proposals, w.proposals = append(s.proposals, w.proposals...), w.proposals[:0]
	}
	slices.SortFunc(s.proposals, func(a, b proposal) int {
		return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.centre.Y, b.centre.Y), cmp.Compare(a.centre.X, b.centre.X))
	})
	for _, p := range s.proposals[:min(len(s.proposals), leastProposals+region.Dx()*region.Dy()/pixelsPerProposal)] {
		if f := p.upright(s.picture); !s.known(&f) {
			s.candidates = append(s.candidates, f)
		}
	}
}

// listTiles covers region, on each level that serves a wanted size.
func (s *Searcher) listTiles(region image.Rectangle) {
	// The widths of face that a level serves, in its own pixels.
	const narrowest, widest = 6.5, 16
	s.tiles = s.tiles[:0]
	for level := range s.pyramid.Levels {
		bounds, scale := s.pyramid.Levels[level].Rect, 1<<level
		if widest*float32(scale) <= s.smallest || narrowest*float32(scale) > s.largest || min(bounds.Dx(), bounds.Dy()) < leastLevel {
			continue
		}
		near := image.Rectangle{Min: region.Min.Div(scale), Max: region.Max.Div(scale)}.Inset(-widest / 2).Intersect(bounds)
		cells := image.Rectangle{Min: near.Min.Div(Stride), Max: near.Max.Add(image.Pt(Stride-1, Stride-1)).Div(Stride)}
		for y := cells.Min.Y; y < cells.Max.Y; y += tileRows {
			for x := cells.Min.X; x < cells.Max.X; x += tileColumns {
				s.tiles = append(s.tiles, tile{level, image.Rect(x, y, x+tileColumns, y+tileRows).Intersect(cells)})
			}
		}
	}
}

// screen keeps the candidates that may be new faces.
func (s *Searcher) screen() {
	s.crew.Each(len(s.candidates), 64, s.screening)
	s.candidates = slices.DeleteFunc(s.candidates, func(f Found) bool {
		return f.Score+s.lenience(Extent(f.Box)) < s.finder.Screen.Threshold || s.known(&f)
	})
	s.candidates = distinct(s.candidates, sameFace)
	// A pattern that fools the screen all over must not stall the camera.
	s.candidates = s.candidates[:min(len(s.candidates), 2*max(s.options.MaxFaces, DefaultMaxFaces))]
}

// refine examines the candidates, and adds to the faces those that come within slack of the threshold.
func (s *Searcher) refine(slack float32) {
	// A measured width is only so exact, and a turned head is narrow.
	const leeway = 0.7
	s.crew.Each(len(s.candidates), 6, s.refining)
	bounds := face.Cropped(s.picture).Box
	for i := range s.candidates {
		f := &s.candidates[i]
		wanted := f.Box.W >= max(float32(s.options.MinSize), leeway*s.smallest) && f.Box.W <= s.largest
		if wanted && f.Score+slack >= s.threshold(f) && bounds.Contains(f.Box.Centre()) {
			s.faces = append(s.faces, *f)
		}
	}
}

// places returns how many faces of an extent the picture has room for.
func (s *Searcher) places(extent float32) float32 {
	return float32(s.picture.Rect.Dx()) * float32(s.picture.Rect.Dy()) / (extent * extent)
}

// threshold rises for a face that is small in a large picture, which has more places to be wrong in.
func (s *Searcher) threshold(f *Found) float32 {
	const usualPlaces = 320 * 240 / (Octave * Octave)
	return s.finder.Refine.Threshold + log(max(s.places(Extent(f.Box))/usualPlaces, 1))
}

// lenience lowers the first two thresholds for a face that is large in its picture, as in a
// portrait. They are there to save time, and there are few such places to look at.
func (s *Searcher) lenience(extent float32) float32 {
	const fewPlaces, steepness = 16, 2
	return steepness * log(max(fewPlaces/s.places(extent), 1))
}

func (s *Searcher) known(f *Found) bool {
	for i := range s.faces {
		if sameFace(&s.faces[i], f) {
			return true
		}
	}
	return false
}

// sameFace reports whether a closer look at either would lead to the other.
func sameFace(a, b *Found) bool {
	const mostShift, mostGrowth = 0.3, 1.5
	small, large := min(Extent(a.Box), Extent(b.Box)), max(Extent(a.Box), Extent(b.Box))
	return large < mostGrowth*small && distance(a.Box.Centre(), b.Box.Centre()) < mostShift*large
}

// overlap reports whether there is no room for both.
func overlap(a, b *Found) bool {
	return a.Box.Contains(b.Box.Centre()) || b.Box.Contains(a.Box.Centre())
}

// distinct sorts faces, surest first, and drops each that clashes with a surer one.
func distinct(faces []Found, clash func(a, b *Found) bool) []Found {
	slices.SortStableFunc(faces, surestFirst)
	kept := 0
next:
	for i := range faces {
		for j := range kept {
			if clash(&faces[j], &faces[i]) {
				continue next
			}
		}
		faces[kept] = faces[i]
		kept++
	}
	return faces[:kept]
}

func surestFirst(a, b Found) int { return cmp.Compare(b.Score, a.Score) }

func distance(a, b face.Point) float32 { return sqrt((a.X-b.X)*(a.X-b.X) + (a.Y-b.Y)*(a.Y-b.Y)) }
