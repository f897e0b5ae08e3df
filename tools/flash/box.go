package flash

import (
	"bytes"
	"context"
	"debug/elf"
	_ "embed" // For the box's files.
	"encoding/binary"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
)

// One script serves cards and running boxes, since a box can be relied on for nothing but a shell.
var (
	//go:embed box/prepare.sh
	prepareScript string
	//go:embed box/flash.sh
	flashScript string
)

// A Box is a mounted card, if Root is set, or a running system that the user's ssh reaches as Host.
type Box struct{ Root, Host string }

func (b Box) String() string { return b.Root + b.Host }

// A survey is what a box says of itself.
type survey struct {
	freeBytes   int64
	machine     elf.Machine
	hasSettings bool
	settings    []byte
}

func (b Box) survey(ctx context.Context) (survey, error) {
	const machineAt, headerBytes = 18, 20
	answer, err := b.run(ctx, "survey", nil)
	if err != nil {
		return survey{}, err
	}
	// A login script may print before ours does.
	before, after, found := bytes.Cut(answer, []byte("\n"+elf.ELFMAG))
	free, err := strconv.ParseInt(string(before[bytes.LastIndexByte(before, '\n')+1:]), 10, 64)
	header := append([]byte(elf.ELFMAG), after...)
	if !found || err != nil || len(header) < headerBytes {
		return survey{}, fmt.Errorf("the box gave an unexpected answer: %.80q", answer)
	}
	s := survey{freeBytes: free << 10, machine: elf.Machine(binary.LittleEndian.Uint16(header[machineAt:]))}
	s.settings, s.hasSettings = bytes.CutPrefix(header[headerBytes:], []byte("\n"))
	return s, nil
}

// run has the box carry out one of the script's actions.
func (b Box) run(ctx context.Context, action string, input []byte) ([]byte, error) {
	cmd, err := b.command(ctx, action)
	if err != nil {
		return nil, err
	}
	cmd.Stdin = bytes.NewReader(input)
	output, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		err = errors.New(strings.Join(strings.Fields(string(exit.Stderr)), " "))
	}
	return output, err
}

func (b Box) command(ctx context.Context, action string) (*exec.Cmd, error) {
	script := prepareScript + flashScript
	if b.Host != "" {
		quoted := "'" + strings.ReplaceAll(script, "'", `'\''`) + "'"
		remote := `$([ "$(id -u)" = 0 ] || echo sudo -n) sh -c ` + quoted + " flash " + action + " ''"
		return exec.CommandContext(ctx, "ssh", "-T", "-o", "ConnectTimeout=30", "-o", "ServerAliveInterval=15", "--", b.Host, remote), nil
	}
	if runtime.GOOS != "linux" {
		return nil, errors.New("only Linux can write a card's root partition: start the box and use --ssh")
	}
	root, err := filepath.Abs(b.Root)
	if err == nil {
		root, err = filepath.EvalSymlinks(root)
	}
	// To the script, an empty root is the running system, which is what / is.
	return exec.CommandContext(ctx, "sh", "-c", script, "flash", action, strings.TrimSuffix(root, "/")), err
}
