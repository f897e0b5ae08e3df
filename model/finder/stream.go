package finder

import (
	"image"

	"glimpse/kernels"
	"glimpse/model/crew"
	"glimpse/model/face"
)

// Stream finds the faces in a camera's frames. It searches only where something has moved, and
// holds on to a face on less than it took to find it.
type Stream struct {
	searcher *Searcher
	motion   motion
}

// NewStream returns a Stream that has seen nothing yet.
func (f *Finder) NewStream(options Options) *Stream { return &Stream{searcher: f.NewSearcher(options)} }

// Crew returns the Stream's cores, which its caller may use between frames.
func (st *Stream) Crew() *crew.Crew { return st.searcher.crew }

// Forget makes the next frame the first.
func (st *Stream) Forget() { st.motion.bounds = image.Rectangle{} }

// Next returns the frame's faces, which are valid until the next call, and whether nothing moved.
func (st *Stream) Next(frame *image.Gray) (faces []Found, still bool) {
	// holdSlack is how far below the thresholds a face may fall once it has been found.
	const holdSlack = 2
	s := st.searcher
	s.load(frame)
	if s.pyramid.Levels[0].Rect != st.motion.bounds {
		s.faces = s.faces[:0]
	}
	moved := st.motion.next(&s.pyramid)
	former := s.faces
	s.faces, s.candidates = s.faces[:0], s.candidates[:0]
	for _, f := range former {
		f.Picture, f.Still = frame, !pixelsOf(f.Box).Overlaps(moved)
		// What a face leaves behind may pass for one at a stretch, and would then rest there for good.
		if f.Still && f.Score >= s.threshold(&f) {
			s.faces = append(s.faces, f)
		} else if !f.Still && s.screenScore(f)+holdSlack >= s.finder.Screen.Threshold {
			s.candidates = append(s.candidates, f)
		}
	}
	if moved.Empty() {
		return s.faces, true
	}
	s.refine(holdSlack)
	s.search(moved)
	return s.faces, false
}

// screenScore returns the screen's opinion of a face, which it leaves as it is.
func (s *Searcher) screenScore(f Found) float32 {
	w := s.workers[0]
	w.look(&s.finder.Screen, w.screener, &f)
	return f.Score
}

func pixelsOf(b face.Box) image.Rectangle {
	return image.Rect(int(b.X), int(b.Y), int(b.X+b.W)+1, int(b.Y+b.H)+1)
}

// motion compares a coarse level of each frame, where noise has averaged out, with how each part
// of it looked when that was last searched. So slow changes add up until they count.
type motion struct {
	bounds    image.Rectangle
	reference []byte
	// noise is the mean change between frames in which nothing happens.
	noise float32
	// rested counts the frames since the whole frame was searched.
	rested int
}

const (
	motionLevel = 2
	// longestRest bounds how long a face can go unseen that came too faintly to count as movement.
	longestRest = 150
	// A block has moved when it changed by more than leastChange and noiseFactor times the noise, or mostChange.
	leastChange, noiseFactor, mostChange = 3, 6, 24
)

// next returns the rectangle of the picture that is to be searched.
func (m *motion) next(pyramid *Pyramid) image.Rectangle {
	bounds := pyramid.Levels[0].Rect
	if len(pyramid.Levels) <= motionLevel {
		m.bounds = bounds
		return bounds
	}
	level := &pyramid.Levels[motionLevel]
	if m.rested++; bounds != m.bounds || m.rested > longestRest {
		m.bounds, m.reference, m.rested = bounds, append(m.reference[:0], level.Pix...), 0
		return bounds
	}
	mean, largest := kernels.Difference(level.Pix, m.reference)
	// Movement raises the mean change at once, so the estimate of noise rises only slowly.
	m.noise = min(mean, m.noise*1.05+0.05)
	limit := min(leastChange+int(noiseFactor*m.noise), mostChange)
	if largest <= limit {
		return image.Rectangle{}
	}
	moved := m.changed(level, limit)
	for y := moved.Min.Y; y < moved.Max.Y; y++ {
		copy(m.reference[y*level.Stride+moved.Min.X:], level.Pix[y*level.Stride:][moved.Min.X:moved.Max.X])
	}
	return image.Rectangle{Min: moved.Min.Mul(1 << motionLevel), Max: moved.Max.Mul(1 << motionLevel)}
}

// changed returns the rectangle around the blocks that changed by more than limit.
func (m *motion) changed(level *image.Gray, limit int) (moved image.Rectangle) {
	width := level.Rect.Dx()
	for y := range level.Rect.Dy() {
		now, before := level.Pix[y*width:][:width], m.reference[y*width:][:width]
		if _, largest := kernels.Difference(now, before); largest <= limit {
			continue
		}
		calm := func(x int) bool { return int(max(now[x], before[x])-min(now[x], before[x])) <= limit }
		left, right := 0, width
		for calm(left) {
			left++
		}
		for calm(right - 1) {
			right--
		}
		moved = moved.Union(image.Rect(left, y, right, y+1))
	}
	return moved
}
