package alloctest

import "testing"

var kept []byte

func TestOnlySteadyAllocationsCount(t *testing.T) {
	if got := PerRun(1, func() { kept = make([]byte, 64) }); got != 1 {
		t.Errorf("one allocation a call counts as %g", got)
	}
	calls := 0
	stray := func() {
		// The first call warms up, and the second is the first that is counted.
		if calls++; calls == 2 {
			kept = make([]byte, 64)
		}
	}
	if got := PerRun(1, stray); got != 0 {
		t.Errorf("a stray allocation counts as %g", got)
	}
}
