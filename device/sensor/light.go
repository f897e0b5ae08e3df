// Package sensor reads the light at the door and the processor's temperature.
package sensor

import (
	"encoding/binary"
	"fmt"
	"time"

	"periph.io/x/conn/v3/i2c"
)

// From ROHM's BH1750FVI data sheet.
const (
	powerOn         = 0b0000_0001
	measureFinely   = 0b0001_0000 // Continuous H-resolution mode, 1 lx a step.
	measurementTime = 180 * time.Millisecond
	countsPerLux    = 1.2
)

// Lux takes one reading from a BH1750. It sets the sensor up each time, so one that lost power recovers.
func Lux(bus i2c.Bus, address uint16) (float64, error) {
	// The sensor takes one command a transfer.
	for _, command := range []byte{powerOn, measureFinely} {
		if err := bus.Tx(address, []byte{command}, nil); err != nil {
			return 0, fmt.Errorf("no BH1750 answers at %#x on %s: check its wiring and its ADDR pin: %w", address, bus, err)
		}
	}
	time.Sleep(measurementTime)
	var count [2]byte
	if err := bus.Tx(address, nil, count[:]); err != nil {
		return 0, fmt.Errorf("reading the BH1750: %w", err)
	}
	return float64(binary.BigEndian.Uint16(count[:])) / countsPerLux, nil
}

// settleReadings is how many readings in a row it takes to switch, so that a shadow or a headlight does not.
const settleReadings = 3

// Dusk decides from readings of the light whether a lamp should be on.
type Dusk struct {
	OnBelow, OffAbove float64

	dark     bool
	contrary int
}

// Dark takes the next reading.
func (d *Dusk) Dark(lux float64) bool {
	if d.dark && lux > d.OffAbove || !d.dark && lux < d.OnBelow {
		d.contrary++
	} else {
		d.contrary = 0
	}
	if d.contrary == settleReadings {
		d.dark, d.contrary = !d.dark, 0
	}
	return d.dark
}
