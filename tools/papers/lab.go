package main

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"glimpse/model"
	"glimpse/tools/fit"
	"glimpse/tools/gallery"
	"glimpse/tools/measure"
	"glimpse/tools/packing"
)

// table prints each row as soon as it is known.
type table struct{ out io.Writer }

func (t *table) row(label string, cells ...string) {
	fmt.Fprintf(t.out, "| %s | %s |\n", label, strings.Join(cells, " | "))
}

func (t *table) header(label string, cells ...string) {
	t.row(label, cells...)
	fmt.Fprintln(t.out, "|"+strings.Repeat("---|", 1+len(cells)))
}

// method is the parameters of either paper's method.
type method interface {
	Fit(*fit.Set, fit.Options) (fit.Result, error)
}

// trial is one measurement. Several tables share some.
type trial struct {
	protocol string
	method   method
	size     int
}

// lab measures methods on a folder of protocols.
type lab struct {
	folder string
	done   map[trial][]measure.Group
}

func newLab(folder string) *lab { return &lab{folder, map[trial][]measure.Group{}} }

func (l *lab) entries(protocol string) ([]gallery.Entry, error) {
	g, err := gallery.Read(filepath.Join(l.folder, protocol+".csv"))
	if err != nil {
		return nil, err
	}
	return g.Entries, nil
}

func (l *lab) measure(t trial) ([]measure.Group, error) {
	if groups, done := l.done[t]; done {
		return groups, nil
	}
	entries, err := l.entries(t.protocol)
	if err != nil {
		return nil, err
	}
	l.done[t], err = measureEntries(entries, t.method, t.size)
	return l.done[t], err
}

func newPacker(m method, size int) *packing.Packer {
	return &packing.Packer{Options: fit.Options{Size: size}, Method: m.Fit, FalseAccept: model.DefaultFalseAccept}
}

// measureEntries returns the groups in the order of their names. One unreadable picture is an error.
func measureEntries(entries []gallery.Entry, m method, size int) ([]measure.Group, error) {
	var fault error
	report, err := measure.Run(newPacker(m, size), entries, measure.Options{
		Draws: 1, ClosedSet: true, ProbeSizes: []int{size}, Fault: func(err error) { fault = cmp.Or(fault, err) },
	})
	if err := cmp.Or(fault, err); err != nil {
		return nil, err
	}
	slices.SortFunc(report.Groups, func(a, b measure.Group) int { return cmp.Compare(a.Group, b.Group) })
	return report.Groups, nil
}

// pack returns a protocol's model, and its probes.
func (l *lab) pack(protocol string, m method, size int) (*model.Model, []packing.Photo, error) {
	entries, err := l.entries(protocol)
	if err != nil {
		return nil, nil, err
	}
	packer, names := newPacker(m, size), gallery.People(entries)
	photos := packer.Load(entries)
	for _, photo := range photos {
		if photo.Err != nil {
			return nil, nil, photo.Err
		}
	}
	set, err := packing.Gather(names, photos)
	if err != nil {
		return nil, nil, err
	}
	people := make([]model.Person, len(names))
	for i, name := range names {
		people[i] = model.Person{Name: name, ID: uint32(i + 1)}
	}
	packed, err := packer.Pack(set, people)
	if err != nil {
		return nil, nil, err
	}
	return packed.Model, slices.DeleteFunc(photos, func(p packing.Photo) bool { return p.Role != gallery.Probe }), nil
}

func figure(v *float64, decimals int) string {
	if v == nil {
		return "–"
	}
	return fmt.Sprintf("%.*f", decimals, *v)
}

func rankOnes(groups []measure.Group) (cells []string) {
	for _, g := range groups {
		cells = append(cells, figure(g.Rank1, 1))
	}
	return cells
}
