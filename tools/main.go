// Glimpse-tools packs photos into a model, measures it, trains the shipped weights and installs onto boxes.
package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"
)

func main() {
	if err := rootCommand().Execute(); err != nil {
		fmt.Fprintln(os.Stderr, "glimpse-tools:", err)
		os.Exit(1)
	}
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "glimpse-tools",
		Short: "Pack photos into a model for glimpse, measure it, and install it",
		Example: `  glimpse-tools pack gallery -o site.glm
  glimpse-tools inspect site.glm
  glimpse-tools eval gallery`,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.CompletionOptions.HiddenDefaultCmd = true
	for _, command := range commands {
		root.AddCommand(command())
	}
	return root
}

// commands holds one line for each command.
var commands = []func() *cobra.Command{
	trainCommand,
}
