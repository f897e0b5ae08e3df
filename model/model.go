// Package model is what a packed model is and does: its file, and finding, tracking and naming faces.
package model

import (
	"glimpse/model/face"
	"glimpse/model/finder"
	"glimpse/model/near"
)

// Limits on what a model holds.
const (
	MaxPeople    = 20000
	MaxNameBytes = 255
	MaxFileBytes = 512 << 20
)

// The share of strangers' faces that may get a name.
const (
	DefaultFalseAccept = 0.01
	MinFalseAccept     = 1e-6
	MaxFalseAccept     = 0.5
)

// Person is someone enrolled.
type Person struct {
	Name string
	// ID is the person's lasting number, which events carry.
	ID uint32
	// Card is the number that the user assigned for access panels, or 0 for none.
	Card uint64
}

// Model is everything that a box needs to name people. Once made it never changes, so goroutines may share it.
type Model struct {
	// People is in the order of the recogniser's evidence.
	People      []Person
	FalseAccept float64
	Recogniser  face.Recogniser
	// Finder is nil in a model that serves only cropped faces.
	Finder *finder.Finder
	// Near is the user's own network for near faces, or nil.
	Near *near.Recogniser

	// Hash is the SHA-256 that ends the file, in hexadecimal, and Version is the file's format.
	// Decode sets both.
	Hash    string
	Version int
}
