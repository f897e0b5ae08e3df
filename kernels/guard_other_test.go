//go:build !unix

package kernels

import "testing"

// guarded has no guard page on this system.
func guarded[T any](_ *testing.T, n int) []T { return make([]T, n) }
