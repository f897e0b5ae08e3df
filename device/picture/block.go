package picture

import (
	"encoding/binary"
	"math"
)

// zigzag gives the row and column, as 8·row + column, of each place in the order of coding.
var zigzag = func() (order [64]uint8) {
	place := 0
	for diagonal := range 15 {
		for i := max(diagonal-7, 0); i <= min(diagonal, 7); i++ {
			row := i
			if diagonal%2 == 0 {
				row = diagonal - i
			}
			order[place] = uint8(8*row + diagonal - row)
			place++
		}
	}
	return order
}()

// A quantiser holds each place's step, times the scale that inverse8 leaves out.
type quantiser [64]float32

var dctScale = func() (scale [8]float32) {
	for k := range scale {
		scale[k] = float32(math.Cos(float64(k)*math.Pi/16) / 2)
	}
	scale[0] /= math.Sqrt2
	return scale
}()

func (q *quantiser) set(steps []byte, stepBytes int) {
	for place, at := range zigzag {
		step := float32(steps[place])
		if stepBytes == 2 {
			step = float32(binary.BigEndian.Uint16(steps[2*place:]))
		}
		q[place] = step * dctScale[at/8] * dctScale[at%8]
	}
}

// A block is 8×8 pixels as coded: a mean, and the values of some other places.
type block struct {
	quantiser *quantiser
	dc        int32
	count     int
	places    [64]uint8
	values    [64]int32
}

// draw writes the block's pixels.
func (b *block) draw(dst []byte, stride int) {
	var c [64]float32
	c[0] = float32(b.dc)*b.quantiser[0] + 128.5
	var rows uint
	for i, place := range b.places[:b.count] {
		at := zigzag[place%64] % 64
		c[at] = float32(b.values[i]) * b.quantiser[place%64]
		rows |= 1 << (at / 8)
	}
	if b.count == 0 {
		flat := uint64(clamp(c[0])) * 0x0101010101010101
		for y := range 8 {
			binary.LittleEndian.PutUint64(dst[y*stride:], flat)
		}
		return
	}
	rows |= 1
	for y := range 8 {
		if r := (*[8]float32)(c[8*y:]); rows>>y&1 != 0 {
			r[0], r[1], r[2], r[3], r[4], r[5], r[6], r[7] = inverse8(r[0], r[1], r[2], r[3], r[4], r[5], r[6], r[7])
		}
	}
	for x := range 8 {
		c[x], c[8+x], c[16+x], c[24+x], c[32+x], c[40+x], c[48+x], c[56+x] = inverse8(c[x], c[8+x], c[16+x], c[24+x], c[32+x], c[40+x], c[48+x], c[56+x])
	}
	for y := range 8 {
		r, out := (*[8]float32)(c[8*y:]), (*[8]byte)(dst[y*stride:])
		for x, v := range r {
			out[x] = clamp(v)
		}
	}
}

func clamp(v float32) byte { return byte(min(max(int32(v), 0), 255)) }

// inverse8 is the scaled inverse cosine transform of Arai, Agui and Nakajima.
func inverse8(c0, c1, c2, c3, c4, c5, c6, c7 float32) (_, _, _, _, _, _, _, _ float32) {
	const twoCos8, twoSin8 = 1.847759065, 0.765366865 // Of π/8.
	sum04, diff04, sum26 := c0+c4, c0-c4, c2+c6
	turn26 := (c2-c6)*math.Sqrt2 - sum26
	even0, even1, even2, even3 := sum04+sum26, diff04+turn26, diff04-turn26, sum04-sum26
	sum17, diff17, sum53, diff53 := c1+c7, c1-c7, c5+c3, c5-c3
	odd0 := sum17 + sum53
	odd1 := twoCos8*diff17 - twoSin8*diff53 - odd0
	odd2 := (sum17-sum53)*math.Sqrt2 - odd1
	odd3 := twoSin8*diff17 + twoCos8*diff53 - odd2
	return even0 + odd0, even1 + odd1, even2 + odd2, even3 + odd3, even3 - odd3, even2 - odd2, even1 - odd1, even0 - odd0
}
