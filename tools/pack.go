package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"glimpse/model"
	"glimpse/tools/gallery"
	"glimpse/tools/packing"
)

func packCommand() *cobra.Command {
	var options packOptions
	var output string
	command := &cobra.Command{
		Use:   "pack GALLERY -o MODEL",
		Short: "Pack photos of people into a model",
		Long: `Pack photos of people into a model.

GALLERY is a folder with one sub-folder of photos for each person, or a CSV file with the columns
path and person. Each person's lasting number is kept in people.csv, which is in the gallery's
folder or, for a CSV file, beside the model.`,
		Example: `  glimpse-tools pack gallery -o site.glm
  glimpse-tools pack gallery -o site.glm --false-accept 0.001
  glimpse-tools pack faces.csv -o site.glm --cropped --method lcsopr --size 8`,
		Args: oneArgument("a gallery"),
		RunE: func(command *cobra.Command, args []string) error {
			return pack(command.OutOrStdout(), args[0], output, &options)
		},
	}
	command.Flags().StringVarP(&output, "output", "o", "", "the `MODEL` file to write")
	options.register(command.Flags())
	cobra.CheckErr(command.MarkFlagRequired("output"))
	return command
}

func pack(out io.Writer, source, output string, options *packOptions) error {
	packer, err := options.packer()
	if err != nil {
		return err
	}
	g, err := options.entries(source)
	if err != nil {
		return err
	}
	rosterPath := filepath.Join(filepath.Dir(output), gallery.RosterName)
	if g.Folder {
		rosterPath = filepath.Join(source, gallery.RosterName)
	}
	previous, err := previousPeople(output, rosterPath)
	if err != nil {
		return err
	}
	names := gallery.People(g.Entries)
	roster, people, err := number(rosterPath, names, previous)
	if err != nil {
		return err
	}
	if err = packing.CheckWritable(output); err == nil && roster.Changed {
		err = packing.CheckWritable(rosterPath)
	}
	if err != nil {
		return err
	}

	var faults faults
	photos := packer.Load(slices.DeleteFunc(g.Entries, func(e gallery.Entry) bool { return e.Role == gallery.Probe }))
	for _, photo := range photos {
		faults.report(photo.Err)
	}
	set, err := packing.Gather(names, photos)
	if err != nil {
		return err
	}
	packed, err := packer.Pack(set, people)
	if err != nil {
		return err
	}
	printNotes(packed.Notes)

	// Packing takes long enough for someone to edit the file meanwhile.
	roster, latest, err := number(rosterPath, names, previous)
	if err != nil {
		return err
	}
	if !slices.Equal(latest, people) {
		return fmt.Errorf("%s changed while packing: pack again", rosterPath)
	}
	if err := save(rosterPath, roster, output, packed.File); err != nil {
		return err
	}
	printNotes(roster.Notes)
	fmt.Fprintf(out, "%s: %s from %s, %s, %d kB\n", output, counted(len(people), "person", "people"),
		counted(len(set.Gallery), "photo", "photos"), options.method, (len(packed.File)+999)/1000)
	return faults.err()
}

// previousPeople returns the people of the model that is to be replaced, if there is one.
func previousPeople(output, rosterPath string) ([]model.Person, error) {
	info, err := os.Stat(output)
	switch {
	case strings.EqualFold(filepath.Base(output), gallery.RosterName):
		return nil, fmt.Errorf("%s is where people's numbers are kept: name the model otherwise", output)
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a file: give -o a name such as site.glm", output)
	case info.Size() == 0:
		return nil, nil
	}
	old, err := model.Load(output)
	if err == nil {
		return old.People, nil
	}
	if filepath.Ext(output) != ".glm" {
		return nil, fmt.Errorf("will not replace %w", err)
	}
	if _, missing := os.Stat(rosterPath); missing != nil {
		return nil, fmt.Errorf("%w. With no %s either, people's numbers are unknown: restore one, or delete the model to number afresh", err, rosterPath)
	}
	log.Printf("replacing %v", err)
	return nil, nil
}

func number(rosterPath string, names []string, previous []model.Person) (*gallery.Roster, []model.Person, error) {
	roster, err := gallery.ReadRoster(rosterPath)
	if err != nil {
		return nil, nil, err
	}
	people, err := roster.Enrol(names, previous)
	return roster, people, err
}

// save writes the numbers first, so that no model ever holds one that is not on record.
func save(rosterPath string, roster *gallery.Roster, output string, content []byte) error {
	const private = 0o600
	var files []packing.File
	if roster.Changed {
		files = append(files, packing.File{Path: rosterPath, Content: roster.Encode(), Mode: private})
		if info, err := os.Stat(rosterPath); err == nil {
			files[0].Mode = info.Mode().Perm()
		}
	}
	return packing.Replace(append(files, packing.File{Path: output, Content: content, Mode: private})...)
}
