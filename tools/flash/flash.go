// Package flash puts glimpse, a model, settings and the service onto cards and running boxes, as one set.
package flash

import (
	"archive/tar"
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	_ "embed" // For the box's files.
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"glimpse/device/wiegand"
	"glimpse/firmware/settings"
	"glimpse/model"
)

var (
	//go:embed box/glimpse.service
	unit []byte
	//go:embed box/60-glimpse.rules
	deviceRules []byte
)

// A Job says what to install.
type Job struct {
	Model   string
	Release string // The folder with glimpse for each architecture.
	// Settings is the file for boxes that have none, or for all with ReplaceSettings. Empty means the example.
	Settings        string
	ReplaceSettings bool
	DryRun          bool
	// Results gets a line for each box that is done, and Faults one for each that is not.
	Results, Faults io.Writer
}

// A file is one of a set.
type file struct {
	name string
	mode int64
	data []byte
}

// A plan is a checked set for one box.
type plan struct {
	box     Box
	files   []file
	summary string
}

// A cargo is what a job brings to every box.
type cargo struct {
	model                   *model.Model
	modelFile, settingsFile []byte
}

// Run checks the job and every box before it writes to any. A box that fails does not stop the others.
func (j Job) Run(ctx context.Context, boxes []Box) (err error) {
	c := cargo{settingsFile: settings.Example}
	if c.model, err = model.Load(j.Model); err != nil {
		return err
	}
	if c.modelFile, err = os.ReadFile(j.Model); err != nil {
		return err
	}
	if j.Settings != "" {
		if c.settingsFile, err = os.ReadFile(j.Settings); err != nil {
			return err
		}
		if _, err := settings.Parse(j.Settings, c.settingsFile); err != nil {
			return err
		}
	}
	return j.deliver(ctx, boxes, c)
}

func (j Job) deliver(ctx context.Context, boxes []Box, c cargo) error {
	var plans []plan
	var stale []string
	fail := func(box Box, err error) {
		_, _ = fmt.Fprintf(j.Faults, "%v: %v\n", box, err)
		stale = append(stale, box.String())
	}
	for _, box := range boxes {
		if p, err := j.plan(ctx, box, c); err != nil {
			fail(box, err)
		} else {
			plans = append(plans, p)
		}
	}
	for _, p := range plans {
		if j.DryRun {
			_, _ = fmt.Fprintf(j.Results, "%v: would install %s\n", p.box, p.summary)
		} else if err := p.install(ctx); err != nil {
			fail(p.box, err)
		} else {
			_, _ = fmt.Fprintf(j.Results, "%v: installed %s\n", p.box, p.summary)
		}
	}
	if len(stale) > 0 {
		return fmt.Errorf("left stale: %s", strings.Join(stale, ", "))
	}
	return nil
}

func (j Job) plan(ctx context.Context, box Box, c cargo) (plan, error) {
	found, err := box.survey(ctx)
	if err != nil {
		return plan{}, err
	}
	program, source, err := findProgram(j.Release, found.machine)
	if err != nil {
		return plan{}, err
	}
	files := []file{{"glimpse", 0o755, program}, {"site.glm", 0o600, c.modelFile}, {"glimpse.service", 0o644, unit}, {"60-glimpse.rules", 0o644, deviceRules}}
	whose, text := "the box's own settings", found.settings
	if !found.hasSettings || j.ReplaceSettings {
		whose, text = cmp.Or(j.Settings, "the example settings"), c.settingsFile
		files = append(files, file{"glimpse.toml", 0o600, c.settingsFile})
	}
	s, err := settings.Parse(whose, text)
	if err != nil {
		return plan{}, err
	}
	if err := checkTogether(&s, c.model); err != nil {
		return plan{}, fmt.Errorf("%s: %w", whose, err)
	}
	const slack = 1 << 20 // For the small files, and folders.
	if needed := int64(len(program) + len(c.modelFile) + slack); found.freeBytes < needed {
		return plan{}, fmt.Errorf("the disk is full: %d kB are needed and %d are free", needed>>10, found.freeBytes>>10)
	}
	summary := fmt.Sprintf("%s (%s), model %.12s of %d people, and %s", source, architectures[found.machine], c.model.Hash, len(c.model.People), whose)
	return plan{box, files, summary}, nil
}

// checkTogether refuses what glimpse would refuse as it starts, since a card has no trial.
func checkTogether(s *settings.Settings, m *model.Model) error {
	if m.Finder == nil && !s.Faces.Cropped {
		return errors.New("they need a model that finds faces: pack without --cropped, or set faces.cropped")
	}
	for i := 0; s.Wiegand.D0 != "" && i < len(m.People); i++ {
		if _, err := wiegand.Encode(s.Wiegand.Bits, uint64(s.Wiegand.Facility), m.People[i].Card); err != nil {
			return fmt.Errorf("%s: %w", m.People[i].Name, err)
		}
	}
	return nil
}

func (p plan) install(ctx context.Context) error {
	var sums, archive bytes.Buffer
	for _, f := range p.files {
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(f.data), f.name)
	}
	w := tar.NewWriter(&archive)
	for _, f := range append(p.files, file{"SHA256SUMS", 0o600, sums.Bytes()}) {
		if err := w.WriteHeader(&tar.Header{Name: f.name, Mode: f.mode, Size: int64(len(f.data))}); err != nil {
			return err
		}
		if _, err := w.Write(f.data); err != nil {
			return err
		}
	}
	if err := w.Close(); err != nil {
		return err
	}
	_, err := p.box.run(ctx, "install", archive.Bytes())
	return err
}
