package crew

import (
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
)

func TestEachJobIsDoneOnceBeforeEachReturns(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, cores := range []int{0, 1, 2, 8} {
		c := New(cores)
		byWorker, total := make([]int, c.Workers()), 0
		for range 2000 {
			done := make([]int, random.IntN(40))
			c.Each(len(done), random.IntN(40), func(worker, job int) { done[job]++; byWorker[worker]++ })
			if total += len(done); slices.ContainsFunc(done, func(n int) bool { return n != 1 }) {
				t.Fatalf("%d cores: the jobs were done %v times", cores, done)
			}
		}
		for _, n := range byWorker {
			total -= n
		}
		if total != 0 {
			t.Errorf("%d cores: two goroutines were the same worker", cores)
		}
	}
}

func TestHelpersTakeJobs(t *testing.T) {
	c := New(2)
	// Neither job ends until each worker has one.
	var started sync.WaitGroup
	started.Add(c.Workers())
	workers := make([]int, c.Workers())
	c.Each(c.Workers(), 1, func(worker, job int) {
		workers[job] = worker
		started.Done()
		started.Wait()
	})
	if slices.Max(workers) != c.Workers()-1 {
		t.Errorf("the jobs went to %v", workers)
	}
}
