package main

import (
	"errors"
	"fmt"
	"log"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"glimpse/model"
	"glimpse/tools/fit"
	"glimpse/tools/gallery"
	"glimpse/tools/onnx"
	"glimpse/tools/packing"
	"glimpse/tools/weights"
)

// The range of --size.
const leastSize, mostSize = 4, 64

// packOptions are the flags that pack and eval share.
type packOptions struct {
	method      string
	train       string
	network     string
	cropped     bool
	size        int
	falseAccept float64

	methods map[string]fit.Method
	// takers holds the methods that take each parameter.
	takers map[*pflag.Flag][]string
}

func (o *packOptions) register(flags *pflag.FlagSet) {
	o.methods, o.takers = map[string]fit.Method{}, map[*pflag.Flag][]string{}
	parameters := pflag.NewFlagSet("", pflag.ContinueOnError)
	parameters.SortFlags, flags.SortFlags = false, false
	for _, family := range families {
		methods := family(parameters)
		maps.Copy(o.methods, methods)
		parameters.VisitAll(func(flag *pflag.Flag) {
			if o.takers[flag] == nil {
				o.takers[flag] = slices.Sorted(maps.Keys(methods))
			}
		})
	}
	flags.StringVar(&o.method, "method", defaultMethod, "the recogniser: "+o.methodNames())
	flags.BoolVar(&o.cropped, "cropped", false, "each picture is already just a face")
	flags.IntVar(&o.size, "size", 0, "average larger probes down to `N` pixels a side (default: every size for coupled, 8 for the others)")
	flags.Float64Var(&o.falseAccept, "false-accept", model.DefaultFalseAccept, "the `RATE` at which strangers may get a name")
	flags.StringVar(&o.train, "train", "", "a `DIR` of further faces to fit on")
	flags.StringVar(&o.network, "network", "", "a face-embedding network, as a `FILE.onnx`, that helps to name near faces")
	flags.AddFlagSet(parameters)
}

func (o *packOptions) methodNames() string {
	return strings.Join(slices.Sorted(maps.Keys(o.methods)), ", ")
}

func checkSize(flag string, size int) error {
	if size < leastSize || size > mostSize {
		return fmt.Errorf("--%s %d is outside %d to %d", flag, size, leastSize, mostSize)
	}
	return nil
}

// packer checks the flags.
func (o *packOptions) packer() (*packing.Packer, error) {
	p := &packing.Packer{Method: o.methods[o.method], FalseAccept: o.falseAccept}
	p.Size, p.Progress = o.size, newProgress()
	if p.Method == nil {
		return nil, fmt.Errorf("there is no method %q: choose from %s", o.method, o.methodNames())
	}
	for flag, methods := range o.takers {
		if flag.Changed && !slices.Contains(methods, o.method) {
			return nil, fmt.Errorf("--%s is for --method %s, not %s", flag.Name, strings.Join(methods, " or "), o.method)
		}
	}
	if o.size != 0 {
		if err := checkSize("size", o.size); err != nil {
			return nil, err
		}
	}
	if !o.cropped {
		var err error
		if p.Finder, err = weights.Finder(); err != nil {
			return nil, fmt.Errorf("the built-in face finder: %w", err)
		}
	}
	if o.network != "" {
		var err error
		if p.Network, err = onnx.Load(o.network); err != nil {
			return nil, err
		}
	}
	return p, model.CheckFalseAccept(o.falseAccept)
}

// entries lists the pictures of a gallery and of --train.
func (o *packOptions) entries(path string) (*gallery.Gallery, error) {
	g, err := gallery.Read(path)
	if err != nil {
		return nil, err
	}
	printNotes(g.Notes)
	if o.train != "" {
		err = g.AddTraining(o.train)
	}
	return g, err
}

func printNotes(notes []string) {
	for _, note := range notes {
		log.Print(note)
	}
}

// faults tells the user of pictures that cannot be used, and remembers to fail if any could not be read.
type faults struct{ unreadable map[string]bool }

func (f *faults) report(err error) {
	if err == nil || f.unreadable[err.Error()] {
		return
	}
	log.Print(err)
	if !errors.Is(err, packing.ErrLeftOut) {
		if f.unreadable == nil {
			f.unreadable = map[string]bool{}
		}
		f.unreadable[err.Error()] = true
	}
}

func (f *faults) err() error {
	if len(f.unreadable) == 0 {
		return nil
	}
	return fmt.Errorf("%s could not be read, and the rest were used", counted(len(f.unreadable), "picture", "pictures"))
}

func counted(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprint(n, " ", many)
}
