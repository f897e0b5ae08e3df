// Package report sends events and heartbeats to every output that the settings name.
package report

import (
	"context"
	"io"
	"log"
	"time"

	"glimpse/device/broker"
	"glimpse/device/outlet"
	"glimpse/device/wiegand"
	"glimpse/firmware/settings"
	"glimpse/model"
)

// MaxEventsASecond bounds what a live source may report. The rest are counted as dropped.
const MaxEventsASecond = 200

// maxCardAge is how late a card may go to the panel.
const maxCardAge = 500 * time.Millisecond

// Reporter never waits for an output, except in Settle and Close. It serves one goroutine.
type Reporter struct {
	device  string
	model   string
	outputs []output
	broker  *broker.Client
	cards   *outlet.Outlet[wiegand.Frame]

	seq       uint64
	second    time.Time
	inSecond  int
	overLimit int
}

// New starts the outputs, which connect in the background. stdout and panel may be nil.
func New(s *settings.Settings, m *model.Model, version string, stdout io.Writer, panel func(wiegand.Frame) error) *Reporter {
	r := &Reporter{device: s.Name}
	if s.MQTT.Broker != "" {
		r.broker = NewBroker(s, version)
	}
	// Connecting before this would have Home Assistant forget everyone.
	r.UseModel(m)
	if r.broker != nil {
		r.outputs = append(r.outputs, toBroker(r.broker))
	}
	if stdout != nil {
		r.outputs = append(r.outputs, toWriter(stdout))
	}
	if s.Serial.Port != "" {
		r.outputs = append(r.outputs, toSerial(s.Serial))
	}
	if s.Record.Folder != "" {
		r.outputs = append(r.outputs, toRecord(s.Record))
	}
	if panel != nil {
		r.cards = outlet.New(outlet.Timing{MaxAge: maxCardAge, Patience: 2 * time.Second}, outlet.SendFunc[wiegand.Frame](panel).Open)
		r.outputs = append(r.outputs, output{cardOutput, r.cards.State, func(message, []byte) {}})
	}
	return r
}

// UseModel sets the hash that heartbeats carry, and the people whom Home Assistant knows.
func (r *Reporter) UseModel(m *model.Model) {
	r.model = m.Hash
	if r.broker == nil {
		return
	}
	names := make(map[uint32]string, len(m.People))
	for _, person := range m.People {
		names[person.ID] = person.Name
	}
	if err := r.broker.Announce([]string{string(Known), string(Stranger), string(Unlock)}, names); err != nil {
		log.Printf("mqtt: %v", err)
	}
}

// Event numbers an event and sends it. One from a live source counts against MaxEventsASecond.
func (r *Reporter) Event(e Event, live bool) {
	now := time.Now()
	if now.Sub(r.second) >= time.Second {
		r.second, r.inSecond = now, 0
	}
	r.seq++
	if r.inSecond++; live && r.inSecond > MaxEventsASecond && e.Kind != Unlock {
		r.overLimit++
		return
	}
	r.send(&numberedEvent{timestamp(now), e, r.device, r.seq})
}

// Card sends a frame to the access panel, which New must have been given.
func (r *Reporter) Card(frame wiegand.Frame) { r.cards.Put(frame) }

// Heartbeat sends the box's state, with the causes of its faults by part.
func (r *Reporter) Heartbeat(faults map[string]string) { r.status(heartbeat, faults) }

// Fault is a Heartbeat that goes to standard output and the record too.
func (r *Reporter) Fault(faults map[string]string) { r.status(fault, faults) }

func (r *Reporter) status(kind Kind, faults map[string]string) {
	r.send(&status{timestamp(time.Now()), kind, r.device, r.seq, r.model, r.Dropped(), faults})
}

func (r *Reporter) send(m message) {
	line, err := jsonLine(m)
	if err != nil {
		log.Printf("%s message: %v", m.kind(), err)
		return
	}
	for _, o := range r.outputs {
		o.put(m, line)
	}
}

// Dropped returns how many messages were lost, for each output that has lost any.
func (r *Reporter) Dropped() map[string]int {
	counts := map[string]int{}
	if r.overLimit > 0 {
		counts["limit"] = r.overLimit
	}
	for _, o := range r.outputs {
		if n := o.Dropped(); n > 0 {
			counts[o.name] = n
		}
	}
	return counts
}

// Check calls note with each output's name and its fault, or nil.
func (r *Reporter) Check(note func(part string, fault error)) {
	for _, o := range r.outputs {
		note(o.name, o.Fault())
	}
}

// Settle waits until the outputs that work have sent everything.
func (r *Reporter) Settle(ctx context.Context) {
	for _, o := range r.outputs {
		o.Settle(ctx)
	}
}

// Close stops the outputs.
func (r *Reporter) Close(ctx context.Context) {
	for _, o := range r.outputs {
		o.Close(ctx)
	}
}
