package camera

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"
)

// runCommand delivers a program's frames until it ends or stalls, and says why it did.
func runCommand(ctx context.Context, args []string, deliver func(packet)) error {
	var said lastWords
	err := pumpCommand(ctx, args, &said, deliver)
	if line := said.line(); line != "" {
		err = fmt.Errorf("%w, after saying: %s", err, line)
	}
	return errors.New(hideSecrets(args[0]+": "+err.Error(), args))
}

func pumpCommand(ctx context.Context, args []string, stderr io.Writer, deliver func(packet)) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Stderr, cmd.WaitDelay = stderr, time.Second
	defer tieToThisProcess(cmd)()
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { _ = stdout.Close() })
	stall := time.AfterFunc(startTime, func() { cancel(errStalled) })
	defer stall.Stop()
	err = newStream(stdout).pump(ctx, func(p packet) {
		if !p.torn {
			stall.Reset(stallTime)
		}
		deliver(p)
	})
	if !errors.Is(err, io.EOF) {
		cancel(err)
	}
	exit := cmd.Wait()
	return cmp.Or(context.Cause(ctx), exit, errors.New("it ended"))
}

// lastWords keeps the end of what a program wrote to standard error.
type lastWords struct {
	tail []byte
	cut  bool
}

func (w *lastWords) Write(p []byte) (int, error) {
	const keep = 2048
	w.tail = append(w.tail, p...)
	if extra := len(w.tail) - keep; extra > 0 {
		w.tail, w.cut = append(w.tail[:0], w.tail[extra:]...), true
	}
	return len(p), nil
}

// line returns the last line, unless its start is lost: a piece of a password might not be recognised.
func (w *lastWords) line() string {
	text := strings.TrimSpace(string(w.tail))
	start := strings.LastIndexAny(text, "\r\n") + 1
	if start == 0 && w.cut {
		return ""
	}
	return text[start:]
}
