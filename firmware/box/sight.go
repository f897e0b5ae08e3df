package box

import (
	"context"
	"hash/maphash"
	"image"
	"log"
	"math"
	"time"

	"glimpse/device/camera"
	"glimpse/firmware/door"
	"glimpse/firmware/report"
	"glimpse/model"
	"glimpse/model/finder"
)

// dozeRest is the pause between frames while nothing calls for recognition.
const dozeRest = 100 * time.Millisecond

var frameSeed = maphash.MakeSeed()

// sight is what the box remembers of its frames.
type sight struct {
	frames     uint64
	frame      camera.Frame // The last one that was searched.
	checksum   uint64
	watching   bool // Visits may be under way.
	unreadable bool
	lastTorn   time.Time

	// Each model numbers its tracks from 1, so events add the last number given before it came.
	lastTrack, tracksBefore int
}

func (b *box) see(frame *camera.Frame) {
	b.frames++
	sum := checksum(frame.Image)
	frozen := sum == b.checksum
	b.checksum = sum
	if !b.wiring.awake() {
		b.endVisits()
		return
	}
	// Starting afresh on a frozen camera would report whoever it froze on, long after they left.
	if frozen && !b.watching && !b.Settings.Faces.Cropped {
		return
	}
	b.frame, b.watching = *frame, true
	scene := b.eyes.Look(frame.Image)
	var admitted *model.Sighting
	if b.door != nil {
		admitted = b.door.Admit(door.View{Sightings: scene.Sightings, People: b.eyes.Model.People, Taken: frame.Time, Frozen: frozen})
	}
	b.reportVisits(scene.Events)
	if admitted != nil {
		b.unlock(admitted)
	}
}

// checksum reads enough rows to cross any face.
func checksum(img *image.Gray) uint64 {
	var sum uint64
	for y := 0; y < img.Rect.Dy(); y += finder.SmallestFace / 2 {
		sum = sum*31 + maphash.Bytes(frameSeed, img.Pix[y*img.Stride:][:img.Rect.Dx()])
	}
	return sum
}

// skip names every unreadable picture, but a camera's torn frames only now and then.
func (b *box) skip(bad *camera.BadFrameError) {
	switch {
	case bad.Path != "":
		b.unreadable = true
		log.Print(bad)
	case time.Since(b.lastTorn) > time.Hour:
		b.lastTorn = time.Now()
		log.Printf("%v (skipped, as are any more in the next hour)", bad)
	}
}

func (b *box) endVisits() {
	if b.watching {
		b.watching = false
		b.reportVisits(b.eyes.flush())
	}
}

func (b *box) reportVisits(visits []model.Sighting) {
	for i := range visits {
		kind, lamp := report.Stranger, b.wiring.stranger
		if visits[i].Named() {
			kind, lamp = report.Known, b.wiring.known
		}
		lamp.Pulse(b.Settings.Lamps.Pulse.Duration)
		b.report(kind, &visits[i])
	}
}

// unlock is the only way to the relay and the panel.
func (b *box) unlock(s *model.Sighting) {
	b.wiring.relay.Pulse(b.Settings.Relay.Pulse.Duration)
	b.report(report.Unlock, s)
	person := &b.eyes.Model.People[s.Nearest]
	if frame, err := cardFrame(&b.Settings.Wiegand, person); err == nil && person.Card != 0 && b.wiring.panel != nil {
		b.reporter.Card(frame)
	}
}

func (b *box) report(kind report.Kind, s *model.Sighting) {
	e := report.Event{
		Kind: kind, Frame: b.frame.Number, Source: b.frame.Path, Track: b.tracksBefore + s.Track,
		Score: math.Round(s.Score()*1e8) / 1e8, Reason: string(s.Reason),
	}
	if s.Named() {
		person := &b.eyes.Model.People[s.Nearest]
		e.Name, e.ID = &person.Name, &person.ID
	}
	b.lastTrack = max(b.lastTrack, e.Track)
	b.reporter.Event(e, b.Camera.Live())
}

// rest lowers a live camera's frame rate while the box dozes or is hot.
func (b *box) rest(ctx context.Context) {
	length := b.heatRest
	if !b.wiring.awake() {
		length = max(length, dozeRest)
	}
	if length > 0 {
		sleep(ctx, length)
	}
}
