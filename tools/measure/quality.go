package measure

import (
	"image"
	"math"

	"golang.org/x/image/draw"

	"glimpse/model"
	"glimpse/model/face"
	"glimpse/tools/packing"
)

// pictureQuality compares an enhanced probe, and a bicubic one, with the original.
type pictureQuality struct {
	psnr, ssim, bicubicPSNR, bicubicSSIM float64
	// stages are the small, bicubic, enhanced and true pictures. Only the first model's are kept.
	stages []*image.Gray
}

// enhancer returns a function that measures how well m enhances a probe, or gives nil where that has no meaning.
func (s *study) enhancer(r *round, m *model.Model) func(*probe) *pictureQuality {
	enhancer, able := m.Recogniser.NewMatcher().(face.Enhancer)
	return func(p *probe) *pictureQuality {
		if !able || !r.ranked || p.original == nil || p.variant.Simulated != "" || p.face.Picture.Rect == p.original.Rect {
			return nil
		}
		enhanced, original := enhancer.Enhance(&p.face), face.Cropped(p.original)
		truth, bicubic := packing.Square(&original, enhanced.Rect.Dx()), image.NewGray(enhanced.Rect)
		draw.CatmullRom.Scale(bicubic, bicubic.Rect, p.face.Picture, p.face.Picture.Rect, draw.Src, nil)
		q := &pictureQuality{psnr: psnr(enhanced, truth), ssim: ssim(enhanced, truth), bicubicPSNR: psnr(bicubic, truth), bicubicSSIM: ssim(bicubic, truth)}
		if r.number == 0 {
			q.stages = []*image.Gray{p.face.Picture, bicubic, enhanced, truth}
		}
		return q
	}
}

// psnr returns the peak signal-to-noise ratio in dB. Equal pictures count as if one pixel were off by one, to keep means finite.
func psnr(a, b *image.Gray) float64 {
	var squares float64
	for y := range a.Rect.Dy() {
		for x := range a.Rect.Dx() {
			d := float64(a.Pix[y*a.Stride+x]) - float64(b.Pix[y*b.Stride+x])
			squares += d * d
		}
	}
	return 10 * math.Log10(255*255*float64(a.Rect.Dx()*a.Rect.Dy())/max(squares, 1))
}

// moments are local means of a, b, a², b² and ab.
type moments [5]float64

func (m *moments) add(weight float64, other *moments) {
	for i := range m {
		m[i] += weight * other[i]
	}
}

// ssim returns the mean structural similarity of Wang et al., with their 11×11 Gaussian window wherever it fits.
func ssim(a, b *image.Gray) float64 {
	const c1, c2 = 0.01 * 255 * 0.01 * 255, 0.03 * 255 * 0.03 * 255
	height := a.Rect.Dy()
	window := gaussian(min(11, a.Rect.Dx(), height), 1.5)
	width := a.Rect.Dx() - len(window) + 1
	rows := make([]moments, width*height)
	for i := range rows {
		for k, weight := range window {
			x, y := i%width+k, i/width
			u, v := float64(a.Pix[y*a.Stride+x]), float64(b.Pix[y*b.Stride+x])
			rows[i].add(weight, &moments{u, v, u * u, v * v, u * v})
		}
	}
	sum, places := 0.0, width*(height-len(window)+1)
	for i := range places {
		var m moments
		for k, weight := range window {
			m.add(weight, &rows[i+k*width])
		}
		product, squares := m[0]*m[1], m[0]*m[0]+m[1]*m[1]
		sum += (2*product + c1) * (2*(m[4]-product) + c2) / ((squares + c1) * (m[2] + m[3] - squares + c2))
	}
	return sum / float64(places)
}

func gaussian(length int, sigma float64) []float64 {
	weights, sum := make([]float64, length), 0.0
	for i := range weights {
		d := (float64(i) - float64(length-1)/2) / sigma
		weights[i] = math.Exp(-d * d / 2)
		sum += weights[i]
	}
	for i := range weights {
		weights[i] /= sum
	}
	return weights
}
