// Package alloctest counts a function's allocations, for tests.
package alloctest

import "testing"

const tries = 8

// PerRun is [testing.AllocsPerRun] without the runtime's own allocations. That function counts
// the whole process, where the collector and the scavenger allocate now and then.
// They only ever add to the count, so the least of several tries is f's.
func PerRun(runs int, f func()) float64 {
	least := testing.AllocsPerRun(runs, f)
	for try := 1; try < tries && least > 0; try++ {
		least = min(least, testing.AllocsPerRun(runs, f))
	}
	return least
}
