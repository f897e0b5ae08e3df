package kernels

import (
	"unsafe"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"
)

const (
	// panelWidth is a multiple of the widest tile of every instruction set.
	panelWidth = 48
	// widestPanel is the widest b that is one panel.
	widestPanel = 64
	// panelSize is the numbers in a panel of b, which stays in a 32 KB first-level cache.
	panelSize = 128 * panelWidth
	// smallPanelSize spares small products the clearing of a whole panel.
	smallPanelSize = 1024
	// blockSize is the numbers in a block of a, which stays in the second-level cache.
	blockSize = 64 << 10
	// crowdedStride divides the strides at which the rows of a block share too few sets of a cache.
	crowdedStride = 512
	// cacheLine counts float32s.
	cacheLine = 16
)

// operand is a matrix as a product reads it.
type operand struct {
	data       []float32
	stride     int
	transposed bool
}

func operandOf(t blas.Transpose, a *blas32.General) operand {
	return operand{a.Data, a.Stride, t != blas.NoTrans}
}

// from returns the data from row i and column j on.
func (o *operand) from(i, j int) []float32 {
	if o.transposed {
		i, j = j, i
	}
	return o.data[i*o.stride+j:]
}

// product is c = alpha·a·diag(weights)·b + beta·c, where a is m × k, b is k × n, and none is empty.
type product struct {
	a, b, c     operand
	m, n, k     int
	alpha, beta float32
	weights     []float32
	// upper lets the product skip what lies below the diagonal of c.
	upper bool
}

func (p *product) run() {
	if p.a.transposed && p.a.stride%crowdedStride == 0 && p.n > 2*panelWidth && p.m >= panelWidth && p.k >= panelWidth {
		p.runCrowded()
		return
	}
	if !p.b.transposed && p.weights == nil && p.b.stride <= widestPanel { // b is as good as packed.
		p.byPanels(nil, panelSize)
		return
	}
	if p.k*roundUp(min(p.n, panelWidth), cacheLine) <= smallPanelSize {
		var panel [smallPanelSize + cacheLine]float32
		p.byPanels(aligned(panel[:]), smallPanelSize)
		return
	}
	p.runLarge()
}

//go:noinline
func (p *product) runLarge() {
	var panel [panelSize + cacheLine]float32
	p.byPanels(aligned(panel[:]), panelSize)
}

// runCrowded copies blocks of a, whose rows would otherwise evict each other from the cache.
func (p *product) runCrowded() {
	const height, depth = 4 * panelWidth, panelSize / panelWidth
	var panel [panelSize + cacheLine]float32
	var block [(depth + 1) * (height + cacheLine)]float32
	part := *p
	part.a = operand{aligned(block[:]), height + cacheLine, true}
	for l := 0; l < p.k; l += depth {
		for top := 0; top < p.m; top += height {
			left := 0
			if p.upper {
				left = top
			}
			part.m, part.n, part.k = min(height, p.m-top), p.n-left, min(depth, p.k-l)
			part.b.data, part.c.data = p.b.from(l, left), p.c.from(top, left)
			if p.weights != nil {
				part.weights = p.weights[l:]
			}
			copyRows(part.a.data, p.a.from(top, l), part.k, part.m, part.a.stride, p.a.stride)
			part.byPanels(aligned(panel[:]), panelSize)
		}
		part.beta = 1
	}
}

// byPanels copies b to the buffer, if any, a panel at a time, and multiplies a block of a by each.
func (p *product) byPanels(buffer []float32, size int) {
	width := panelWidth
	if p.n <= widestPanel {
		width = p.n // A sliver of a second panel is not worth a second pass over a.
	}
	stride := roundUp(min(width, p.n), cacheLine)
	depth := evenShare(p.k, size/stride)
	height := roundUp(evenShare(p.m, blockSize/depth), panelWidth)
	if p.n <= width {
		height = p.m
	}
	for top := 0; top < p.m; top += height {
		bottom, first, beta := min(top+height, p.m), 0, p.beta
		if p.upper {
			first = top
		}
		for l := 0; l < p.k; l += depth {
			for j := first; j < p.n; j += width {
				b := p.pack(panel{buffer, stride, l, j, min(depth, p.k-l), min(width, p.n-j)})
				p.multiplyPanel(&b, top, bottom, beta)
			}
			beta = 1
		}
	}
}

// panel is a part of b, row by row.
type panel struct {
	data       []float32
	stride     int
	top, left  int
	rows, cols int
}

// pack returns the panel with its part of b: a copy, or b itself if it has no buffer.
func (p *product) pack(b panel) panel {
	src, stride := p.b.from(b.top, b.left), p.b.stride
	if b.data == nil {
		b.data, b.stride = src, stride
		return b
	}
	if p.b.transposed {
		transpose(b.data, src, b.cols, b.rows, b.stride, stride)
		src, stride = b.data, b.stride
	}
	if p.weights != nil {
		scaleRows(b.data, src, p.weights[b.top:][:b.rows], b.cols, b.stride, stride)
	} else if !p.b.transposed {
		copyRows(b.data, src, b.rows, b.cols, b.stride, stride)
	}
	return b
}

// multiplyPanel updates the rows of c from top to bottom.
func (p *product) multiplyPanel(b *panel, top, bottom int, beta float32) {
	step := max(lanes(), 8)
	for skip := 0; skip < b.cols && top < bottom; skip += step {
		end := bottom
		if p.upper { // Go down the diagonal as a staircase.
			end = min(bottom, b.left+skip+step)
		}
		a, c := p.a.from(top, b.top), p.c.from(top, b.left+skip)
		if p.a.transposed {
			multiplyTransposed(a, b.data[skip:], c, end-top, b.cols-skip, b.rows, p.a.stride, b.stride, p.c.stride, p.alpha, beta)
		} else {
			multiply(a, b.data[skip:], c, end-top, b.cols-skip, b.rows, p.a.stride, b.stride, p.c.stride, p.alpha, beta)
		}
		top = end
	}
}

// multiplyGo sets c = alpha·a·b + beta·c, for k > 0. If beta is 0, c is not read.
func multiplyGo(a, b, c []float32, m, n, k, lda, ldb, ldc int, alpha, beta float32) {
	for i := range m {
		blendGo(c[i*ldc:][:n], a[i*lda:], b, k, 1, ldb, alpha, beta)
	}
}

// multiplyTransposedGo is multiplyGo with aᵀ.
func multiplyTransposedGo(a, b, c []float32, m, n, k, lda, ldb, ldc int, alpha, beta float32) {
	for i := range m {
		blendGo(c[i*ldc:][:n], a[i:], b, k, lda, ldb, alpha, beta)
	}
}

// blendGo computes one row of a product, four columns at a time.
func blendGo(c, a, b []float32, k, step, ldb int, alpha, beta float32) {
	if beta == 0 {
		clear(c)
	}
	j := 0
	for ; j+4 <= len(c); j += 4 {
		var s0, s1, s2, s3 float32
		for l := range k {
			factor, row := a[l*step], (*[4]float32)(b[l*ldb+j:])
			s0, s1, s2, s3 = s0+factor*row[0], s1+factor*row[1], s2+factor*row[2], s3+factor*row[3]
		}
		combineGo(c[j:j+4], []float32{s0, s1, s2, s3}, c[j:], alpha, beta)
	}
	for ; j < len(c); j++ {
		var sum float32
		for l := range k {
			sum += a[l*step] * b[l*ldb+j]
		}
		c[j] = alpha*sum + beta*c[j]
	}
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }

// evenShare is the size of the fewest near-equal parts of n that are no larger than limit.
func evenShare(n, limit int) int {
	if n <= limit {
		return n
	}
	parts := (n + limit - 1) / limit
	return min(limit, roundUp((n+parts-1)/parts, 4))
}

// aligned skips to the first cache line that starts inside x.
func aligned(x []float32) []float32 {
	return x[-uintptr(unsafe.Pointer(&x[0]))/4%cacheLine:]
}
