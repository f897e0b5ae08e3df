package dcca

import (
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/stat"

	"glimpse/kernels"
	"glimpse/solver"
)

// parabola returns views that share only |x|, which no linear map of the first can see.
func parabola(seed uint64, n int) [2]blas32.General {
	random := rand.New(rand.NewPCG(seed, 0))
	views := [2]blas32.General{kernels.NewMatrix(n, 2), kernels.NewMatrix(n, 2)}
	for i := range n {
		x := random.Float32()*2 - 1
		copy(kernels.Row(views[0], i), []float32{x, random.Float32()})
		copy(kernels.Row(views[1], i), []float32{x * x, random.Float32()})
	}
	return views
}

var small = Options{Hidden: [2][]int{{16}, {16}}, Outputs: 1, Steps: 300, Batch: 64, Rate: 0.02, Ridge: 1e-4}

func TestGradientsAgreeWithDifferences(t *testing.T) {
	o, views := Options{Outputs: 3, Batch: 24}, parabola(1, 24)
	var towers [2]*tower
	for i := range towers {
		var err error
		towers[i], err = newTower(2, []int{6, 5}, o, uint64(i))
		solver.Must(err)
		copy(towers[i].batch.Data, views[i].Data)
		for _, p := range towers[i].net.Parameters() {
			for j := range p.Data {
				p.Data[j] += 0.1 // moves the biases off the rectifier's kink
			}
		}
	}
	objective := func() float64 {
		for _, t := range towers {
			t.net.Forward(t.batch.Data)
			for _, p := range t.net.Parameters() {
				clear(p.Gradient)
			}
		}
		total, err := backward(towers, 0.05)
		solver.Must(err)
		return float64(total)
	}
	for i, tower := range towers {
		var miss, size float64
		for _, p := range tower.net.Parameters() {
			for j, v := range p.Data {
				const h = 1e-3
				p.Data[j] = v + h
				above := objective()
				p.Data[j] = v - h
				want := (objective() - above) / (2 * h)
				p.Data[j] = v
				objective()
				miss, size = math.Hypot(miss, float64(p.Gradient[j])-want), math.Hypot(size, want)
			}
		}
		if !(miss < 0.02*size) {
			t.Errorf("tower %d: the gradient misses by %g of %g", i, miss, size)
		}
	}
}

func TestOnlyDeepTowersFindANonlinearLink(t *testing.T) {
	correlation := func(o Options) float64 {
		towers, err := Fit(parabola(2, 500), o)
		solver.Must(err)
		var features [2][]float64
		for i, unseen := range parabola(3, 200) {
			w, err := towers.Networks[i].Workspace(1, 1)
			solver.Must(err)
			for row := range unseen.Rows {
				copy(w.Input().Data, kernels.Row(unseen, row))
				w.Run()
				features[i] = append(features[i], float64(w.Output(0).Data[0]))
			}
		}
		return stat.Covariance(features[0], features[1], nil)
	}
	if linear, deep := correlation(Options{Outputs: 1}), correlation(small); linear > 0.3 || deep < 0.8 || deep > 1.2 {
		t.Errorf("unseen features have covariance %.2f from linear towers, and %.2f from deep ones", linear, deep)
	}
}

func TestDivergenceIsAnError(t *testing.T) {
	wild := small
	wild.Rate = 1e30
	if _, err := Fit(parabola(4, 100), wild); err == nil || !strings.Contains(err.Error(), "diverged") {
		t.Errorf("got %v", err)
	}
}

func ExampleFit() {
	x, squares := kernels.NewMatrix(101, 1), kernels.NewMatrix(101, 1)
	for i := range x.Data {
		x.Data[i] = float32(i-50) / 50
		squares.Data[i] = x.Data[i] * x.Data[i]
	}
	towers, err := Fit([2]blas32.General{x, squares},
		Options{Hidden: [2][]int{{16}, nil}, Outputs: 1, Steps: 300, Batch: 64, Rate: 0.02, Ridge: 1e-4})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f\n", towers.Correlations)
	// Output: [1.0]
}
