//go:build unix

package kernels

import (
	"os"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

// guarded returns n zeros that end at a page which cannot be touched. The test
// fails if anything is written before them.
func guarded[T any](t *testing.T, n int) []T {
	t.Helper()
	page, size := os.Getpagesize(), n*int(unsafe.Sizeof(*new(T)))
	end := roundUp(size+64, page)
	memory, err := unix.Mmap(-1, 0, end+page, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	must(t, err)
	must(t, unix.Mprotect(memory[end:], unix.PROT_NONE))
	const sentinel = 0xFF // Four of them are a NaN.
	before := memory[end-size-64 : end-size]
	for i := range before {
		before[i] = sentinel
	}
	t.Cleanup(func() {
		for _, b := range before {
			if b != sentinel {
				t.Errorf("wrote before the start of a slice of %d", n)
				break
			}
		}
		must(t, unix.Munmap(memory))
	})
	return unsafe.Slice((*T)(unsafe.Pointer(&memory[end-size])), n)
}
