package kernels

// Term is a weight for one of 64 tiles. Tile counts modulo 64.
type Term struct {
	Tile   uint32
	Weight float32
}

// BlendTiles sets dst[i] = base + Σ term.Weight·tiles[term.Tile][i], rounded down and clamped to 0…255.
// With cosines for tiles it is JPEG's inverse transform, at a cost that falls with each zero coefficient.
func BlendTiles(dst *[64]byte, tiles *[64][64]float32, terms []Term, base float32) {
	blendTiles(dst, tiles, terms, base)
}

func blendTilesGo(dst *[64]byte, tiles *[64][64]float32, terms []Term, base float32) {
	for i := 0; i < len(dst); i += 4 {
		a, b, c, d := base, base, base, base
		for _, term := range terms {
			tile, w := tiles[term.Tile%64][i:i+4], term.Weight
			a, b, c, d = a+w*tile[0], b+w*tile[1], c+w*tile[2], d+w*tile[3]
		}
		for k, sum := range [4]float32{a, b, c, d} {
			dst[i+k] = byte(min(max(int32(sum), 0), 255))
		}
	}
}
