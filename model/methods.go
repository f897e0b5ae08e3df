package model

import (
	"glimpse/model/codec"
	"glimpse/model/coupled"
	"glimpse/model/face"
	"glimpse/model/lcsopr"
	"glimpse/model/srdcca"
)

// decoder reads what a recogniser's Encode wrote, for a model of so many people. It reports
// faults through r, and its result is then ignored.
type decoder func(r *codec.Reader, people int) face.Recogniser

// decoders holds every method, by the name that its recogniser gives.
var decoders = map[string]decoder{
	coupled.Method:     coupled.Decode,
	lcsopr.Single:      lcsopr.Decode,
	lcsopr.Multilayer:  lcsopr.Decode,
	srdcca.Plain:       srdcca.DecodePlain,
	srdcca.Compensated: srdcca.DecodeCompensated,
}
