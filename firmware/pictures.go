package main

import (
	"errors"
	"fmt"
	"image"
	"log"
	"runtime"

	"github.com/spf13/cobra"

	"glimpse/device/picture"
	"glimpse/model"
	"glimpse/model/face"
	"glimpse/model/finder"
)

// stills is what identify and enhance share: a model, and the faces of picture files.
type stills struct {
	modelPath string
	cropped   bool

	model    *model.Model
	searcher *finder.Searcher
}

func (s *stills) register(command *cobra.Command) {
	command.Flags().StringVar(&s.modelPath, "model", "", "the `MODEL` file, from glimpse-tools pack")
	command.Flags().BoolVar(&s.cropped, "cropped", false, "each picture is already just a face")
	cobra.CheckErr(command.MarkFlagRequired("model"))
	command.Args = func(command *cobra.Command, args []string) error {
		if len(args) == 0 {
			return errors.New(command.Name() + " needs at least one picture: see --help")
		}
		return nil
	}
}

func (s *stills) open() (err error) {
	if s.model, err = model.Load(s.modelPath); err != nil {
		return err
	}
	if s.cropped {
		return nil
	}
	if s.model.Finder == nil {
		return fmt.Errorf("model %s has no face finder: pass --cropped, or pack it again without --cropped", s.modelPath)
	}
	s.searcher = s.model.Finder.NewSearcher(finder.Options{Cores: runtime.GOMAXPROCS(0)})
	return nil
}

// each hands over every picture's faces, surest first. A picture that fails is named, and the others go on.
func (s *stills) each(paths []string, use func(path string, faces []finder.Found) error) error {
	var decoder picture.Decoder
	var result error
	for _, path := range paths {
		img, err := decoder.Load(path)
		if err == nil {
			err = use(path, s.faces(img))
		}
		if err != nil {
			log.Print(err)
			result = errReported
		}
	}
	return result
}

func (s *stills) faces(img *image.Gray) []finder.Found {
	if s.cropped {
		return []finder.Found{{Face: face.Cropped(img)}}
	}
	return s.searcher.Find(img)
}
