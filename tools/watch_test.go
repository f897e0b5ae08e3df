package main

import (
	"image"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/spf13/pflag"

	"glimpse/kernels/alloctest"
	"glimpse/model"
	"glimpse/model/face"
	"glimpse/model/finder"
	"glimpse/tools/gallery"
	"glimpse/tools/madeup"
	"glimpse/tools/packing"
)

// defaultPacker packs as the pack command would with these flags.
func defaultPacker(tb testing.TB, arguments ...string) *packing.Packer {
	tb.Helper()
	var options packOptions
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	options.register(flags)
	if err := flags.Parse(arguments); err != nil {
		tb.Fatal(err)
	}
	packer, err := options.packer()
	if err != nil {
		tb.Fatal(err)
	}
	packer.Progress = nil
	return packer
}

func packPeople(tb testing.TB, packer *packing.Packer, names []string, photos []packing.Photo) *model.Model {
	tb.Helper()
	set, err := packing.Gather(names, photos)
	if err != nil {
		tb.Fatal(err)
	}
	people := make([]model.Person, len(names))
	for i, name := range names {
		people[i] = model.Person{Name: name, ID: uint32(i + 1)}
	}
	packed, err := packer.Pack(set, people)
	if err != nil {
		tb.Fatal(err)
	}
	return packed.Model
}

func packFolder(tb testing.TB, path string) *model.Model {
	tb.Helper()
	g, err := gallery.Read(path)
	if err != nil {
		tb.Fatal(err)
	}
	packer := defaultPacker(tb)
	return packPeople(tb, packer, gallery.People(g.Entries), packer.Load(g.Entries))
}

func packMadeUp(tb testing.TB, people, photos int) *model.Model {
	tb.Helper()
	dir := tb.TempDir()
	if err := madeup.WriteGallery(dir, people, photos); err != nil {
		tb.Fatal(err)
	}
	return packFolder(tb, dir)
}

func newWatcher(tb testing.TB, m *model.Model) *model.Watcher {
	tb.Helper()
	w, err := model.NewWatcher(m, model.WatchOptions{})
	if err != nil {
		tb.Fatal(err)
	}
	return w
}

// eventNames gives a stranger's event an empty name.
func eventNames(m *model.Model, events []model.Sighting) []string {
	names := make([]string, len(events))
	for i, e := range events {
		if e.Named() {
			names[i] = m.People[e.Nearest].Name
		}
	}
	return names
}

// TestWatchingTwoPeopleCross runs the shipped finder and recogniser on whole frames.
func TestWatchingTwoPeopleCross(t *testing.T) {
	m := packMadeUp(t, 6, 3)
	watcher, hall, random := newWatcher(t, m), madeup.Hall(320, 240), rand.New(rand.NewPCG(1, 1))
	heads := []*madeup.Head{madeup.Person(1), madeup.Person(12)}
	var frames []*image.Gray
	var events []string
	for step := range 45 {
		x := float32(50 + 5*step)
		known, stranger := madeup.Stance{Centre: face.Point{X: x, Y: 120}, Width: 28}, madeup.Stance{Centre: face.Point{X: 320 - x, Y: 124}, Width: 30}
		frames = append(frames, madeup.Frame(hall, heads, []madeup.Stance{known, stranger}, random))
		scene := watcher.Watch(frames[step])
		events = append(events, eventNames(m, scene.Events)...)
		for _, s := range scene.Sightings {
			if s.Named() && !known.Box().Contains(s.Box.Centre()) {
				t.Errorf("frame %d: the face at %v has a name, but the known one is at %v", step, s.Box, known.Box())
			}
		}
	}
	events = append(events, eventNames(m, watcher.Flush())...)
	if want := []string{madeup.Name(1), ""}; !slices.Equal(events, want) {
		t.Errorf("the events are %q, want %q", events, want)
	}
	again := func() {
		for _, frame := range frames {
			watcher.Watch(frame)
		}
	}
	if n := alloctest.PerRun(2, again); n > 0 {
		t.Errorf("%g allocations in %d frames", n, len(frames))
	}
}

func TestCoresChangeNoSighting(t *testing.T) {
	m, hall, random := packMadeUp(t, 3, 2), madeup.Hall(320, 240), rand.New(rand.NewPCG(1, 1))
	alone := newWatcher(t, m)
	helped, err := model.NewWatcher(m, model.WatchOptions{Search: finder.Options{Cores: 4}})
	if err != nil {
		t.Fatal(err)
	}
	heads, stances := make([]*madeup.Head, 8), make([]madeup.Stance, 8)
	for step := range 10 {
		for i := range heads {
			heads[i] = madeup.Person(i)
			stances[i] = madeup.Stance{Centre: face.Point{X: float32(40 + 70*(i%4) + 2*step), Y: float32(60 + 100*(i/4))}, Width: 26}
		}
		frame := madeup.Frame(hall, heads, stances, random)
		if want, got := alone.Watch(frame).Sightings, helped.Watch(frame).Sightings; len(want) != len(heads) || !slices.Equal(got, want) {
			t.Fatalf("frame %d: one core saw %v, and several %v", step, want, got)
		}
	}
}

// BenchmarkFrame takes frames of 320×240 with one face, among 100 people.
func BenchmarkFrame(b *testing.B) {
	m, hall, head := packMadeUp(b, 100, 1), madeup.Hall(320, 240), madeup.Person(0)
	walk, standing, random := madeup.Walk(hall, head, 30, 1), make([]*image.Gray, 8), rand.New(rand.NewPCG(1, 1))
	for i := range standing {
		standing[i] = madeup.Frame(hall, []*madeup.Head{head}, []madeup.Stance{{Centre: face.Point{X: 160, Y: 120}, Width: 24}}, random)
	}
	each := func(name string, frames []*image.Gray, do func(*image.Gray)) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				do(frames[i%len(frames)])
			}
		})
	}
	searcher, namer, watcher := m.Finder.NewSearcher(finder.Options{}), m.NewNamer(), newWatcher(b, m)
	each("searched", walk, func(frame *image.Gray) {
		faces := searcher.Find(frame)
		for i := range faces {
			namer.Name(&faces[i].Face)
		}
	})
	each("walking", walk, func(frame *image.Gray) { watcher.Watch(frame) })
	each("still", standing, func(frame *image.Gray) { watcher.Watch(frame) })
}
