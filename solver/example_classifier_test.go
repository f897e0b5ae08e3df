package solver_test

import (
	"fmt"
	"log"

	"glimpse/kernels"
	"glimpse/solver"
)

func ExampleHomotopy() {
	// With orthonormal columns, the answer is each correlation moved η/2 towards zero.
	homotopy, err := solver.NewHomotopy(kernels.Matrix(2, 2, []float32{1, 0, 0, 1}))
	if err != nil {
		log.Fatal(err)
	}
	w := make([]float32, 2)
	if err := homotopy.Solve(w, []float32{0.8, 0.05}, 0.2, nil); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f\n", w)
	// Output: [0.70 0.00]
}

func ExampleClassifier() {
	codes := kernels.Matrix(3, 3, []float32{
		1, 0, 0,
		0.6, 0.8, 0,
		0, 0, 1,
	})
	gallery, err := solver.NewGallery(codes, []int{0, 0, 1})
	if err != nil {
		log.Fatal(err)
	}
	misfits := make([]float32, 2)
	if err := gallery.NewClassifier().Classify(misfits, []float32{0.9, 0.4, 0.2}, 0.1, nil); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f\n", misfits)
	// Output: [0.1 43.2]
}

func ExampleEmbedder() {
	small := kernels.Matrix(3, 1, []float32{0, 1, 9})
	large := kernels.Matrix(3, 2, []float32{0, 100, 10, 200, 90, 0})
	embedder, err := solver.NewEmbedder(small, 2, 1e-4)
	if err != nil {
		log.Fatal(err)
	}
	weights, partner := make([]float32, 3), make([]float32, 2)
	if err := embedder.Embed(weights, []float32{0.25}, nil); err != nil {
		log.Fatal(err)
	}
	solver.Blend(partner, large, weights)
	fmt.Printf("%.2f %.1f\n", weights, partner)
	// Output: [0.75 0.25 0.00] [2.5 125.0]
}

func ExampleFitRadialBasis() {
	x, squares := kernels.Matrix(5, 1, []float32{0, 1, 2, 3, 4}), kernels.Matrix(5, 1, []float32{0, 1, 4, 9, 16})
	network, err := solver.FitRadialBasis(x, squares, 2, 1e-5)
	if err != nil {
		log.Fatal(err)
	}
	y := make([]float32, 1)
	if err := network.Apply(y, []float32{2.5}, make([]float32, 5)); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.0f\n", y)
	// Output: [6]
}
