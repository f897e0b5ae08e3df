package finder

import (
	"image"
	"math"
	"math/rand/v2"

	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"

	"glimpse/model/face"
	"glimpse/model/finder"
)

// dice draws the random numbers of scenes and batches.
type dice struct{ *rand.Rand }

func newDice(seed uint64) dice { return dice{rand.New(rand.NewPCG(seed, 1))} }

func (d dice) chance(share float32) bool           { return d.Float32() < share }
func (d dice) between(low, high float32) float32   { return low + (high-low)*d.Float32() }
func (d dice) normal(deviation float32) float32    { return deviation * float32(d.NormFloat64()) }
func (d dice) logSpread(low, high float32) float32 { return low * exp(d.Float32()*log(high/low)) }

// sometimes returns a number up to most, with the given chance, and otherwise 0.
func (d dice) sometimes(share, most float32) float32 {
	if d.chance(share) {
		return most * d.Float32()
	}
	return 0
}

func pick[T any](d dice, from []T) T { return from[d.IntN(len(from))] }

func exp(v float32) float32  { return float32(math.Exp(float64(v))) }
func log(v float32) float32  { return float32(math.Log(float64(v))) }
func sqrt(v float32) float32 { return float32(math.Sqrt(float64(v))) }
func abs(v float32) float32  { return math.Float32frombits(math.Float32bits(v) &^ (1 << 31)) }

// unit bounds v to 0…1. The built-in min and max would be slower, as they look for NaN.
func unit(v float32) float32 {
	if v < 0 {
		return 0
	} else if v > 1 {
		return 1
	}
	return v
}

// placed maps −1…1 onto a rectangle about centre, turned by angle.
func placed(centre face.Point, width, height, angle float32) face.Affine {
	sin, cos := math.Sincos(float64(angle))
	s, c := float32(sin)/2, float32(cos)/2
	return face.Affine{XX: c * width, XY: -s * height, X0: centre.X, YX: s * width, YY: c * height, Y0: centre.Y}
}

// shape is a rectangle or an ellipse, of one tone or filled with a picture.
type shape struct {
	// place maps −1…1 onto the scene.
	place face.Affine
	round bool
	// softness is the width of the edge in pixels.
	softness float32
	// The brightness is tone, plus slope across the shape, plus contrast times the texture.
	tone, slope, contrast float32
	texture               *image.Gray
	toTexture             face.Affine
}

// paint lays s over the canvas.
func (p *painter) paint(s *shape) {
	inverse, a := s.place.Inverse(), s.place
	reachX, reachY := abs(a.XX)+abs(a.XY)+s.softness, abs(a.YX)+abs(a.YY)+s.softness
	steepX, steepY := sqrt(a.XX*a.XX+a.YX*a.YX)/s.softness, sqrt(a.XY*a.XY+a.YY*a.YY)/s.softness
	steepRound := min(steepX, steepY) / 2
	area := image.Rect(int(a.X0-reachX), int(a.Y0-reachY), int(a.X0+reachX)+1, int(a.Y0+reachY)+1).Intersect(sceneBounds)
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			at := inverse.Apply(face.Point{X: float32(x) + 0.5, Y: float32(y) + 0.5})
			cover := unit((1-abs(at.X))*steepX+0.5) * unit((1-abs(at.Y))*steepY+0.5)
			if s.round {
				cover = unit((1-at.X*at.X-at.Y*at.Y)*steepRound + 0.5)
			}
			if cover == 0 {
				continue
			}
			v := s.tone + s.slope*(at.X+at.Y)
			if s.texture != nil {
				v += s.contrast / 255 * face.Interpolate(s.texture, s.toTexture.Apply(at))
			}
			p.canvas[y*sceneSide+x] += cover * (unit(v) - p.canvas[y*sceneSide+x])
		}
	}
}

// fill gives s a random part of a picture, from a level that is about as fine as the scene.
func (p *painter) fill(s *shape, source *finder.Pyramid, width, height float32) {
	fit := 0
	for fit+1 < len(source.Levels) && source.Levels[fit+1].Rect.Dx() >= int(width) && source.Levels[fit+1].Rect.Dy() >= int(height) {
		fit++
	}
	s.texture = &source.Levels[max(fit-p.IntN(3), 0)]
	across, down := float32(s.texture.Rect.Dx()), float32(s.texture.Rect.Dy())
	step := min(p.between(0.8, 1.5), across/width, down/height)
	width, height = step*width, step*height
	centre := face.Point{X: p.between(width/2, across-width/2), Y: p.between(height/2, down-height/2)}
	s.toTexture = placed(centre, width*float32(1-2*p.IntN(2)), height, 0)
	s.contrast = p.between(0.5, 1.4)
	s.tone, s.slope = p.sometimes(0.5, 0.4), 0
	if p.chance(0.15) {
		s.tone, s.contrast = p.between(0.6, 1), -s.contrast
	}
}

// backdrop covers the canvas with a photograph or a wall, and litters it.
func (p *painter) backdrop() {
	wall := shape{place: placed(face.Point{X: sceneSide / 2, Y: sceneSide / 2}, sceneSide+2, sceneSide+2, 0), softness: 1, tone: p.between(0.1, 1), slope: p.normal(0.08)}
	if p.chance(0.55) {
		p.fill(&wall, pick(p.dice, p.stock.backdrops), sceneSide, sceneSide)
	}
	p.paint(&wall)
	lean := p.normal(0.08)
	for range p.IntN(6) {
		p.thing(p.anywhere(), p.logSpread(30, 140), lean)
	}
	for range p.IntN(25) {
		p.thing(p.anywhere(), p.logSpread(5, 50), lean)
	}
	for range p.IntN(6) {
		p.heap(lean)
	}
}

func (p *painter) anywhere() face.Point {
	return face.Point{X: p.between(0, sceneSide), Y: p.between(0, sceneSide)}
}

// heap piles small things on a larger one, as on a shelf, a socket or a sign.
func (p *painter) heap(lean float32) {
	centre, size := p.anywhere(), p.logSpread(8, 45)
	p.thing(centre, size, lean)
	for range 2 + p.IntN(10) {
		p.thing(face.Point{X: centre.X + p.normal(size/3), Y: centre.Y + p.normal(size/3)}, size*p.logSpread(0.1, 0.6), lean)
	}
}

// thing paints one piece of clutter. Most things stand square to a room, which leans as a whole.
func (p *painter) thing(centre face.Point, size, lean float32) {
	const printed, leastTextured = 0.06, 7
	stretch := p.logSpread(0.5, 2)
	if p.chance(0.2) {
		stretch = p.logSpread(0.12, 8)
	}
	if p.chance(0.3) {
		lean = p.between(-math.Pi, math.Pi)
	}
	s := shape{round: p.chance(0.3), softness: 1 + p.sometimes(0.3, size/4), tone: p.Float32(), slope: p.normal(0.08)}
	width, height := size*stretch, size/stretch
	switch {
	case size < leastTextured:
	case p.chance(printed):
		p.fill(&s, p.print, width, height)
	case p.chance(0.45) && len(p.stock.scraps) > 0:
		scrap := pick(p.dice, p.stock.scraps)
		stretch = sqrt(float32(scrap.Levels[0].Rect.Dx()) / float32(scrap.Levels[0].Rect.Dy()))
		width, height = size*stretch, size/stretch
		p.fill(&s, scrap, width, height)
	case p.chance(0.3):
		p.fill(&s, pick(p.dice, p.stock.backdrops), width, height)
	}
	s.place = placed(centre, width, height, lean)
	p.paint(&s)
}

// newsprint returns a page of random letters, for signs and posters.
func newsprint(d dice) *finder.Pyramid {
	const side, lineHeight, letterWidth = 256, 14, 7
	page := image.NewGray(image.Rect(0, 0, side, side))
	pen := font.Drawer{Dst: page, Src: image.White, Face: basicfont.Face7x13}
	for y := lineHeight; y < side; y += lineHeight {
		pen.Dot = fixed.P(0, y)
		for range side / letterWidth {
			pen.DrawString(string(rune(max(' ', d.IntN('z')))))
		}
	}
	return &finder.Pyramid{Levels: []image.Gray{*page}}
}
