// Package gpiochip drives GPIO lines through Linux's character devices.
//
// It stands in for periph's driver, which takes a new output low before it sets the level. An
// active-low relay would click, and a Wiegand panel would read a bit.
package gpiochip

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/warthog618/go-gpiocdev/uapi"
	"golang.org/x/sys/unix"
)

// Consumer is the name under which the kernel lists our lines.
const Consumer = "glimpse"

// Place is where a line is, and who has it.
type Place struct {
	name   string
	chip   string
	offset int
	// PiName is the line's usual name on a Raspberry Pi, as in GPIO17, and empty on other boards.
	PiName string
	// Owner is who holds the line now, or empty.
	Owner string
}

// Taken returns the error for a line that has an Owner.
func (p Place) Taken() error {
	return fmt.Errorf("pin %s: in use by %s: stop that, or choose another pin", p.name, p.Owner)
}

// Find looks a line up without touching it. The name is the kernel's, in any letter case, or
// CHIP:OFFSET, where CHIP is a chip's label or its name in /dev.
func Find(name string) (Place, error) {
	chips, _ := filepath.Glob("/dev/gpiochip*") // The pattern is sound.
	if len(chips) == 0 {
		return Place{}, fmt.Errorf("pin %s: this machine has no /dev/gpiochip*: check that its GPIO driver is loaded", name)
	}
	var found []Place
	var unread error
	for _, chip := range chips {
		if info, err := os.Lstat(chip); err != nil || info.Mode()&fs.ModeSymlink != 0 {
			continue // A Pi links gpiochip4 to gpiochip0.
		}
		places, err := search(chip, name)
		found, unread = append(found, places...), errors.Join(unread, err)
	}
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return Place{}, fmt.Errorf("pin %s: several lines have this name: choose one, as in %s:%d", name, filepath.Base(found[0].chip), found[0].offset)
	case errors.Is(unread, fs.ErrPermission):
		return Place{}, fmt.Errorf("pin %s: no permission to use /dev/gpiochip*: add the user to the gpio group", name)
	case unread != nil:
		return Place{}, fmt.Errorf("pin %s: %w", name, unread)
	}
	return Place{}, fmt.Errorf("pin %s: there is no such line: use a name that gpioinfo lists, such as GPIO17, or CHIP:OFFSET", name)
}

func search(path, name string) ([]Place, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	chip, err := uapi.GetChipInfo(file.Fd())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	label := uapi.BytesToString(chip.Label[:])
	var found []Place
	for offset := range int(chip.Lines) {
		line, err := uapi.GetLineInfo(file.Fd(), offset)
		if err != nil {
			return nil, fmt.Errorf("%s: %w (Linux 5.10 or later is needed)", path, err)
		}
		names := []string{uapi.BytesToString(line.Name[:]), fmt.Sprint(label, ":", offset), fmt.Sprint(filepath.Base(path), ":", offset)}
		place := Place{name: name, chip: path, offset: offset}
		if label == "pinctrl-rp1" || strings.HasPrefix(label, "pinctrl-bcm2") {
			place.PiName = fmt.Sprint("GPIO", offset) // Older kernels name some lines by function.
			names = append(names, place.PiName)
		}
		if line.Flags.IsUsed() {
			place.Owner = cmp.Or(uapi.BytesToString(line.Consumer[:]), "the kernel")
		}
		if slices.ContainsFunc(names, func(n string) bool { return strings.EqualFold(n, name) }) {
			found = append(found, place)
		}
	}
	return found, nil
}

// Line is a line that we hold. It speaks of active and idle, and the kernel inverts an active-low one.
type Line struct{ fd uintptr }

// Output takes a line as an output, idle from the first instant.
func Output(name string, activeLow bool) (*Line, error) {
	return request(name, uapi.LineFlagOutput, activeLow)
}

// Input takes a line as an input, pulled to its idle level so that a loose wire reads as idle.
func Input(name string, activeLow bool) (*Line, error) {
	if activeLow {
		return request(name, uapi.LineFlagInput|uapi.LineFlagBiasPullUp, activeLow)
	}
	return request(name, uapi.LineFlagInput|uapi.LineFlagBiasPullDown, activeLow)
}

func request(name string, flags uapi.LineFlag, activeLow bool) (*Line, error) {
	place, err := Find(name)
	if err != nil {
		return nil, err
	}
	if place.Owner != "" {
		return nil, place.Taken()
	}
	chip, err := os.Open(place.chip)
	if err != nil {
		return nil, fmt.Errorf("pin %s: %w", name, err)
	}
	defer chip.Close()
	if activeLow {
		flags |= uapi.LineFlagActiveLow
	}
	r := uapi.LineRequest{Lines: 1, Config: uapi.LineConfig{Flags: flags}}
	r.Offsets[0] = uint32(place.offset)
	copy(r.Consumer[:], Consumer)
	if err := uapi.GetLine(chip.Fd(), &r); err != nil {
		return nil, fmt.Errorf("pin %s: %w", name, err)
	}
	return &Line{fd: uintptr(r.Fd)}, nil
}

// Set drives an output.
func (l *Line) Set(active bool) error {
	values := uapi.LineValues{Mask: 1}
	if active {
		values.Bits = 1
	}
	return uapi.SetLineValues(l.fd, values)
}

// Active reads the line.
func (l *Line) Active() (bool, error) {
	values := uapi.LineValues{Mask: 1}
	err := uapi.GetLineValues(l.fd, &values)
	return values.Bits&1 == 1, err
}

// Close gives the line back. A Raspberry Pi goes on driving it at its last level.
func (l *Line) Close() error { return unix.Close(int(l.fd)) }
