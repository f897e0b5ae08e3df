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
	unpacked := tB == blas.NoTrans && k*n <= panelSize && m <= 64 // Copying b would not pay.
	switch {
	case m == 0 || n == 0 || k == 0:
		for i := range m {
			scaleOrClear(beta, Row(c, i))
		}
	case unpacked && tA == blas.NoTrans:
		multiply(a.Data, b.Data, c.Data, m, n, k, a.Stride, b.Stride, c.Stride, alpha, beta)
	case unpacked:
		multiplyTransposed(a.Data, b.Data, c.Data, m, n, k, a.Stride, b.Stride, c.Stride, alpha, beta)
	case tB != blas.NoTrans && tA == blas.NoTrans && m < 4: // Turning b would cost more than the product.
		for i := range m {
			dotRows(alpha, &b, Row(a, i), beta, Row(c, i))
		}
	default:
		p := product{a: operandOf(tA, &a), b: operandOf(tB, &b), c: operandOf(blas.NoTrans, &c), m: m, n: n, k: k, alpha: alpha, beta: beta}
		p.run()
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
	if n == 0 || k == 0 {
		for i := range n {
			clear(Row(g, i))
		}
		return nil
	}
	p := product{a: operandOf(t, &a), b: operandOf(t, &a), c: operandOf(blas.NoTrans, &g), m: n, n: n, k: k, alpha: 1, weights: weights, upper: true}
	p.b.transposed = !p.a.transposed
	p.run()
	mirrorUpper(g.Data, n, g.Stride)
	return nil
}

// mirrorUpper copies the upper triangle of g over the lower.
func mirrorUpper(g []float32, n, stride int) {
	if n > 4 {
		half := (n + 4) / 8 * 4
		transpose(g[half*stride:], g[half:], half, n-half, stride, stride)
		mirrorUpper(g, half, stride)
		mirrorUpper(g[half*stride+half:], n-half, stride)
		return
	}
	for i := range n {
		for j := range i {
			g[i*stride+j] = g[j*stride+i]
		}
	}
}

// Transpose sets dst = srcᵀ.
func Transpose(dst, src blas32.General) error {
	if !wellFormed(&dst) || !wellFormed(&src) || dst.Rows != src.Cols || dst.Cols != src.Rows {
		return shapeError("Transpose", dst, src)
	}
	if src.Rows > 0 && src.Cols > 0 {
		transpose(dst.Data, src.Data, src.Rows, src.Cols, dst.Stride, src.Stride)
	}
	return nil
}

// transpose turns the rows × cols of src.
func transpose(dst, src []float32, rows, cols, dstStride, srcStride int) {
	wholeRows, wholeCols := rows&^3, cols&^3
	transposeBlocks(dst, src, wholeRows, wholeCols, dstStride, srcStride)
	if wholeCols < cols {
		transposeBlocksGo(dst[wholeCols*dstStride:], src[wholeCols:], wholeRows, cols-wholeCols, dstStride, srcStride)
	}
	if wholeRows < rows {
		transposeBlocksGo(dst[wholeRows:], src[wholeRows*srcStride:], rows-wholeRows, cols, dstStride, srcStride)
	}
}

// transposeBlocksGo turns src. The assembly needs multiples of four.
func transposeBlocksGo(dst, src []float32, rows, cols, dstStride, srcStride int) {
	for i := range rows {
		for j, v := range src[i*srcStride:][:cols] {
			dst[j*dstStride+i] = v
		}
	}
}
