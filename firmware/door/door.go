// Package door decides when to unlock, which is a stricter matter than naming.
package door

import (
	"image"
	"math"
	"slices"
	"time"

	"glimpse/firmware/settings"
	"glimpse/model"
	"glimpse/model/face"
)

const (
	// maxFrameAge keeps a box that was held up from acting on what it saw before.
	maxFrameAge = 2 * time.Second
	// relayRest is the least time between two pulses, so that people in turn cannot hold the door open.
	relayRest = 500 * time.Millisecond

	// A person has stopped at the door once their face stays within maxDrift of its own width,
	// for dwellFrames or for dwellTime. Someone who walks past at 0.5 m/s does neither, up to 50 frames a second.
	maxDrift    = 0.5
	dwellFrames = 8
	dwellTime   = 500 * time.Millisecond
)

// SecondInput is the contact that must agree with a face.
type SecondInput interface {
	Pressed() bool
	Spend()
}

// View is what one frame shows of the door.
type View struct {
	Sightings []model.Sighting
	People    []model.Person
	Taken     time.Time
	// Frozen is true when the frame repeats the last one exactly.
	Frozen bool
}

// Door holds the rules, and what they need to remember. It serves one goroutine.
type Door struct {
	settings *settings.Settings
	second   SecondInput

	revoked      []uint64
	revokedFault error
	busyUntil    time.Time
	pausedUntil  map[uint32]time.Time
	stay         stay
}

// stay is how long the nearest face has kept its place.
type stay struct {
	track, frames int
	at            face.Point
	since         time.Time
}

// New returns a door. With no second input, it admits nobody unless the settings choose the face alone.
func New(s *settings.Settings, second SecondInput) *Door {
	return &Door{settings: s, second: second, pausedUntil: map[uint32]time.Time{}}
}

// ReadRevoked reads the revoked numbers again. While it fails, nobody is admitted.
func (d *Door) ReadRevoked() error {
	d.revoked, d.revokedFault = d.settings.Unlock.Revoked()
	return d.revokedFault
}

// Admit returns the sighting for which to unlock now, or nil. It must see every frame that is searched.
func (d *Door) Admit(v View) *model.Sighting {
	rules := &d.settings.Unlock
	nearest := d.atDoor(v)
	if nearest == nil || !nearest.Named() || !(nearest.FalseAccept <= rules.FalseAccept) {
		return nil
	}
	person, now := &v.People[nearest.Nearest], time.Now()
	switch {
	case v.Frozen, now.Sub(v.Taken) > maxFrameAge,
		now.Before(d.busyUntil), now.Before(d.pausedUntil[person.ID]),
		!slices.Contains(rules.Allow, person.ID),
		d.settings.Wiegand.D0 != "" && d.settings.Relay.Pin == "" && person.Card == 0,
		!rules.FaceAlone && (d.second == nil || !d.second.Pressed()):
		return nil
	case d.isRevoked(person): // As last read, since a file is empty for an instant while it is saved.
		return nil
	}
	if d.ReadRevoked() != nil || d.isRevoked(person) {
		return nil
	}
	if d.second != nil {
		d.second.Spend()
	}
	if d.settings.Relay.Pin != "" {
		now = now.Add(d.settings.Relay.Pulse.Duration)
		d.busyUntil = now.Add(relayRest)
	}
	d.pausedUntil[person.ID] = now.Add(rules.Pause.Duration)
	return nearest
}

// isRevoked takes a number for a person's or for their card's, since a user could mean either.
func (d *Door) isRevoked(p *model.Person) bool {
	return d.revokedFault != nil || slices.Contains(d.revoked, uint64(p.ID)) || p.Card != 0 && slices.Contains(d.revoked, p.Card)
}

// atDoor returns the nearest face, if it has stopped in the zone.
func (d *Door) atDoor(v View) *model.Sighting {
	var nearest *model.Sighting
	for i := range v.Sightings {
		if s := &v.Sightings[i]; nearest == nil || s.Box.W*s.Box.H > nearest.Box.W*nearest.Box.H {
			nearest = s
		}
	}
	if d.settings.Faces.Cropped {
		return nearest // Whatever cut the face out has chosen it.
	}
	if nearest == nil || !d.inZone(nearest.Box) {
		d.stay = stay{}
		return nil
	}
	at := nearest.Box.Centre()
	drift := math.Hypot(float64(at.X-d.stay.at.X), float64(at.Y-d.stay.at.Y))
	if nearest.Track != d.stay.track || drift > maxDrift*float64(nearest.Box.W) {
		d.stay = stay{track: nearest.Track, at: at, since: v.Taken}
	}
	if d.stay.frames < dwellFrames && v.Taken.Sub(d.stay.since) < dwellTime {
		d.stay.frames++
		return nil
	}
	return nearest
}

func (d *Door) inZone(b face.Box) bool {
	centre := b.Centre()
	return b.W >= float32(d.settings.Unlock.MinWidth) && image.Pt(int(centre.X), int(centre.Y)).In(d.settings.Unlock.Zone.Rectangle())
}
