// Glimpse-tools packs photos into a model, measures it, trains the shipped weights and installs onto boxes.
package main

import (
	"fmt"
	"log"

	"github.com/spf13/cobra"

	"glimpse/kernels"
)

// version is set by the linker.
var version = "dev"

func main() {
	log.SetFlags(0)
	log.SetPrefix("glimpse-tools: ")
	if err := kernels.CheckEnvironment(); err != nil {
		log.Fatal(err)
	}
	if err := rootCommand().Execute(); err != nil {
		log.Fatal(err)
	}
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "glimpse-tools",
		Short: "Pack photos into a model for glimpse, measure it, and install it",
		Example: `  glimpse-tools pack gallery -o site.glm
  glimpse-tools inspect site.glm
  glimpse-tools eval gallery`,
		Version:       version,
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
	packCommand,
	inspectCommand,
	evalCommand,
	trainCommand,
	flashCommand,
	demoCommand,
}

// oneArgument checks a command's arguments, and says what is missing.
func oneArgument(what string) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) != 1 {
			return fmt.Errorf("%s takes one argument, %s, and was given %d: see --help", command.Name(), what, len(args))
		}
		return nil
	}
}
