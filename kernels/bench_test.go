package kernels

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"
)

// inputs draws count matrices, so that calls can take turns among them.
func inputs(count, rows, cols int) []blas32.General {
	random := rand.New(rand.NewPCG(uint64(rows), uint64(cols)))
	matrices := make([]blas32.General, count)
	for i := range matrices {
		matrices[i] = NewMatrix(rows, cols)
		for j := range matrices[i].Data {
			matrices[i].Data[j] = 2*random.Float32() - 1
		}
	}
	return matrices
}

// BenchmarkPeer times the problems that OpenBLAS and Eigen are timed on.
func BenchmarkPeer(b *testing.B) {
	for _, n := range []int{8, 16, 32} {
		b.Run(fmt.Sprint("svd", n), func(b *testing.B) { benchmarkSVD(b, n) })
	}
	for _, n := range []int{64, 256} {
		b.Run(fmt.Sprintf("gram%dx1360", n), func(b *testing.B) { benchmarkGram(b, n, 1360) })
	}
	for _, n := range []int{64, 256, 1024} {
		b.Run(fmt.Sprint("cholesky", n), func(b *testing.B) { benchmarkCholesky(b, n) })
	}
	for _, n := range []int{8, 32, 256} {
		b.Run(fmt.Sprint("gemm", n), func(b *testing.B) { benchmarkGemm(b, blas.NoTrans, blas.NoTrans, n, n, n) })
	}
}

// BenchmarkGemm times the shapes of training, as m × n × k.
func BenchmarkGemm(b *testing.B) {
	for _, shape := range [][3]int{{4096, 32, 288}, {288, 32, 4096}, {4096, 288, 32}, {128, 1700, 128}, {1024, 1024, 1024}} {
		for i := range 4 {
			tA, tB := transposes[i/2], transposes[i%2]
			b.Run(fmt.Sprintf("%dx%dx%d/%c%c", shape[0], shape[1], shape[2], tA, tB), func(b *testing.B) {
				benchmarkGemm(b, tA, tB, shape[0], shape[1], shape[2])
			})
		}
	}
}

func benchmarkGemm(b *testing.B, tA, tB blas.Transpose, m, n, k int) {
	aRows, aCols := transposedShape(tA, &blas32.General{Rows: m, Cols: k})
	bRows, bCols := transposedShape(tB, &blas32.General{Rows: k, Cols: n})
	left, right, c := inputs(2, aRows, aCols), inputs(1, bRows, bCols)[0], NewMatrix(m, n)
	b.ResetTimer()
	for i := range b.N {
		if err := Gemm(tA, tB, 1, left[i&1], right, 0, c); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(2*float64(m)*float64(n)*float64(k)*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
}

func benchmarkGram(b *testing.B, n, k int) {
	a, g := inputs(2, k, n), NewMatrix(n, n)
	for i := 0; b.Loop(); i++ {
		if err := Gram(blas.Trans, a[i&1], nil, g); err != nil {
			b.Fatal(err)
		}
	}
}

// benchmarkCholesky includes copying the matrix, which the factor overwrites.
func benchmarkCholesky(b *testing.B, n int) {
	matrices, a := inputs(2, n, n), NewMatrix(n, n)
	for _, m := range matrices {
		must(b, Gram(blas.NoTrans, m, nil, a))
		for i := range n {
			Row(a, i)[i]++
		}
		copy(m.Data, a.Data)
	}
	for i := 0; b.Loop(); i++ {
		copy(a.Data, matrices[i&1].Data)
		if err := Cholesky(a); err != nil {
			b.Fatal(err)
		}
	}
}

func benchmarkSVD(b *testing.B, n int) {
	a, svd := inputs(64, n, n), NewSVD(n, n)
	for i := 0; b.Loop(); i++ {
		if err := svd.Factor(a[i&63]); err != nil {
			b.Fatal(err)
		}
	}
}
