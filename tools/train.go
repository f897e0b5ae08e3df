package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2/maybe"
	"github.com/spf13/cobra"

	"glimpse/model/codec"
	"glimpse/model/netfile"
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
	var out string
	var steps int
	command := &cobra.Command{
		Use:     "recogniser FACES",
		Short:   "Train the tower of the coupled recogniser",
		Example: "  glimpse-tools train recogniser faces/lfw -o tools/weights",
		Args:    cobra.ExactArgs(1),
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
			trained, err := tower.Train(photos, steps, command.ErrOrStderr())
			if err != nil {
				return err
			}
			var w codec.Writer
			netfile.Encode(&w, trained, netfile.Bits8)
			return maybe.WriteFile(filepath.Join(out, weights.TowerFile), w.Data(), 0o644)
		},
	}
	command.Flags().StringVarP(&out, "output", "o", ".", "the `folder` to write the weights to")
	command.Flags().IntVar(&steps, "steps", 60000, "how many batches to train on")
	return command
}
