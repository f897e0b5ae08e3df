package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"glimpse/tools/gallery"
	"glimpse/tools/measure"
)

// papersSize is the side of a probe for the papers' methods, without --size.
const papersSize = 8

type evalOptions struct {
	pack    packOptions
	measure measure.Options
	json    bool
	// These are paths.
	report, boxes, clip, visits string
}

func evalCommand() *cobra.Command {
	var o evalOptions
	command := &cobra.Command{
		Use:   "eval PROTOCOL.csv|GALLERY",
		Short: "Pack, probe, and report how well people are named and strangers refused",
		Long: `Pack, probe, and report how well people are named and strangers refused.

A protocol is a CSV file with the columns path, person, role (gallery, train or probe) and group.
Given a gallery with no probes, eval draws half of each person's photos as probes. It packs once
with everyone, and three more times with every third person a stranger. It writes no model.`,
		Example: `  glimpse-tools eval gallery
  glimpse-tools eval protocol.csv --cropped --probe-sizes 8,16 --conditions dark,masked
  glimpse-tools eval protocol.csv --cropped --method srdcca-rc --size 8 --closed-set --report out
  glimpse-tools eval protocol.csv --enrol 3 --draws 10 --json
  glimpse-tools eval gallery --clip walk.mjpeg --visits walk.csv`,
		Args: oneArgument("a protocol or a gallery"),
		RunE: func(command *cobra.Command, args []string) error { return o.run(command.OutOrStdout(), args[0]) },
	}
	flags := command.Flags()
	flags.BoolVar(&o.json, "json", false, "print JSON, with each probe's score, in place of the table")
	flags.StringVar(&o.report, "report", "", "write plots, a sheet of enhanced faces and the JSON into `DIR`")
	flags.BoolVar(&o.measure.ClosedSet, "closed-set", false, "pack once, and leave out the figures about strangers")
	flags.IntVar(&o.measure.Enrol, "enrol", 0, "enrol only `N` people, drawn at random, and take the rest for strangers")
	flags.IntVar(&o.measure.Draws, "draws", 3, "repeat a random draw of probes or people `N` times")
	flags.Uint64Var(&o.measure.Seed, "seed", 1, "the `SEED` of the draws")
	flags.IntSliceVar(&o.measure.ProbeSizes, "probe-sizes", nil, "show each model the cropped probes at each of these `SIDES` (default: --size)")
	flags.StringSliceVar(&o.measure.Conditions, "conditions", nil, "also simulate these `NAMES` on the probes: "+strings.Join(measure.Conditions(), ", "))
	flags.StringVar(&o.boxes, "boxes", "", "a `CSV` of the probes' true boxes: path, x, y, w, h")
	flags.StringVar(&o.clip, "clip", "", "also watch this `FILE` of MJPEG or Y4M, or folder of frames")
	flags.StringVar(&o.visits, "visits", "", "a `CSV` of the clip's visits: first_frame, last_frame, person")
	o.pack.register(flags)
	command.MarkFlagsRequiredTogether("clip", "visits")
	command.MarkFlagsMutuallyExclusive("cropped", "boxes")
	command.MarkFlagsMutuallyExclusive("closed-set", "enrol")
	return command
}

func (o *evalOptions) check() error {
	m := &o.measure
	switch {
	case m.Draws < 1 || m.Enrol < 0:
		return errors.New("--draws and --enrol must be at least 1")
	case len(m.ProbeSizes) > 0 && !o.pack.cropped:
		return errors.New("--probe-sizes needs --cropped")
	}
	for _, size := range m.ProbeSizes {
		if err := checkSize("probe-sizes", size); err != nil {
			return err
		}
	}
	for _, name := range m.Conditions {
		if !slices.Contains(measure.Conditions(), name) {
			return fmt.Errorf("there is no condition %q: choose from %s", name, strings.Join(measure.Conditions(), ", "))
		}
	}
	if len(m.ProbeSizes) == 0 && o.pack.cropped && (o.pack.size != 0 || o.pack.method != defaultMethod) {
		m.ProbeSizes = []int{cmp.Or(o.pack.size, papersSize)}
	}
	return nil
}

func (o *evalOptions) run(out io.Writer, source string) error {
	packer, err := o.pack.packer()
	if err != nil {
		return err
	}
	if err := o.check(); err != nil {
		return err
	}
	g, err := o.pack.entries(source)
	if err != nil {
		return err
	}
	if err := o.prepare(g); err != nil {
		return err
	}
	var faults faults
	o.measure.Fault = faults.report
	report, err := measure.Run(packer, g.Entries, o.measure)
	if err != nil {
		return err
	}
	if o.json {
		err = json.NewEncoder(out).Encode(report)
	} else {
		err = printReport(out, report)
	}
	if err == nil && o.report != "" {
		err = report.Write(o.report)
	}
	return cmp.Or(err, faults.err())
}

// prepare does whatever might fail before the long work starts.
func (o *evalOptions) prepare(g *gallery.Gallery) (err error) {
	if o.boxes != "" {
		if o.measure.Boxes, err = measure.ReadBoxes(o.boxes); err != nil {
			return err
		}
	}
	if o.clip != "" {
		if o.measure.Clip, err = measure.ReadClip(o.clip, o.visits, g); err != nil {
			return err
		}
	}
	if o.report != "" {
		return os.MkdirAll(o.report, 0o700)
	}
	return nil
}
