// Package network runs feed-forward neural networks in float32. Tensors are stored row by row, with the
// channels of a pixel side by side (NHWC).
//
// A Network is immutable and may be shared. A Workspace holds the memory for one run at a time.
package network

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"glimpse/kernels"
)

// The limits on a network. All are checked before memory is allocated for it.
const (
	MaxLayers    = 2048
	MaxChannels  = 1 << 14
	MaxWindow    = 128     // the side of a layer's window
	MaxSide      = 1 << 13 // the side of any tensor
	MaxWeights   = 1 << 27 // in all layers together
	MaxWorkspace = 1 << 27 // values held at one time
	MaxWork      = 1 << 36 // multiply-adds in one run
)

// ErrTooManyWeights reports a network past MaxWeights.
var ErrTooManyWeights = fmt.Errorf("more weights than the limit of %d", MaxWeights)

// Shape is the size of a tensor.
type Shape = kernels.Shape

// Tensor holds channel c of pixel (x, y) at Data[(y*Width+x)*Channels+c].
type Tensor struct {
	Shape
	Data []float32
}

// Value names a tensor in a network: Input, or i+1 for the output of layer i.
type Value int

// Input is the network's input.
const Input Value = 0

// Op is what a layer does to its input. The numbers are stored in model files.
type Op uint8

const (
	// Conv is a convolution, with weights in the order row, column, input channel, output channel.
	// A dense layer is a Conv whose window covers its input.
	Conv Op = iota
	// Depthwise convolves each channel alone, with weights in the order row, column, channel.
	// It also serves for average pooling, and with a 1×1 window to scale, add or activate.
	Depthwise
	// MaxPool keeps the largest value in each window. Padding is ignored.
	MaxPool
)

// Activation is the function that ends a layer. The numbers are stored in model files.
type Activation uint8

// The activations.
const (
	Linear Activation = iota
	ReLU
	ReLU6 // ReLU, capped at 6
	PReLU // negative values are multiplied by their channel's slope
	Tanh
)

// Window is the part of its input that each output pixel reads.
type Window = kernels.Window

// Square is a window that is padded to keep the size of its input, apart from the stride.
func Square(side, stride int) Window {
	pad := (side - 1) / 2
	return Window{Height: side, Width: side, Stride: stride, Top: pad, Left: pad, Bottom: pad, Right: pad}
}

// Whole is the window of a dense layer over an input of the given shape.
func Whole(in Shape) Window { return Window{Height: in.Height, Width: in.Width, Stride: 1} }

// Layer computes Activation(Op(Input) + Bias + Residual).
// MaxPool takes no weights, bias, residual or activation.
type Layer struct {
	Op         Op
	Input      Value
	Window     Window
	Channels   int // of the output
	Weights    []float32
	Bias       []float32 // one a channel
	Residual   Value     // zero for none, so the network's input cannot be one
	Activation Activation
	Slopes     []float32 // one a channel, for PReLU alone
}

// Taps is the number of weights behind each output value, for an input with so many channels.
func (l *Layer) Taps(inChannels int) int {
	switch l.Op {
	case Conv:
		return l.Window.Height * l.Window.Width * inChannels
	case Depthwise:
		return l.Window.Height * l.Window.Width
	default:
		return 0
	}
}

// OutputShape is the shape that the layer makes of its input. It checks the layer's sizes, not its weights.
func (l *Layer) OutputShape(in Shape) (Shape, error) {
	if err := l.CheckSizes(in.Channels); err != nil {
		return Shape{}, err
	}
	out := l.Window.Output(in, l.Channels)
	if out == (Shape{}) {
		return out, fmt.Errorf("an input of %v is smaller than the %d×%d window", in, l.Window.Height, l.Window.Width)
	}
	return out, CheckShape(out)
}

// Convolution describes the layer to package kernels, for a batch of inputs.
func (l *Layer) Convolution(in Shape, samples int) kernels.Convolution {
	return kernels.Convolution{Window: l.Window, In: in, Channels: l.Channels, Samples: samples, Depthwise: l.Op == Depthwise}
}

// CheckShape reports a shape that is empty or past the limits.
func CheckShape(s Shape) error {
	if !within(1, MaxSide, s.Height, s.Width) || !within(1, MaxChannels, s.Channels) ||
		int64(s.Height)*int64(s.Width)*int64(s.Channels) > MaxWorkspace {
		return fmt.Errorf("a tensor of %v is outside the limits of %d pixels a side, %d channels and %d values",
			s, MaxSide, MaxChannels, MaxWorkspace)
	}
	return nil
}

// CheckSizes checks all but the weights, for an input with so many channels.
func (l *Layer) CheckSizes(inChannels int) error {
	w := l.Window
	switch {
	case l.Op > MaxPool:
		return fmt.Errorf("unknown operation %d", l.Op)
	case l.Activation > Tanh:
		return fmt.Errorf("unknown activation %d", l.Activation)
	case !within(1, MaxChannels, inChannels, l.Channels):
		return fmt.Errorf("%d channels in and %d out: the limit is 1 to %d", inChannels, l.Channels, MaxChannels)
	case l.Op != Conv && l.Channels != inChannels:
		return fmt.Errorf("only a convolution can turn %d channels into %d", inChannels, l.Channels)
	case !within(1, MaxWindow, w.Height, w.Width, w.Stride):
		return fmt.Errorf("a %d×%d window with stride %d: the limit is 1 to %d", w.Height, w.Width, w.Stride, MaxWindow)
	case !within(0, w.Height-1, w.Top, w.Bottom) || !within(0, w.Width-1, w.Left, w.Right):
		return errors.New("the padding must be smaller than the window")
	case int64(l.Taps(inChannels))*int64(l.Channels) > MaxWeights:
		return ErrTooManyWeights
	}
	return nil
}

func (l *Layer) checkWeights(inChannels int) error {
	weights, biases, slopes := l.Taps(inChannels)*l.Channels, 0, 0
	if weights > 0 {
		biases = l.Channels
	} else if l.Residual != 0 || l.Activation != Linear {
		return errors.New("pooling takes no residual or activation")
	}
	if l.Activation == PReLU {
		slopes = l.Channels
	}
	if len(l.Weights) != weights || len(l.Bias) != biases || len(l.Slopes) != slopes {
		return fmt.Errorf("%d weights, %d biases and %d slopes, where %d, %d and %d are needed",
			len(l.Weights), len(l.Bias), len(l.Slopes), weights, biases, slopes)
	}
	for _, values := range [][]float32{l.Weights, l.Bias, l.Slopes} {
		if slices.ContainsFunc(values, func(v float32) bool { return !(math.Abs(float64(v)) <= math.MaxFloat32) }) {
			return errors.New("a weight is not finite")
		}
	}
	return nil
}

func within(least, most int, values ...int) bool {
	return slices.Min(values) >= least && slices.Max(values) <= most
}
