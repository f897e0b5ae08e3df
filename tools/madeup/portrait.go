package madeup

import (
	"image"
	"math"
	"math/rand/v2"

	"glimpse/model/face"
	"glimpse/tools/degrade"
)

// A portrait spans so many squares of face.Template, at so many pixels each.
const portraitSpan, portraitScale = 3, 64

// looks is what sets one made-up person apart. Lengths are in the units of face.Template, and tones run from 0 to 1.
type looks struct {
	skin, hair, shirt, lips, iris           float64
	width, jaw, chin                        float64
	hairline, parting, volume, locks        float64
	eyeGap, eyeWidth, eyeSlant, socket      float64
	browHeight, browWeight, browSlant       float64
	noseWidth, noseTip, mouthWidth, mouthAt float64
	smile, lipWeight, folds                 float64
	beard, moustache, glasses               float64
	marks                                   [14]mark
}

// mark is a soft patch of lighter or darker skin, on both sides of the face.
type mark struct{ x, y, size, depth float64 }

func newLooks(random *rand.Rand) *looks {
	between := func(low, high float64) float64 { return low + (high-low)*random.Float64() }
	sometimes := func(share, low, high float64) float64 {
		if random.Float64() < share {
			return between(low, high)
		}
		return 0
	}
	l := &looks{
		skin: between(0.42, 0.82), hair: between(0.05, 0.25) + sometimes(0.3, 0.1, 0.45), shirt: between(0.1, 0.85), lips: between(0.62, 0.9), iris: between(0.08, 0.3),
		width: between(0.37, 0.46), jaw: between(1.7, 2.9), chin: between(0.97, 1.08),
		hairline: between(-0.1, 0.17), parting: between(-0.25, 0.25), volume: between(0.03, 0.13), locks: 0.35 + sometimes(0.4, 0.3, 0.9),
		eyeGap: between(0.175, 0.205), eyeWidth: between(0.065, 0.088), eyeSlant: between(-0.2, 0.15), socket: between(0.15, 0.45),
		browHeight: between(0.065, 0.125), browWeight: between(0.012, 0.032), browSlant: between(-0.25, 0.25),
		noseWidth: between(0.05, 0.09), noseTip: between(0.54, 0.62), mouthWidth: between(0.12, 0.19), mouthAt: between(0.74, 0.79),
		smile: between(-0.015, 0.03), lipWeight: between(0.02, 0.048), folds: between(0.03, 0.25),
		beard: sometimes(0.25, 0.3, 0.8), moustache: sometimes(0.25, 0.4, 0.9), glasses: sometimes(0.25, 0.4, 0.8),
	}
	if longHair := l.locks > 0.5; longHair {
		l.beard, l.moustache = 0, 0
	}
	for i := range l.marks {
		l.marks[i] = mark{between(0, 0.36), between(0.1, 0.95), between(0.05, 0.11), between(-0.14, 0.14)}
	}
	return l
}

// Person draws made-up person number n.
func Person(n int) *Head {
	const side = portraitSpan * portraitScale
	l := newLooks(rand.New(rand.NewPCG(uint64(n), 0x9e3779b9)))
	frame := face.Affine{XX: portraitScale, X0: (side - portraitScale) / 2, YY: portraitScale, Y0: (side - portraitScale) / 2}
	bounds, toTemplate := image.Rect(0, 0, side, side), frame.Inverse()
	picture, cover := image.NewGray(bounds), image.NewGray(bounds)
	for i := range picture.Pix {
		p := toTemplate.Apply(face.Point{X: float32(i%side) + 0.5, Y: float32(i/side) + 0.5})
		tone, solid := l.draw(float64(p.X)-0.5, float64(p.Y))
		picture.Pix[i], cover.Pix[i] = uint8(255*clamp(tone)), uint8(255*solid)
	}
	return newHead(degrade.Head{Picture: picture, Frame: frame}, cover)
}

// draw returns the tone at a point, with x counted from the middle of the face, and how far the person covers it.
func (l *looks) draw(x, y float64) (tone, cover float64) {
	side := math.Abs(x)
	lay := func(over, share float64) { tone, cover = mix(tone, over, share), max(cover, share) }
	hair := l.hair * (1 + 0.18*math.Sin(45*x+9*math.Sin(5*y)) + 0.6*blob(x-l.parting, y+0.1, 0.2, 0.1))
	tone = hair
	lay(hair, within(math.Hypot(x/(l.width+l.volume), min(y-0.3, 0)/(0.52+l.volume)), 1, 0.05)*within(y, l.locks, 0.1))
	lay(l.shirt*(1-0.3*side), within(1.12+0.22*side+0.5*math.Pow(side, 6), y, 0.03)*within(y, 1.9, 0.1))
	neck := l.skin * (0.5 + 0.3*clamp((y-l.chin)*4)) * (1 - 2*x*x)
	lay(neck, within(side, 0.66*l.width, 0.03)*within(0.6, y, 0.03)*within(y+3*x*x, 1.38, 0.03))
	lay(l.skin*0.7, within(math.Hypot((side-l.width)/0.055, (y-0.49)/0.12), 1, 0.3)*within(l.locks, 0.5, 0.05))

	outline := math.Hypot(x/l.width, (y-0.42)/0.62)
	if y > 0.42 {
		outline = math.Pow(math.Pow(side/l.width, l.jaw)+math.Pow((y-0.42)/(l.chin-0.42), l.jaw), 1/l.jaw)
	}
	if share := within(outline, 1, 0.05); share > 0 {
		skin := l.features(side, y, l.skin*(1.08-0.42*math.Pow(outline, 4))*l.relief(side, y))
		fringe := l.hairline + 0.35*l.parting*x + 0.25*math.Pow(side/l.width, 5)
		lay(mix(skin, hair, within(y, fringe, 0.06)), share)
	}
	return tone, cover
}

// relief is the light and shade of a face that is lit from a little above.
func (l *looks) relief(x, y float64) float64 {
	shade := 1 + 0.12*blob(x, y-0.14, 0.2, 0.08) + 0.12*blob(x-0.21, y-0.53, 0.08, 0.06) + 0.16*blob(x, y-l.noseTip+0.07, 0.03, 0.09) -
		l.socket*blob(x-l.eyeGap+0.015, y-0.36, 0.085, 0.045) -
		0.2*blob(x-l.noseWidth-0.01, y-l.noseTip+0.03, 0.022, 0.07) -
		0.3*blob(x, y-l.noseTip-0.05, l.noseWidth, 0.02) - 0.4*blob(x-0.7*l.noseWidth, y-l.noseTip-0.035, 0.02, 0.012) -
		l.folds*blob(x-l.mouthWidth-0.55*(y-0.72), y-0.68, 0.018, 0.06) -
		0.25*blob(x, y-l.mouthAt-0.085, 0.08, 0.022) + 0.08*blob(x, y-l.chin+0.1, 0.07, 0.04)
	for _, m := range l.marks {
		shade += m.depth * blob(x-m.x, y-m.y, m.size, m.size)
	}
	return shade
}

// features paints eyes, brows, mouth, beard and glasses over the skin, on one side of the face.
func (l *looks) features(x, y, tone float64) float64 {
	dark := l.hair * 0.6
	tone = mix(tone, dark, l.beard*within(l.mouthAt+0.1-1.9*x*x-0.2*x, y, 0.1))
	tone = mix(tone, dark, l.moustache*within(math.Hypot(x/(l.mouthWidth+0.02), (y-l.mouthAt+0.07-1.5*x*x)/0.035), 1, 0.6))

	along := x / l.mouthWidth
	mouth := y - l.mouthAt + l.smile*(along*along-0.5)
	tone *= mix(1, l.lips, within(math.Hypot(along, mouth/l.lipWeight), 1, 0.4))
	tone *= 1 - 0.6*within(along, 1.05, 0.2)*blob(0, mouth, 1, 0.009)

	u := x - l.eyeGap
	v := y - 0.37 - l.eyeSlant*u
	opening := math.Hypot(u/l.eyeWidth, v/0.028)
	eye := mix(0.85*l.skin, l.iris, within(math.Hypot(u, v), 0.034, 0.015))
	tone = mix(tone, eye, within(opening, 1, 0.3))
	tone *= 1 - 0.65*blob(opening-1.05, 0, 0.25, 1)*within(v, 0, 0.02)
	brow := y - 0.37 + l.browHeight - l.browSlant*u - 2.5*u*u
	tone = mix(tone, dark, 0.8*within(math.Hypot((u-0.01)/0.125, brow/l.browWeight), 1, 0.8))

	rim := math.Pow(math.Pow(math.Abs(u)/0.145, 4)+math.Pow(math.Abs(y-0.385)/0.09, 4), 0.25)
	return mix(tone, 0.08, l.glasses*max(blob(rim-1, 0, 0.09, 1), within(1, rim, 0.1)*blob(0, y-0.35, 1, 0.011)))
}

func clamp(v float64) float64          { return min(max(v, 0), 1) }
func mix(from, to, by float64) float64 { return from + by*(to-from) }

// within is 1 where v is under limit and 0 where it is over, with a soft edge.
func within(v, limit, softness float64) float64 { return clamp((limit-v)/softness + 0.5) }

func blob(x, y, width, height float64) float64 {
	if d := x*x/(width*width) + y*y/(height*height); d < 16 {
		return math.Exp(-d / 2)
	}
	return 0
}
