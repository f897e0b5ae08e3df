package main

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"log"
	"log/slog"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/coreos/go-systemd/v22/daemon"
	"github.com/coreos/go-systemd/v22/journal"
	"github.com/spf13/cobra"

	"glimpse/firmware/box"
	"glimpse/firmware/settings"
)

func runCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "run",
		Short: "Watch a camera, and report each visit as a JSON line",
		Long: `Watch a camera, and report each visit as a JSON line on standard output and on every
output that the settings name. A changed model is taken up at once. No pin is touched
unless a settings file names it.`,
		Example: `  glimpse run --model site.glm --source /dev/video0
  glimpse run --model site.glm --cropped --source faces --serial /dev/ttyUSB0
  glimpse run --config glimpse.toml`,
	}
	o := newOptions(command)
	o.addSerial()
	command.RunE = func(command *cobra.Command, _ []string) error {
		s, err := o.settings()
		if err != nil {
			return err
		}
		return run(command.Context(), s, command.OutOrStdout())
	}
	return command
}

func run(ctx context.Context, s *settings.Settings, stdout io.Writer) error {
	// No signal that can be caught may end the process with the relay on.
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGINT, syscall.SIGTERM, syscall.SIGQUIT)
	defer stop()
	reload := make(chan os.Signal, 1)
	signal.Notify(reload, syscall.SIGHUP)
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	if s.Relay.Pin != "" {
		signal.Notify(make(chan os.Signal, 1), syscall.SIGTSTP)
	}

	// The one more is for the outputs, which must not queue behind a frame.
	runtime.GOMAXPROCS(s.Cores + 1)

	if toJournal, _ := journal.StdoutIsJournalStream(); toJournal {
		stdout = nil // The journal would keep a record of who passed, for no set time.
	}
	c, err := openCamera(s, slog.Default())
	if err != nil {
		return err
	}
	defer c.Close()
	err = box.Run(ctx, box.Options{
		Settings: s, Camera: c, Board: box.Linux(), Version: version,
		Stdout: stdout, Reload: reload, RuntimeFolder: os.Getenv("RUNTIME_DIRECTORY"),
		Ready: func() {
			// The heap is now mostly the model. Left alone, a trickle of rubbish would double it.
			debug.SetGCPercent(15)
			tellSystemd(daemon.SdNotifyReady)
		},
		Alive: func() { tellSystemd(daemon.SdNotifyWatchdog) },
	})
	if errors.Is(err, box.ErrUnreadable) {
		return errReported
	}
	return err
}

func tellSystemd(state string) {
	if _, err := daemon.SdNotify(false, state); err != nil {
		log.Printf("telling systemd %s: %v", state, err)
	}
}

func releaseCommand() *cobra.Command {
	var config string
	command := &cobra.Command{
		Use:   "release",
		Short: "Drive the relay and the other outputs idle, after run was killed",
		Long: `Drive the relay and the other outputs idle. A Raspberry Pi goes on driving a pin after
its process is killed, so the service runs this whenever run ends.`,
		Example: "  glimpse release --config glimpse.toml",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return release(config) },
	}
	command.Flags().StringVar(&config, "config", settings.Installed, "the settings `FILE`")
	return command
}

func release(config string) error {
	if folder := os.Getenv("RUNTIME_DIRECTORY"); folder != "" {
		if pins, err := box.NotedPins(folder); !errors.Is(err, fs.ErrNotExist) {
			return errors.Join(err, box.Release(box.Linux(), pins))
		}
	}
	s, err := settings.Load(config)
	if err != nil {
		return err
	}
	return box.Release(box.Linux(), s.Pins())
}
