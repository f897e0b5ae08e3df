package kernels

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/mat"
)

var transposes = []blas.Transpose{blas.NoTrans, blas.Trans}

// randomOperand is rows × cols after op.
func randomOperand(t *testing.T, random *rand.Rand, op blas.Transpose, rows, cols int) blas32.General {
	t.Helper()
	if op != blas.NoTrans {
		rows, cols = cols, rows
	}
	return randomMatrix(t, random, rows, cols)
}

// randomOutput holds NaN if beta is 0. The float64 matrix is beta times it.
func randomOutput(t *testing.T, random *rand.Rand, rows, cols int) (c blas32.General, beta float32, scaled *mat.Dense) {
	t.Helper()
	c, beta = randomMatrix(t, random, rows, cols), []float32{0, float32(math.Copysign(0, -1)), 1, -0.5}[random.IntN(4)]
	scaled = dense(blas.NoTrans, c)
	scaled.Scale(float64(beta), scaled)
	if beta == 0 {
		fill(c, nan)
	}
	return c, beta, scaled
}

func addProduct(sum *mat.Dense, alpha float64, a, b mat.Matrix) {
	var product mat.Dense
	product.Mul(a, b)
	product.Scale(alpha, &product)
	sum.Add(sum, &product)
}

func TestGemmMatchesGonum(t *testing.T) {
	atEachLevel(t, func(t *testing.T, random *rand.Rand) {
		shapes := [][3]int{{1, 1, 1}, {8, 8, 8}, {32, 32, 32}, {600, 67, 130}, {9, 64, 400}, {70, 5, 900}, {2, 200, 70}, {512, 100, 131}}
		for range 60 {
			shapes = append(shapes, [3]int{1 + random.IntN(30), 1 + random.IntN(120), 1 + random.IntN(24)})
		}
		for _, shape := range shapes {
			m, n, k := shape[0], shape[1], shape[2]
			for i := range 4 {
				tA, tB := transposes[i/2], transposes[i%2]
				a, b := randomOperand(t, random, tA, m, k), randomOperand(t, random, tB, k, n)
				c, beta, want := randomOutput(t, random, m, n)
				addProduct(want, 1.5, dense(tA, a), dense(tB, b))
				must(t, Gemm(tA, tB, 1.5, a, b, beta, c))
				checkMatrix(t, fmt.Sprintf("%c%c %v", tA, tB, shape), c, want, 1e-6*float64(k))
			}
		}
	})
}

func TestGramMatchesGonum(t *testing.T) {
	atEachLevel(t, func(t *testing.T, random *rand.Rand) {
		shapes := [][2]int{{1, 1}, {64, 300}, {530, 128}, {512, 131}, {512, 50}}
		for range 30 {
			shapes = append(shapes, [2]int{1 + random.IntN(110), 1 + random.IntN(30)})
		}
		for i, shape := range shapes {
			n, k := shape[0], shape[1]
			for j, op := range transposes {
				a, g := randomOperand(t, random, op, n, k), randomMatrix(t, random, n, n)
				weighted := dense(op, a)
				var weights []float32
				if (i+j)%2 == 0 {
					weights = randomVector(t, random, k)
					weighted.Apply(func(_, l int, v float64) float64 { return v * float64(weights[l]) }, weighted)
				}
				var want mat.Dense
				want.Mul(weighted, dense(op, a).T())
				fill(g, nan)
				must(t, Gram(op, a, weights, g))
				checkMatrix(t, fmt.Sprintf("%c %v", op, shape), g, &want, 1e-6*float64(k))
				checkMatrix(t, "symmetry", g, dense(blas.Trans, g), 0)
			}
		}
	})
}

func TestTranspose(t *testing.T) {
	atEachLevel(t, func(t *testing.T, random *rand.Rand) {
		for range 50 {
			src := randomMatrix(t, random, 1+random.IntN(50), 1+random.IntN(20))
			dst := randomMatrix(t, random, src.Cols, src.Rows)
			must(t, Transpose(dst, src))
			checkMatrix(t, "transpose", dst, dense(blas.Trans, src), 0)
		}
	})
}

func TestNonFiniteNumbersStayInTheirRowAndColumn(t *testing.T) {
	atEachLevel(t, func(t *testing.T, random *rand.Rand) {
		a, b, c := randomMatrix(t, random, 11, 7), randomMatrix(t, random, 7, 21), randomMatrix(t, random, 11, 21)
		Row(a, 9)[6], Row(b, 0)[20] = nan, infinity
		must(t, Gemm(blas.NoTrans, blas.NoTrans, 1, a, b, 0, c))
		for i := range c.Rows {
			for j, v := range Row(c, i) {
				if finite := math.Abs(float64(v)) < 100; finite == (i == 9 || j == 20) {
					t.Fatalf("element %d, %d is %g", i, j, v)
				}
			}
		}
	})
}
