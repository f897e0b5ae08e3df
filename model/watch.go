package model

import (
	"errors"
	"image"

	"glimpse/model/calibration"
	"glimpse/model/crew"
	"glimpse/model/face"
	"glimpse/model/finder"
	"glimpse/model/track"
)

// WatchOptions say where a Watcher gets its faces.
type WatchOptions struct {
	Search finder.Options
	// Cropped takes each whole frame for one face.
	Cropped bool
}

// Sighting is a face in a frame, with the verdict on its visit so far.
type Sighting struct {
	// Track numbers the visit, from 1.
	Track int
	Box   face.Box
	// Verdict names the face only while the present view bears the name out.
	Verdict
	// FalseAccept is the share of strangers' visits that look as good at some time, or 1 for a face with no name.
	FalseAccept float64
}

// Scene is what a frame showed. Its slices are valid until the Watcher's next call.
type Scene struct {
	// Still is true when nothing had moved, so that the frame was not searched.
	Still bool
	// Sightings holds every face in view.
	Sightings []Sighting
	// Events holds each visit once: a person's as soon as it is sure, and a stranger's when they
	// have left or have waited long. Someone who is recognised after that wait is reported again, by name.
	Events []Sighting
}

// Watcher turns a camera's frames into visits. It serves one goroutine, and allocates only when it
// meets a larger frame or crowd than before.
type Watcher struct {
	crew    *crew.Crew
	namers  []*Namer       // one a worker
	stream  *finder.Stream // nil when frames are cropped
	tracker track.Tracker[visit]
	visits  int
	scene   Scene
	whole   [1]finder.Found
	boxes   []face.Box
	// The crew's job is to look at each of the faces, for its track.
	faces   []finder.Found
	tracks  []*track.Track[visit]
	looking func(worker, job int)
}

// NewWatcher returns a Watcher that has seen nothing yet.
func NewWatcher(m *Model, options WatchOptions) (*Watcher, error) {
	w := &Watcher{crew: crew.New(1)}
	if !options.Cropped {
		if m.Finder == nil {
			return nil, errors.New("the model has no face finder: pass --cropped, or pack it again without --cropped")
		}
		w.stream = m.Finder.NewStream(options.Search)
		w.crew = w.stream.Crew()
	}
	for range w.crew.Workers() {
		w.namers = append(w.namers, m.NewNamer())
	}
	w.looking = func(worker, job int) { look(w.namers[worker], w.tracks[job], &w.faces[job]) }
	return w, nil
}

// Watch takes the next frame, of any size. It keeps no hold on it.
func (w *Watcher) Watch(frame *image.Gray) Scene {
	if w.stream == nil {
		w.whole[0].Face = face.Cropped(frame)
		return w.WatchFaces(w.whole[:])
	}
	faces, still := w.stream.Next(frame)
	scene := w.WatchFaces(faces)
	scene.Still = still
	return scene
}

// WatchFaces is Watch for a frame whose faces are already found.
func (w *Watcher) WatchFaces(faces []finder.Found) Scene {
	w.scene = Scene{Sightings: w.scene.Sightings[:0], Events: w.scene.Events[:0]}
	w.boxes = w.boxes[:0]
	for i := range faces {
		w.boxes = append(w.boxes, faces[i].Box)
	}
	tracks := w.tracker.Update(w.boxes)
	for _, t := range w.tracker.Live() {
		if t.Missed == leaving {
			w.reportStranger(&t.Visit, leastFrames)
		}
	}
	for _, t := range tracks {
		if t.New {
			t.Visit.record = w.newRecord()
		} else if t.Gap >= leaving && t.Visit.reported >= 0 {
			w.supplant(&t.Visit)
		}
	}
	const crowd = 4
	w.faces, w.tracks = faces, tracks
	w.crew.Each(len(tracks), crowd, w.looking)
	for _, t := range tracks {
		w.report(&t.Visit)
	}
	for _, t := range tracks {
		w.scene.Sightings = append(w.scene.Sightings, t.Visit.sighting())
	}
	return w.scene
}

// Flush ends every visit, as at the end of a file, and returns the events that were still to come.
// The next frame then starts afresh.
func (w *Watcher) Flush() []Sighting {
	w.scene.Events = w.scene.Events[:0]
	if w.stream != nil {
		w.stream.Forget()
	}
	for _, t := range w.tracker.Live() {
		if t.Missed == 0 {
			w.reportStranger(&t.Visit, 1)
		} else {
			w.reportStranger(&t.Visit, leastFrames)
		}
	}
	w.tracker.EndAll()
	return w.scene.Events
}

// look adds a view to its track, and decides on the visit anew.
func look(namer *Namer, t *track.Track[visit], f *finder.Found) {
	v := &t.Visit
	// The last view speaks for a still face only if it was of that face.
	still := f.Still && !t.New && f.Box == v.box
	switch {
	case t.New:
		v.tally.Reset(len(namer.evidence))
		v.opinion.Reset()
	case t.Doubtful && !still:
		v.tally.Doubt()
		v.opinion.Doubt()
	}
	if still {
		v.tally.Repeat()
	} else {
		v.tally.Add(namer.follow(&f.Face, &v.opinion))
	}
	var quality float32
	if v.tally.Judged() {
		quality = 1
	}
	v.tally.Evidence(namer.evidence)
	v.box, v.verdict = f.Box, Decide(namer.evidence, quality, namer.threshold)
	// Earlier views never name a face that could not have the name by itself.
	v.verdict.Evidence = min(v.verdict.Evidence, v.tally.Latest(v.verdict.Nearest))
	if v.verdict.Named() && v.verdict.Evidence < namer.threshold {
		v.verdict.Reason = Stranger
	}
}

func (v *visit) sighting() Sighting {
	s := Sighting{Track: v.number, Box: v.box, Verdict: v.verdict, FalseAccept: 1}
	if s.Named() {
		s.FalseAccept = calibration.FalseAccept(s.Evidence)
	}
	return s
}
