package kernels_test

import (
	"errors"
	"fmt"
	"log"

	"gonum.org/v1/gonum/blas"

	"glimpse/kernels"
)

func ExampleGemm() {
	a := kernels.Matrix(2, 3, []float32{1, 2, 3, 4, 5, 6})
	c := kernels.NewMatrix(2, 2)
	if err := kernels.Gemm(blas.NoTrans, blas.Trans, 1, a, a, 0, c); err != nil {
		log.Fatal(err)
	}
	fmt.Println(c.Data)
	fmt.Println(kernels.Gemm(blas.NoTrans, blas.NoTrans, 1, a, a, 0, c))
	// Output:
	// [14 32 32 77]
	// kernels: bad shape: Gemm of 2×3 2×3 2×2
}

// A line is fitted to weighted points through the normal equations.
func ExampleCholesky() {
	points := kernels.Matrix(3, 2, []float32{0, 1, 1, 1, 2, 1}) // x, and 1 for the intercept
	weights, weightedY := []float32{1, 2, 1}, []float32{1, 2 * 3, 5}
	system, line := kernels.NewMatrix(2, 2), make([]float32, 2)
	err := errors.Join(
		kernels.Gram(blas.Trans, points, weights, system),
		kernels.Gemv(blas.Trans, 1, points, weightedY, 0, line),
		kernels.Cholesky(system),
		kernels.CholeskySolve(system, line),
	)
	fmt.Printf("y = %.1f·x + %.1f, %v\n", line[0], line[1], err)
	// Output: y = 2.0·x + 1.0, <nil>
}

func ExampleSVD() {
	svd := kernels.NewSVD(2, 2)
	if err := svd.Factor(kernels.Matrix(2, 2, []float32{3, 0, 4, 5})); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.3f\n", svd.S)
	// Output: [6.708 2.236]
}
