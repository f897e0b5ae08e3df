package main

import (
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"glimpse/tools/measure"
)

const confusionsShown = 5

type column struct {
	heading, format string
	figure          func(*measure.Group) *float64
}

var columns = []column{
	{"found", "%.1f", func(g *measure.Group) *float64 { return g.Found }},
	{"false faces", "%.1f", func(g *measure.Group) *float64 { return g.FalseFaces }},
	{"rank-1", "%.1f", func(g *measure.Group) *float64 { return g.Rank1 }},
	{"named", "%.1f", func(g *measure.Group) *float64 { return g.Named }},
	{"named*", "%.1f", func(g *measure.Group) *float64 { return g.ShippedNamed }},
	{"wrong*", "%.2f", func(g *measure.Group) *float64 { return g.ShippedWrong }},
	{"strangers named*", "%.2f", func(g *measure.Group) *float64 { return g.ShippedStrangers }},
	{"PSNR", "%.2f", func(g *measure.Group) *float64 { return g.PSNR }},
	{"SSIM", "%.3f", func(g *measure.Group) *float64 { return g.SSIM }},
	{"bicubic PSNR", "%.2f", func(g *measure.Group) *float64 { return g.BicubicPSNR }},
	{"bicubic SSIM", "%.3f", func(g *measure.Group) *float64 { return g.BicubicSSIM }},
	{"ms to find", "%.2f", func(g *measure.Group) *float64 { return g.FindMilliseconds }},
	{"ms to name", "%.3f", func(g *measure.Group) *float64 { return g.NameMilliseconds }},
}

func printReport(out io.Writer, r *measure.Report) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "%s: %s packed in %.1f s, %d kB\n", r.Method, counted(r.People, "person", "people"), r.PackSeconds, (r.ModelBytes+999)/1000)
	if len(r.Groups) > 0 {
		printGroups(w, r)
	}
	if len(r.Confusions) > 0 {
		fmt.Fprintln(w, "\nperson\tmost often taken for\tprobes")
	}
	for _, c := range r.Confusions[:min(len(r.Confusions), confusionsShown)] {
		fmt.Fprintf(w, "%s\t%s\t%d\n", printable(c.Person), printable(c.Nearest), c.Probes)
	}
	if c := r.Clip; c != nil {
		fmt.Fprintf(w, "\nenrolled visits named rightly\t%d of %d\n", c.Named, c.Enrolled)
		fmt.Fprintf(w, "strangers' visits named\t%d of %d\n", c.StrangersNamed, c.Strangers)
		fmt.Fprintf(w, "wrong names, strangers' included\t%d\n", c.WrongNames)
		fmt.Fprintf(w, "visits with no event\t%d\n", c.Missed)
		fmt.Fprintf(w, "events beyond one a visit\t%d\n", c.ExtraEvents)
		fmt.Fprintf(w, "ms a frame, with decoding\t%.2f\n", 1000*c.Seconds/float64(max(c.Frames, 1)))
	}
	return w.Flush()
}

// printGroups leaves out the columns that nothing was measured for.
func printGroups(w io.Writer, r *measure.Report) {
	measured := slices.DeleteFunc(slices.Clone(columns), func(c column) bool {
		return !slices.ContainsFunc(r.Groups, func(g measure.Group) bool { return c.figure(&g) != nil })
	})
	fmt.Fprint(w, "\ngroup\tprobes")
	for _, c := range measured {
		fmt.Fprint(w, "\t", c.heading)
	}
	for _, g := range r.Groups {
		fmt.Fprintf(w, "\n%s\t%d", printable(g.String()), g.Probes)
		for _, c := range measured {
			if figure := c.figure(&g); figure != nil {
				fmt.Fprintf(w, "\t"+c.format, *figure)
			} else {
				fmt.Fprint(w, "\t-")
			}
		}
	}
	fmt.Fprintln(w)
	if slices.ContainsFunc(measured, func(c column) bool { return c.heading == "named" }) {
		fmt.Fprintf(w, "\nShares are in percent. named is at the threshold that accepts 1%% of these strangers, picked with\n"+
			"hindsight. * is at the model's own threshold, which is set to accept %g%%.\n", 100*r.FalseAccept)
	}
}
