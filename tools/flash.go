package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"glimpse/tools/flash"
)

func flashCommand() *cobra.Command {
	var job flash.Job
	var roots, hosts []string
	cmd := &cobra.Command{
		Use:   "flash --model FILE (--root DIR | --ssh HOST)...",
		Short: "Install glimpse, a model, settings and the service on cards or running boxes",
		Long: `Install glimpse, a model, settings and the service on cards or running boxes.

The files change together or not at all. A box keeps its own settings, and a
running box goes back to its old files unless the new ones start.`,
		Example: `  sudo glimpse-tools flash --model site.glm --root /media/rootfs
  glimpse-tools flash --model site.glm --ssh pi@front-door --ssh pi@back-door
  glimpse-tools flash --model site.glm --ssh pi@front-door --config front.toml --replace-config`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			switch {
			case len(roots)+len(hosts) == 0, slices.Contains(slices.Concat(roots, hosts), ""):
				return errors.New("say where to install, with --root DIR or --ssh HOST")
			case job.ReplaceSettings && job.Settings == "":
				return errors.New("--replace-config needs --config")
			}
			var boxes []flash.Box
			for _, root := range roots {
				boxes = append(boxes, flash.Box{Root: root})
			}
			for _, host := range hosts {
				boxes = append(boxes, flash.Box{Host: host})
			}
			job.Results, job.Faults = cmd.OutOrStdout(), cmd.ErrOrStderr()
			return job.Run(cmd.Context(), boxes)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&job.Model, "model", "site.glm", "the model `FILE` to install")
	flags.StringArrayVar(&roots, "root", nil, "the `DIR` where a card's root partition is mounted; repeatable")
	flags.StringArrayVar(&hosts, "ssh", nil, "a running box's `HOST`, as ssh takes it; repeatable")
	flags.StringVar(&job.Release, "release", "dist", "the `DIR` that holds glimpse for each architecture")
	flags.StringVar(&job.Settings, "config", "", "the settings `FILE` for boxes that have none yet")
	flags.BoolVar(&job.ReplaceSettings, "replace-config", false, "install --config over a box's own settings")
	flags.BoolVar(&job.DryRun, "dry-run", false, "check everything and write nothing")
	return cmd
}
