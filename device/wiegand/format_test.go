package wiegand

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func text(f Frame) string { return fmt.Sprintf("%0*b", f.Length, f.Bits) }

func TestKnownFrame(t *testing.T) {
	want := strings.ReplaceAll("1 00000001 0000000000000001 0", " ", "")
	if f, err := Encode(26, 1, 1); err != nil || text(f) != want {
		t.Errorf("got %s, %v", text(f), err)
	}
}

// The formats as panels' manuals give them, counting bits from 1.
func TestPanelReadsFramesBack(t *testing.T) {
	for _, format := range []struct{ length, facilityTo, evenTo, oddFrom int }{{26, 9, 13, 14}, {34, 17, 17, 18}, {37, 17, 19, 19}} {
		facilities, cards := uint64(1)<<(format.facilityTo-1), uint64(1)<<(format.length-1-format.facilityTo)
		rapid.Check(t, func(t *rapid.T) {
			facility, card := rapid.Uint64Max(facilities-1).Draw(t, "facility"), rapid.Uint64Max(cards-1).Draw(t, "card")
			f, err := Encode(format.length, facility, card)
			if err != nil {
				t.Fatal(err)
			}
			bits := text(f)
			gotFacility, _ := strconv.ParseUint(bits[1:format.facilityTo], 2, 64)
			gotCard, _ := strconv.ParseUint(bits[format.facilityTo:format.length-1], 2, 64)
			if len(bits) != format.length || gotFacility != facility || gotCard != card ||
				strings.Count(bits[:format.evenTo], "1")%2 != 0 || strings.Count(bits[format.oddFrom-1:], "1")%2 != 1 {
				t.Fatalf("got %s", bits)
			}
		})
		if _, err := Encode(format.length, facilities, 0); err == nil {
			t.Errorf("%d bits took facility %d", format.length, facilities)
		}
		if _, err := Encode(format.length, 0, cards); err == nil {
			t.Errorf("%d bits took card %d", format.length, cards)
		}
	}
}
