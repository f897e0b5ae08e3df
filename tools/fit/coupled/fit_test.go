package coupled

import (
	"bytes"
	"fmt"
	"image"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"glimpse/kernels/alloctest"
	"glimpse/model"
	"glimpse/model/face"
	"glimpse/tools/fit"
	"glimpse/tools/madeup"
	"glimpse/tools/weights"
)

func crop(person int, seed uint64, side int) face.Face {
	return face.Cropped(madeup.Person(person).Crop(seed, side))
}

func enrol(people, photos int) *fit.Set {
	set := &fit.Set{}
	for person := range people {
		set.Names = append(set.Names, fmt.Sprint("p", person))
		head := madeup.Person(person)
		for n := range photos {
			f := face.Cropped(head.Crop(uint64(n), 32))
			set.Gallery = append(set.Gallery, fit.Photo{Face: f, Person: person, Path: fmt.Sprintf("p%d/%d", person, n)})
		}
	}
	return set
}

// pack returns the model as a box would read it.
func pack(t testing.TB, set *fit.Set, size int) (m *model.Model, notes string) {
	t.Helper()
	tower, err := weights.Tower()
	if err != nil {
		t.Fatal(err)
	}
	result, err := Parts{}.Fit(tower, set, fit.Options{Size: size})
	if err != nil {
		t.Fatal(err)
	}
	m = &model.Model{FalseAccept: model.DefaultFalseAccept, Recogniser: result.Recogniser}
	for i, name := range set.Names {
		m.People = append(m.People, model.Person{Name: name, ID: uint32(i + 1)})
	}
	if m, err = model.Decode(m.Encode()); err != nil {
		t.Fatal(err)
	}
	return m, strings.Join(result.Notes, "\n")
}

func TestTheEnrolledAreNamedAndNobodyElse(t *testing.T) {
	for _, people := range []int{1, 8} {
		m, _ := pack(t, enrol(people, 4), 12)
		namer := m.NewNamer()
		const tries, strangers = 5, 60
		right, wrong := 0, 0
		for n := range people*tries + strangers {
			person := n / tries
			if person >= people {
				person = 100 + n
			}
			f := crop(person, uint64(50+n), 16)
			if v := namer.Name(&f); v.Named() && v.Nearest == person {
				right++
			} else if v.Named() {
				wrong++
			}
		}
		if right < people*tries*3/5 || wrong > 2 {
			t.Errorf("%d people: %d of %d named, and %d wrong names", people, right, people*tries, wrong)
		}
		checkNonFaces(t, namer)
		f := crop(0, 9, 16)
		if allocations := alloctest.PerRun(5, func() { namer.Name(&f) }); allocations > 0 {
			t.Errorf("%d people: naming allocates %v times", people, allocations)
		}
	}
}

func checkNonFaces(t *testing.T, namer *model.Namer) {
	t.Helper()
	random, hall := rand.New(rand.NewPCG(1, 1)), madeup.Hall(160, 120)
	for n := range 200 {
		noise := face.Cropped(image.NewGray(image.Rect(0, 0, 8+n%20, 8+n%20)))
		for i := range noise.Picture.Pix {
			noise.Picture.Pix[i] = uint8(random.IntN(1 + n))
		}
		room := face.Face{Picture: hall, Box: face.Box{X: float32(random.IntN(130)), Y: float32(random.IntN(90)), W: 24, H: 24}}
		if v := namer.Name(&noise); v.Named() || n == 0 && v.Reason != model.TooPoor {
			t.Errorf("noise up to %d: %+v", n, v)
		}
		if v := namer.Name(&room); v.Named() {
			t.Errorf("the room at %v: %+v", room.Box, v)
		}
	}
}

func TestTheGalleryIsReviewed(t *testing.T) {
	set := enrol(7, 5)
	set.Names = append(set.Names, "twin")
	for n := range 5 {
		set.Gallery = append(set.Gallery, fit.Photo{Face: crop(0, uint64(20+n), 32), Person: 7})
	}
	set.Gallery = append(set.Gallery,
		fit.Photo{Face: crop(2, 30, 32), Person: 1, Path: "misfiled.jpg"},
		fit.Photo{Face: face.Cropped(image.NewGray(image.Rect(0, 0, 32, 32))), Person: 3, Path: "black.jpg"})
	m, notes := pack(t, set, 11)
	for _, want := range []string{"p0 and twin cannot be told apart", "misfiled.jpg looks more like p2 than p1", "black.jpg does not look like a face"} {
		if !strings.Contains(notes, want) {
			t.Errorf("no %q in:\n%s", want, notes)
		}
	}
	for _, photo := range slices.Concat(set.Gallery[:5], set.Gallery[35:40]) {
		if v := m.NewNamer().Name(&photo.Face); v.Named() {
			t.Errorf("one of two who cannot be told apart got %+v", v)
		}
	}
}

func TestAPersonWithNoUsablePhotoIsAnError(t *testing.T) {
	tower, err := weights.Tower()
	if err != nil {
		t.Fatal(err)
	}
	set := enrol(2, 1)
	clear(set.Gallery[1].Face.Picture.Pix)
	if _, err := (Parts{}).Fit(tower, set, fit.Options{}); err == nil || !strings.Contains(err.Error(), "p1 has no usable photo: p1/0") {
		t.Errorf("got %v", err)
	}
}

func TestTheBytesDoNotDependOnTheCores(t *testing.T) {
	set := enrol(leastToAdapt, 1)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	one, _ := pack(t, set, 4)
	runtime.GOMAXPROCS(3)
	if three, _ := pack(t, set, 4); !bytes.Equal(one.Encode(), three.Encode()) {
		t.Error("the models differ")
	}
}

func BenchmarkName(b *testing.B) {
	m, _ := pack(b, enrol(100, 10), 0)
	var probes []face.Face
	for n := range 64 {
		probes = append(probes, crop(n, 99, 8+n%25))
	}
	namer, n := m.NewNamer(), 0
	b.ReportAllocs()
	for b.Loop() {
		namer.Name(&probes[n%len(probes)])
		n++
	}
}
