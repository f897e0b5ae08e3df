package gpiochip

import (
	"errors"
	"os"
	"runtime"
	"slices"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

const width, gap = 50 * time.Microsecond, time.Millisecond

// deadLines refuse every write, which a train must outlast, since each pulse has to be ended.
func deadLines(tb testing.TB, count int) []*Line {
	file, err := os.Open(os.DevNull)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { file.Close() })
	return slices.Repeat([]*Line{{fd: file.Fd()}}, count)
}

func TestTrainReportsFailureAndRestoresItsThread(t *testing.T) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	thread := func() (mask unix.Sigset_t, policy uint32) {
		attributes, err := unix.SchedGetAttr(0, 0)
		if err = errors.Join(err, unix.PthreadSigmask(unix.SIG_BLOCK, nil, &mask)); err != nil {
			t.Skip(err)
		}
		return mask, attributes.Policy
	}
	mask, policy := thread()
	pulse, rest, err := Train(deadLines(t, 3), width, gap)
	if err == nil || pulse < width || rest < gap {
		t.Errorf("got pulses of %v, gaps of %v, and %v", pulse, rest, err)
	}
	if maskAfter, policyAfter := thread(); maskAfter != mask || policyAfter != policy {
		t.Error("the thread kept its signal mask or its priority")
	}
}

// BenchmarkTrainUnderLoad sends 37 pulses while every core spins and the collector runs.
func BenchmarkTrainUnderLoad(b *testing.B) {
	for range 2 * runtime.NumCPU() {
		go func() {
			for b.Context().Err() == nil {
				runtime.KeepAlive(slices.Repeat([]byte{1}, 1<<16))
			}
		}()
	}
	lines := deadLines(b, 37)
	var longestPulse, longestGap time.Duration
	stretched := 0
	for b.Loop() {
		pulse, rest, _ := Train(lines, width, gap)
		longestPulse, longestGap = max(longestPulse, pulse), max(longestGap, rest)
		if pulse > 2*width {
			stretched++
		}
	}
	b.ReportMetric(float64(longestPulse.Microseconds()), "longest-pulse-µs")
	b.ReportMetric(float64(longestGap.Microseconds()), "longest-gap-µs")
	b.ReportMetric(100*float64(stretched)/float64(b.N), "%-trains-stretched")
}
