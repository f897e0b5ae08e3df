package kernels

import (
	"math/bits"
	"runtime"
)

// place is two offsets in bytes: one into a, in the low half, and one into b or c.
type place uint64

func newPlace(first, second int) place { return place(4*first) + place(4*second)<<32 }

func (p place) offsets() (first, second int) { return int(uint32(p) / 4), int(p >> 32 / 4) }

func (p place) swapped() place { return place(bits.RotateLeft64(uint64(p), 32)) }

// fillPlaces writes evenly spaced places, and returns the next.
func fillPlaces(places []place, at, step place) place {
	for i := range places {
		places[i] = at
		at += step
	}
	return at
}

// indirect is a matrix product whose operands are reached through tables, so that a convolution
// and both its gradients need no copy of their input. Each row of c is a sum over runs of terms.
type indirect struct {
	a, b, c           []float32
	scales            []float32 // one a column if a and b hold pairs, or nil
	add, bias, slopes []float32
	rows              []place // into a and c
	runs              []place // into a and b
	length            int     // terms in a run
	aStep, bStep      int     // bytes between terms
	ceiling           float32
}

// skipOutputs moves everything but b on by so many columns.
func (p *indirect) skipOutputs(columns int, depthwise bool) {
	p.c = p.c[columns:]
	if depthwise {
		p.a = p.a[columns:]
	}
	skip := func(values []float32) []float32 { return values[min(columns, len(values)):] }
	p.scales, p.add, p.bias, p.slopes = skip(p.scales), skip(p.add), skip(p.bias), skip(p.slopes)
}

// panelColumns is the width of the kernels' widest tile.
func panelColumns() int {
	switch {
	case active == levelNEON && runtime.GOARCH == "arm":
		return 3 * lanes()
	case active == levelAVX2 || active == levelSSE2:
		return 2 * lanes()
	default:
		return 4 * lanes()
	}
}

// run computes so many columns. In a depthwise product, each column has its own values of a.
func (p *indirect) run(columns int, depthwise bool) {
	switch {
	case depthwise:
		sumDepthwise(p.a, p.b, p.c, p.scales, p.add, p.bias, p.slopes, p.rows, p.runs, columns, p.length, p.aStep, p.bStep, p.ceiling)
	case p.scales != nil:
		sumPairs(p.a, p.b, p.c, p.scales, p.add, p.bias, p.slopes, p.rows, p.runs, columns, p.length, p.aStep, p.bStep, p.ceiling)
	default:
		sumShared(p.a, p.b, p.c, p.scales, p.add, p.bias, p.slopes, p.rows, p.runs, columns, p.length, p.aStep, p.bStep, p.ceiling)
	}
}

func sumSharedGo(a, b, c, scales, add, bias, slopes []float32, rows, runs []place, columns, length, aStep, bStep int, ceiling float32) {
	(&indirect{a, b, c, scales, add, bias, slopes, rows, runs, length, aStep, bStep, ceiling}).plain(columns, false)
}

func sumDepthwiseGo(a, b, c, scales, add, bias, slopes []float32, rows, runs []place, columns, length, aStep, bStep int, ceiling float32) {
	(&indirect{a, b, c, scales, add, bias, slopes, rows, runs, length, aStep, bStep, ceiling}).plain(columns, true)
}

func sumPairsGo(a, b, c, scales, add, bias, slopes []float32, rows, runs []place, columns, length, aStep, bStep int, ceiling float32) {
	sumSharedGo(a, b, c, scales, add, bias, slopes, rows, runs, columns, length, aStep, bStep, ceiling)
}

func (p *indirect) plain(columns int, depthwise bool) {
	var buffer [16]float32
	for first := 0; first < columns; first += len(buffer) {
		sums := buffer[:min(len(buffer), columns-first)]
		for _, row := range p.rows {
			from, to := row.offsets()
			clear(sums)
			p.accumulate(sums, from, first, depthwise)
			p.finish(sums, to, first)
		}
	}
}

func (p *indirect) accumulate(sums []float32, from, first int, depthwise bool) {
	for _, run := range p.runs {
		a, b := run.offsets()
		a, b = a+from, b+first
		for range p.length {
			switch weights := p.b[b:][:len(sums)]; {
			case depthwise:
				for j, v := range p.a[a+first:][:len(sums)] {
					sums[j] += v * weights[j]
				}
			case p.scales != nil:
				for j, w := range weights {
					sums[j] += p.scales[first+j] * float32(dotPair(p.a[a], w))
				}
			default:
				v := p.a[a]
				for j, w := range weights {
					sums[j] += v * w
				}
			}
			a, b = a+p.aStep/4, b+p.bStep/4
		}
	}
}

func (p *indirect) finish(sums []float32, to, first int) {
	for j, v := range sums {
		column := first + j
		if p.bias != nil {
			v += p.bias[column]
		}
		if p.add != nil {
			v += p.add[to+column]
		}
		if p.slopes != nil {
			v = min(max(v, 0)+p.slopes[column]*min(v, 0), p.ceiling)
		}
		p.c[to+column] = v
	}
}
