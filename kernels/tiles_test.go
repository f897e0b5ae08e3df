package kernels

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestBlendTiles(t *testing.T) {
	atEachLevel(t, func(t *testing.T, random *rand.Rand) {
		tiles, dst := &guarded[[64][64]float32](t, 1)[0], (*[64]byte)(guarded[byte](t, 64))
		for i := range tiles {
			copy(tiles[i][:], randomVector(t, random, 64))
		}
		for _, count := range []int{0, 1, 2, 7, 64} {
			terms := guarded[Term](t, count)
			for i := range terms {
				terms[i] = Term{random.Uint32(), 60 * random.Float32()}
			}
			BlendTiles(dst, tiles, terms, 128.5)
			for i, got := range dst {
				sum := 128.5
				for _, term := range terms {
					sum += float64(term.Weight) * float64(tiles[term.Tile%64][i])
				}
				if want := min(max(sum-0.5, 0), 255); math.Abs(float64(got)-want) > 0.51 {
					t.Fatalf("%d terms: pixel %d is %d, want %.2f", count, i, got, want)
				}
			}
		}
	})
}
