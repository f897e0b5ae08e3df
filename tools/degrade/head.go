// Package degrade makes the pictures that a camera might take of a face: turned, relit, small,
// blurred, noisy and compressed.
package degrade

import (
	"math"
	"sync"

	"glimpse/model/face"
)

// The generic head is tabulated on a grid that spans −0.5…1.5 in the units of face.Template.
const (
	gridSide  = 96
	gridCells = gridSide * gridSide
)

func cellAt(p face.Point) int {
	x, y := int((p.X+0.5)*gridSide/2), int((p.Y+0.5)*gridSide/2)
	return min(max(y, 0), gridSide-1)*gridSide + min(max(x, 0), gridSide-1)
}

func cellCentre(cell int) (x, y float64) {
	return (float64(cell%gridSide)+0.5)*2/gridSide - 0.5, (float64(cell/gridSide)+0.5)*2/gridSide - 0.5
}

// depth returns how far a generic head stands out towards the camera. It falls smoothly to a flat
// background, so that turning it never tears the picture.
func depth(x, y float64) float64 {
	bump := func(cx, cy, width, height float64) float64 {
		dx, dy := (x-cx)/width, (y-cy)/height
		return math.Exp(-(dx*dx + dy*dy) / 2)
	}
	dx, dy := (x-0.5)/0.5, (y-0.48)/0.72
	skull := 0.36 * math.Exp(-1.4*math.Pow(dx*dx+dy*dy, 1.6))
	nose := 0.09*bump(0.5, 0.56, 0.06, 0.06) + 0.04*bump(0.5, 0.44, 0.04, 0.08)
	sockets := 0.035 * (bump(0.33, 0.38, 0.09, 0.05) + bump(0.67, 0.38, 0.09, 0.05))
	return skull + nose - sockets + 0.025*bump(0.5, 0.76, 0.12, 0.06)
}

// reliefs holds depth less that of the eyes, about which the head turns.
var reliefs = sync.OnceValue(func() *[gridCells]float32 {
	var table [gridCells]float32
	eyes := depth(float64(face.Template[0].X), float64(face.Template[0].Y))
	for cell := range table {
		table[cell] = float32(depth(cellCentre(cell)) - eyes)
	}
	return &table
})

// Lamps stand on a grid of directions, up to 100° to either side, and from 40° below to 60° above.
const (
	lampColumns = 13
	lampRows    = 5
	// Lamps is the number of directions that Light.Lamp chooses from.
	Lamps = lampColumns * lampRows
)

// shadings holds, for each lamp, how bright it makes the head against light from the front.
var shadings = sync.OnceValue(func() *[Lamps][gridCells]float32 {
	var tables [Lamps][gridCells]float32
	relief := reliefs()
	for lamp := range tables {
		azimuth := (float64(lamp%lampColumns)/(lampColumns-1)*200 - 100) * math.Pi / 180
		elevation := (float64(lamp/lampColumns)/(lampRows-1)*100 - 40) * math.Pi / 180
		towards := [3]float32{
			float32(math.Sin(azimuth) * math.Cos(elevation)),
			float32(-math.Sin(elevation)),
			float32(math.Cos(azimuth) * math.Cos(elevation)),
		}
		for cell := gridSide; cell < gridCells-gridSide; cell++ {
			tables[lamp][cell] = shade(relief, cell, towards)
		}
	}
	return &tables
})

// shade follows Lambert's law, darkens what lies in a cast shadow, and encodes as a camera does.
func shade(relief *[gridCells]float32, cell int, towards [3]float32) float32 {
	slopeX := (relief[cell+1] - relief[cell-1]) * gridSide / 4
	slopeY := (relief[cell+gridSide] - relief[cell-gridSide]) * gridSide / 4
	lit := (towards[2] - slopeX*towards[0] - slopeY*towards[1]) / sqrt(1+slopeX*slopeX+slopeY*slopeY)
	x, y := cellCentre(cell)
	var buried float32
	for step := float32(0.04); step < 0.3; step += 0.04 {
		over := cellAt(face.Point{X: float32(x) + step*towards[0], Y: float32(y) + step*towards[1]})
		buried = max(buried, relief[over]-relief[cell]-step*towards[2])
	}
	const penumbra = 0.04
	lit = max(lit, 0) * max(1-buried/penumbra, 0)
	return (lit + sqrt(lit)) / 2
}

func sqrt(v float32) float32 { return float32(math.Sqrt(float64(v))) }
