package measure

import (
	"encoding/json"
	"image"
	"image/color"
	"math"
	"os"
	"path/filepath"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"

	"glimpse/device/picture"
	"glimpse/model/calibration"
)

// Write puts the report's JSON, and each picture that there is something to draw for, into a folder.
func (r *Report) Write(folder string) error {
	for name, render := range map[string]func() (image.Image, error){
		"accuracy.png": r.plotAccuracy, "tradeoff.png": r.plotTradeoff, "evidence.png": r.plotEvidence, "faces.png": r.sheet,
	} {
		img, err := render()
		if err == nil && img != nil {
			err = picture.Save(filepath.Join(folder, name), img)
		}
		if err != nil {
			return err
		}
	}
	text, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, "report.json"), text, 0o600)
}

func (r *Report) newPlot(title, x, y string) *plot.Plot {
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = r.Method+": "+title, x, y
	p.Title.Padding = 8
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = color.Gray{Y: 225}, color.Gray{Y: 225}
	p.Add(grid)
	return p
}

// rendered draws the legend beside the plot, where it hides nothing.
func rendered(p *plot.Plot, height vg.Length) image.Image {
	const width, margin = 24 * vg.Centimeter, 10
	canvas := vgimg.New(width, height)
	page := draw.Crop(draw.New(canvas), margin, -margin, margin, -margin)
	legend := p.Legend
	legend.Top, legend.Padding, p.Legend = true, 4, plot.NewLegend()
	p.Draw(draw.Crop(page, 0, -legend.Rectangle(page).Size().X-2*margin, 0, 0))
	legend.Draw(page)
	return canvas.Image()
}

const plotHeight = 12 * vg.Centimeter

func (r *Report) plotAccuracy() (image.Image, error) {
	if len(r.Groups) == 0 {
		return nil, nil
	}
	const barWidth = 9
	p := r.newPlot("enrolled people's probes", "%", "")
	labels := make([]string, len(r.Groups))
	for i, name := range []string{"rank-1", "named, with hindsight", "named, own threshold"} {
		values, measured := make(plotter.Values, len(r.Groups)), false
		for k, g := range r.Groups {
			row := len(r.Groups) - 1 - k
			labels[row] = g.String()
			if figure := []*float64{g.Rank1, g.Named, g.ShippedNamed}[i]; figure != nil {
				values[row], measured = *figure, true
			}
		}
		bars, err := plotter.NewBarChart(values, barWidth)
		if err != nil {
			return nil, err
		}
		if measured {
			bars.Horizontal, bars.Color, bars.Offset, bars.LineStyle.Width = true, plotutil.Color(i), vg.Length(1-i)*barWidth, 0
			p.Add(bars)
			p.Legend.Add(name, bars)
		}
	}
	p.NominalY(labels...)
	p.X.Min, p.X.Max = 0, 100
	return rendered(p, vg.Length(100+4*barWidth*len(r.Groups))), nil
}

func (r *Report) openGroups() []Group {
	return slices.DeleteFunc(slices.Clone(r.Groups), func(g Group) bool { return g.Named == nil })
}

func (r *Report) plotTradeoff() (image.Image, error) {
	groups := r.openGroups()
	if len(groups) == 0 {
		return nil, nil
	}
	p := r.newPlot("what a threshold costs", "strangers' probes accepted, %", "enrolled people's probes named rightly, %")
	for i, g := range groups {
		const steps = 60
		curve := make(plotter.XYs, steps+1)
		for k := range curve {
			// The curve starts at one stranger's probe: below that, nothing was measured.
			rate := math.Pow(float64(len(g.strangers)), float64(k)/steps-1)
			curve[k] = plotter.XY{X: 100 * rate, Y: *g.namedAt(rate)}
		}
		if err := addLine(p, g.String(), curve, i); err != nil {
			return nil, err
		}
	}
	p.X.Scale, p.X.Tick.Marker = plot.LogScale{}, plot.LogTicks{Prec: -1}
	p.X.Min, p.Y.Min, p.Y.Max = min(p.X.Min, 1), 0, 100
	return rendered(p, plotHeight), nil
}

func (r *Report) plotEvidence() (image.Image, error) {
	kinds := map[string][]float64{}
	for _, g := range r.openGroups() {
		for _, t := range slices.Concat(g.known, g.strangers) {
			kind := "enrolled, nearest is wrong"
			if !t.Enrolled {
				kind = "strangers"
			} else if t.right() {
				kind = "enrolled, nearest is right"
			}
			if t.Nearest != nil {
				kinds[kind] = append(kinds[kind], float64(t.Evidence))
			}
		}
	}
	if len(kinds) == 0 {
		return nil, nil
	}
	p := r.newPlot("evidence for the nearest person", "evidence (the ends hold all that lies beyond)", "probes")
	for i, kind := range []string{"strangers", "enrolled, nearest is right", "enrolled, nearest is wrong"} {
		if err := addLine(p, kind, histogram(kinds[kind]), i); err != nil {
			return nil, err
		}
	}
	threshold := float64(calibration.Threshold(r.FalseAccept))
	if err := addLine(p, "own threshold", plotter.XYs{{X: threshold}, {X: threshold, Y: p.Y.Max}}, 3); err != nil {
		return nil, err
	}
	return rendered(p, plotHeight), nil
}

func histogram(values []float64) plotter.XYs {
	const least, step, bins = -4, 0.25, 65
	counts := make(plotter.XYs, bins)
	for i := range counts {
		counts[i].X = least + step*float64(i)
	}
	for _, v := range values {
		counts[int(min(max(math.Round((v-least)/step), 0), bins-1))].Y++
	}
	return counts
}

func addLine(p *plot.Plot, name string, points plotter.XYs, style int) error {
	line, err := plotter.NewLine(points)
	if err != nil {
		return err
	}
	line.Color, line.Dashes, line.Width = plotutil.Color(style), plotutil.Dashes(style/len(plotutil.DefaultColors)), 2
	p.Add(line)
	p.Legend.Add(name, line)
	return nil
}
