// Package measure packs galleries, shows them probes, and reports how well they were named.
package measure

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"glimpse/model"
	"glimpse/model/face"
	"glimpse/tools/gallery"
	"glimpse/tools/packing"
)

// Options say what to measure.
type Options struct {
	// Draws is how often a random choice is repeated: of probes, where the gallery names none, and of the people to enrol.
	Draws int
	Seed  uint64
	// Enrol is how many people to enrol, the rest being strangers. With 0, everyone is a stranger in one of three folds.
	Enrol int
	// ClosedSet leaves out the folds, and with them every figure about strangers.
	ClosedSet bool
	// ProbeSizes are the sides to which cropped probes are averaged down. With none, they stay as they are.
	ProbeSizes []int
	// Conditions are simulated on copies of the probes.
	Conditions []string
	// Boxes are the true boxes of uncropped probes, by absolute path.
	Boxes map[string]face.Box
	// Clip, if set, is shown to each model that has strangers.
	Clip *Clip
	// Fault is told of each picture that cannot be used.
	Fault func(error)
}

// Trial is one probe shown to one model.
type Trial struct {
	Source string `json:"source"`
	Person string `json:"person"`
	Variant
	// Pack counts the models from 0.
	Pack     int  `json:"pack"`
	Enrolled bool `json:"enrolled"`
	// Name is set if the model's own threshold gave one. Nearest is unset if no face was found.
	Name     *string      `json:"name"`
	Nearest  *string      `json:"nearest"`
	Score    float64      `json:"score"`
	Evidence float32      `json:"evidence"`
	Reason   model.Reason `json:"reason,omitempty"`

	round   *round
	took    time.Duration
	picture *pictureQuality
}

func (t *Trial) right() bool { return t.Nearest != nil && *t.Nearest == t.Person }

// Run measures a packer on a gallery's entries.
func Run(packer *packing.Packer, entries []gallery.Entry, options Options) (*Report, error) {
	s, err := load(packer, entries, options)
	if err != nil {
		return nil, err
	}
	rounds, err := s.plan()
	if err != nil {
		return nil, err
	}
	report := &Report{FalseAccept: packer.FalseAccept, Packs: len(rounds), Groups: []Group{}, Trials: []Trial{}}
	for i := range rounds {
		r := &rounds[i]
		start := time.Now()
		packed, err := s.pack(r)
		if err != nil {
			return nil, fmt.Errorf("packing %d of the people: %w", len(r.names), err)
		}
		if i == 0 {
			report.Method, report.People = packed.Model.Recogniser.Method(), len(r.names)
			report.PackSeconds, report.ModelBytes = time.Since(start).Seconds(), len(packed.File)
		}
		report.Trials = append(report.Trials, s.probe(r, packed.Model)...)
		if s.Clip != nil && (r.open || s.ClosedSet) {
			if err := report.watch(s.Clip, r, packed.Model); err != nil {
				return nil, err
			}
		}
	}
	report.summarise(s.probes)
	return report, nil
}

// study holds every face of a run, cut out once.
type study struct {
	Options
	packer *packing.Packer
	// photos can be enrolled or trained on.
	photos []packing.Photo
	probes []probe
	// drawn is true if the probes are the photos, of which each draw holds some back.
	drawn bool
}

func load(packer *packing.Packer, entries []gallery.Entry, options Options) (*study, error) {
	s := &study{Options: options, packer: packer}
	others := withRole(entries, gallery.Enrol, gallery.Train)
	probes := withRole(entries, gallery.Probe)
	if s.drawn = len(probes) == 0 && s.Clip == nil; s.drawn {
		probes = withRole(entries, gallery.Enrol)
	}
	s.photos = packer.Load(others)
	for _, photo := range s.photos {
		s.Fault(photo.Err)
	}
	if _, err := packing.Gather(gallery.People(entries), s.photos); err != nil {
		return nil, err
	}
	if err := s.checkBoxes(probes); err != nil {
		return nil, err
	}
	s.loadProbes(probes)
	if len(s.probes) == 0 && s.Clip == nil {
		return nil, errors.New("no probe could be read")
	}
	return s, nil
}

func withRole(entries []gallery.Entry, roles ...gallery.Role) []gallery.Entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e gallery.Entry) bool { return !slices.Contains(roles, e.Role) })
}

func (s *study) pack(r *round) (*packing.Packed, error) {
	// A stranger's photos must not reach the model, not even for training.
	photos := slices.DeleteFunc(slices.Clone(s.photos), func(p packing.Photo) bool { return r.heldBack[p.Path] || r.strangers[p.Person] })
	set, err := packing.Gather(r.names, photos)
	if err != nil {
		return nil, err
	}
	people := make([]model.Person, len(r.names))
	for i, name := range r.names {
		people[i] = model.Person{Name: name, ID: uint32(i + 1)}
	}
	return s.packer.Pack(set, people)
}

func (s *study) probe(r *round, m *model.Model) []Trial {
	probes := slices.DeleteFunc(slices.Clone(s.probes), func(p probe) bool { return s.drawn && !r.heldBack[p.Path] })
	trials := make([]Trial, len(probes))
	s.packer.Each("naming probes", len(probes), func() func(int) {
		namer, enhance := m.NewNamer(), s.enhancer(r, m)
		return func(i int) {
			p, t := &probes[i], &trials[i]
			*t = Trial{Source: p.Path, Person: p.Person, Variant: p.variant, Pack: r.number, Enrolled: !r.strangers[p.Person], round: r}
			if p.face.Picture == nil {
				t.Reason = "no face"
				return
			}
			start := time.Now()
			verdict := namer.Name(&p.face)
			t.took = time.Since(start)
			t.Nearest, t.Score, t.Evidence, t.Reason = &m.People[verdict.Nearest].Name, verdict.Score(), verdict.Evidence, verdict.Reason
			if verdict.Named() {
				t.Name = t.Nearest
			}
			t.picture = enhance(p)
		}
	})
	return trials
}
