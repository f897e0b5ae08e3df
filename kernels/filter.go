package kernels

import "slices"

// Filter is a convolution's weights, laid out for this processor. It never changes, so goroutines may share it.
type Filter struct {
	depth, channels int
	// weights is in panels of output channels, which suit the cache. If the filter is Rounded, its pairs are instead.
	weights []float32
	roundedWeights
}

// NewFilter takes weights in the order that Convolution gives, and may keep them. Each of the output
// channels reads depth input channels, which is 1 in a depthwise convolution.
func NewFilter(weights []float32, depth, channels int) *Filter {
	if depth < 1 || channels < 1 || len(weights)%(depth*channels) != 0 {
		panic(ErrShape)
	}
	f := &Filter{depth: depth, channels: channels, weights: weights}
	if pairsPay() && f.suitsPairs() {
		f.round()
		return f
	}
	f.weights = make([]float32, len(weights))
	f.eachPanelRow(weights, func(packed, weights []float32) { copy(packed, weights) })
	return f
}

// Weights returns a copy of what NewFilter was given.
func (f *Filter) Weights() []float32 {
	weights := slices.Clone(f.weights)
	if !f.Rounded() {
		f.eachPanelRow(weights, func(packed, weights []float32) { copy(weights, packed) })
	}
	return weights
}

// taps is the number of weights behind each output.
func (f *Filter) taps() int { return len(f.weights) / f.channels }

// panels yields the first output channel of each panel, and how many it has.
func (f *Filter) panels(yield func(first, columns int) bool) {
	for first, width := 0, panelColumns(); first < f.channels; first += width {
		if !yield(first, min(width, f.channels-first)) {
			return
		}
	}
}

func (f *Filter) eachPanelRow(weights []float32, do func(packed, weights []float32)) {
	packed := f.weights
	for first, columns := range f.panels {
		for at := first; at < len(weights); at += f.channels {
			do(packed[:columns], weights[at:at+columns])
			packed = packed[columns:]
		}
	}
}
