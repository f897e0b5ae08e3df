package kernels

import (
	"math"
	"slices"
)

type narrowLayer struct {
	side, stride, inputs, outputs int
	depthwise                     bool
}

// narrowLayers have code of their own. They run over whole frames with so few terms to an output
// that the general kernel would spend most of its time between them.
var narrowLayers = []narrowLayer{
	{side: 6, stride: 4, inputs: 1, outputs: 16},
	{side: 4, stride: 2, inputs: 1, outputs: 16},
	{side: 1, stride: 1, inputs: 16, outputs: 16},
	{side: 1, stride: 1, inputs: 16, outputs: 4},
	{side: 3, stride: 1, inputs: 16, outputs: 16, depthwise: true},
}

// forwardNarrow does the convolution and returns true, if it is one of narrowLayers and the processor has code for it.
func (c *Convolver) forwardNarrow(out, in, weights []float32, ending *Ending) bool {
	conv, w := &c.conv, c.conv.Window
	if len(weights) == 1 && w.Stride == 1 && ending.Bias != nil && ending.Residual == nil && ending.Slopes == nil {
		// This scales a grey picture, which would fill one lane of each vector.
		for i, v := range in {
			out[i] = v*weights[0] + ending.Bias[0]
		}
		return true
	}
	kind := slices.Index(narrowLayers, narrowLayer{w.Height, w.Stride, conv.In.Channels, conv.Channels, conv.Depthwise})
	if kind < 0 || w != (Window{Height: w.Height, Width: w.Height, Stride: w.Stride}) || conv.Samples != 1 ||
		ending.Bias == nil || ending.Residual != nil || ending.Slopes != nil && ending.Ceiling < math.MaxFloat32 {
		return false
	}
	rows, columns := c.out.Height, c.out.Width
	if w.Height == 1 {
		rows, columns = 1, rows*columns
	}
	return narrow(out, in, weights, ending.Bias, ending.Slopes, kind, rows, columns, conv.In.Width*conv.In.Channels) == 1
}

func narrowGo(_, _, _, _, _ []float32, _, _, _, _ int) (done int) { return 0 }
