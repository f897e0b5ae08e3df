package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2/maybe"
	"github.com/spf13/cobra"

	"glimpse/model/codec"
	fitfinder "glimpse/tools/fit/finder"
	"glimpse/tools/lfw"
	"glimpse/tools/weights"
)

func trainFinderCommand() *cobra.Command {
	var out string
	var steps int
	command := &cobra.Command{
		Use:   "finder FACES BACKDROPS...",
		Short: "Train the face finder",
		Long: `Train the face finder, on scenes made of the heads in FACES and the JPEG photographs in and below
the BACKDROPS folders. No backdrop may show a face.`,
		Example: "  glimpse-tools train finder faces/lfw /usr/share/backgrounds /usr/share/wallpapers -o tools/weights",
		Args:    cobra.MinimumNArgs(2),
		RunE: func(command *cobra.Command, args []string) error {
			if steps < 1 {
				return fmt.Errorf("--steps is %d, and must be at least 1", steps)
			}
			if err := os.MkdirAll(out, 0o750); err != nil {
				return err
			}
			photos, err := lfw.Load(args[0])
			if err != nil {
				return err
			}
			backdrops, err := fitfinder.LoadBackdrops(args[1:])
			if err != nil {
				return err
			}
			trained, err := fitfinder.Train(photos, backdrops, steps, command.ErrOrStderr())
			if err != nil {
				return err
			}
			var w codec.Writer
			trained.Encode(&w)
			return maybe.WriteFile(filepath.Join(out, weights.FinderFile), w.Data(), 0o644)
		},
	}
	command.Flags().StringVarP(&out, "output", "o", ".", "the `folder` to write the weights to")
	command.Flags().IntVar(&steps, "steps", 240000, "how many batches to train the largest network on")
	return command
}
