package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2/maybe"
	"github.com/spf13/cobra"

	"glimpse/model/codec"
	"glimpse/model/netfile"
	fitfinder "glimpse/tools/fit/finder"
	"glimpse/tools/fit/tower"
	"glimpse/tools/lfw"
	"glimpse/tools/weights"
)

func trainCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "train",
		Short: "Make the shipped weights again from a folder of faces",
		Long: `Make the shipped weights again from a folder of faces.

FACES holds one folder of pictures a person, and FACES.csv beside it lists each face's box and
landmarks. Build glimpse-tools again afterwards, to embed the new weights.`,
		Example: "  glimpse-tools train recogniser faces/lfw -o tools/weights",
	}
	command.AddCommand(trainRecogniserCommand(), trainFinderCommand())
	return command
}

func trainRecogniserCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "recogniser FACES",
		Short:   "Train the tower of the coupled recogniser",
		Example: "  glimpse-tools train recogniser faces/lfw -o tools/weights",
		Args:    cobra.ExactArgs(1),
	}
	return training(command, weights.TowerFile, 60000, func(w *codec.Writer, photos []lfw.Photo, _ []string, steps int) error {
		trained, err := tower.Train(photos, steps, command.ErrOrStderr())
		if err == nil {
			netfile.Encode(w, trained, netfile.Bits8)
		}
		return err
	})
}

func trainFinderCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "finder FACES BACKDROPS...",
		Short: "Train the face finder",
		Long: `Train the face finder, on scenes made of the heads in FACES and the JPEG photographs in and below
the BACKDROPS folders. No backdrop may show a face.`,
		Example: "  glimpse-tools train finder faces/lfw /usr/share/backgrounds /usr/share/wallpapers -o tools/weights",
		Args:    cobra.MinimumNArgs(2),
	}
	return training(command, weights.FinderFile, 240000, func(w *codec.Writer, photos []lfw.Photo, folders []string, steps int) error {
		backdrops, err := fitfinder.LoadBackdrops(folders)
		if err != nil {
			return err
		}
		trained, err := fitfinder.Train(photos, backdrops, steps, command.ErrOrStderr())
		if err == nil {
			trained.Encode(w)
		}
		return err
	})
}

// A trainer writes the weights that it learns from the photos. It gets the arguments that follow FACES.
type trainer func(w *codec.Writer, photos []lfw.Photo, args []string, steps int) error

// training makes the command load FACES, train, and save the weights under the given file name.
func training(command *cobra.Command, file string, defaultSteps int, train trainer) *cobra.Command {
	out := command.Flags().StringP("output", "o", ".", "the `folder` to write the weights to")
	steps := command.Flags().Int("steps", defaultSteps, "how many batches to train the largest network on")
	command.RunE = func(_ *cobra.Command, args []string) error {
		if *steps < 1 {
			return fmt.Errorf("--steps is %d, and must be at least 1", *steps)
		}
		if err := os.MkdirAll(*out, 0o750); err != nil {
			return err
		}
		photos, err := lfw.Load(args[0])
		if err != nil {
			return err
		}
		var w codec.Writer
		if err := train(&w, photos, args[1:], *steps); err != nil {
			return err
		}
		return maybe.WriteFile(filepath.Join(*out, file), w.Data(), 0o644)
	}
	return command
}
