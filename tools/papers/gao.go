package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/blas/blas32"

	"glimpse/kernels"
	"glimpse/model/face"
	"glimpse/model/lcsopr"
	"glimpse/solver"
	"glimpse/tools/fit"
	fitlcsopr "glimpse/tools/fit/lcsopr"
	"glimpse/tools/gallery"
)

const gaoSize = 8

var gaoColumns = []string{"pie C05", "pie C29", "feret bd", "feret bg"}

// variant is a row of a table: LCSOPR with so many layers, and a change to its defaults.
type variant struct {
	label  string
	layers int
	change func(*fitlcsopr.Parameters)
}

func (v variant) parameters() fitlcsopr.Parameters {
	p := fitlcsopr.Defaults(v.layers)
	p.ClosedSet = true
	if v.change != nil {
		v.change(&p)
	}
	return p
}

func ablate(name string) func(*fitlcsopr.Parameters) {
	return func(p *fitlcsopr.Parameters) {
		var err error
		*p, err = p.Ablated(name)
		solver.Must(err)
	}
}

func (l *lab) compare(t *table, variants ...variant) error {
	t.header("", gaoColumns...)
	for _, v := range variants {
		var cells []string
		for _, protocol := range []string{"pie", "feret"} {
			groups, err := l.measure(trial{protocol, v.parameters(), gaoSize})
			if err != nil {
				return err
			}
			cells = append(cells, rankOnes(groups)...)
		}
		t.row(v.label, cells...)
	}
	return nil
}

func methods(l *lab, t *table) error {
	return l.compare(t, variant{"LCSOPR", 1, nil}, variant{"MLCSOPR", 3, nil})
}

func layers(l *lab, t *table) error {
	var variants []variant
	for n := 1; n <= 5; n++ {
		variants = append(variants, variant{fmt.Sprint(n), n, nil})
	}
	return l.compare(t, variants...)
}

func weights(l *lab, t *table) error {
	var variants []variant
	for _, factor := range []float32{0.1, 1, 10} {
		variants = append(variants, variant{fmt.Sprintf("λ × %g", factor), 3, func(p *fitlcsopr.Parameters) {
			p.First.Lambda *= factor
			p.Upper.Lambda *= factor
		}})
	}
	for _, eta := range []float32{0.025, 0.1, 0.4} {
		variants = append(variants, variant{fmt.Sprint("η = ", eta), 3, func(p *fitlcsopr.Parameters) { p.Eta = eta }})
	}
	return l.compare(t, variants...)
}

func ablations(l *lab, t *table) error {
	return l.compare(t,
		variant{"LCSOPR", 1, nil},
		variant{"with Q = I (LCMR)", 1, ablate("lcmr")},
		variant{"with the Frobenius norm (LCOPR)", 1, ablate("lcopr")},
		variant{"with neither: one x step", 1, func(p *fitlcsopr.Parameters) { p.First.Iterations = 1 }},
		variant{"without turned and mirrored atoms", 1, func(p *fitlcsopr.Parameters) { p.FrontOnly = true }},
		variant{"without whitening", 1, func(p *fitlcsopr.Parameters) { p.Unwhitened = true }},
		variant{"with the gallery encoded large", 1, func(p *fitlcsopr.Parameters) { p.LargeGallery = true }},
		variant{"with those three departures undone", 1, func(p *fitlcsopr.Parameters) { p.FrontOnly, p.Unwhitened, p.LargeGallery = true, true, true }},
		variant{"MLCSOPR", 3, nil},
		variant{"with Q = I", 3, ablate("lcmr")},
		variant{"with the Frobenius norm", 3, ablate("lcopr")})
}

func atoms(l *lab, t *table) error {
	return l.compare(t,
		variant{"LCSOPR", 1, nil},
		variant{"on all atoms", 1, func(p *fitlcsopr.Parameters) { p.First.Nearest = lcsopr.MaxAtoms }},
		variant{"MLCSOPR", 3, nil},
		variant{"on all atoms in the upper layers", 3, func(p *fitlcsopr.Parameters) { p.Upper.Nearest = lcsopr.MaxAtoms }},
		variant{"and with exact x steps", 3, func(p *fitlcsopr.Parameters) { p.Upper.Nearest, p.Upper.Steps = lcsopr.MaxAtoms, 0 }})
}

// poses enrols half of one pose's pictures, and probes with the other half of each pose's.
func poses(l *lab, t *table) error {
	entries, err := l.entries("pie")
	if err != nil {
		return err
	}
	const frontal = "C27"
	names := []string{"C05", frontal, "C29"}
	t.header("Method, gallery", names...)
	for _, v := range []variant{{"LCSOPR", 1, nil}, {"LCMR", 1, ablate("lcmr")}, {"LCOPR", 1, ablate("lcopr")}} {
		for _, enrolled := range names {
			var recast []gallery.Entry
			seen := map[[2]string]int{}
			for _, e := range entries {
				if e.Role != gallery.Train {
					e.Role, e.Group = gallery.Probe, cmp.Or(e.Group, frontal)
					key := [2]string{e.Person, e.Group}
					if seen[key]++; seen[key]%2 == 1 {
						e.Role = gallery.Enrol
					}
				}
				if e.Role != gallery.Enrol || e.Group == enrolled {
					recast = append(recast, e)
				}
			}
			groups, err := measureEntries(recast, v.parameters(), gaoSize)
			if err != nil {
				return err
			}
			t.row(strings.Join([]string{v.label, enrolled}, ", "), rankOnes(groups)...)
		}
	}
	return nil
}

// neighbourhoods prints, for each layer on pie, the neighbourhood preserving rate and how often E is not zero.
func neighbourhoods(l *lab, t *table) error {
	m, probes, err := l.pack("pie", variant{layers: 3}.parameters(), gaoSize)
	if err != nil {
		return err
	}
	r := m.Recogniser.(*lcsopr.Recogniser)
	updates, withError := make([]int, len(r.Layers)), make([]int, len(r.Layers))
	climber, small, code := r.NewClimber(), make([]float32, gaoSize*gaoSize), make([]float32, r.Codes.Cols)
	var sampler face.Sampler
	for _, probe := range probes {
		sampler.Square(small, gaoSize, &probe.Face)
		if err := climber.Climb(code, small, nil); err != nil {
			return err
		}
		for i, coder := range climber.Coders {
			updates[i] += max(coder.Progress.Iterations-1, 0)
			withError[i] += coder.Progress.WithError
		}
	}
	const k = 20
	large := nearestRows(r.Targets, k)
	t.header("Layer", fmt.Sprintf("NPR, of %d neighbours", k), "Updates with E ≠ 0")
	for i, layer := range r.Layers {
		fronts := layer.Atoms
		fronts.Rows, fronts.Stride = fronts.Rows/layer.Views, fronts.Stride*layer.Views
		var kept, all int
		for row, neighbours := range nearestRows(fronts, k) {
			all += len(neighbours)
			kept += len(slices.DeleteFunc(neighbours, func(n int) bool { return !slices.Contains(large[row], n) }))
		}
		t.row(fmt.Sprint(i+1), percent(kept, all), percent(withError[i], updates[i]))
	}
	return nil
}

func percent(part, whole int) string { return fmt.Sprintf("%.1f%%", 100*float64(part)/float64(whole)) }

// nearestRows returns each row's k nearest others.
func nearestRows(a blas32.General, k int) [][]int {
	nearest := make([][]int, a.Rows)
	fit.Options{}.Each("", a.Rows, func() func(int) {
		distances := make([]float32, a.Rows)
		return func(row int) {
			solver.Must(kernels.SquaredDistances(a, kernels.Row(a, row), distances))
			var others []int
			for other := range a.Rows {
				if other != row {
					others = append(others, other)
				}
			}
			slices.SortFunc(others, func(i, j int) int { return cmp.Compare(distances[i], distances[j]) })
			nearest[row] = others[:min(k, len(others))]
		}
	})
	return nearest
}
