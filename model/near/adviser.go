package near

import (
	"image"
	"math"
	"slices"

	"glimpse/model/face"
	"glimpse/solver"
)

// Adviser improves another recogniser's evidence with the network's, without allocating. It serves one goroutine.
type Adviser struct {
	recogniser *Recogniser
	workspace  *Workspace
	feature    []float32
	single     Opinion
	reduced    image.Gray
	pixels     []float32
}

// Opinion is the network's last word on a visit. The zero value is that of a new visit.
type Opinion struct {
	scores []float32 // empty if there is no opinion
	band   Band
	size   float32
	// age counts the views since the network ran, and rest those until it may run again.
	age, rest int
	// leader is the network's choice, and support the other recogniser's evidence for them at the time.
	leader  int
	support float32
	settled bool
}

// When the network looks at a visit again.
const (
	// leastTrackedSize spares the network the first views of someone who walks up, which it would soon replace.
	leastTrackedSize = 18
	// growth is how much larger the face must have become, unless the evidence was settledEvidence already.
	growth, settledEvidence = 1.25, 4
	// lifetime is after how many views an opinion is stale.
	lifetime = 20
	// desertion is the fall in support which suggests that the face is no longer the same.
	desertion = 1.5
	// leastGap is the fewest views from one run to the next.
	leastGap = 3
)

// NewAdviser returns a workspace for one goroutine.
func (r *Recogniser) NewAdviser() *Adviser {
	return &Adviser{
		recogniser: r, workspace: r.Embedder.NewWorkspace(), feature: make([]float32, r.Embedder.length),
		single:  Opinion{scores: make([]float32, r.Templates.Rows)},
		reduced: *image.NewGray(image.Rect(0, 0, r.MostSize, r.MostSize)), pixels: make([]float32, r.MostSize*r.MostSize),
	}
}

// Advise blends the network's evidence on a face into the other recogniser's, on the scale of face.Matcher.
func (a *Adviser) Advise(evidence []float32, f *face.Face) {
	a.consult(&a.single, evidence, f)
	a.single.blend(evidence)
}

// Follow is Advise for the next view of a visit. It runs the network on a few views only, and
// reuses the opinion between them. It allocates only for an Opinion's first use.
//
// It returns a factor for the view's quality. The more the network has to say of a view, the more
// that view should count against the visit's far ones.
func (a *Adviser) Follow(o *Opinion, evidence []float32, f *face.Face) (trust float32) {
	o.age, o.rest = o.age+1, max(0, o.rest-1)
	if len(o.scores) > 0 && (o.age >= lifetime || evidence[o.leader] < o.support-desertion) {
		o.Doubt()
	}
	size := a.recogniser.size(f)
	if o.rest == 0 && size >= leastTrackedSize && (len(o.scores) == 0 || !o.settled && size >= growth*o.size) {
		a.consult(o, evidence, f)
	}
	const unadvised = 0.25
	if len(o.scores) == 0 {
		return unadvised
	}
	o.blend(evidence)
	return unadvised + (1-unadvised)*o.band.Share
}

// Doubt forgets the opinion, which may be of someone else.
func (o *Opinion) Doubt() { o.scores = o.scores[:0] }

// Reset starts a visit.
func (o *Opinion) Reset() { *o = Opinion{scores: o.scores[:0]} }

// consult runs the network, unless the face is too small for it.
func (a *Adviser) consult(o *Opinion, evidence []float32, f *face.Face) {
	r := a.recogniser
	o.Reset()
	if o.size = r.size(f); !(o.size >= r.Bands[0].Size) {
		return
	}
	o.band, o.rest = r.band(o.size), leastGap
	embedding := a.embed(f, o.size)
	solver.Normalise(embedding)
	r.Project(a.feature, embedding)
	o.scores = slices.Grow(o.scores, len(evidence))[:len(evidence)]
	r.Score(o.scores, a.feature)
	// A network can overflow on a picture unlike any that it was packed with.
	if slices.ContainsFunc(o.scores, func(s float32) bool { return !(math.Abs(float64(s)) < 2) }) {
		o.Doubt()
		return
	}
	o.leader = slices.Index(o.scores, slices.Max(o.scores))
	o.support = evidence[o.leader]
	o.settled = o.blended(o.leader, o.support) >= settledEvidence
}

func (a *Adviser) embed(f *face.Face, size float32) []float32 {
	side := a.recogniser.MostSize
	if size != float32(side) {
		return a.workspace.Embed(f)
	}
	// The reduced picture holds the network's whole view, and not only the face.
	frame, sampler, in := Frame(f), &a.workspace.sampler, a.workspace.Input()
	view := face.Affine{XX: float32(side), YY: float32(side)}
	if !f.Found {
		frame, view = f.Frame(), view.After(View)
	}
	sampler.Sample(a.pixels, side, f.Picture, frame)
	for i, v := range a.pixels {
		a.reduced.Pix[i] = uint8(min(255*v+0.5, 255))
	}
	sampler.Sample(in.Data, in.Width, &a.reduced, view)
	return a.workspace.Run()
}

func (o *Opinion) blend(evidence []float32) {
	for person := range o.scores {
		evidence[person] = o.blended(person, evidence[person])
	}
}

// blended takes a weighted mean. However alike the two recognisers' mistakes are, a mean spreads no
// wider than its parts, so it keeps their promise about strangers.
func (o *Opinion) blended(person int, other float32) float32 {
	least := o.band.Cautious.Evidence(o.scores[person])
	most := max(least, o.band.Hopeful.Evidence(o.scores[person]))
	return other + o.band.Share*(min(max(other, least), most)-other)
}
