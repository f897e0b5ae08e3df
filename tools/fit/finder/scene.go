package finder

import (
	"image"
	"slices"

	"glimpse/model/face"
	"glimpse/model/finder"
	"glimpse/tools/degrade"
)

const sceneSide = 192

var sceneBounds = image.Rect(0, 0, sceneSide, sceneSide)

// scene is a made-up camera frame.
type scene struct {
	pyramid *finder.Pyramid
	faces   []face.Face
	// bystanders came with the faces' photos. It is neither right nor wrong to find them.
	bystanders []face.Box
}

func (s *scene) picture() *image.Gray { return &s.pyramid.Levels[0] }

// near reports whether a look at box could lead to face.
func near(box, face face.Box) bool {
	const mostShift, mostGrowth = 0.55, 2.2
	a, b := finder.Extent(box), finder.Extent(face)
	return max(a, b) < mostGrowth*min(a, b) && distance(box.Centre(), face.Centre()) < mostShift*max(a, b)
}

func distance(a, b face.Point) float32 { return sqrt((a.X-b.X)*(a.X-b.X) + (a.Y-b.Y)*(a.Y-b.Y)) }

// empty reports whether it would be wrong to find a face in box.
func (s *scene) empty(box face.Box) bool {
	for i := range s.faces {
		if near(box, s.faces[i].Box) {
			return false
		}
	}
	return !slices.ContainsFunc(s.bystanders, func(b face.Box) bool { return near(box, b) })
}

// painter makes scenes.
type painter struct {
	dice
	stock        *stock
	print        *finder.Pyramid
	canvas, fine []float32
}

func newPainter(s *stock, seed uint64) *painter {
	d := newDice(seed)
	return &painter{dice: d, stock: s, print: newsprint(d), canvas: make([]float32, sceneSide*sceneSide)}
}

// scene paints clutter, tries to find room in it for so many heads, and photographs it.
func (p *painter) scene(heads int) *scene {
	p.backdrop()
	widths := make([]float32, heads)
	for i := range widths {
		widths[i] = p.logSpread(7, 32)
		if p.chance(0.1) {
			widths[i] = p.logSpread(32, 90)
		}
	}
	slices.Sort(widths)
	s := new(scene)
	for _, width := range slices.Backward(widths) {
		if centre, found := p.room(s, width); found {
			p.head(s, centre, width)
		}
	}
	camera := degrade.Camera{
		Blur: p.sometimes(0.6, 0.22), Stops: p.sometimes(0.2, 0.5), Bend: p.normal(0.2), Haze: p.sometimes(0.25, 0.45),
		Noise: 0.003 + p.sometimes(0.6, 0.018), Coarseness: p.sometimes(0.6, 0.06),
	}
	if p.chance(0.2) {
		camera.Stops, camera.Haze, camera.Coarseness = p.between(-2, 0), 0, camera.Coarseness/2
	}
	gray := image.NewGray(sceneBounds)
	camera.Shoot(gray, p.canvas, p.Rand)
	s.pyramid = pyramidOf(gray)
	return s
}

// room looks for a place where a head hides no face.
func (p *painter) room(s *scene, width float32) (centre face.Point, found bool) {
	const tries = 6
	for range tries {
		centre = face.Point{X: p.between(0.4*width, sceneSide-0.4*width), Y: p.between(0.5*width, sceneSide-0.5*width)}
		if !slices.ContainsFunc(s.faces, func(f face.Face) bool { return distance(f.Box.Centre(), centre) < 0.7*f.Box.W+1.6*width }) {
			return centre, true
		}
	}
	return centre, false
}

// surround is how many times the square of face.Template is painted with a head.
const surround = 2.5

// head pastes a turned, relit head of about the given width into the scene, and labels it.
func (p *painter) head(s *scene, centre face.Point, width float32) {
	h := pick(p.dice, p.stock.heads)
	source := &h.faces[h.index]
	frame := source.Frame()
	side := width * frame.Scale() / source.Box.W
	stretch := exp(p.normal(0.04))
	lean := p.normal(0.1) + p.sometimes(0.25, 1)*p.between(-0.7, 0.7)
	mirrored := p.chance(0.5)
	across := side * stretch
	if mirrored {
		across = -across
	}
	toScene := placed(centre, across, side/stretch, lean).After(face.Affine{XX: 2, X0: -1, YY: 2, Y0: -1})
	var pose degrade.Pose
	if p.chance(0.65) {
		// The warp takes a head to face forward, and mangles one that is far from that.
		pose = degrade.Pose{Yaw: p.between(-0.55, 0.55) * unit(1.2-1.5*h.turn), Pitch: p.between(-0.45, 0.45)}
	}
	outline := p.outline()
	p.paste(h, toScene, pose, outline)

	toTemplate := frame.Inverse()
	moved := func(at face.Point) face.Point { return toScene.Apply(pose.Turn(toTemplate.Apply(at))) }
	for i := range h.faces {
		if i != h.index && (outline.square || outline.cover(toTemplate.Apply(h.faces[i].Box.Centre())) > 0) {
			s.bystanders = append(s.bystanders, carried(&h.faces[i], moved, mirrored).Box)
		}
	}
	f := carried(source, moved, mirrored)
	if p.chance(0.05) {
		p.hair(f.Box, lean)
		return
	}
	s.faces = append(s.faces, f)
	if p.chance(0.08) {
		// A hand, a scarf or a brim hides part of the face.
		p.thing(toScene.Apply(face.Point{X: p.between(0, 1), Y: pick(p.dice, []float32{0, 0.9})}), width*p.between(0.3, 0.6), lean)
	}
}

// hair covers a face, so that the back of a head is not taken for one.
func (p *painter) hair(box face.Box, lean float32) {
	s := shape{place: placed(box.Centre(), 1.2*box.W, 1.1*box.H, lean), round: true, softness: 1 + box.W/10}
	p.fill(&s, pick(p.dice, p.stock.backdrops), box.W, box.H)
	s.tone, s.contrast = p.logSpread(0.02, 0.4), p.between(0, 0.3)
	p.paint(&s)
}

// carried returns the labels of f after its picture has been moved.
func carried(f *face.Face, moved func(face.Point) face.Point, mirrored bool) face.Face {
	b, middle := f.Box, f.Box.Centre()
	left, right := moved(face.Point{X: b.X, Y: middle.Y}), moved(face.Point{X: b.X + b.W, Y: middle.Y})
	top, bottom := moved(face.Point{X: middle.X, Y: b.Y}), moved(face.Point{X: middle.X, Y: b.Y + b.H})
	width, height := distance(left, right), distance(top, bottom)
	centre := face.Point{X: (left.X + right.X + top.X + bottom.X) / 4, Y: (left.Y + right.Y + top.Y + bottom.Y) / 4}
	out := face.Face{Found: true, Box: face.Box{X: centre.X - width/2, Y: centre.Y - height/2, W: width, H: height}}
	for i, at := range f.Landmarks {
		out.Landmarks[i] = moved(at)
	}
	if m := &out.Landmarks; mirrored {
		m[0], m[1], m[3], m[4] = m[1], m[0], m[4], m[3]
	}
	return out
}

// outline is how much of a photo comes with its head, in the units of face.Template: a square
// piece, or the head and perhaps the shoulders.
type outline struct {
	square, shoulders    bool
	wide, high, softness float32
}

func (p *painter) outline() outline {
	if p.chance(0.3) {
		wide := p.between(0.55, surround/2)
		return outline{square: true, wide: wide, high: min(wide*p.between(1, 1.3), surround/2), softness: p.logSpread(0.02, 0.3)}
	}
	loose := p.between(0, 0.2)
	return outline{shoulders: p.chance(0.75), wide: 0.5 + loose, high: 0.74 + loose, softness: p.logSpread(0.04, 0.2)}
}

func (o outline) cover(at face.Point) float32 {
	x, y := abs(at.X-0.5), at.Y-0.5
	if o.square {
		return unit((o.wide-x)/o.softness) * unit((o.high-abs(y))/o.softness)
	}
	u, v := x/o.wide, (y+0.14)/o.high
	cover := unit((1-u*u-v*v)*o.wide/2/o.softness + 0.5)
	if o.shoulders && y > 0.2 {
		body := unit((0.33+3*unit(y-0.58)-x)/o.softness) * unit((surround/2-x)/o.softness) * unit((surround/2-y)/o.softness)
		cover += body * (1 - cover)
	}
	return cover
}

// paste renders a head twice as finely as the scene, and averages it onto the canvas.
func (p *painter) paste(h *head, toScene face.Affine, pose degrade.Pose, o outline) {
	frame, middle := h.faces[h.index].Frame(), toScene.Apply(face.Point{X: 0.5, Y: 0.5})
	side := int(surround*toScene.Scale()) + 2
	left, top := int(middle.X)-side/2, int(middle.Y)-side/2
	level, shrink := 0, float32(1)
	for coarsest := 2 + p.sometimes(0.3, 2); level+1 < len(h.pyramid.Levels) && frame.Scale()*shrink > (5-coarsest)*toScene.Scale(); level++ {
		shrink /= 2
	}
	toTemplate := toScene.Inverse()
	view := degrade.Scene{
		View: toTemplate.After(face.Affine{XX: float32(side), X0: float32(left), YY: float32(side), Y0: float32(top)}),
		Pose: pose, Light: degrade.Light{Lamp: p.IntN(degrade.Lamps), Share: p.sometimes(0.5, 0.8)},
	}
	fineness := 2
	if toScene.Scale() > frame.Scale()*shrink {
		fineness = 1
	}
	fine := fineness * side
	p.fine = slices.Grow(p.fine[:0], fine*fine)[:fine*fine]
	view.Render(p.fine, fine, degrade.Head{Picture: &h.pyramid.Levels[level], Frame: face.Affine{XX: shrink, YY: shrink}.After(frame)})

	gain, bend, lift := p.logSpread(0.55, 1.5), p.normal(0.3), p.sometimes(0.4, 0.2)
	area := image.Rect(left, top, left+side, top+side).Intersect(sceneBounds)
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			first := fineness * ((y-top)*fine + x - left)
			last := first + (fineness-1)*fine
			v := unit(gain * (p.fine[first] + p.fine[first+fineness-1] + p.fine[last] + p.fine[last+fineness-1]) / 4)
			v += (bend*v + lift) * (1 - v)
			cover := o.cover(toTemplate.Apply(face.Point{X: float32(x) + 0.5, Y: float32(y) + 0.5}))
			p.canvas[y*sceneSide+x] += cover * (unit(v) - p.canvas[y*sceneSide+x])
		}
	}
}
