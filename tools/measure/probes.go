package measure

import (
	"cmp"
	"fmt"
	"image"
	"math/rand/v2"
	"time"

	"glimpse/model/face"
	"glimpse/model/finder"
	"glimpse/tools/gallery"
	"glimpse/tools/packing"
)

// Variant is a group of probes, at one size and in one condition.
type Variant struct {
	Group string `json:"group"`
	// Size is the side to which the probes were averaged down, if they were.
	Size int `json:"size,omitempty"`
	// Simulated is the condition that was simulated, if any.
	Simulated string `json:"simulated,omitempty"`
}

func (v Variant) String() string {
	label := v.Group
	if v.Size != 0 {
		label += fmt.Sprintf(" %d×%[1]d", v.Size)
	}
	if v.Simulated != "" {
		label += ", simulated " + v.Simulated
	}
	return label
}

// A probe is one variant of a picture.
type probe struct {
	gallery.Entry
	variant Variant
	// face has no picture if none was found.
	face face.Face
	// original is a cropped probe before it was made small.
	original *image.Gray
	// An uncropped probe was searched, which took searchTime. If its true box is known, falseFaces counts the others found.
	searched, boxed bool
	searchTime      time.Duration
	falseFaces      int
}

func (s *study) loadProbes(entries []gallery.Entry) {
	variants, faults := make([][]probe, len(entries)), make([]error, len(entries))
	s.packer.Each("reading probes", len(entries), func() func(int) {
		decoder := packing.NewDecoder()
		variantsOf := s.croppedVariants
		if s.packer.Finder != nil {
			variantsOf = search{s, s.packer.Finder.NewSearcher(finder.Options{})}.variants
		}
		return func(i int) {
			img, err := decoder.Load(entries[i].Path)
			if faults[i] = err; err != nil {
				return
			}
			p := probe{Entry: entries[i], variant: Variant{Group: cmp.Or(entries[i].Group, "all")}}
			variants[i] = variantsOf(p, img, rand.New(rand.NewPCG(s.Seed, uint64(i))))
		}
	})
	for i := range entries {
		s.Fault(faults[i])
		s.probes = append(s.probes, variants[i]...)
	}
}

func (s *study) croppedVariants(p probe, img *image.Gray, random *rand.Rand) []probe {
	whole := packing.CutOut(face.Cropped(img))
	p.original = whole.Picture
	sizes := s.ProbeSizes
	if len(sizes) == 0 {
		sizes = []int{0}
	}
	var variants []probe
	for _, size := range sizes {
		p.variant.Size, p.face = size, whole
		if size != 0 && float32(size) <= whole.Size() {
			p.face = face.Cropped(packing.Square(&whole, size))
		}
		variants = append(variants, p)
		for _, condition := range s.Conditions {
			changed := p
			changed.variant.Simulated, changed.face = condition, face.Cropped(simulate(condition, &p.face, random))
			variants = append(variants, changed)
		}
	}
	return variants
}
