// Package fit defines what a method is given when a gallery is packed, and what it gives back.
// Each method's fitting is a sub-package.
package fit

import (
	"runtime"
	"sync"
	"sync/atomic"

	"glimpse/model/face"
)

// Unenrolled is the Person of a training photo that shows nobody enrolled.
const Unenrolled = -1

// Photo is one face to fit on.
type Photo struct {
	// Face may lie in a reduced cut-out of the file, with a margin of half a face around it.
	Face face.Face
	// Person indexes Set.Names.
	Person int
	// Path names the photo in notes.
	Path string
}

// Set is a gallery, in a fixed order.
type Set struct {
	// Names are the enrolled people. Each has at least one photo in Gallery.
	Names   []string
	Gallery []Photo
	// Train holds the photos of the train role, if any.
	Train []Photo
}

// Options are the user's choices that every method shares.
type Options struct {
	// Size is the side to which larger probes are averaged down, or 0 for the method's default.
	Size int
	// Progress, if not nil, is told of the work done so far. Any goroutine may call it.
	Progress func(stage string, done, total int)
}

// Result is a fitted recogniser, and what the user should know about the gallery.
type Result struct {
	Recogniser face.Recogniser
	Notes      []string
}

// Method fits a recogniser. The same input gives the same bytes, however many cores there are.
type Method func(set *Set, options Options) (Result, error)

// Each does jobs 0…total-1 on all cores, and reports progress under the name of the stage.
// It calls newWorker once on each core, so that a worker can own a workspace.
func (o Options) Each(stage string, total int, newWorker func() func(job int)) {
	var next, done atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), total) {
		workers.Go(func() {
			work := newWorker()
			for job := int(next.Add(1)) - 1; job < total; job = int(next.Add(1)) - 1 {
				work(job)
				if o.Progress != nil {
					o.Progress(stage, int(done.Add(1)), total)
				}
			}
		})
	}
	workers.Wait()
}
