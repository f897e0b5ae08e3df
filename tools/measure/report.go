package measure

import (
	"cmp"
	"math"
	"slices"
)

// hindsightRate is the share of strangers' probes that the hindsight threshold accepts.
const hindsightRate = 0.01

// Report is the result of a run. People, PackSeconds and ModelBytes are those of the first model.
type Report struct {
	Method      string      `json:"method"`
	FalseAccept float64     `json:"false_accept"`
	Packs       int         `json:"packs"`
	People      int         `json:"people"`
	PackSeconds float64     `json:"pack_seconds"`
	ModelBytes  int         `json:"model_bytes"`
	Groups      []Group     `json:"groups"`
	Confusions  []Confusion `json:"confusions"`
	Clip        *ClipReport `json:"clip,omitempty"`
	Trials      []Trial     `json:"probes"`
}

// Group holds the figures of one variant. Shares are in percent. A figure that was not measured is nil.
type Group struct {
	Variant
	Probes int      `json:"probes"`
	Rank1  *float64 `json:"rank1"`
	// Named is at the threshold, picked with hindsight, that accepts 1% of strangers' probes.
	Named *float64 `json:"named"`
	// These three are at the model's own threshold.
	ShippedNamed     *float64 `json:"shipped_named"`
	ShippedWrong     *float64 `json:"shipped_wrong"`
	ShippedStrangers *float64 `json:"shipped_strangers_named"`

	PSNR        *float64 `json:"psnr,omitempty"`
	SSIM        *float64 `json:"ssim,omitempty"`
	BicubicPSNR *float64 `json:"bicubic_psnr,omitempty"`
	BicubicSSIM *float64 `json:"bicubic_ssim,omitempty"`

	Found *float64 `json:"found,omitempty"`
	// FalseFaces is for each hundred pictures.
	FalseFaces *float64 `json:"false_faces,omitempty"`

	FindMilliseconds *float64 `json:"find_ms,omitempty"`
	NameMilliseconds *float64 `json:"name_ms"`

	// known and strangers are the trials of the open rounds, and ranked are enrolled people's in the ranked rounds.
	known, strangers, ranked []*Trial
	probes                   []probe
}

// Confusion counts the probes of one person that were nearest to another.
type Confusion struct {
	Person  string `json:"person"`
	Nearest string `json:"nearest"`
	Probes  int    `json:"probes"`
}

func (r *Report) summarise(probes []probe) {
	groups := map[Variant]*Group{}
	for i := range r.Trials {
		t := &r.Trials[i]
		if groups[t.Variant] == nil {
			groups[t.Variant] = &Group{Variant: t.Variant}
		}
		groups[t.Variant].add(t)
	}
	for _, p := range probes {
		if g := groups[p.variant]; g != nil {
			g.probes = append(g.probes, p)
		}
	}
	for _, g := range groups {
		g.summarise()
		r.Groups = append(r.Groups, *g)
	}
	slices.SortFunc(r.Groups, func(a, b Group) int {
		return cmp.Or(cmp.Compare(a.Simulated, b.Simulated), cmp.Compare(a.Size, b.Size), cmp.Compare(a.Group, b.Group))
	})
	r.countConfusions()
}

func (g *Group) add(t *Trial) {
	if t.round.ranked && t.Enrolled {
		g.ranked = append(g.ranked, t)
	}
	if t.round.open && t.Enrolled {
		g.known = append(g.known, t)
	} else if t.round.open {
		g.strangers = append(g.strangers, t)
	}
}

func (g *Group) summarise() {
	g.Probes = len(g.probes)
	if g.probes[0].searched {
		g.Found = percent(g.probes, func(p probe) bool { return p.face.Picture != nil })
		g.FindMilliseconds = mean(g.probes, func(p probe) float64 { return 1000 * p.searchTime.Seconds() })
	}
	if g.probes[0].boxed {
		g.FalseFaces = mean(g.probes, func(p probe) float64 { return 100 * float64(p.falseFaces) })
	}
	g.Rank1 = percent(g.ranked, (*Trial).right)
	g.Named = g.namedAt(hindsightRate)
	g.ShippedNamed = percent(g.known, func(t *Trial) bool { return t.Name != nil && t.right() })
	g.ShippedWrong = percent(g.known, func(t *Trial) bool { return t.Name != nil && !t.right() })
	g.ShippedStrangers = percent(g.strangers, func(t *Trial) bool { return t.Name != nil })

	found := slices.DeleteFunc(slices.Clone(g.ranked), func(t *Trial) bool { return t.Nearest == nil })
	g.NameMilliseconds = mean(found, func(t *Trial) float64 { return 1000 * t.took.Seconds() })
	enhanced := slices.DeleteFunc(found, func(t *Trial) bool { return t.picture == nil })
	g.PSNR = mean(enhanced, func(t *Trial) float64 { return t.picture.psnr })
	g.SSIM = mean(enhanced, func(t *Trial) float64 { return t.picture.ssim })
	g.BicubicPSNR = mean(enhanced, func(t *Trial) float64 { return t.picture.bicubicPSNR })
	g.BicubicSSIM = mean(enhanced, func(t *Trial) float64 { return t.picture.bicubicSSIM })
}

// namedAt returns the share of enrolled people's probes named rightly at the threshold that accepts this share of strangers'.
func (g *Group) namedAt(rate float64) *float64 {
	if len(g.strangers) == 0 {
		return nil
	}
	scores := make([]float64, len(g.strangers))
	for i, t := range g.strangers {
		scores[i] = -math.MaxFloat32
		if t.Nearest != nil {
			scores[i] = float64(t.Evidence)
		}
	}
	slices.Sort(scores)
	// The quantile interpolates as NumPy's does.
	below, share := math.Modf((1 - rate) * float64(len(scores)-1))
	low, high := scores[int(below)], scores[min(int(below)+1, len(scores)-1)]
	threshold := low + share*(high-low)
	return percent(g.known, func(t *Trial) bool { return t.right() && float64(t.Evidence) > threshold })
}

func (r *Report) countConfusions() {
	counts := map[[2]string]int{}
	for _, g := range r.Groups {
		for _, t := range g.ranked {
			if t.Nearest != nil && !t.right() && t.Simulated == "" {
				counts[[2]string{t.Person, *t.Nearest}]++
			}
		}
	}
	r.Confusions = []Confusion{}
	for pair, count := range counts {
		r.Confusions = append(r.Confusions, Confusion{pair[0], pair[1], count})
	}
	slices.SortFunc(r.Confusions, func(a, b Confusion) int {
		return cmp.Or(b.Probes-a.Probes, cmp.Compare(a.Person, b.Person), cmp.Compare(a.Nearest, b.Nearest))
	})
}

// mean returns nil for no items.
func mean[T any](items []T, value func(T) float64) *float64 {
	if len(items) == 0 {
		return nil
	}
	var sum float64
	for _, item := range items {
		sum += value(item)
	}
	return new(sum / float64(len(items)))
}

func percent[T any](items []T, holds func(T) bool) *float64 {
	return mean(items, func(item T) float64 {
		if holds(item) {
			return 100
		}
		return 0
	})
}
