package main

import (
	"github.com/spf13/pflag"

	"glimpse/model/srdcca"
	"glimpse/tools/fit"
	fitsrdcca "glimpse/tools/fit/srdcca"
)

func srdccaFamily(flags *pflag.FlagSet) map[string]fit.Method {
	p := fitsrdcca.Defaults()
	flags.IntVar(&p.Neighbours, "neighbours", p.Neighbours, "srdcca: blend the `K` nearest training faces")
	flags.BoolVar(&p.Linear, "linear", false, "srdcca: use linear CCA, with no hidden layers")
	method := func(compensate bool) fit.Method {
		return func(set *fit.Set, options fit.Options) (fit.Result, error) {
			p.Compensate = compensate
			return p.Fit(set, options)
		}
	}
	return map[string]fit.Method{srdcca.Plain: method(false), srdcca.Compensated: method(true)}
}
