package kernels

import (
	"fmt"
	"iter"
)

// Shape is the size of a tensor.
type Shape struct{ Height, Width, Channels int }

// Len is the number of values in a tensor of this shape.
func (s Shape) Len() int { return s.Height * s.Width * s.Channels }

func (s Shape) String() string { return fmt.Sprintf("%d×%d×%d", s.Height, s.Width, s.Channels) }

// Window is the part of its input that each output pixel reads.
type Window struct {
	Height, Width, Stride    int
	Top, Left, Bottom, Right int // zero padding around the input
}

// Output returns the shape that the window makes of an input, with so many channels.
// It is empty if the window does not fit.
func (w Window) Output(in Shape, channels int) Shape {
	spareRows, spareColumns := in.Height+w.Top+w.Bottom-w.Height, in.Width+w.Left+w.Right-w.Width
	if spareRows < 0 || spareColumns < 0 || w.Stride < 1 {
		return Shape{}
	}
	return Shape{spareRows/w.Stride + 1, spareColumns/w.Stride + 1, channels}
}

// span is a run of outputs along one axis whose windows the input's edges cut alike.
type span struct {
	first, count   int // outputs
	firstTap, taps int // the part of the window that is inside the input
	input          int // where the first output's first tap falls
}

// spans divides an axis. Leaving out the taps that fall on padding saves both a padded copy and their work.
func spans(outputs, inputs, window, stride, padding int) iter.Seq[span] {
	return func(yield func(span) bool) {
		for first := 0; first < outputs; {
			start := first*stride - padding
			s := span{first: first, count: 1, firstTap: max(0, -start), input: max(0, start)}
			s.taps = min(window, inputs-start) - s.firstTap
			if s.taps == window {
				s.count = min(outputs-first, (inputs-window-start)/stride+1)
			}
			if !yield(s) {
				return
			}
			first += s.count
		}
	}
}
