package kernels

import "math/bits"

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
	if p.add != nil {
		p.add = p.add[columns:]
	}
	if p.bias != nil {
		p.bias = p.bias[columns:]
	}
	if p.slopes != nil {
		p.slopes = p.slopes[columns:]
	}
}

func panelColumns() int { return 64 }

func (p *indirect) run(columns int, depthwise bool) { p.plain(columns, depthwise) }

// plain is the definition of the product. In a depthwise one, each column has its own values of a.
func (p *indirect) plain(columns int, depthwise bool) {
	across := 0
	if depthwise {
		across = 1
	}
	for _, row := range p.rows {
		from, to := row.offsets()
		for column := range columns {
			var v float32
			for _, run := range p.runs {
				a, b := run.offsets()
				a, b = a+from+column*across, b+column
				for range p.length {
					v += p.a[a] * p.b[b]
					a, b = a+p.aStep/4, b+p.bStep/4
				}
			}
			if p.bias != nil {
				v += p.bias[column]
			}
			if p.add != nil {
				v += p.add[to+column]
			}
			if p.slopes != nil {
				v = min(max(v, 0), p.ceiling) + p.slopes[column]*min(v, 0)
			}
			p.c[to+column] = v
		}
	}
}
