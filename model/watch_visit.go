package model

import (
	"glimpse/model/face"
	"glimpse/model/near"
	"glimpse/model/track"
)

const (
	// leastFrames is how often a face must be seen to be reported as a stranger, and not a flicker.
	leastFrames = 3
	// leaving is for how many frames a face must be missing to have left.
	leaving = 10
	// patience is after how many frames a stranger is reported without waiting for them to leave.
	patience = 100
	// leastUsurped is how many views in a row must speak against a reported name, for the face to
	// count as someone else's.
	leastUsurped = 25
)

// What a record holds in place of a person.
const (
	unreported = -1 - iota
	reportedStranger
)

// visit is what a Watcher keeps on a track.
type visit struct {
	tally   track.Tally
	opinion near.Opinion
	box     face.Box
	verdict Verdict
	record
}

// record is what has been said of a visit. It follows the person when tracks are swapped.
type record struct {
	number int
	// reported indexes Model.People, unless it is unreported or reportedStranger.
	reported int
	// unnamed counts the frames without a name, up to patience.
	unnamed int
	// usurped counts the last views that spoke against the reported name.
	usurped int
	// former is the person whose place the face took, or unreported. It may be them after all.
	former, formerNumber int
	// best is the sighting that came nearest to a name.
	best Sighting
}

func (w *Watcher) newRecord() record {
	w.visits++
	return record{number: w.visits, reported: unreported, former: unreported}
}

// supplant starts a new visit on the track of a reported person, who may have given way to someone else.
func (w *Watcher) supplant(v *visit) {
	person, number := v.reported, v.number
	v.record = w.newRecord()
	v.former, v.formerNumber = person, number
}

// report makes the event that a visit in view is due, if any.
func (w *Watcher) report(v *visit) {
	if v.verdict.Named() {
		w.reportPerson(v)
	}
	switch {
	case v.verdict.Named(): // reportPerson may have withdrawn the name.
	case v.reported < 0:
		if v.unnamed == 0 || v.verdict.Reason != TooPoor && (v.best.Reason == TooPoor || v.verdict.Evidence > v.best.Evidence) {
			v.best = v.sighting()
		}
		v.unnamed = min(v.unnamed+1, patience)
		w.reportStranger(v, patience)
	case v.tally.Judged():
		w.checkUsurped(v)
	}
}

func (w *Watcher) reportPerson(v *visit) {
	person := v.verdict.Nearest
	v.usurped = 0
	if v.former == person {
		v.reported, v.number, v.former = person, v.formerNumber, unreported
	}
	if v.reported == person {
		return
	}
	for _, t := range w.tracker.Live() {
		if other := &t.Visit; other.reported == person {
			w.reclaim(v, t)
			return
		}
	}
	if v.reported >= 0 {
		v.record = w.newRecord()
	}
	v.reported, v.former = person, unreported
	w.scene.Events = append(w.scene.Events, v.sighting())
}

// reclaim settles which of two tracks is the person whom the other has reported and v now shows.
func (w *Watcher) reclaim(v *visit, other *track.Track[visit]) {
	rival := &other.Visit
	if other.Missed == 0 && rival.verdict.Named() && rival.verdict.Nearest == rival.reported {
		v.verdict.Reason = Ambiguous
		return
	}
	v.record, rival.record = rival.record, v.record
	if other.Missed > 0 {
		// The lost track was this same person, so it is no stranger who has left.
		rival.unnamed = 0
	}
}

// checkUsurped starts a new visit when someone else has taken a reported person's place.
func (w *Watcher) checkUsurped(v *visit) {
	if v.tally.Latest(v.reported) > 0 {
		v.usurped = 0
	} else if v.usurped++; v.usurped == leastUsurped {
		w.supplant(v)
	}
}

// reportStranger reports a visit that has gone unnamed for so many frames, unless it has been reported.
func (w *Watcher) reportStranger(v *visit, frames int) {
	if v.reported == unreported && v.unnamed >= frames {
		v.reported = reportedStranger
		w.scene.Events = append(w.scene.Events, v.best)
	}
}
