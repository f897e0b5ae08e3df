package degrade

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"
)

// Camera is what a lens, a sensor and an encoder do to a picture. The zero value does nothing.
type Camera struct {
	// Blur is the share of a pixel that spills to each neighbour, up to 1/3.
	Blur float32
	// Stops is the change in exposure, as a power of two.
	Stops float32
	// Bend, in −1…1, lifts or lowers the middle tones.
	Bend float32
	// Haze, in 0…1, washes the picture out.
	Haze float32
	// Noise is the sensor's standard deviation, where white is 1.
	Noise float32
	// Coarseness is the step to which JPEG rounds its lowest frequencies, where white is 1.
	Coarseness float32
}

// Shoot fills dst from as many brightnesses in 0…1, which it overwrites.
func (c Camera) Shoot(dst *image.Gray, pixels []float32, random *rand.Rand) {
	width, height := dst.Rect.Dx(), dst.Rect.Dy()
	pixels = pixels[:width*height]
	if c.Blur > 0 {
		for y := range height {
			spill(pixels[y*width:], width, 1, c.Blur)
		}
		for x := range width {
			spill(pixels[x:], height, width, c.Blur)
		}
	}
	gain := float32(math.Exp2(float64(c.Stops)))
	for i, v := range pixels {
		v = min(v*gain, 1)
		v += c.Bend * v * (1 - v)
		// The difference of two uniform numbers is near enough to normal, and one draw holds both.
		bits := random.Uint64()
		noise := float32(int64(bits>>32)-int64(uint32(bits))) * (2.45 / (1 << 32))
		pixels[i] = v + c.Haze*(1-v) + c.Noise*noise
	}
	if c.Coarseness > 0 {
		compress(pixels, width, height, c.Coarseness, random)
	}
	for y := range height {
		row := dst.Pix[y*dst.Stride:][:width]
		for x, v := range pixels[y*width:][:width] {
			row[x] = uint8(min(max(int(v*255+0.5), 0), 255))
		}
	}
}

func spill(line []float32, count, stride int, share float32) {
	before := line[0]
	for i := range count {
		here := line[i*stride]
		line[i*stride] += share * (before + line[min(i+1, count-1)*stride] - 2*here)
		before = here
	}
}

// block is the side of JPEG's tiles.
const block = 8

type tile [block * block]float32

// cosines is the orthonormal cosine transform, and its inverse.
var cosines = func() (tables [2]tile) {
	for k := range block {
		for i := range block {
			v := float32(math.Cos(math.Pi*float64(k)*(float64(i)+0.5)/block) * math.Sqrt(float64(min(k+1, 2))/block))
			tables[0][k*block+i], tables[1][i*block+k] = v, v
		}
	}
	return tables
}()

// transformed returns (basis · tᵀ), so that two calls transform both axes.
func (t *tile) transformed(basis *tile) (out tile) {
	for k := range block {
		b := (*[block]float32)(basis[k*block:])
		for i := range block {
			r := (*[block]float32)(t[i*block:])
			out[k*block+i] = b[0]*r[0] + b[1]*r[1] + b[2]*r[2] + b[3]*r[3] + (b[4]*r[4] + b[5]*r[5] + b[6]*r[6] + b[7]*r[7])
		}
	}
	return out
}

// compress loses what JPEG would, with its tiles at a random offset. The standard encoder would
// do, but it takes longer than training on the result.
func compress(pixels []float32, width, height int, coarseness float32, random *rand.Rand) {
	firstLeft := -random.IntN(block)
	for top := -random.IntN(block); top < height; top += block {
		for left := firstLeft; left < width; left += block {
			var t tile
			for i := range t {
				t[i] = pixels[min(max(top+i/block, 0), height-1)*width+min(max(left+i%block, 0), width-1)]
			}
			t = t.transformed(&cosines[0])
			t = t.transformed(&cosines[0])
			for i, v := range t {
				step := coarseness * (1 + float32(i/block*(i/block)+i%block*(i%block))/8)
				t[i] = step * float32(int32(v/step+4096.5)-4096)
			}
			t = t.transformed(&cosines[1])
			t = t.transformed(&cosines[1])
			for i, v := range t {
				if x, y := left+i%block, top+i/block; x >= 0 && x < width && y >= 0 && y < height {
					pixels[y*width+x] = v
				}
			}
		}
	}
}

// Square returns a picture of side×side pixels that reuses the memory of old.
func Square(old *image.Gray, side int) *image.Gray {
	*old = image.Gray{Pix: slices.Grow(old.Pix[:0], side*side)[:side*side], Stride: side, Rect: image.Rect(0, 0, side, side)}
	return old
}
