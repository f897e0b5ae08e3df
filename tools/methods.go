package main

import (
	"github.com/spf13/pflag"

	"glimpse/model/coupled"
	"glimpse/tools/fit"
)

const defaultMethod = coupled.Method

// A family is methods that share their parameters. It adds those to flags, and returns the methods by name.
// The methods run after the flags are parsed.
type family func(flags *pflag.FlagSet) map[string]fit.Method

var families = []family{
	coupledFamily,
	lcsoprFamily,
	srdccaFamily,
}
