package learn

import (
	"gonum.org/v1/gonum/blas"

	"glimpse/kernels"
	"glimpse/solver/network"
)

// chunks calls do for runs of output pixels, counted through the batch, after gathering their windows.
func (l *weighted) chunks(do func(patches []float32, first, n int)) {
	taps, pixels := l.layer.Taps(l.in.Shape.Channels), l.out.Shape.Height*l.out.Shape.Width
	all, step := pixels*l.in.samples(), max(96, (1<<16)/taps/24*24)
	l.net.scratch = resized(l.net.scratch, step*taps)
	for first := 0; first < all; first += step {
		n := min(step, all-first)
		for p := first; p < first+n; {
			run := min(first+n-p, pixels-p%pixels)
			l.layer.Window.Gather(l.net.scratch[(p-first)*taps:], l.in.tensor(l.in.Data, p/pixels), l.out.Shape.Width, p%pixels, run)
			p += run
		}
		do(l.net.scratch, first, n)
	}
}

func (l *weighted) convolve() {
	if l.layer.Op == network.Depthwise {
		for i := range l.in.samples() {
			l.layer.Apply(l.out.tensor(l.sums, i), l.in.tensor(l.in.Data, i), nil)
		}
		return
	}
	taps, c := l.layer.Taps(l.in.Shape.Channels), l.layer.Channels
	l.chunks(func(patches []float32, first, n int) {
		_ = kernels.Gemm(blas.NoTrans, blas.NoTrans, 1, kernels.Matrix(n, taps, patches), kernels.Matrix(taps, c, l.weights.Data), 0, kernels.Matrix(n, c, l.sums[first*c:]))
	})
}

func (l *weighted) convolveBack() {
	if !l.in.constant {
		l.in.startSum()
	}
	in, out, w := l.in.Shape, l.out.Shape, l.layer.Window
	taps, c := l.layer.Taps(in.Channels), l.layer.Channels
	if l.layer.Op == network.Depthwise {
		for i := range l.in.samples() {
			x, dy := l.in.Sample(i), l.out.SampleGradient(i)
			w.Each(out, in, func(to, from, tap int) {
				for j, g := range dy[to:][:c] {
					l.weights.Gradient[tap+j] += g * x[from+j]
					if !l.in.constant {
						l.in.Gradient[i*len(x)+from+j] += g * l.weights.Data[tap+j]
					}
				}
			})
		}
		return
	}
	l.chunks(func(patches []float32, first, n int) {
		p, dy := kernels.Matrix(n, taps, patches), kernels.Matrix(n, c, l.out.Gradient[first*c:])
		_ = kernels.Gemm(blas.Trans, blas.NoTrans, 1, p, dy, 1, kernels.Matrix(taps, c, l.weights.Gradient))
		if l.in.constant {
			return
		}
		_ = kernels.Gemm(blas.NoTrans, blas.Trans, 1, dy, kernels.Matrix(taps, c, l.weights.Data), 0, p)
		for i := range n {
			at := (first + i) % (out.Height * out.Width)
			dx := l.in.SampleGradient((first + i) / (out.Height * out.Width))
			top, left := at/out.Width*w.Stride-w.Top, at%out.Width*w.Stride-w.Left
			from, to := max(0, left), min(in.Width, left+w.Width)
			for y := max(0, top); y < min(in.Height, top+w.Height); y++ {
				row := dx[(y*in.Width+from)*in.Channels : (y*in.Width+to)*in.Channels]
				kernels.Axpy(1, patches[i*taps+((y-top)*w.Width+from-left)*in.Channels:][:len(row)], row)
			}
		}
	})
}

func moments(total, squares, x, origin []float32) {
	clear(total)
	clear(squares)
	for ; len(x) > 0; x = x[len(origin):] {
		for c, o := range origin {
			total[c] += x[c] - o
			squares[c] += (x[c] - o) * (x[c] - o)
		}
	}
}

func activate(out, x, residual, scale, shift, slopes []float32) {
	for p := 0; p < len(x); p += len(scale) {
		for c := range scale {
			u := x[p+c]*scale[c] + shift[c]
			if residual != nil {
				u += residual[p+c]
			}
			out[p+c] = max(u, 0) + slopes[c]*min(u, 0)
		}
	}
}

func activateBack(gradient, x, residual, scale, shift, slopes, total, weightedTotal, slopeTotal []float32) {
	clear(total)
	clear(weightedTotal)
	clear(slopeTotal)
	for p := 0; p < len(x); p += len(scale) {
		for c := range scale {
			u, g := x[p+c]*scale[c]+shift[c], gradient[p+c]
			if residual != nil {
				u += residual[p+c]
			}
			if u < 0 {
				slopeTotal[c] += g * u
				g *= slopes[c]
			}
			gradient[p+c] = g
			total[c] += g
			weightedTotal[c] += g * x[p+c]
		}
	}
}

func blend(y, x, perY, perX, constant []float32) {
	for p := 0; p < len(x); p += len(perY) {
		for c := range perY {
			y[p+c] = y[p+c]*perY[c] + x[p+c]*perX[c] + constant[c]
		}
	}
}
