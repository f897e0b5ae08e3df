// Package track follows faces from frame to frame, and adds up the evidence along each track.
package track

import (
	"cmp"
	"math"
	"slices"

	"glimpse/model/face"
)

// Memory is for how many frames a track outlives its face, so that a turn of the head or a
// passer-by does not split a visit in two.
const Memory = 45

// Distances between a face and where a track expects it, in widths of a face.
const (
	// reach is the farthest that a track goes to take a face.
	reach = 2
	// sureReach is the farthest at which the face is taken to be the same one.
	sureReach = 0.7
	// elbowRoom is how much farther any other pairing must be, or the two may have been swapped.
	elbowRoom = 0.7
)

// sureGap is the most frames that a face may be missing, and still be taken to be the same one.
const sureGap = 2

// Track is one face's path. V is what the caller keeps about it.
type Track[V any] struct {
	Box face.Box
	// New is true in the track's first frame. Visit then holds what an ended track left, so that
	// its memory can be used again.
	New bool
	// Doubtful is true when this frame's face may be someone else than the last frame's.
	Doubtful bool
	// Missed counts the frames since the face was seen, and Gap those before it was last seen.
	Missed, Gap int
	Visit       V

	velocity face.Point
}

// Tracker pairs each frame's faces with tracks. The zero value is ready, and allocates only when
// it meets a larger crowd than before.
type Tracker[V any] struct {
	live, spare, ofFace []*Track[V]
	pairs               []pair
}

type pair struct {
	track, face int
	distance    float32
}

// Live returns every track that has not ended, in view or not.
func (t *Tracker[V]) Live() []*Track[V] { return t.live }

// Update takes the next frame's faces. It returns the track of each, valid until the next call.
func (t *Tracker[V]) Update(boxes []face.Box) []*Track[V] {
	t.ofFace = slices.Grow(t.ofFace[:0], len(boxes))[:len(boxes)]
	clear(t.ofFace)
	t.listPairs(boxes)
	for _, track := range t.live {
		track.New = false
		track.Missed++
	}
	for _, p := range t.pairs {
		if track := t.live[p.track]; p.distance < reach && track.Missed > 0 && t.ofFace[p.face] == nil {
			track.Doubtful = p.distance > sureReach || track.Missed > sureGap+1 || t.contested(p)
			track.moveTo(boxes[p.face])
			t.ofFace[p.face] = track
		}
	}
	t.live = slices.DeleteFunc(t.live, func(track *Track[V]) bool {
		if track.Missed > Memory {
			t.spare = append(t.spare, track)
		}
		return track.Missed > Memory
	})
	for i, track := range t.ofFace {
		if track == nil {
			t.ofFace[i] = t.start(boxes[i])
		}
	}
	return t.ofFace
}

// EndAll ends every track.
func (t *Tracker[V]) EndAll() { t.spare, t.live = append(t.spare, t.live...), t.live[:0] }

// listPairs lists the tracks and faces that lie near each other, nearest first.
func (t *Tracker[V]) listPairs(boxes []face.Box) {
	t.pairs = t.pairs[:0]
	for i, track := range t.live {
		for j, box := range boxes {
			if d := track.distance(box); d < reach+elbowRoom {
				t.pairs = append(t.pairs, pair{i, j, d})
			}
		}
	}
	slices.SortFunc(t.pairs, func(a, b pair) int { return cmp.Compare(a.distance, b.distance) })
}

// contested reports whether another track could as well take p's face, or p's track another face.
func (t *Tracker[V]) contested(p pair) bool {
	for _, other := range t.pairs {
		if other.distance > p.distance+elbowRoom {
			break
		}
		if (other.track == p.track) != (other.face == p.face) {
			return true
		}
	}
	return false
}

func (t *Tracker[V]) start(box face.Box) *Track[V] {
	var track *Track[V]
	if last := len(t.spare) - 1; last >= 0 {
		track, t.spare = t.spare[last], t.spare[:last]
	} else {
		track = new(Track[V])
	}
	*track = Track[V]{Box: box, New: true, Visit: track.Visit}
	t.live = append(t.live, track)
	return track
}

// distance says how far box is from where the track expects its face, in place and in size.
func (t *Track[V]) distance(box face.Box) float32 {
	// A face that is long gone has probably not kept its course, and yields to a fresher track.
	const longestCoast, staleness, sizeWeight = 8, 0.02, 2
	frames := float32(min(t.Missed+1, longestCoast))
	from, to := t.Box.Centre(), box.Centre()
	dx, dy := to.X-from.X-frames*t.velocity.X, to.Y-from.Y-frames*t.velocity.Y
	larger, smaller := max(t.Box.W, box.W), min(t.Box.W, box.W)
	return float32(math.Sqrt(float64(dx*dx+dy*dy)))/larger + sizeWeight*(larger/smaller-1) + staleness*float32(t.Missed)
}

func (t *Track[V]) moveTo(box face.Box) {
	const agility = 0.5
	from, to, frames := t.Box.Centre(), box.Centre(), float32(t.Missed)
	t.velocity.X += agility * ((to.X-from.X)/frames - t.velocity.X)
	t.velocity.Y += agility * ((to.Y-from.Y)/frames - t.velocity.Y)
	t.Box, t.Missed, t.Gap = box, 0, t.Missed-1
}
