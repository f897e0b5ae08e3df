package box

import (
	"context"
	"fmt"
	"image"
	"os"
	"syscall"
	"time"

	"glimpse/device/wiegand"
	"glimpse/firmware/settings"
	"glimpse/model"
	"glimpse/model/face"
	"glimpse/model/finder"
)

// Eyes is a model at work on frames.
type Eyes struct {
	Model *model.Model

	watcher *model.Watcher // Nil when each frame is a cropped face, and a visit of its own.
	namer   *model.Namer
	picture face.Face
	single  [1]model.Sighting
}

// SearchOptions returns where and how the settings have faces looked for.
func SearchOptions(s *settings.Settings) finder.Options {
	return finder.Options{MinSize: s.Faces.MinWidth, MaxSize: s.Faces.MaxWidth, Cores: s.Cores}
}

// LoadEyes reads the settings' model, and refuses one that does not suit them.
func LoadEyes(s *settings.Settings) (*Eyes, error) {
	m, err := model.Load(s.Model)
	if err != nil {
		return nil, err
	}
	e := &Eyes{Model: m}
	if s.Faces.Cropped {
		e.namer = m.NewNamer()
	} else if e.watcher, err = model.NewWatcher(m, model.WatchOptions{Search: SearchOptions(s)}); err != nil {
		return nil, fmt.Errorf("model %s: %w", s.Model, err)
	}
	for i := 0; s.Wiegand.D0 != "" && i < len(m.People); i++ {
		if _, err := cardFrame(&s.Wiegand, &m.People[i]); err != nil {
			return nil, fmt.Errorf("model %s: person %d: %w", s.Model, m.People[i].ID, err)
		}
	}
	return e, nil
}

func cardFrame(w *settings.Wiegand, p *model.Person) (wiegand.Frame, error) {
	return wiegand.Encode(w.Bits, uint64(w.Facility), p.Card)
}

// Look takes the next frame. The scene is valid until the next call.
func (e *Eyes) Look(frame *image.Gray) model.Scene {
	if e.watcher != nil {
		return e.watcher.Watch(frame)
	}
	e.picture = face.Cropped(frame)
	verdict := e.namer.Name(&e.picture)
	e.single[0] = model.Sighting{Track: e.single[0].Track + 1, Box: e.picture.Box, Verdict: verdict, FalseAccept: 1 - verdict.Score()}
	return model.Scene{Sightings: e.single[:], Events: e.single[:]}
}

// flush ends every visit, and returns the events that were still to come.
func (e *Eyes) flush() []model.Sighting {
	if e.watcher == nil {
		return nil
	}
	return e.watcher.Flush()
}

// reload is the outcome of reading the model again.
type reload struct {
	eyes *Eyes
	err  error
}

// followModel reads the model again when asked, or when its file differs from loaded and has
// stopped changing. It goes by the path each time, which may be a link that is switched.
func followModel(ctx context.Context, s *settings.Settings, loaded os.FileInfo, asked <-chan os.Signal, reloads chan<- reload) {
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for seen := loaded; ; {
		forced := false
		select {
		case <-ctx.Done():
			return
		case <-asked:
			forced = true
		case <-ticker.C:
		}
		before := seen
		seen, _ = os.Stat(s.Model) // Loading will say why it is missing.
		if !forced && (sameFile(seen, loaded) || !sameFile(seen, before)) {
			continue
		}
		loaded = seen
		eyes, err := LoadEyes(s)
		select {
		case reloads <- reload{eyes, err}:
		case <-ctx.Done():
		}
	}
}

func sameFile(a, b os.FileInfo) bool {
	if a == nil || b == nil {
		return a == b
	}
	// The time of the last change moves with the contents, the owner and the permissions, and cannot be set.
	changed := func(info os.FileInfo) syscall.Timespec { return info.Sys().(*syscall.Stat_t).Ctim }
	return os.SameFile(a, b) && a.Size() == b.Size() && changed(a) == changed(b)
}
