package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"glimpse/tools/demo"
)

func demoCommand() *cobra.Command {
	var faces string
	command := &cobra.Command{
		Use:   "demo DIR",
		Short: "Write a gallery and clips of made-up people, to try glimpse without a camera",
		Long: `Write into DIR a gallery (gallery.csv), a clip of people walking up one by one (walk.mjpeg), the
list of their visits (walk.csv) and a clip of them all together (group.mjpeg). One of them is
not in the gallery.`,
		Example: `  glimpse-tools demo demo
  glimpse-tools pack demo/gallery.csv -o demo/site.glm
  glimpse run --model demo/site.glm --source demo/walk.mjpeg`,
		Args: oneArgument("the folder to write to"),
		RunE: func(command *cobra.Command, args []string) error {
			story, err := demo.Write(args[0], faces)
			if err == nil {
				fmt.Fprintln(command.OutOrStdout(), story)
			}
			return err
		},
	}
	command.Flags().StringVar(&faces, "faces", "", "use the real people in this `GALLERY`, who need two photos each")
	return command
}
