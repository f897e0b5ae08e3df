package measure

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"time"

	"glimpse/device/camera"
	"glimpse/model"
	"glimpse/tools/gallery"
)

// Clip is a recording, and who is in it when.
type Clip struct {
	path string
	// visits are in the order of their first frames.
	visits []visit
}

type visit struct {
	first, last int
	person      string
}

// ReadClip reads the list of a clip's visits. Anyone in it who is not in the gallery is a stranger.
func ReadClip(path, visitsPath string, g *gallery.Gallery) (*Clip, error) {
	if info, err := os.Stat(path); err != nil {
		return nil, fmt.Errorf("clip: %w", err)
	} else if !info.IsDir() && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("clip %s is not a recording", path)
	}
	visits, err := readVisits(visitsPath, g)
	if err != nil {
		return nil, fmt.Errorf("visits %s: %w", visitsPath, err)
	}
	return &Clip{path, visits}, nil
}

func readVisits(path string, g *gallery.Gallery) ([]visit, error) {
	table, err := gallery.ReadTable(path, "first_frame", "last_frame", "person")
	if err != nil {
		return nil, err
	}
	var visits []visit
	for _, row := range table.Rows {
		first, err := row.Whole("first_frame", 0, math.MaxInt32)
		if err != nil {
			return nil, err
		}
		last, err := row.Whole("last_frame", first, math.MaxInt32)
		if err != nil {
			return nil, err
		}
		visits = append(visits, visit{int(first), int(last), g.Spelling(row.Text("person"))})
	}
	slices.SortStableFunc(visits, func(a, b visit) int { return a.first - b.first })
	return visits, nil
}

// ClipReport counts visits, over all the models that watched the clip.
type ClipReport struct {
	Enrolled int `json:"enrolled_visits"`
	// Named counts the enrolled visits that got their own name.
	Named          int `json:"named"`
	Strangers      int `json:"strangers_visits"`
	StrangersNamed int `json:"strangers_named"`
	// WrongNames counts events with the name of someone who was not there.
	WrongNames  int     `json:"wrong_names"`
	Missed      int     `json:"visits_without_event"`
	ExtraEvents int     `json:"extra_events"`
	Frames      int     `json:"frames"`
	Seconds     float64 `json:"seconds"`
}

// An event has no name if it reports a stranger.
type event struct {
	frame int
	name  string
}

func (r *Report) watch(clip *Clip, round *round, m *model.Model) error {
	start := time.Now()
	events, frames, err := clip.events(m)
	if err != nil {
		return fmt.Errorf("clip: %w", err)
	}
	if r.Clip == nil {
		r.Clip = new(ClipReport)
	}
	r.Clip.Frames, r.Clip.Seconds = r.Clip.Frames+frames, r.Clip.Seconds+time.Since(start).Seconds()
	r.Clip.count(clip.visits, events, round.names)
	return nil
}

func (c *Clip) events(m *model.Model) (events []event, frames int, err error) {
	watcher, err := model.NewWatcher(m, model.WatchOptions{Cropped: m.Finder == nil})
	if err != nil {
		return nil, 0, err
	}
	source, err := camera.Open(camera.Config{Source: c.path})
	if err != nil {
		return nil, 0, err
	}
	defer source.Close()
	note := func(sightings []model.Sighting) {
		for _, s := range sightings {
			e := event{frame: frames - 1}
			if s.Named() {
				e.name = m.People[s.Nearest].Name
			}
			events = append(events, e)
		}
	}
	for {
		frame, err := source.Next(context.Background())
		var torn *camera.BadFrameError
		switch {
		case errors.Is(err, io.EOF):
			note(watcher.Flush())
			return events, frames, nil
		case errors.As(err, &torn):
		case err != nil:
			return nil, 0, err
		default:
			frames = frame.Number + 1
			note(watcher.Watch(frame.Image).Events)
		}
	}
}

func (c *ClipReport) count(visits []visit, events []event, enrolled []string) {
	names := make([][]string, len(visits))
	for _, e := range events {
		owner := owner(visits, names, e)
		if owner < 0 || len(names[owner]) > 0 {
			c.ExtraEvents++
		}
		if e.name != "" && (owner < 0 || e.name != visits[owner].person) {
			c.WrongNames++
		}
		if owner >= 0 {
			names[owner] = append(names[owner], e.name)
		}
	}
	for i, v := range visits {
		if len(names[i]) == 0 {
			c.Missed++
		}
		if slices.Contains(enrolled, v.person) {
			c.Enrolled++
			if slices.Contains(names[i], v.person) {
				c.Named++
			}
		} else {
			c.Strangers++
			if slices.ContainsFunc(names[i], func(name string) bool { return name != "" }) {
				c.StrangersNamed++
			}
		}
	}
}

// owner returns the visit that an event belongs to, or -1. names holds each visit's events so far.
func owner(visits []visit, names [][]string, e event) int {
	// A stranger is reported a little after leaving, by when the next visit may have begun.
	const lateFrames = 50
	latest, waiting := -1, -1
	for i, v := range visits {
		if v.first > e.frame {
			break
		}
		if e.name != "" && e.name == v.person && e.frame <= v.last {
			return i
		}
		if latest < 0 || min(v.last, e.frame) >= min(visits[latest].last, e.frame) {
			latest = i
		}
		if e.name == "" && waiting < 0 && len(names[i]) == 0 && e.frame <= v.last+lateFrames {
			waiting = i
		}
	}
	if waiting >= 0 {
		return waiting
	}
	return latest
}
