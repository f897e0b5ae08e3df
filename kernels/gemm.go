package kernels

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"
)

// Gemm sets c = alpha·op(a)·op(b) + beta·c. If beta is 0, c is not read.
func Gemm(tA, tB blas.Transpose, alpha float32, a, b blas32.General, beta float32, c blas32.General) error {
	m, k := transposedShape(tA, &a)
	kb, n := transposedShape(tB, &b)
	if !wellFormed(&a) || !wellFormed(&b) || !wellFormed(&c) || k != kb || c.Rows != m || c.Cols != n {
		return shapeError("Gemm", a, b, c)
	}
	for i := range m {
		row := Row(c, i)
		if beta == 0 {
			clear(row)
		}
		Scale(beta, row)
		if tA == blas.NoTrans && tB != blas.NoTrans {
			for j := range row {
				row[j] += alpha * Dot(Row(a, i), Row(b, j))
			}
			continue
		}
		for l := range k {
			at := i*a.Stride + l
			if tA != blas.NoTrans {
				at = l*a.Stride + i
			}
			if tB == blas.NoTrans {
				Axpy(alpha*a.Data[at], Row(b, l), row)
				continue
			}
			for j := range row {
				row[j] += alpha * a.Data[at] * b.Data[j*b.Stride+l]
			}
		}
	}
	return nil
}

// Gram sets g, both triangles, to a·W·aᵀ, or to aᵀ·W·a if t is [blas.Trans].
// W has weights on its diagonal, or ones if weights is nil.
func Gram(t blas.Transpose, a blas32.General, weights []float32, g blas32.General) error {
	n, k := transposedShape(t, &a)
	if !wellFormed(&a) || !wellFormed(&g) || g.Rows != n || g.Cols != n || weights != nil && len(weights) != k {
		return shapeError("Gram", a, column(weights), g)
	}
	across, along := a.Stride, 1
	if t != blas.NoTrans {
		across, along = along, across
	}
	for i := range n {
		for j := i; j < n; j++ {
			var sum float32
			for l := range k {
				v := a.Data[i*across+l*along] * a.Data[j*across+l*along]
				if weights != nil {
					v *= weights[l]
				}
				sum += v
			}
			g.Data[i*g.Stride+j], g.Data[j*g.Stride+i] = sum, sum
		}
	}
	return nil
}
