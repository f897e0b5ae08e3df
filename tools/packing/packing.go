// Package packing turns a gallery's pictures into a model, for pack to save and for eval to measure.
package packing

import (
	"errors"
	"fmt"
	"slices"

	"glimpse/model"
	"glimpse/model/finder"
	"glimpse/model/near"
	"glimpse/tools/fit"
	fitnear "glimpse/tools/fit/near"
	"glimpse/tools/gallery"
)

// Packer holds the user's choices.
type Packer struct {
	fit.Options
	Method      fit.Method
	FalseAccept float64
	// Finder is nil if each picture is already just a face.
	Finder *finder.Finder
	// Network is the user's own, for near faces, or nil.
	Network *near.Embedder
}

// Packed is a model's file, and the model as a box will read it from that file.
type Packed struct {
	File  []byte
	Model *model.Model
	Notes []string
}

// Gather sorts usable photos into a set, for enrolling the named people. The names are in order.
func Gather(names []string, photos []Photo) (*fit.Set, error) {
	set := &fit.Set{Names: names}
	usable := make([]bool, len(names))
	for _, photo := range photos {
		person, enrolled := slices.BinarySearch(names, photo.Person)
		switch {
		case photo.Err != nil:
		case photo.Role == gallery.Enrol && enrolled:
			set.Gallery, usable[person] = append(set.Gallery, fit.Photo{Face: photo.Face, Person: person, Path: photo.Path}), true
		case photo.Role == gallery.Train:
			if !enrolled {
				person = fit.Unenrolled
			}
			set.Train = append(set.Train, fit.Photo{Face: photo.Face, Person: person, Path: photo.Path})
		}
	}
	var faults []error
	for person, name := range names {
		if !usable[person] {
			faults = append(faults, fmt.Errorf("%q has no usable photo: add one, or remove the person", name))
		}
	}
	return set, errors.Join(faults...)
}

// Pack fits a model. people is in the order of set.Names.
func (p *Packer) Pack(set *fit.Set, people []model.Person) (*Packed, error) {
	result, err := p.Method(set, p.Options)
	if err != nil {
		return nil, err
	}
	fitted := model.Model{People: people, FalseAccept: p.FalseAccept, Recogniser: result.Recogniser, Finder: p.Finder}
	if p.Network != nil {
		if fitted.Near, err = fitnear.Fit(p.Network, set, p.Options); err != nil {
			return nil, fmt.Errorf("--network: %w", err)
		}
	}
	packed := &Packed{File: fitted.Encode(), Notes: result.Notes}
	if packed.Model, err = model.Decode(packed.File); err != nil {
		return nil, fmt.Errorf("a box could not read this model: %w", err)
	}
	return packed, nil
}
