package coupled

import (
	"fmt"
	"image"
	"math"
	"strconv"
	"strings"

	"glimpse/model/face"
	"glimpse/solver/network"
)

// Method is the recogniser's name.
const Method = "coupled"

// SurroundWidths is about how many times wider than a found face's box its Surround is.
const SurroundWidths = 1.5

// Recogniser is the tower, fitted to a gallery.
type Recogniser struct {
	Tower *network.Network
	// Surrounded says that the gallery's faces were found in whole photos, and not given as crops.
	Surrounded bool
	// Most is the side to which larger inputs are averaged down, or 0.
	Most int
	// Bands is in order of size.
	Bands []Band
}

// Method implements face.Recogniser.
func (*Recogniser) Method() string { return Method }

// Facts implements face.Recogniser.
func (r *Recogniser) Facts() []face.Fact {
	width := func(pixels int) string {
		if r.Surrounded {
			pixels = int(float32(pixels)/SurroundWidths + 0.5)
		}
		return strconv.Itoa(pixels)
	}
	var starts []string
	for i := range r.Bands {
		starts = append(starts, width(r.Bands[i].Least))
	}
	probe := "any"
	if r.Most > 0 {
		probe = fmt.Sprintf("larger faces are averaged down to %s px", width(r.Most))
	}
	return []face.Fact{
		{Name: "probe size", Value: probe},
		{Name: "fitted for", Value: "faces from " + strings.Join(starts, ", ") + " px"},
	}
}

// Frame maps the unit square to the part of the picture that the tower sees.
func (r *Recogniser) Frame(f *face.Face) face.Affine {
	if f.Found && r.Surrounded {
		return f.Frame().After(Surround)
	}
	return f.Frame()
}

// NewMatcher implements face.Recogniser.
func (r *Recogniser) NewMatcher() face.Matcher {
	return &matcher{
		Recogniser: r,
		eye:        NewEye(r.Tower),
		scorer:     NewScorer(len(r.Bands[0].Album.Pages)),
		shrunk:     image.Gray{Pix: make([]byte, Side*Side)},
	}
}

type matcher struct {
	*Recogniser
	eye       *Eye
	scorer    *Scorer
	shrunk    image.Gray
	thumbnail [MostThumbnailSide * MostThumbnailSide]float32
}

// LeastFaceness is the logit under which a picture is taken to hold no face.
const LeastFaceness = -1

func (m *matcher) Match(f *face.Face, evidence []float32) float32 {
	picture, frame := f.Picture, m.Frame(f)
	pixels := f.Size()
	if f.Found {
		pixels = frame.Scale()
	}
	if m.Most > 0 && pixels > float32(m.Most) {
		small := m.eye.Shrink(&m.shrunk, m.Most, picture, frame)
		picture, frame, pixels = small.Picture, small.Frame(), float32(m.Most)
	}
	band := &m.Bands[0]
	for i := range m.Bands {
		if pixels >= float32(m.Bands[i].Least) {
			band = &m.Bands[i]
		}
	}
	thumbnail := m.thumbnail[:band.Album.Side*band.Album.Side]
	m.eye.Thumbnail(thumbnail, band.Album.Side, picture, frame)
	features := m.eye.See(picture, frame)
	m.scorer.Score(evidence, band, features, thumbnail)
	for person, score := range evidence {
		const bound = 1e4
		if evidence[person] = band.Line.Evidence(score); !(evidence[person] > -bound && evidence[person] < bound) {
			clear(evidence)
			return 0
		}
	}
	if !(features.Faceness > LeastFaceness && pixels >= 0.8*float32(m.Bands[0].Least)) {
		return 0
	}
	detail := min(pixels/Side, 1)
	return detail * detail / (1 + float32(math.Exp(float64(-features.Faceness))))
}
