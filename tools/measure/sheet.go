package measure

import (
	"image"
	"slices"

	"golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"
)

// sheet shows evenly spaced probes in columns, small, bicubic, enhanced and true. It is nil if nothing was enhanced.
func (r *Report) sheet() (image.Image, error) {
	const mostColumns, side, pitch, labelWidth = 10, 96, 100, 72
	labels := []string{"small", "bicubic", "enhanced", "true"}
	shown := slices.DeleteFunc(slices.Clone(r.Trials), func(t Trial) bool { return t.picture == nil || t.picture.stages == nil })
	columns := min(len(shown), mostColumns)
	if columns == 0 {
		return nil, nil
	}
	page := image.NewGray(image.Rect(0, 0, labelWidth+columns*pitch, len(labels)*pitch+pitch-side))
	draw.Draw(page, page.Rect, image.White, image.Point{}, draw.Src)
	for row, label := range labels {
		pen := font.Drawer{Dst: page, Src: image.Black, Face: basicfont.Face7x13, Dot: fixed.P(6, row*pitch+pitch/2+6)}
		pen.DrawString(label)
		for column := range columns {
			stage := shown[column*len(shown)/columns].picture.stages[row]
			cell := image.Rect(0, 0, side, side).Add(image.Pt(labelWidth+column*pitch, row*pitch+pitch-side))
			draw.NearestNeighbor.Scale(page, cell, stage, stage.Rect, draw.Src, nil)
		}
	}
	return page, nil
}
