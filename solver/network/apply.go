package network

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"

	"glimpse/kernels"
)

// Apply sets out to the layer's Op of in. patches is scratch, at least Taps long.
func (l *Layer) Apply(out, in Tensor, patches []float32) {
	c := l.Channels
	switch l.Op {
	case Conv:
		taps, pixels := l.Taps(in.Channels), out.Height*out.Width
		for first, step := 0, len(patches)/taps; first < pixels; first += step {
			n := min(step, pixels-first)
			l.Window.Gather(patches, in, out.Width, first, n)
			_ = kernels.Gemm(blas.NoTrans, blas.NoTrans, 1, blas32.General{Rows: n, Cols: taps, Stride: taps, Data: patches},
				blas32.General{Rows: taps, Cols: c, Stride: c, Data: l.Weights}, 0, blas32.General{Rows: n, Cols: c, Stride: c, Data: out.Data[first*c:]})
		}
	case Depthwise:
		clear(out.Data)
		l.Window.Each(out.Shape, in.Shape, func(to, from, tap int) {
			for i := range c {
				out.Data[to+i] += in.Data[from+i] * l.Weights[tap+i]
			}
		})
	case MaxPool:
		for i := range out.Data {
			out.Data[i] = -math.MaxFloat32
		}
		l.Window.Each(out.Shape, in.Shape, func(to, from, _ int) {
			for i := range c {
				out.Data[to+i] = max(out.Data[to+i], in.Data[from+i])
			}
		})
	case Upsample:
		for p := range out.Height * out.Width {
			copy(out.Data[p*c:][:c], in.Data[(p/out.Width/2*in.Width+p%out.Width/2)*c:])
		}
	}
}

// Each visits every pair of an output pixel and an input pixel in its window, as offsets of their first channels.
func (w Window) Each(out, in Shape, visit func(to, from, tap int)) {
	for p := range out.Height * out.Width {
		top, left := p/out.Width*w.Stride-w.Top, p%out.Width*w.Stride-w.Left
		for y := max(0, top); y < min(in.Height, top+w.Height); y++ {
			for x := max(0, left); x < min(in.Width, left+w.Width); x++ {
				visit(p*out.Channels, (y*in.Width+x)*in.Channels, ((y-top)*w.Width+x-left)*in.Channels)
			}
		}
	}
}

// Gather copies the windows of n output pixels into the rows of patches.
func (w Window) Gather(patches []float32, in Tensor, outWidth, first, n int) {
	c := in.Channels
	for p := first; p < first+n; p++ {
		top, left := p/outWidth*w.Stride-w.Top, p%outWidth*w.Stride-w.Left
		from, to := max(0, left), min(in.Width, left+w.Width)
		for y := top; y < top+w.Height; y++ {
			row := patches[:w.Width*c]
			patches = patches[len(row):]
			inside := y >= 0 && y < in.Height
			if !inside || to-from < w.Width {
				clear(row)
			}
			if inside {
				copy(row[(from-left)*c:], in.Data[(y*in.Width+from)*c:(y*in.Width+to)*c])
			}
		}
	}
}

func (l *Layer) finish(out, residual []float32) {
	for p := 0; p < len(out); p += l.Channels {
		for c, bias := range l.Bias {
			v := out[p+c] + bias
			if residual != nil {
				v += residual[p+c]
			}
			switch l.Activation {
			case ReLU:
				v = max(v, 0)
			case ReLU6:
				v = min(max(v, 0), 6)
			case PReLU:
				v = max(v, 0) + l.Slopes[c]*min(v, 0)
			case Tanh:
				v = float32(math.Tanh(float64(v)))
			case Linear:
			}
			out[p+c] = v
		}
	}
}
