package finder_test

import (
	"fmt"
	"image"
	"math/rand/v2"
	"testing"

	"glimpse/model/face"
	"glimpse/model/finder"
	"glimpse/tools/madeup"
)

// BenchmarkPeer searches whole frames for faces of every size. Each frame has one, somewhere else.
func BenchmarkPeer(b *testing.B) {
	for _, width := range []int{160, 320, 640} {
		frames := madeup.Walk(madeup.Hall(width, width*3/4), madeup.Person(0), 16, 1)
		b.Run(fmt.Sprintf("detect%dx%d", width, width*3/4), func(b *testing.B) { benchmarkFind(b, frames, finder.Options{}) })
	}
}

func BenchmarkFullHD(b *testing.B) {
	frames := []*image.Gray{crowd(1920, 1080, 20)}
	for _, cores := range []int{1, 2} {
		b.Run(fmt.Sprint("cores", cores), func(b *testing.B) { benchmarkFind(b, frames, finder.Options{Cores: cores}) })
	}
}

func benchmarkFind(b *testing.B, frames []*image.Gray, options finder.Options) {
	b.Helper()
	searcher, faces := shipped(b).NewSearcher(options), 0
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		faces += len(searcher.Find(frames[i%len(frames)]))
	}
	b.ReportMetric(float64(faces)/float64(b.N), "faces")
}

// crowd returns a frame with so many faces, in rows, each a little larger than the last.
func crowd(width, height, faces int) *image.Gray {
	const columns = 5
	heads, stances := make([]*madeup.Head, faces), make([]madeup.Stance, faces)
	for i := range faces {
		centre := face.Point{X: (float32(i%columns) + 0.5) * float32(width) / columns, Y: (float32(i/columns) + 0.5) * float32(height) / 4}
		heads[i], stances[i] = madeup.Person(i), madeup.Stance{Centre: centre, Width: float32(16 + 2*i)}
	}
	return madeup.Frame(madeup.Hall(width, height), heads, stances, rand.New(rand.NewPCG(1, 1)))
}
