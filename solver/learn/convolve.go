package learn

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
