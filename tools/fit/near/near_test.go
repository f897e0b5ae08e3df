package near_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"glimpse/device/picture"
	"glimpse/model/calibration"
	"glimpse/model/codec"
	"glimpse/model/face"
	"glimpse/model/near"
	"glimpse/solver"
	"glimpse/solver/network"
	"glimpse/tools/fit"
	fitnear "glimpse/tools/fit/near"
	"glimpse/tools/madeup"
	"glimpse/tools/onnx"
	"glimpse/tools/packing"
)

// projection is a poor embedder: random blends of the pixels, deaf to overall brightness.
func projection(t *testing.T, gain, bias float32) *near.Embedder {
	t.Helper()
	const side, length = 16, 96
	random, weights := rand.New(rand.NewPCG(1, 2)), make([]float32, side*side*length)
	for channel := range length {
		blend := make([]float32, side*side)
		for i := range blend {
			blend[i] = random.Float32()
		}
		solver.Centre(blend)
		for i, w := range blend {
			weights[i*length+channel] = gain * w
		}
	}
	n, err := network.New(1, []network.Layer{{
		Window: network.Window{Height: side, Width: side, Stride: 1}, Channels: length, Weights: weights, Bias: slices.Repeat([]float32{bias}, length),
	}}, 1)
	if err != nil {
		t.Fatal(err)
	}
	e, err := near.NewEmbedder(n, side)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

// crops returns some pictures of each made-up person, who are not those that Fit draws for itself.
func crops(people, each int) [][]face.Face {
	faces := make([][]face.Face, people)
	for person := range faces {
		head := madeup.Person(100 + person)
		for i := range each {
			faces[person] = append(faces[person], face.Cropped(head.Crop(uint64(person*each+i), 48)))
		}
	}
	return faces
}

// enrol fits on the first two pictures of each person.
func enrol(e *near.Embedder, faces [][]face.Face) (*near.Recogniser, error) {
	set := &fit.Set{Names: make([]string, len(faces))}
	for person, own := range faces {
		set.Gallery = append(set.Gallery, fit.Photo{Face: own[0], Person: person}, fit.Photo{Face: own[1], Person: person})
	}
	return fitnear.Fit(e, set, fit.Options{})
}

// trial enrols the first people, and probes with the rest of the pictures at 32 pixels. It returns
// how many of their probes the network alone ranks first, and how many strangers' it would name.
func trial(t *testing.T, e *near.Embedder, faces [][]face.Face, enrolled int) (right, accepted int) {
	t.Helper()
	r, err := enrol(e, faces[:enrolled])
	if err != nil {
		t.Fatal(err)
	}
	for i := range r.Bands {
		r.Bands[i].Share = 1
	}
	adviser := r.NewAdviser()
	for person, own := range faces {
		for _, f := range own[2:] {
			evidence, small := slices.Repeat([]float32{-100}, enrolled), face.Cropped(packing.Square(&f, 32))
			adviser.Advise(evidence, &small)
			switch best := slices.Max(evidence); {
			case person < enrolled && evidence[person] == best:
				right++
			case person >= enrolled && best > calibration.Threshold(0.01):
				accepted++
			}
		}
	}
	return right, accepted
}

func TestPeopleAreToldApart(t *testing.T) {
	if right, _ := trial(t, projection(t, 1, 0), crops(6, 6), 6); right < 20 {
		t.Errorf("%d of 24 right", right)
	}
}

// The bias makes every embedding much like every other, as in a network whose output is not centred.
func TestStrangersAreRefusedEvenByTinyGalleries(t *testing.T) {
	faces := crops(50, 4)
	for _, enrolled := range []int{1, 2, 3, 10} {
		if _, accepted := trial(t, projection(t, 1, 1), faces, enrolled); accepted > 2 {
			t.Errorf("%d enrolled: %d of %d strangers' faces accepted", enrolled, accepted, 2*(50-enrolled))
		}
	}
}

func TestRealStrangersAreRefused(t *testing.T) {
	data := os.Getenv("GLIMPSE_DATA")
	if data == "" {
		t.Skip("GLIMPSE_DATA is not set")
	}
	e, err := onnx.Load(filepath.Join(data, "peers", "mobilefacenet.onnx"))
	if err != nil {
		t.Fatal(err)
	}
	folders, _ := filepath.Glob(filepath.Join(data, "faces", "orl", "*")) // the pattern is sound
	faces := make([][]face.Face, len(folders))
	for person, folder := range folders {
		paths, _ := filepath.Glob(filepath.Join(folder, "*"))
		for _, path := range paths[:4] {
			grey, err := picture.Load(path)
			if err != nil {
				t.Fatal(err)
			}
			faces[person] = append(faces[person], face.Cropped(grey))
		}
	}
	for _, enrolled := range []int{1, 2} {
		t.Run(fmt.Sprint(enrolled), func(t *testing.T) {
			if right, accepted := trial(t, e, faces, enrolled); right < 2*enrolled-1 || accepted > 2 {
				t.Errorf("%d right, and %d strangers' faces accepted", right, accepted)
			}
		})
	}
}

func TestFitIsTheSameOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	var files [2]codec.Writer
	for i := range files {
		runtime.GOMAXPROCS(1 + 2*i)
		r, err := enrol(projection(t, 1, 0), crops(3, 2))
		if err != nil {
			t.Fatal(err)
		}
		r.Encode(&files[i])
	}
	if !bytes.Equal(files[0].Data(), files[1].Data()) {
		t.Error("the files differ")
	}
}

func TestUselessNetworksAreRefused(t *testing.T) {
	for name, e := range map[string]*near.Embedder{
		"constant": projection(t, 0, 1), "zero": projection(t, 0, 0), "overflowing": projection(t, 1e38, 0),
	} {
		if _, err := enrol(e, crops(2, 2)); !errors.Is(err, near.ErrNoEmbedder) {
			t.Errorf("%s: %v", name, err)
		}
	}
}
