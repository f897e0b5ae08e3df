package coupled

import (
	"cmp"
	"fmt"
	"slices"

	"glimpse/kernels"
	"glimpse/model/coupled"
	"glimpse/solver"
)

const (
	// twinLikeness is the cosine of two templates past which they are of one person, or of identical
	// twins. Past closeLikeness, the user should know.
	twinLikeness, closeLikeness = 0.78, 0.62
	// mostClosePairs bounds the notes about them in a large gallery.
	mostClosePairs = 10
)

// findTwins notes the people who look alike, and groups those that cannot be told apart.
func (f *fitter) findTwins(band *coupled.Band) {
	type pair struct {
		first, second int
		likeness      float32
	}
	var alike []pair
	f.twins = make([]int, len(f.sitters))
	for second := range f.twins {
		f.twins[second] = second
		for first := range second {
			var likeness float32
			for i := range band.Views {
				templates := band.Views[i].Templates
				likeness += kernels.Dot(kernels.Row(templates, first), kernels.Row(templates, second)) / float32(len(band.Views))
			}
			if likeness > twinLikeness && f.twins[second] == second {
				f.twins[second] = f.twins[first]
				f.notes = append(f.notes, fmt.Sprintf("%s and %s cannot be told apart, so neither will be named: "+
					"if they are one person, join their folders", f.names[first], f.names[second]))
			} else if likeness > closeLikeness {
				alike = append(alike, pair{first, second, likeness})
			}
		}
	}
	slices.SortStableFunc(alike, func(a, b pair) int { return cmp.Compare(b.likeness, a.likeness) })
	for _, p := range alike[:min(len(alike), mostClosePairs)] {
		f.notes = append(f.notes, fmt.Sprintf("%s and %s look alike: more photos of each will help", f.names[p.first], f.names[p.second]))
	}
}

// hasTwin reports whether the person would be no stranger even if left out.
func (f *fitter) hasTwin(person int) bool {
	return f.twins[person] != person || slices.Contains(f.twins[person+1:], person)
}

// mergeTwins makes twins tie on every face. What differs between their photos is only the light
// and the day, which would otherwise pick a name by chance.
func (f *fitter) mergeTwins(band *coupled.Band) {
	for i := range band.Views {
		templates := band.Views[i].Templates
		for person, first := range f.twins {
			if first != person {
				kernels.Axpy(1, kernels.Row(templates, person), kernels.Row(templates, first))
				solver.Normalise(kernels.Row(templates, first))
			}
		}
		for person, first := range f.twins {
			copy(kernels.Row(templates, person), kernels.Row(templates, first))
			band.Album.Pages[person] = band.Album.Pages[first]
		}
	}
}

// reviewPhotos notes each photo that would pass for someone else.
func (f *fitter) reviewPhotos() {
	// The maps and the album have learnt the photo itself, and would vouch for it.
	band := f.recogniser.Bands[len(f.recogniser.Bands)-1]
	band.Views, band.Album.Weight = []coupled.View{band.Views[0]}, 0
	band.Views[0].Weight = 1
	notes := make([][]string, len(f.sitters))
	f.options.Each("comparing photos", len(f.sitters), func() func(int) {
		studio := f.newStudio()
		return func(person int) {
			for i := range f.sitters[person] {
				p := &f.sitters[person][i]
				scores, _ := studio.score(&band, p.head.Picture, p.frame())
				best := slices.Index(scores, slices.Max(scores))
				if scores[best] > scores[person] && scores[best] > closeLikeness {
					notes[person] = append(notes[person], fmt.Sprintf("%s looks more like %s than %s", p.path, f.names[best], f.names[person]))
				}
			}
		}
	})
	f.notes = append(f.notes, slices.Concat(notes...)...)
}
