package finder

import (
	"image"
	"math"

	"glimpse/kernels"
	"glimpse/model/face"
	"glimpse/solver/network"
)

// Proposer looks at every cell of a pyramid's level for a face of about Octave pixels.
type Proposer struct {
	// Network has no padding. It turns Field×Field pixels into one cell of ProposalChannels.
	Network *network.Network
	Field   int
	// Threshold is the least score of a proposal.
	Threshold float32
}

const (
	// Stride is the side of a cell, in its level's pixels.
	Stride = 4
	// Octave is the Extent in the middle of those that one level serves.
	Octave = 12.5
	// ProposalChannels counts a cell's outputs: the score, the shift from the cell's middle to the
	// face's across and down in cells, and the logarithm of the face's extent in Octaves.
	ProposalChannels = 4
)

// A level is searched in tiles of so many cells, whose activations stay in the cache.
const tileColumns, tileRows = 80, 30

// Pixels returns how many pixels lie behind a run of cells.
func (p *Proposer) Pixels(cells int) int { return (cells-1)*Stride + p.Field }

func (p *Proposer) check() error {
	if err := checkNetwork(p.Network, p.Field, p.Field, network.Shape{Height: 1, Width: 1, Channels: ProposalChannels}); err != nil {
		return err
	}
	tile := network.Shape{Height: tileRows, Width: tileColumns, Channels: ProposalChannels}
	return checkNetwork(p.Network, p.Pixels(tileRows), p.Pixels(tileColumns), tile)
}

// Fill writes the network's input for a rectangle of a level's cells. Beyond the level its edge is repeated.
func (p *Proposer) Fill(input []float32, level *image.Gray, cells image.Rectangle) {
	margin := (p.Field - Stride) / 2
	left, top, width := cells.Min.X*Stride-margin, cells.Min.Y*Stride-margin, p.Pixels(cells.Dx())
	from, to := max(-left, 0), min(width, level.Rect.Dx()-left)
	for y := range p.Pixels(cells.Dy()) {
		row := input[y*width:][:width]
		kernels.Stops(row[from:to], level.Pix[min(max(top+y, 0), level.Rect.Dy()-1)*level.Stride+left+from:])
		for x := range from {
			row[x] = row[from]
		}
		for x := to; x < width; x++ {
			row[x] = row[to-1]
		}
	}
}

// tile is a rectangle of cells on one level.
type tile struct {
	level int
	cells image.Rectangle
}

// proposal is a place worth a closer look, in the picture's pixels.
type proposal struct {
	centre        face.Point
	extent, score float32
}

// peaks appends the cells of the network's output that pass the threshold and beat their neighbours.
func peaks(dst []proposal, out network.Tensor, t tile, threshold float32) []proposal {
	scale := float32(int(1) << t.level)
	for at := 0; at < len(out.Data); at += ProposalChannels {
		if !(out.Data[at] > threshold) {
			continue
		}
		x, y := at/ProposalChannels%out.Width, at/ProposalChannels/out.Width
		if cell := out.Data[at:][:ProposalChannels]; isPeak(out, x, y) {
			dst = append(dst, proposal{
				centre: face.Point{
					X: (float32(t.cells.Min.X+x) + 0.5 + bounded(cell[1], 2)) * Stride * scale,
					Y: (float32(t.cells.Min.Y+y) + 0.5 + bounded(cell[2], 2)) * Stride * scale,
				},
				extent: Octave * scale * exp(bounded(cell[3], 1)),
				score:  cell[0],
			})
		}
	}
	return dst
}

func isPeak(out network.Tensor, x, y int) bool {
	score := out.Data[(y*out.Width+x)*ProposalChannels]
	for v := max(y-1, 0); v <= min(y+1, out.Height-1); v++ {
		for u := max(x-1, 0); u <= min(x+1, out.Width-1); u++ {
			// Of equals, as on a flat wall, only the first counts.
			if other := out.Data[(v*out.Width+u)*ProposalChannels]; other > score || other == score && v*out.Width+u < y*out.Width+x {
				return false
			}
		}
	}
	return true
}

// upright returns a face in the proposal's place that looks straight ahead.
func (p proposal) upright(picture *image.Gray) Found {
	square := face.Affine{XX: p.extent, X0: p.centre.X - p.extent/2, YY: p.extent, Y0: p.centre.Y - p.extent/2}
	f := Found{Score: p.score, Face: face.Face{Picture: picture, Found: true, Box: face.Box{X: square.X0, Y: square.Y0, W: p.extent, H: p.extent}}}
	for i, point := range face.Template {
		f.Landmarks[i] = square.Apply(point)
	}
	return f
}

// bounded keeps a network's output within ±limit, whatever its weights.
func bounded(v, limit float32) float32 {
	if v > -limit {
		return min(v, limit)
	}
	return -limit
}

func exp(v float32) float32  { return float32(math.Exp(float64(v))) }
func log(v float32) float32  { return float32(math.Log(float64(v))) }
func sqrt(v float32) float32 { return float32(math.Sqrt(float64(v))) }
