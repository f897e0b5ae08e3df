// Package gallery reads who is in which picture, from folders and from lists, and keeps people's numbers.
package gallery

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"glimpse/model"
)

// MaxPictures is the most pictures in a gallery.
const MaxPictures = 200_000

var errTooManyPictures = fmt.Errorf("there are more pictures than the limit of %d", MaxPictures)

// Role is what a picture is for.
type Role string

// The roles, as lists spell them.
const (
	Enrol Role = "gallery"
	Train Role = "train"
	Probe Role = "probe"
)

// Entry is one picture.
type Entry struct {
	Path string
	// Person is spelt the same in all of a person's entries. Only a Train entry may have none.
	Person string
	Role   Role
	// Group names the probes that are reported together.
	Group string
}

// Gallery is the pictures of a folder or a list.
type Gallery struct {
	Entries []Entry
	// Notes tell the user what was passed over.
	Notes []string
	// Folder is true if the gallery is a folder.
	Folder bool

	spellings map[string]string
}

// Read reads a folder with one sub-folder a person, or a CSV file with the columns path and person.
func Read(path string) (*Gallery, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("gallery: %w", err)
	}
	g := &Gallery{Folder: info.IsDir(), spellings: map[string]string{}}
	if g.Folder {
		err = g.readFolder(path)
	} else {
		err = g.readList(path)
	}
	if err == nil {
		err = checkPeople(len(People(g.Entries)))
	}
	if err != nil {
		return nil, fmt.Errorf("gallery %s: %w", path, err)
	}
	return g, nil
}

func checkPeople(count int) error {
	switch {
	case count == 0:
		return errors.New("there is nobody to enrol: a gallery has one folder of pictures for each person, or one row for each picture")
	case count > model.MaxPeople:
		return fmt.Errorf("%d people are more than the limit of %d", count, model.MaxPeople)
	}
	return nil
}

// People returns, in order, the names of those who have a picture to enrol.
func People(entries []Entry) []string {
	var names []string
	for _, e := range entries {
		if e.Role == Enrol {
			names = append(names, e.Person)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// add appends an entry, under the first spelling of its person's name.
func (g *Gallery) add(e Entry) error {
	name := tidy(e.Person)
	switch {
	case len(g.Entries) == MaxPictures:
		return errTooManyPictures
	case name == "" && e.Role != Train:
		return errors.New("the person has no name")
	case !utf8.ValidString(name):
		return fmt.Errorf("the name %q is not UTF-8", name)
	case len(name) > model.MaxNameBytes:
		return fmt.Errorf("the name %.30q… is longer than the limit of %d bytes", name, model.MaxNameBytes)
	}
	key := identity(name)
	if _, seen := g.spellings[key]; !seen {
		g.spellings[key] = name
	}
	e.Person = g.spellings[key]
	g.Entries = append(g.Entries, e)
	return nil
}

// Spelling returns a name as the gallery's entries have it, or as it is if they do not.
func (g *Gallery) Spelling(name string) string { return cmp.Or(g.spellings[identity(name)], name) }

// tidy composes accents, which a Mac stores apart, and drops spaces at either end.
func tidy(name string) string { return norm.NFC.String(strings.TrimSpace(name)) }

// identity is the same for all ways of typing one name.
func identity(name string) string {
	return tidy(cases.Fold().String(strings.Join(strings.Fields(tidy(name)), " ")))
}
