package kernels

import (
	"fmt"
	"math"
)

// Convolution describes a layer over a batch of tensors, each stored row by row with the channels
// of a pixel side by side. Its weights are in the order row, column, input channel, output channel,
// and a depthwise one has no input channel.
type Convolution struct {
	Window    Window
	In        Shape
	Channels  int // of the output
	Samples   int
	Depthwise bool
}

// Ending turns a convolution's sum into its output. It adds Bias and Residual, multiplies a negative
// result by Slopes, and caps that at Ceiling.
type Ending struct {
	Bias     []float32 // one a channel, or nil
	Residual []float32 // shaped like the output, or nil; it may be the output itself
	Slopes   []float32 // one a channel, or nil to leave v as it is
	Ceiling  float32   // applies only with Slopes
}

// Convolver is the workspace for convolutions. The zero value is ready. It serves one goroutine.
// Its methods panic with ErrShape if a slice does not fit the convolution.
type Convolver struct {
	conv    Convolution
	out     Shape
	product indirect
	rounded roundedInput
	pixels  [bandPixels]place
	taps    [maxWindow]place
}

const (
	// bandPixels is how many pixels share each pass over the weights. Every tile's height divides it.
	bandPixels = 120
	maxWindow  = 132
)

// depth is the number of input channels that each output channel reads.
func (c *Convolution) depth() int {
	if c.Depthwise {
		return 1
	}
	return c.In.Channels
}

func (c *Convolver) start(conv *Convolution, in, weights, out []float32) {
	w := conv.Window
	c.conv, c.out = *conv, w.Output(conv.In, conv.Channels)
	holds := func(values []float32, sizes ...int) bool {
		n := len(values)
		for _, size := range sizes {
			if size < 1 || n%size != 0 {
				return false
			}
			n /= size
		}
		return n == 1 && len(values) <= math.MaxInt32/4
	}
	if min(w.Top, w.Left, w.Bottom, w.Right) < 0 || max(w.Top, w.Bottom) >= w.Height || max(w.Left, w.Right) >= w.Width ||
		w.Height > maxWindow || conv.Depthwise && conv.Channels != conv.In.Channels ||
		!holds(in, conv.Samples, conv.In.Height, conv.In.Width, conv.In.Channels) ||
		!holds(out, conv.Samples, c.out.Height, c.out.Width, conv.Channels) ||
		!holds(weights, w.Height, w.Width, conv.depth(), conv.Channels) {
		panic(fmt.Errorf("%w: convolution %+v of %d values with %d weights into %d", ErrShape, *conv, len(in), len(weights), len(out)))
	}
}

// bands calls do for groups of output pixels whose windows are cut alike. Each pixel is the place
// of its window's first tap in the input, and its own in the output.
func (c *Convolver) bands(do func(pixels []place, down, across span)) {
	w, in, out := c.conv.Window, c.conv.In, c.out
	step := newPlace(w.Stride*in.Channels, out.Channels)
	for down := range spans(out.Height, in.Height, w.Height, w.Stride, w.Top) {
		for across := range spans(out.Width, in.Width, w.Width, w.Stride, w.Left) {
			filled := 0
			for sample := range c.conv.Samples {
				for y := range down.count {
					at := newPlace(
						((sample*in.Height+down.input+y*w.Stride)*in.Width+across.input)*in.Channels,
						((sample*out.Height+down.first+y)*out.Width+across.first)*out.Channels)
					for left := across.count; left > 0; {
						n := min(left, bandPixels-filled)
						at = fillPlaces(c.pixels[filled:filled+n], at, step)
						if left, filled = left-n, filled+n; filled == bandPixels {
							do(c.pixels[:], down, across)
							filled = 0
						}
					}
				}
			}
			if filled > 0 {
				do(c.pixels[:filled], down, across)
			}
		}
	}
}

// tap returns the offset in the input, and the row of the weights, of a cut window's tap.
func (c *Convolver) tap(down, across span, y, x int) (input, weightRow int) {
	return (y*c.conv.In.Width + x) * c.conv.In.Channels, ((down.firstTap+y)*c.conv.Window.Width + across.firstTap + x) * c.conv.depth()
}

// tapStep is the distance in the input between taps that are neighbours in the weights.
func (c *Convolver) tapStep() int { return c.conv.In.Channels / c.conv.depth() }

// Forward sets out to the convolution of in.
func (c *Convolver) Forward(conv *Convolution, out, in, weights []float32, ending *Ending) {
	c.startForward(conv, out, in, weights, ending)
	c.forward(out, in, weights, nil, ending, conv.Channels)
}

// Apply is a faster Forward. It allocates only when a filter that is Rounded meets a larger tensor than before.
func (c *Convolver) Apply(conv *Convolution, out, in []float32, f *Filter, ending *Ending) {
	c.startForward(conv, out, in, f.weights, ending)
	if f.channels != conv.Channels || f.depth != conv.depth() {
		panic(ErrShape)
	}
	if !f.Rounded() {
		c.forward(out, in, f.weights, nil, ending, panelColumns())
		return
	}
	c.rounded.round(in, f)
	c.conv.In.Channels /= 2
	c.forward(out, c.rounded.pairs, f.pairs, c.rounded.scales, ending, panelColumns())
}

func (c *Convolver) startForward(conv *Convolution, out, in, weights []float32, ending *Ending) {
	c.start(conv, in, weights, out)
	if ending.Bias != nil && len(ending.Bias) != conv.Channels || ending.Slopes != nil && len(ending.Slopes) != conv.Channels ||
		ending.Residual != nil && len(ending.Residual) != len(out) {
		panic(ErrShape)
	}
}

// forward takes weights that are stored in panels of so many output channels. With scales, they and in hold pairs.
func (c *Convolver) forward(out, in, weights, scales []float32, ending *Ending, panel int) {
	conv := &c.conv
	if scales == nil && c.forwardNarrow(out, in, weights, ending) {
		return
	}
	weightRows := len(weights) / conv.Channels
	c.bands(func(pixels []place, down, across span) {
		for first := 0; first < conv.Channels; first += panel {
			columns := min(panel, conv.Channels-first)
			for y := range down.taps {
				input, row := c.tap(down, across, y, 0)
				c.taps[y] = newPlace(input, row*columns)
			}
			c.product = indirect{
				a: in, b: weights[first*weightRows:], c: out, rows: pixels, runs: c.taps[:down.taps],
				length: across.taps * conv.depth(), aStep: 4 * c.tapStep(), bStep: 4 * columns,
				scales: scales, add: ending.Residual, bias: ending.Bias, slopes: ending.Slopes, ceiling: ending.Ceiling,
			}
			c.product.skipOutputs(first, conv.Depthwise)
			c.product.run(columns, conv.Depthwise)
		}
	})
}

// AddWeightGradient adds to gradient that of the weights, given the input and the gradient of the output.
func (c *Convolver) AddWeightGradient(conv *Convolution, gradient, in, outGradient []float32) {
	c.start(conv, in, gradient, outGradient)
	// It is the forward product with the parts of pixels and taps exchanged.
	c.bands(func(pixels []place, down, across span) {
		taps := c.taps[:0]
		flush := func() {
			c.product = indirect{a: in, b: outGradient, c: gradient, add: gradient, rows: taps, runs: pixels, length: 1}
			c.product.run(conv.Channels, conv.Depthwise)
			taps = taps[:0]
		}
		for y := range down.taps {
			input, row := c.tap(down, across, y, 0)
			at, step := newPlace(input, row*conv.Channels), newPlace(c.tapStep(), conv.Channels)
			for left := across.taps * conv.depth(); left > 0; {
				if len(taps) == cap(taps) {
					flush()
				}
				n := min(left, cap(taps)-len(taps))
				at = fillPlaces(taps[len(taps):len(taps)+n], at, step)
				taps, left = taps[:len(taps)+n], left-n
			}
		}
		flush()
	})
}

// AddInputGradient adds to gradient that of the input, given the gradient of the output.
// It overwrites scratch, which must be as long as the weights.
func (c *Convolver) AddInputGradient(conv *Convolution, gradient, weights, outGradient, scratch []float32) {
	c.start(conv, gradient, weights, outGradient)
	sameLength(weights, scratch)
	depth, length := conv.depth(), 1
	if !conv.Depthwise {
		for at := 0; at < len(weights); at += depth * conv.Channels {
			transpose(scratch[at:], weights[at:], depth, conv.Channels, depth, conv.Channels)
		}
		weights, length = scratch, conv.Channels
	}
	// Each tap carries every output pixel's gradient to a different input pixel.
	c.bands(func(pixels []place, down, across span) {
		for i, p := range pixels {
			pixels[i] = p.swapped()
		}
		c.taps[0] = 0
		for tap := range down.taps * across.taps {
			input, row := c.tap(down, across, tap/across.taps, tap%across.taps)
			c.product = indirect{
				a: outGradient, b: weights[row*conv.Channels:], c: gradient[input:], add: gradient[input:],
				rows: pixels, runs: c.taps[:1], length: length, aStep: 4, bStep: 4 * depth,
			}
			c.product.run(conv.In.Channels, conv.Depthwise)
		}
	})
}
