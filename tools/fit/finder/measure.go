package finder

import (
	"fmt"
	"image"
	"slices"

	"glimpse/model/face"
	"glimpse/model/finder"
)

// depth is how far into the cascade a search goes.
type depth int

const (
	proposed depth = iota
	screened
	refined
)

// searchTo returns a search that ends at the given depth.
func searchTo(f *finder.Finder, d depth) func(*image.Gray) []finder.Found {
	s := f.NewSearcher(finder.Options{})
	return [...]func(*image.Gray) []finder.Found{s.Proposed, s.Screened, s.Find}[d]
}

// decoys returns the mistakes that a search makes in the training scenes.
func (t *trainer) decoys(d depth) (decoys []patch) {
	search := searchTo(&t.finder, d)
	for _, s := range t.scenes {
		for _, f := range search(s.picture()) {
			if s.empty(f.Box) {
				decoys = append(decoys, patch{scene: s, pose: finder.Pose(&f.Face)})
			}
		}
	}
	return decoys
}

// frames is the area of the held-out scenes, in frames of 320×240.
func (t *trainer) frames() float32 { return float32(len(t.heldOut)*sceneSide*sceneSide) / (320 * 240) }

// threshold returns the score that so many mistakes a frame pass, in the held-out scenes.
func (t *trainer) threshold(d depth, mistakes float32) float32 {
	const lowest = -8
	open := t.finder
	*[...]*float32{&open.Proposer.Threshold, &open.Screen.Threshold, &open.Refine.Threshold}[d] = lowest
	search, scores := searchTo(&open, d), []float32{lowest}
	for _, s := range t.heldOut {
		for _, f := range search(s.picture()) {
			if s.empty(f.Box) {
				scores = append(scores, f.Score)
			}
		}
	}
	slices.Sort(scores)
	return scores[max(len(scores)-1-int(mistakes*t.frames()), 0)]
}

// widthBands are where the rows of the report start and end.
var widthBands = [...]float32{7, 9, 11, 14, 20, 28, 40, 100}

// band sums up the faces of one range of widths.
type band struct {
	faces int
	found [refined + 1]int
	// The errors of the found faces' landmarks, and of the frames that align them.
	landmark, shift, scale, turn []float32
}

func (t *trainer) report() {
	var bands [len(widthBands) - 1]band
	for d := proposed; d <= refined; d++ {
		search := searchTo(&t.finder, d)
		for _, s := range t.heldOut {
			found := search(s.picture())
			for i := range s.faces {
				if at, _ := slices.BinarySearch(widthBands[:], s.faces[i].Box.W); at > 0 && at < len(widthBands) {
					bands[at-1].add(&s.faces[i], found, d)
				}
			}
		}
	}
	fmt.Fprintf(t.progress, "Held-out scenes, at %g false faces in 320×240 pixels. Errors are medians, in hundredths of the aligned square.\n", falseFaces)
	fmt.Fprintln(t.progress, "width    faces proposed screened  found landmark shift scale turn")
	for i, b := range bands {
		share := func(d depth) float32 { return 100 * float32(b.found[d]) / float32(max(b.faces, 1)) }
		fmt.Fprintf(t.progress, "%3.0f–%-3.0f %6d %7.1f%% %7.1f%% %5.1f%% %8.1f %5.1f %5.1f %4.1f\n", widthBands[i], widthBands[i+1], b.faces,
			share(proposed), share(screened), share(refined), 100*median(b.landmark), 100*median(b.shift), 100*median(b.scale), 100*median(b.turn))
	}
}

func (b *band) add(truth *face.Face, found []finder.Found, d depth) {
	if d == proposed {
		b.faces++
	}
	at := slices.IndexFunc(found, func(f finder.Found) bool { return near(f.Box, truth.Box) })
	if at < 0 {
		return
	}
	if b.found[d]++; d < refined {
		return
	}
	frame, middle := truth.Frame(), face.Point{X: 0.5, Y: 0.5}
	for i, p := range found[at].Landmarks {
		b.landmark = append(b.landmark, distance(p, truth.Landmarks[i])/frame.Scale())
	}
	slip := frame.Inverse().After(found[at].Frame())
	b.shift = append(b.shift, distance(slip.Apply(middle), middle))
	b.scale, b.turn = append(b.scale, abs(log(slip.Scale()))), append(b.turn, abs(slip.YX/slip.XX))
}

func median(values []float32) float32 {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return values[len(values)/2]
}
