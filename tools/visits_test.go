//go:build rig

package main

import (
	"image"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"glimpse/model"
	"glimpse/model/face"
	"glimpse/tools/degrade"
	"glimpse/tools/gallery"
	"glimpse/tools/packing"
)

// A visit is a walk up to the camera. Every tenth stranger then loiters.
const walkFrames, loiterFrames = 30, 600

// TestStrangersVisits composes visits from the cropped faces of pie, feret and orl. In each of
// three draws, 120 of their people are enrolled and the others make 1,000 visits.
func TestStrangersVisits(t *testing.T) {
	const draws, enrolled, visits = 3, 120, 1000
	data := os.Getenv("GLIMPSE_DATA")
	if data == "" {
		t.Skip("GLIMPSE_DATA is not set")
	}
	packer := defaultPacker(t, "--cropped")
	photos, views := loadPeople(t, packer, data)
	people, random := slices.Sorted(maps.Keys(views)), rand.New(rand.NewPCG(1, 1))
	var walkers, loiterers, own, others []float64
	for range draws {
		random.Shuffle(len(people), func(i, j int) { people[i], people[j] = people[j], people[i] })
		names := slices.Sorted(slices.Values(people[:enrolled]))
		watcher, err := model.NewWatcher(packPeople(t, packer, names, photos), model.WatchOptions{Cropped: true})
		if err != nil {
			t.Fatal(err)
		}
		for i := range visits {
			stranger := views[people[enrolled+i%(len(people)-enrolled)]]
			if random.IntN(10) == 0 {
				_, rate := visit(watcher, stranger, -1, loiterFrames, random)
				loiterers = append(loiterers, rate)
			} else {
				_, rate := visit(watcher, stranger, -1, walkFrames, random)
				walkers = append(walkers, rate)
			}
		}
		for person, name := range names {
			unseen := slices.DeleteFunc(slices.Clone(views[name]), func(p packing.Photo) bool { return p.Role != gallery.Probe })
			right, wrong := visit(watcher, unseen, person, walkFrames, random)
			own, others = append(own, right), append(others, wrong)
		}
	}
	for _, rate := range []float64{0.01, 0.001} {
		named := func(rates []float64) int {
			return len(slices.DeleteFunc(slices.Clone(rates), func(r float64) bool { return r > rate }))
		}
		t.Logf("at a rate of %g: named %d of %d walking strangers and %d of %d loitering; of %d enrolled visits, named %d rightly and %d wrongly",
			rate, named(walkers), len(walkers), named(loiterers), len(loiterers), len(own), named(own), named(others))
		if float64(named(walkers)+named(loiterers)) > 2*rate*draws*visits || named(own) == 0 {
			t.Errorf("at a rate of %g: want at most twice that share of strangers named, and some of the enrolled", rate)
		}
	}
}

// loadPeople returns the photos to enrol, and every photo of each person.
func loadPeople(t *testing.T, packer *packing.Packer, data string) (enrol []packing.Photo, views map[string][]packing.Photo) {
	t.Helper()
	views = map[string][]packing.Photo{}
	for _, protocol := range []string{"pie", "feret", "orl"} {
		g, err := gallery.Read(filepath.Join(data, "protocols", protocol+".csv"))
		if err != nil {
			t.Fatal(err)
		}
		for _, photo := range packer.Load(g.Entries) {
			if photo.Err != nil {
				t.Fatal(photo.Err)
			}
			if views[photo.Person] = append(views[photo.Person], photo); photo.Role == gallery.Enrol {
				enrol = append(enrol, photo)
			}
		}
	}
	return enrol, views
}

// visit shows a face that grows from 10 pixels to 32 and then drifts in size, is never cropped
// quite the same, and changes to another of the photos about every eighth frame. It returns the
// strictest rates at which the visit got the person's name, and anyone else's.
func visit(watcher *model.Watcher, photos []packing.Photo, person, frames int, random *rand.Rand) (right, wrong float64) {
	const smallest, largest = 10, 32
	var sampler face.Sampler
	var frame image.Gray
	pixels, photo := make([]float32, largest*largest), &photos[random.IntN(len(photos))]
	right, wrong = 1, 1
	for i, side := 0, 0; i < frames; i++ {
		if side = min(max(side+random.IntN(3)-1, smallest), largest); i < walkFrames {
			side = smallest + (largest-smallest)*i/(walkFrames-1)
		}
		if random.IntN(8) == 0 {
			photo = &photos[random.IntN(len(photos))]
		}
		slip := func() float32 { return 0.015 * float32(random.NormFloat64()) }
		sampler.Sample(pixels, side, photo.Face.Picture, photo.Face.Frame().After(face.Affine{XX: 1, X0: slip(), YY: 1, Y0: slip()}).Zoomed(1+slip()))
		degrade.Camera{Noise: 0.01}.Shoot(degrade.Square(&frame, side), pixels, random)
		if seen := watcher.Watch(&frame).Sightings[0]; seen.Nearest == person {
			right = min(right, seen.FalseAccept)
		} else {
			wrong = min(wrong, seen.FalseAccept)
		}
	}
	watcher.Flush()
	return right, wrong
}
