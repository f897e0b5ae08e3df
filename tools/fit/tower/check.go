package tower

import (
	"slices"

	"glimpse/kernels"
	"glimpse/model/coupled"
	"glimpse/solver"
	"glimpse/tools/degrade"
)

// rank1 returns how often, in percent, a held-out person's second photo is nearest to their first,
// with the face so many pixels wide.
func (t *trainer) rank1(heldOut []person, width float32) float64 {
	d := newDrawer(2)
	embed := func(head degrade.Head) []float32 {
		f := d.Copy(head, coupled.Surround, min(1.5*width, coupled.Side), degrade.Variety{})
		d.prepare(t.input(0), &f)
		t.net.Predict(t.input(0))
		embedding := slices.Clone(t.embedding.Sample(0))
		solver.Normalise(embedding)
		return embedding
	}
	var gallery, probes [][]float32
	for _, heads := range heldOut {
		if len(heads) > 1 {
			gallery, probes = append(gallery, embed(heads[0])), append(probes, embed(heads[1]))
		}
	}
	right := 0
	for i, probe := range probes {
		own := kernels.Dot(probe, gallery[i])
		if !slices.ContainsFunc(gallery, func(other []float32) bool { return kernels.Dot(probe, other) > own }) {
			right++
		}
	}
	return 100 * float64(right) / float64(max(len(probes), 1))
}
