//go:build !linux

package camera

import (
	"context"
	"fmt"
	"image"
	"os/exec"
)

func tieToThisProcess(*exec.Cmd) (untie func()) { return func() {} }

func runDevice(_ context.Context, path string, _ image.Point, _ func(packet)) error {
	return fmt.Errorf("%s: V4L2 cameras need Linux: use a command such as ffmpeg", path)
}
