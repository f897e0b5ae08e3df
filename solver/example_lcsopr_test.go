package solver_test

import (
	"fmt"
	"log"

	"glimpse/kernels"
	"glimpse/solver"
)

// The face is mostly the first atom, and a quarter the second.
func ExampleEncoder() {
	atoms := kernels.Matrix(3, 4, []float32{ // three faces of 2×2
		1, 0, 0, 1,
		1, 1, 0, 0,
		0, 0, 1, 0,
	})
	encoder, err := solver.NewEncoder(atoms, 2, 2, solver.EncoderOptions{Lambda: 0.1, Mu: 1, Iterations: 30})
	if err != nil {
		log.Fatal(err)
	}
	code := make([]float32, atoms.Rows)
	if _, err := encoder.Encode([]float32{1, 0.25, 0, 0.75}, nil, code); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f\n", code[:2])
	// Output: [0.75 0.25]
}
