package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"
)

// Kind says what a message is about. Home Assistant wants it as event_type.
type Kind string

// The kinds of Event, and of status.
const (
	Known    Kind = "known"
	Stranger Kind = "stranger"
	Unlock   Kind = "unlock"

	heartbeat Kind = "heartbeat"
	fault     Kind = "fault"
)

// Event is something that happened at the door.
type Event struct {
	Frame  int     `json:"frame"`
	Track  int     `json:"track"`
	Name   *string `json:"name"`
	ID     *uint32 `json:"id"`
	Score  float64 `json:"score"`
	Reason string  `json:"reason,omitempty"`
	Source string  `json:"source,omitempty"`
	Kind   Kind    `json:"event_type"`
}

type numberedEvent struct {
	Time timestamp `json:"time"`
	Event
	Device string `json:"device"`
	Seq    uint64 `json:"seq"`
}

type status struct {
	Time    timestamp         `json:"time"`
	Kind    Kind              `json:"event_type"`
	Device  string            `json:"device"`
	LastSeq uint64            `json:"last_seq"`
	Model   string            `json:"model"`
	Dropped map[string]int    `json:"dropped"`
	Faults  map[string]string `json:"faults"`
}

type timestamp time.Time

func (t timestamp) MarshalText() ([]byte, error) {
	return time.Time(t).UTC().AppendFormat(nil, "2006-01-02T15:04:05.000Z"), nil
}

// message is an event or a status.
type message interface {
	kind() Kind
	// fields are the parts of its short line.
	fields() []string
}

func (e *numberedEvent) kind() Kind { return e.Kind }

func (e *numberedEvent) fields() []string {
	var id, name string
	if e.Name != nil {
		id, name = fmt.Sprint(*e.ID), *e.Name
	}
	return []string{string(e.Kind), fmt.Sprint(e.Seq), id, fmt.Sprint(int(e.Score * 1000)), name}
}

func (s *status) kind() Kind { return s.Kind }

func (s *status) fields() []string {
	faulty := strings.Join(slices.Sorted(maps.Keys(s.Faults)), " ")
	return []string{string(s.Kind), fmt.Sprint(s.LastSeq), fmt.Sprintf("%.8s", s.Model), fmt.Sprint(s.Dropped[serialOutput]), faulty}
}

func jsonLine(m message) ([]byte, error) {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(m)
	return line.Bytes(), err
}

// shortLine frames fields as NMEA 0183 does, for which microcontrollers have parsers.
func shortLine(fields []string) []byte {
	line := []byte{'$'}
	for i, field := range fields {
		if i > 0 {
			line = append(line, ',')
		}
		for _, b := range []byte(field) {
			if b < ' ' || b == unicode.MaxASCII || strings.IndexByte("$,*%", b) >= 0 {
				line = fmt.Appendf(line, "%%%02X", b)
			} else {
				line = append(line, b)
			}
		}
	}
	var checksum byte
	for _, b := range line[1:] {
		checksum ^= b
	}
	return fmt.Appendf(line, "*%02X\r\n", checksum)
}
