package main

import (
	"fmt"

	"github.com/spf13/pflag"

	"glimpse/model/coupled"
	"glimpse/tools/fit"
	fitcoupled "glimpse/tools/fit/coupled"
	"glimpse/tools/weights"
)

func coupledFamily(flags *pflag.FlagSet) map[string]fit.Method {
	without := flags.String("without", "", "coupled: measure the method without a `PART`: album, or adaptation and the album with it")
	return map[string]fit.Method{coupled.Method: func(set *fit.Set, options fit.Options) (fit.Result, error) {
		parts, known := map[string]fitcoupled.Parts{
			"":           {},
			"album":      {NoAlbum: true},
			"adaptation": {NoAdaptation: true},
		}[*without]
		if !known {
			return fit.Result{}, fmt.Errorf("--without takes album or adaptation, not %q", *without)
		}
		tower, err := weights.Tower()
		if err != nil {
			return fit.Result{}, err
		}
		return parts.Fit(tower, set, options)
	}}
}
