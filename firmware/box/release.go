package box

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2"

	"glimpse/firmware/settings"
)

// pinsNote lists the pins that a box took, since its settings may be edited or broken by the time it dies.
const pinsNote = "pins.json"

func notePins(folder string, all []settings.Pin) error {
	note, err := json.Marshal(all)
	if err != nil {
		return err
	}
	return renameio.WriteFile(filepath.Join(folder, pinsNote), note, 0o600)
}

// NotedPins returns the pins of the last box that had this Options.RuntimeFolder.
func NotedPins(folder string) (all []settings.Pin, err error) {
	note, err := os.ReadFile(filepath.Join(folder, pinsNote))
	if err == nil {
		err = json.Unmarshal(note, &all)
	}
	return all, err
}

// Release drives the outputs among the pins idle, for a box that died holding them.
func Release(board Board, all []settings.Pin) (failures error) {
	for _, pin := range slices.DeleteFunc(slices.Clone(all), func(p settings.Pin) bool { return p.Input }) {
		line, err := board.Output(pin.Name, pin.ActiveLow)
		if err == nil {
			err = line.Close()
		}
		failures = errors.Join(failures, err)
	}
	return failures
}
