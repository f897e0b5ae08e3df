package gpiochip

import (
	"runtime"
	"syscall"
	"time"
	"unsafe"

	"github.com/warthog618/go-gpiocdev/uapi"
	"golang.org/x/sys/unix"
)

// Train pulses each of the lines in turn for width, with gap before each pulse. It returns
// the longest that any pulse, and any gap, really lasted.
//
// Go's scheduler cannot interrupt it, and nor can other programs if the process may use real-time
// priority. It occupies one of GOMAXPROCS throughout, and a garbage collection waits for it.
func Train(lines []*Line, width, gap time.Duration) (longestPulse, longestGap time.Duration, err error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	// The scheduler takes a goroutine off its thread with a signal.
	var all, usual unix.Sigset_t
	for i := range all.Val {
		all.Val[i] = ^all.Val[i]
	}
	if err := unix.PthreadSigmask(unix.SIG_SETMASK, &all, &usual); err != nil {
		return 0, 0, err
	}
	defer func() { _ = unix.PthreadSigmask(unix.SIG_SETMASK, &usual, nil) }()

	if before, err := unix.SchedGetAttr(0, 0); err == nil {
		// Without the privilege the pulses still go out, and the caller learns how well.
		_ = unix.SchedSetAttr(0, &unix.SchedAttr{Policy: unix.SCHED_FIFO, Priority: 50}, 0)
		defer func() { _ = unix.SchedSetAttr(0, before, 0) }()
	}

	rest := unix.NsecToTimespec(int64(gap))
	longestPulse, longestGap, errno := train(lines, width, &rest)
	if errno != 0 {
		err = errno
	}
	return longestPulse, longestGap, err
}

// train never enters the scheduler: it has no stack checks, and makes only raw system calls.
//
//go:nosplit
//go:norace
func train(lines []*Line, width time.Duration, gap *unix.Timespec) (longestPulse, longestGap time.Duration, failure syscall.Errno) {
	end := now()
	for _, line := range lines {
		_, _, _ = syscall.RawSyscall(unix.SYS_NANOSLEEP, uintptr(unsafe.Pointer(gap)), 0, 0)
		start := now()
		longestGap = max(longestGap, start-end)
		rise := set(line, 1)
		for until := now() + width; now() < until; {
			continue // A sleep this short would overrun.
		}
		fall := set(line, 0)
		end = now()
		longestPulse, failure = max(longestPulse, end-start), max(failure, rise, fall)
	}
	return longestPulse, longestGap, failure
}

//go:nosplit
//go:norace
func set(line *Line, bit uapi.LineBitmap) syscall.Errno {
	values := uapi.LineValues{Bits: bit, Mask: 1}
	_, _, errno := syscall.RawSyscall(unix.SYS_IOCTL, line.fd, unix.GPIO_V2_LINE_SET_VALUES_IOCTL, uintptr(unsafe.Pointer(&values)))
	return errno
}

//go:nosplit
//go:norace
func now() time.Duration {
	var t unix.Timespec
	_, _, _ = syscall.RawSyscall(unix.SYS_CLOCK_GETTIME, unix.CLOCK_MONOTONIC, uintptr(unsafe.Pointer(&t)), 0)
	return time.Duration(t.Sec)*time.Second + time.Duration(t.Nsec)
}
