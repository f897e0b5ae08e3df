package kernels

import "math"

// quadWidth is the number of columns that are stored side by side.
const quadWidth = 4

// newRecords makes the scratch memory that sweep needs twice: 20 numbers a block, in fours.
func newRecords(blocks int) []float32 { return make([]float32, 20*roundUp(blocks, 4)) }

// sweepGo rotates each pair of 8·blocks columns once, so as to make their
// first long rows orthogonal. Column j starts at quads[j/4*stride + j%4], and
// its long + short rows lie 4 apart. Both counts of rows are multiples of 8.
//
// It returns the squares of the largest cosine between two columns, each
// lengthened by √floor, and of about the largest sine of a rotation. The
// assembly takes the pairs in another order, and may change a column's sign.
func sweepGo(quads, _, _ []float32, blocks, stride, long, short int, floor float32) (cosine, sine float32) {
	column := func(j int) []float32 { return quads[j/quadWidth*stride+j%quadWidth:][:(long+short-1)*quadWidth+1] }
	for second := range 2 * quadWidth * blocks {
		for first := range second {
			x, y := column(first), column(second)
			var xx, yy, xy float32
			for i := 0; i < long*quadWidth; i += quadWidth {
				xx, yy, xy = xx+x[i]*x[i], yy+y[i]*y[i], xy+x[i]*y[i]
			}
			if xy == 0 {
				continue
			}
			gap, cross := float64(yy-xx), 2*float64(xy)
			tangent := cross / (gap + math.Copysign(math.Sqrt(gap*gap+cross*cross), gap))
			c := float32(1 / math.Sqrt(1+tangent*tangent))
			s := c * float32(tangent)
			for i := 0; i < len(x); i += quadWidth {
				x[i], y[i] = c*x[i]-s*y[i], s*x[i]+c*y[i]
			}
			cosine, sine = max(cosine, xy*xy/((xx+floor)*(yy+floor))), max(sine, s*s)
		}
	}
	return cosine, sine
}

// sweepBlockGo is sweepGo for one block, whose counts of rows need only be multiples of 4.
func sweepBlockGo(quads []float32, stride, long, short int, floor float32) (cosine, sine float32) {
	return sweepGo(quads, nil, nil, 1, stride, long, short, floor)
}
