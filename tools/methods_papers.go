package main

import (
	"fmt"

	"github.com/spf13/pflag"

	"glimpse/model/lcsopr"
	"glimpse/model/srdcca"
	"glimpse/tools/fit"
	fitlcsopr "glimpse/tools/fit/lcsopr"
	fitsrdcca "glimpse/tools/fit/srdcca"
)

func lcsoprFamily(flags *pflag.FlagSet) map[string]fit.Method {
	p := fitlcsopr.Defaults(fitlcsopr.DefaultLayers)
	flags.IntVar(&p.Layers, "layers", p.Layers, "mlcsopr: climb `N` layers")
	flags.Float32Var(&p.First.Lambda, "lambda", p.First.Lambda, "lcsopr: the `WEIGHT` λ of locality in the first layer")
	flags.Float32Var(&p.Eta, "eta", p.Eta, "lcsopr: the `WEIGHT` η of sparsity in the classifier")
	ablation := flags.String("ablation", "", "lcsopr: lcmr keeps Q = I, and lcopr uses the Frobenius norm (`NAME`)")
	fitLayers := func(set *fit.Set, options fit.Options) (fit.Result, error) {
		ablated, err := p.Ablated(*ablation)
		if err != nil {
			return fit.Result{}, err
		}
		return ablated.Fit(set, options)
	}
	return map[string]fit.Method{
		lcsopr.Multilayer: fitLayers,
		lcsopr.Single: func(set *fit.Set, options fit.Options) (fit.Result, error) {
			if flags.Changed("layers") && p.Layers != 1 {
				return fit.Result{}, fmt.Errorf("%s has one layer: for more, use --method %s", lcsopr.Single, lcsopr.Multilayer)
			}
			p.Layers = 1
			return fitLayers(set, options)
		},
	}
}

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
