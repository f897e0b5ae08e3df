package network

import (
	"fmt"
	"math"
	"slices"

	"glimpse/kernels"
)

// Workspace runs a network without allocating. It is not safe for concurrent use.
type Workspace struct {
	network       *Network
	height, width int // of the largest input
	shapes        []Shape
	data          [][]float32 // by Value; values that are never needed together share memory
	convolver     kernels.Convolver
}

// Workspace makes room for inputs up to the given size, and sets the input to that size.
func (n *Network) Workspace(height, width int) (*Workspace, error) {
	shapes, _, err := n.Shapes(height, width)
	if err != nil {
		return nil, err
	}
	bufferOf, sizes, err := n.shareBuffers(shapes)
	if err != nil {
		return nil, err
	}
	buffers := make([][]float32, len(sizes))
	for i, size := range sizes {
		buffers[i] = make([]float32, size)
	}
	w := &Workspace{network: n, height: height, width: width, shapes: shapes}
	for _, buffer := range bufferOf {
		w.data = append(w.data, buffers[buffer])
	}
	return w, nil
}

// shareBuffers gives each value a buffer, reusing the one freed last, which is likeliest to be in the cache.
func (n *Network) shareBuffers(shapes []Shape) (bufferOf, sizes []int, err error) {
	lastReader := make([]int, len(shapes))
	for i := range n.layers {
		lastReader[n.layers[i].Input], lastReader[n.layers[i].Residual] = i, i
	}
	lastReader[Input] = math.MaxInt
	for _, v := range n.outputs {
		lastReader[v] = math.MaxInt
	}
	bufferOf, sizes = []int{0}, []int{shapes[Input].Len()}
	total := sizes[0]
	var free []int
	for i := range n.layers {
		if len(free) == 0 {
			free, sizes = append(free, len(sizes)), append(sizes, 0)
		}
		buffer := free[len(free)-1]
		free, bufferOf = free[:len(free)-1], append(bufferOf, buffer)
		growth := max(0, shapes[i+1].Len()-sizes[buffer])
		sizes[buffer] += growth
		if total += growth; total > MaxWorkspace {
			return nil, nil, fmt.Errorf("network: a run holds more than the limit of %d values", MaxWorkspace)
		}
		for _, v := range slices.Compact([]Value{n.layers[i].Residual, n.layers[i].Input}) {
			if lastReader[v] == i {
				free = append(free, bufferOf[v])
			}
		}
	}
	return bufferOf, sizes, nil
}

// Resize sets the size of the input, which may not exceed the size that the workspace was made for.
// After an error the size is unchanged.
func (w *Workspace) Resize(height, width int) error {
	if height > w.height || width > w.width {
		return fmt.Errorf("network: %d×%d exceeds the workspace of %d×%d", height, width, w.height, w.width)
	}
	old := w.shapes[Input]
	_, err := w.network.measure(w.shapes, height, width)
	if err != nil {
		_, _ = w.network.measure(w.shapes, old.Height, old.Width) // passed before
	}
	return err
}

// Input is the tensor to fill before Run, which leaves it as it is.
func (w *Workspace) Input() Tensor { return w.tensor(Input) }

// Output is the network's i-th output. The next Run overwrites it.
func (w *Workspace) Output(i int) Tensor { return w.tensor(w.network.outputs[i]) }

func (w *Workspace) tensor(v Value) Tensor { return Tensor{w.shapes[v], w.data[v][:w.shapes[v].Len()]} }

// Run computes the outputs from the input.
func (w *Workspace) Run() {
	for i := range w.network.layers {
		l := &w.network.layers[i]
		in, out := w.tensor(l.Input), w.tensor(Value(i+1))
		if l.Op == MaxPool {
			maxPool(out, in, l.Window)
			continue
		}
		conv, ending := l.Convolution(in.Shape, 1), w.network.endings[i]
		if l.Residual != 0 {
			ending.Residual = w.tensor(l.Residual).Data
		}
		w.convolver.Apply(&conv, out.Data, in.Data, w.network.filters[i], &ending)
		if l.Activation == Tanh {
			ApplyTanh(out.Data)
		}
	}
}

// ApplyTanh replaces each value with its hyperbolic tangent.
func ApplyTanh(values []float32) {
	for i, v := range values {
		values[i] = float32(math.Tanh(float64(v)))
	}
}

func maxPool(out, in Tensor, w Window) {
	for p := range out.Height * out.Width {
		top, left := p/out.Width*w.Stride-w.Top, p%out.Width*w.Stride-w.Left
		largest := out.Data[p*out.Channels:][:out.Channels]
		copy(largest, in.Data[(max(0, top)*in.Width+max(0, left))*in.Channels:])
		for y := max(0, top); y < min(in.Height, top+w.Height); y++ {
			for x := max(0, left); x < min(in.Width, left+w.Width); x++ {
				for c, v := range in.Data[(y*in.Width+x)*in.Channels:][:len(largest)] {
					largest[c] = max(largest[c], v)
				}
			}
		}
	}
}
