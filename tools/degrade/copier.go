package degrade

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"

	"glimpse/model/face"
)

// Variety says how much copies differ from their original.
type Variety struct {
	// Yaw, Pitch and Roll are standard deviations in radians.
	Yaw, Pitch, Roll float32
	// Shift and Zoom are standard deviations, as shares of the copy's side.
	Shift, Zoom float32
	// Mirror, Relight, Cover and Spoil are the shares of copies that are flipped, lit by a hard
	// lamp, partly hidden, and taken by a poor camera.
	Mirror, Relight, Cover, Spoil float32
	// Backdrop is the share of copies in which the room behind the head changes.
	Backdrop float32
	// OffGrid says that the face's edges fall between pixels, as they do when it is found in a scene.
	OffGrid bool
}

// Copier draws degraded copies of faces. It serves one goroutine.
type Copier struct {
	Random *rand.Rand

	source       rand.PCG
	fine, coarse []float32
	picture      image.Gray
}

// NewCopier returns a copier whose draws depend on the seed alone.
func NewCopier(seed uint64) *Copier {
	c := &Copier{}
	c.Random = rand.New(&c.source)
	c.Seed(seed)
	return c
}

// Seed starts the draws afresh.
func (c *Copier) Seed(seed uint64) { c.source.Seed(seed*0x9e3779b97f4a7c15+1, seed) }

// finest is the least number of points that are rendered across a copy.
const finest = 26

// Copy returns what a camera might see of the part of the head that view maps the unit square to,
// with that many pixels across it. The picture is valid until the next call.
func (c *Copier) Copy(head Head, view face.Affine, pixels float32, v Variety) face.Face {
	side := int(pixels + 0.5)
	box := face.Box{W: float32(side), H: float32(side)}
	if v.OffGrid {
		side = int(pixels) + 2
		box = face.Box{X: c.Between(0, 1), Y: c.Between(0, 1), W: pixels, H: pixels}
	}
	margin := face.Affine{XX: float32(side) / box.W, X0: -box.X / box.W, YY: float32(side) / box.H, Y0: -box.Y / box.H}
	scene := Scene{
		View: view.After(c.misplacement(v)).After(margin),
		Pose: Pose{Yaw: c.Normal(v.Yaw), Pitch: c.Normal(v.Pitch)},
	}
	if c.Chance(v.Relight) {
		scene.Light = Light{Lamp: c.Random.IntN(Lamps), Share: c.Between(0.3, 0.96)}
	}
	factor := (finest + side - 1) / side
	fineSide := side * factor
	c.fine = slices.Grow(c.fine[:0], fineSide*fineSide)[:fineSide*fineSide]
	scene.Render(c.fine, fineSide, head)
	if c.Chance(v.Backdrop) {
		c.repaintRoom(fineSide, scene.View)
	}
	if c.Chance(v.Cover) {
		c.cover(fineSide)
	}
	c.shrink(side, factor)
	c.camera(v).Shoot(Square(&c.picture, side), c.coarse, c.Random)
	return face.Face{Picture: &c.picture, Box: box}
}

// Chance returns true in the given share of calls.
func (c *Copier) Chance(share float32) bool { return c.Random.Float32() < share }

// Between returns a uniform number.
func (c *Copier) Between(low, high float32) float32 { return low + (high-low)*c.Random.Float32() }

// Normal returns a normal number about 0, cut off before it becomes absurd.
func (c *Copier) Normal(deviation float32) float32 {
	return deviation * min(max(float32(c.Random.NormFloat64()), -2.2), 2.2)
}

// LogBetween returns a number whose logarithm is uniform.
func (c *Copier) LogBetween(low, high float32) float32 {
	return low * float32(math.Pow(float64(high/low), c.Random.Float64()))
}

// misplacement moves the unit square as a careless crop would.
func (c *Copier) misplacement(v Variety) face.Affine {
	zoom := 1 + c.Normal(v.Zoom)
	width, height := zoom*(1+c.Normal(v.Zoom/2)), zoom
	if c.Chance(v.Mirror) {
		width = -width
	}
	sin, cos := sincos(c.Normal(v.Roll))
	about := face.Affine{
		XX: width * cos, XY: -height * sin, X0: 0.5 + c.Normal(v.Shift),
		YX: width * sin, YY: height * cos, Y0: 0.5 + c.Normal(v.Shift),
	}
	return about.After(face.Affine{XX: 1, X0: -0.5, YY: 1, Y0: -0.5})
}

// repaintRoom fades what lies outside a generous outline of the head to a gradient.
func (c *Copier) repaintRoom(side int, view face.Affine) {
	base, slopeX, slopeY := c.Between(0.1, 0.9), c.Normal(0.2), c.Normal(0.2)
	width, height := c.Between(0.48, 0.62), c.Between(0.68, 0.85)
	step := 1 / float32(side)
	for y := range side {
		for x := range side {
			p := view.Apply(face.Point{X: (float32(x) + 0.5) * step, Y: (float32(y) + 0.5) * step})
			dx, dy := (p.X-0.5)/width, (p.Y-0.42)/height
			if outside := 4 * (dx*dx + dy*dy - 1); outside > 0 {
				c.fine[y*side+x] += min(outside, 1) * (base + slopeX*dx + slopeY*dy - c.fine[y*side+x])
			}
		}
	}
}

// cover paints a mask over the mouth, or a patch anywhere.
func (c *Copier) cover(side int) {
	left, top, width, height := c.Between(0, 0.2), c.Between(0.45, 0.65), c.Between(0.65, 1), float32(1)
	if c.Chance(0.6) {
		left, top, width, height = c.Between(-0.2, 0.8), c.Between(-0.2, 0.8), c.Between(0.2, 0.5), c.Between(0.2, 0.5)
	}
	at := func(share float32) int { return min(max(int(share*float32(side)), 0), side) }
	shade := c.Between(0, 0.9)
	for y := at(top); y < at(top+height); y++ {
		for x := at(left); x < at(left+width); x++ {
			c.fine[y*side+x] = shade
		}
	}
}

func (c *Copier) shrink(side, factor int) {
	c.coarse = slices.Grow(c.coarse[:0], side*side)[:side*side]
	clear(c.coarse)
	weight := 1 / float32(factor*factor)
	for y := range side * factor {
		from, to := c.fine[y*side*factor:], c.coarse[y/factor*side:][:side]
		for x := range to {
			var sum float32
			for _, v := range from[x*factor:][:factor] {
				sum += v
			}
			to[x] += weight * sum
		}
	}
}

func (c *Copier) camera(v Variety) Camera {
	camera := Camera{Stops: c.Between(-0.4, 0.2), Bend: c.Normal(0.15), Noise: 0.001}
	if c.Chance(v.Spoil) {
		camera = Camera{
			Blur:  max(c.Between(-0.1, 0.25), 0),
			Stops: c.Between(-1.2, 0.5),
			Bend:  c.Normal(0.4),
			Haze:  max(c.Normal(0.2), 0),
			Noise: c.LogBetween(0.002, 0.02),
		}
		if c.Chance(0.5) {
			camera.Coarseness = c.LogBetween(0.01, 0.05)
		}
	}
	// Automatic exposure makes up for half of the darkness.
	var sum float32
	for _, brightness := range c.coarse {
		sum += brightness
	}
	const midGrey, darkest = 0.4, 0.02
	camera.Stops += float32(math.Log2(float64(midGrey/(sum/float32(len(c.coarse))+darkest)))) / 2
	return camera
}
