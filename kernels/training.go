package kernels

import "math"

// The passes here serve the training of networks. Each takes tensors of one length, whose values
// run through the channels again and again, and lists of one number a channel. They panic with
// ErrShape if the lengths do not fit.

func checkPass(x []float32, tensors, lists [][]float32) {
	if len(x) == 0 || len(lists[0]) == 0 || len(x)%len(lists[0]) != 0 {
		panic(ErrShape)
	}
	for _, tensor := range tensors {
		if tensor != nil {
			sameLength(tensor, x)
		}
	}
	for _, list := range lists {
		sameLength(list, lists[0])
	}
}

// Moments sets each channel's total of x − origin, and of its square.
func Moments(total, squares, x, origin []float32) {
	checkPass(x, nil, [][]float32{origin, total, squares})
	clear(total)
	clear(squares)
	addMoments(x, origin, total, squares)
}

func addMomentsGo(x, origin, total, squares []float32) {
	for ; len(x) > 0; x = x[len(origin):] {
		for c, o := range origin {
			total[c] += x[c] - o
			squares[c] += (x[c] - o) * (x[c] - o)
		}
	}
}

// Activation maps x to u = Scale·x + Shift + Residual, and then multiplies a negative u by Slopes.
type Activation struct {
	Scale, Shift, Slopes []float32
	Residual             []float32 // a tensor, or nil
}

// Forward sets out to the activation of x.
func (a *Activation) Forward(out, x []float32) {
	sameLength(out, x)
	checkPass(x, [][]float32{a.Residual}, [][]float32{a.Scale, a.Shift, a.Slopes})
	activate(x, out, a.Residual, a.Scale, a.Shift, a.Slopes)
}

// Backward turns the gradient of the activation of x into that of u. It sets the gradients of Shift, Scale and Slopes.
func (a *Activation) Backward(gradient, x, ofShift, ofScale, ofSlopes []float32) {
	sameLength(gradient, x)
	checkPass(x, [][]float32{a.Residual}, [][]float32{a.Scale, a.Shift, a.Slopes, ofShift, ofScale, ofSlopes})
	clear(ofShift)
	clear(ofScale)
	clear(ofSlopes)
	activateBack(x, gradient, a.Residual, a.Scale, a.Shift, a.Slopes, ofShift, ofScale, ofSlopes)
}

func activateGo(x, out, residual, scale, shift, slopes []float32) {
	for p := 0; p < len(x); p += len(scale) {
		for c := range scale {
			u := x[p+c]*scale[c] + shift[c]
			if residual != nil {
				u += residual[p+c]
			}
			if u < 0 {
				u *= slopes[c]
			}
			out[p+c] = u
		}
	}
}

func activateBackGo(x, gradient, residual, scale, shift, slopes, total, weighted, slopeTotal []float32) {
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
			weighted[c] += g * x[p+c]
		}
	}
}

// BlendChannels sets y = perY·y + perX·x + constant.
func BlendChannels(y, perY, x, perX, constant []float32) {
	sameLength(y, x)
	checkPass(x, nil, [][]float32{perX, perY, constant})
	blendChannels(x, y, perX, perY, constant)
}

func blendChannelsGo(x, y, perX, perY, constant []float32) {
	for p := 0; p < len(x); p += len(perX) {
		for c := range perX {
			y[p+c] = constant[c] + perX[c]*x[p+c] + perY[c]*y[p+c]
		}
	}
}

// AdamStep is one step of the Adam optimiser.
type AdamStep struct {
	// Keep multiplies the weights, and Stride the step.
	Keep, Stride float32
	// MeanShare and SquareShare are how far the averages move towards the gradient and its square.
	MeanShare, SquareShare float32
}

// Apply updates the averages, and moves the weights by means/√squares, to within half a percent.
func (s AdamStep) Apply(weights, gradient, means, squares []float32) {
	sameLength(weights, gradient)
	sameLength(weights, means)
	sameLength(weights, squares)
	// noise keeps an idle weight's averages from dividing by zero, and from fading into denormals, which are slow.
	const noise = 1e-16
	adam(weights, gradient, means, squares, s.Keep, s.Stride, s.MeanShare, s.SquareShare, noise)
}

func adamGo(weights, gradient, means, squares []float32, keep, stride, meanShare, squareShare, noise float32) {
	for i, g := range gradient {
		g += noise
		means[i] += meanShare * (g - means[i])
		squares[i] += squareShare * (g*g + noise - squares[i])
		weights[i] = keep*weights[i] - stride*means[i]/float32(math.Sqrt(float64(squares[i])))
	}
}
