package pins

import (
	"fmt"
	"strconv"
	"strings"
)

// A Raspberry Pi boots with GPIO 0 to 8 pulled up, and the rest of its header pulled down.
const (
	lastPulledUp  = 8
	lastHeaderPin = 27
)

// CheckBootPull refuses a Raspberry Pi pin, named GPIO0 to GPIO27, that would
// be active from power-on until the program starts. Other names pass.
func CheckBootPull(name string, activeLow bool) error {
	digits, isPi := strings.CutPrefix(strings.ToUpper(name), "GPIO")
	number, err := strconv.ParseUint(digits, 10, 8)
	onHeader := isPi && err == nil && number <= lastHeaderPin
	switch {
	case onHeader && number <= lastPulledUp && !activeLow:
		return fmt.Errorf("a Raspberry Pi pulls %s up at boot, which would switch an active-high relay on: use one of GPIO9 to GPIO27", name)
	case onHeader && number > lastPulledUp && activeLow:
		return fmt.Errorf("a Raspberry Pi pulls %s down at boot, which would switch an active-low relay on: use GPIO4, GPIO5 or GPIO6", name)
	}
	return nil
}
