// Command glimpse names enrolled people in pictures and camera streams, and
// reports them over serial, GPIO, Wiegand and MQTT.
package main

import (
	"context"
	"errors"
	"log"
	"os"

	"github.com/spf13/cobra"

	"glimpse/kernels"
)

// version is set by the linker.
var version = "dev"

// errReported ends the program with status 1 when the causes are already on standard error.
var errReported = errors.New("failed")

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "glimpse",
		Short: "Name enrolled people from faces 8 to 32 pixels wide",
		Example: `  glimpse identify --model site.glm visitor.jpg
  glimpse run --model site.glm --source /dev/video0 --serial /dev/ttyUSB0
  glimpse doctor --config glimpse.toml`,
		Version:           version,
		PersistentPreRunE: func(*cobra.Command, []string) error { return kernels.CheckEnvironment() },
		SilenceErrors:     true,
		SilenceUsage:      true,
		CompletionOptions: cobra.CompletionOptions{HiddenDefaultCmd: true},
	}
	root.AddCommand(
		runCommand(),
		identifyCommand(),
		enhanceCommand(),
		doctorCommand(),
		benchCommand(),
		snapshotCommand(),
		captureCommand(),
		releaseCommand(),
	)
	return root
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("glimpse: ")
	if err := newRootCommand().ExecuteContext(context.Background()); err != nil {
		if !errors.Is(err, errReported) {
			log.Print(err)
		}
		os.Exit(1)
	}
}
