// Package wiegand sends card numbers to an access panel as a card reader would.
package wiegand

import (
	"fmt"
	"math/bits"
)

// layout is the size of a format's two fields, and how many of their bits each parity bit covers.
type layout struct{ facility, card, parity int }

var layouts = map[int]layout{
	26: {facility: 8, card: 16, parity: 12},
	34: {facility: 16, card: 16, parity: 16},
	37: {facility: 16, card: 19, parity: 18}, // The middle bit counts in both parities.
}

// A Frame is Length bits, sent from the highest down.
type Frame struct {
	Bits   uint64
	Length int
}

// Encode lays a facility code and a card number out in a frame of 26, 34 or 37 bits.
func Encode(length int, facility, card uint64) (Frame, error) {
	format, ok := layouts[length]
	switch {
	case !ok:
		return Frame{}, fmt.Errorf("a frame has 26, 34 or 37 bits, not %d", length)
	case bits.Len64(facility) > format.facility:
		return Frame{}, fmt.Errorf("facility code %d does not fit %d-bit Wiegand, which ends at %d", facility, length, 1<<format.facility-1)
	case bits.Len64(card) > format.card:
		return Frame{}, fmt.Errorf("card number %d does not fit %d-bit Wiegand, which ends at %d", card, length, 1<<format.card-1)
	}
	data := facility<<format.card | card
	frame := data << 1
	if bits.OnesCount64(data>>(length-2-format.parity))%2 == 1 {
		frame |= 1 << (length - 1)
	}
	if bits.OnesCount64(data&(1<<format.parity-1))%2 == 0 {
		frame |= 1
	}
	return Frame{Bits: frame, Length: length}, nil
}
