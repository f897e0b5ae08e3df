package picture

import (
	"encoding/binary"
	"math"
	"sync"

	"glimpse/kernels"
)

// cosines holds the picture of each coefficient, in the zigzag order in which they are coded.
var cosines = sync.OnceValue(func() *[64][64]float32 {
	var waves [blockSide][blockSide]float32
	for frequency := range waves {
		for x := range waves[frequency] {
			waves[frequency][x] = float32(math.Cos(float64((2*x+1)*frequency)*math.Pi/16) / 2)
			if frequency == 0 {
				waves[0][x] /= math.Sqrt2
			}
		}
	}
	tiles, place := new([64][64]float32), 0
	for diagonal := range 2*blockSide - 1 {
		for step := max(diagonal-7, 0); step <= min(diagonal, 7); step++ {
			down, across := step, diagonal-step
			if diagonal%2 == 0 {
				down, across = across, down
			}
			for i := range tiles[place] {
				tiles[place][i] = waves[down][i/blockSide] * waves[across][i%blockSide]
			}
			place++
		}
	}
	return tiles
})

// A quantiser holds each coefficient's step, in zigzag order.
type quantiser [64]float32

func (q *quantiser) set(steps []byte, stepBytes int) {
	for place := range q {
		q[place] = float32(steps[place])
		if stepBytes == 2 {
			q[place] = float32(binary.BigEndian.Uint16(steps[2*place:]))
		}
	}
}

// A block is 8×8 pixels as coded: their mean, in steps, and the first count terms.
type block struct {
	cosines   *[64][64]float32
	quantiser quantiser
	dc        int32
	count     uint
	terms     [64]kernels.Term
	pixels    [64]byte
}

// draw writes the block's pixels.
func (b *block) draw(dst []byte, stride int) {
	const midGrey, rounding = 128, 0.5
	kernels.BlendTiles(&b.pixels, b.cosines, b.terms[:b.count], float32(b.dc)*b.quantiser[0]/blockSide+(midGrey+rounding))
	for y := range blockSide {
		at := y * stride
		*(*[blockSide]byte)(dst[at : at+blockSide]) = [blockSide]byte(b.pixels[y*blockSide:])
	}
}
