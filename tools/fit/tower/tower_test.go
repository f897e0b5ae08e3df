package tower

import (
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"glimpse/model/coupled"
	"glimpse/model/face"
	"glimpse/solver/learn"
	"glimpse/tools/lfw"
	"glimpse/tools/madeup"
)

func TestIdentityGradientMatchesTheLoss(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	loss := newIdentityLoss(5, random)
	embedding := &learn.Value{Data: make([]float32, faces*embeddingLen), Gradient: make([]float32, faces*embeddingLen)}
	for i := range embedding.Data {
		embedding.Data[i] = float32(random.NormFloat64())
	}
	labels := make([]label, faces)
	for i := range labels {
		labels[i] = label{person: i / 2 % 5, pixels: float32(4 + i%30)}
	}
	value := func() float64 {
		v, err := loss.backward(embedding, labels)
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
	value()
	for name, p := range map[string]struct {
		data, gradient []float32
		step           float32
	}{
		"faces":   {embedding.Data, slices.Clone(embedding.Gradient), 0.1},
		"centres": {loss.centres.Data, slices.Clone(loss.centres.Gradient), 0.005},
	} {
		for range 10 {
			i := random.IntN(len(p.data))
			p.data[i] += p.step
			above := value()
			p.data[i] -= 2 * p.step
			slope := (above - value()) / float64(2*p.step)
			p.data[i] += p.step
			if got := float64(p.gradient[i]); math.Abs(got-slope) > 0.03*math.Abs(slope)+1e-6/float64(p.step) {
				t.Errorf("%s %d: the gradient is %v, and the slope %v", name, i, got, slope)
			}
		}
	}
}

func TestTrainMakesATowerThatPackAccepts(t *testing.T) {
	var photos []lfw.Photo
	for person := range 3 {
		crop := face.Cropped(madeup.Person(person).Crop(1, 48))
		photos = append(photos, lfw.Photo{Picture: crop.Picture, Person: person, Faces: []face.Face{crop}})
	}
	tower, err := Train(photos, 2, io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	if lengths, err := coupled.Lengths(tower); err != nil || lengths[coupled.Embedding] != embeddingLen {
		t.Errorf("lengths %v: %v", lengths, err)
	}
	if _, err := Train(photos[:1], 2, io.Discard); err == nil {
		t.Error("one person was enough")
	}
}
