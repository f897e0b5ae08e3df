package lcsopr

import (
	"image"
	"math"

	"gonum.org/v1/gonum/blas/blas32"

	"glimpse/kernels"
	"glimpse/model/canvas"
	"glimpse/model/face"
	"glimpse/model/lcsopr"
	"glimpse/solver"
	"glimpse/solver/subspace"
	"glimpse/tools/degrade"
	"glimpse/tools/fit"
)

// view is another way in which a camera might have seen a face.
type view struct {
	// yaw is in radians, and shift in sides of the face.
	yaw      float32
	shift    face.Point
	mirrored bool
}

const yaw, shift = 0.4, 0.05

// atomViews are the views of each face in the first dictionary, so that a turned probe finds turned atoms.
var atomViews = []view{{}, {yaw: yaw}, {yaw: -yaw}, {mirrored: true}, {yaw: yaw, mirrored: true}, {yaw: -yaw, mirrored: true}}

// nuisances are the changes that should count for little in the distance between two faces.
var nuisances = []view{{yaw: yaw}, {shift: face.Point{X: shift}}, {shift: face.Point{Y: shift}}}

func (v view) reversed() view {
	return view{-v.yaw, face.Point{X: -v.shift.X, Y: -v.shift.Y}, v.mirrored}
}

// cropFrame is the part of face.Template's square that a typical crop shows, from the brows to the chin.
var cropFrame = face.Affine{XX: 0.72, X0: 0.14, YY: 0.72, Y0: 0.21}

// studio draws views of large faces, and makes them small. It serves one goroutine.
type studio struct {
	// frame maps a picture's unit square to the units of face.Template.
	frame  face.Affine
	shrink canvas.Resizer
	large  []float32
}

func (f *fitter) newStudio(side int) *studio {
	return &studio{f.frame, canvas.Shrinker(f.Canvas.Large, side), make([]float32, f.Training.Large.Cols)}
}

func (s *studio) draw(dst []float32, picture *image.Gray, v view) {
	side := picture.Rect.Dx()
	move := face.Affine{XX: 1, X0: v.shift.X, YY: 1, Y0: v.shift.Y}
	if v.mirrored {
		move.XX, move.X0 = -1, 1-move.X0
	}
	scene := degrade.Scene{View: s.frame.After(move), Pose: degrade.Pose{Yaw: v.yaw}}
	toPixels := face.Affine{XX: float32(side), YY: float32(side)}.After(s.frame.Inverse())
	scene.Render(s.large, side, degrade.Head{Picture: picture, Frame: toPixels})
	s.shrink.Resize(dst, s.large)
}

// draw returns some views of each training face in turn. choose gives each face's views, always as many.
func (f *fitter) draw(side int, choose func(face int) []view) blas32.General {
	faces, each := f.Training.Large, len(choose(0))
	pictures := kernels.NewMatrix(faces.Rows*each, side*side)
	fit.Options{}.Each("", faces.Rows, func() func(int) {
		studio := f.newStudio(side)
		return func(i int) {
			picture := canvas.Gray(kernels.Row(faces, i), f.Canvas.Large)
			for k, v := range choose(i) {
				studio.draw(kernels.Row(pictures, i*each+k), picture, v)
			}
		}
	})
	return pictures
}

// recipe says how to whiten.
type recipe struct {
	// nuisanceShare is the variance of the nuisances against that of the faces.
	nuisanceShare float32
	// ridge is as for subspace.Principal.Whitening.
	ridge float32
	// symmetry is the share that is taken out of the difference between a face's two halves. A turn of the
	// head and a light from one side show mostly there.
	symmetry float32
}

var smallWhitening, largeWhitening = recipe{1, 0.06, 0.4}, recipe{3, 0.5, 0.8}

// whitening returns the map that evens out the variation of levelled faces, most of which is lighting,
// together with the variation that nuisances add.
func (f *fitter) whitening(side int, r recipe) (solver.Projection, error) {
	if f.Unwhitened {
		identity := kernels.NewMatrix(side*side, side*side)
		for i := range identity.Rows {
			kernels.Row(identity, i)[i] = 1
		}
		return solver.Projection{Mean: make([]float32, side*side), Axes: identity}, nil
	}
	each := 1 + len(nuisances)
	samples := canvas.Levelled(f.draw(side, func(face int) []view {
		views := append([]view{{}}, nuisances...)
		for k := range views {
			if face%2 == 1 {
				views[k] = views[k].reversed()
			}
		}
		return views
	}))
	plain := blas32.General{Rows: samples.Rows / each, Cols: samples.Cols, Stride: each * samples.Cols, Data: samples.Data}
	centred, mean, err := subspace.Centre(plain)
	if err != nil {
		return solver.Projection{}, err
	}
	changes := kernels.NewMatrix(samples.Rows, samples.Cols)
	for i := range samples.Rows {
		copy(kernels.Row(changes, i), kernels.Row(samples, i))
		kernels.Axpy(-1, kernels.Row(plain, i/each), kernels.Row(changes, i))
	}
	solver.Normalise(centred.Data)
	solver.Normalise(changes.Data)
	kernels.Scale(float32(math.Sqrt(float64(r.nuisanceShare))), changes.Data)
	// The plain view's change is zero, which leaves its row free for the face itself.
	for i := range centred.Rows {
		copy(kernels.Row(changes, i*each), kernels.Row(centred, i))
	}
	const axes = 256
	principal, err := subspace.PCA(changes, axes)
	if err != nil {
		return solver.Projection{}, err
	}
	// Few faces span few directions. Whitening them fully would drown those in all the rest.
	const scarcity = 0.3
	whitening := principal.Whitening(max(r.ridge, scarcity*float32(samples.Cols)/float32(plain.Rows)))
	fold(whitening, side, r.symmetry)
	solver.Normalise(whitening.Data)
	return solver.Projection{Mean: mean, Axes: whitening}, nil
}

// fold moves each row of a map between pictures towards the row of the mirrored pixel.
func fold(a blas32.General, side int, share float32) {
	gap := make([]float32, a.Cols)
	for y := range side {
		for x := range side / 2 {
			left, right := kernels.Row(a, y*side+x), kernels.Row(a, y*side+side-1-x)
			kernels.Combine(gap, share/2, right, -share/2, left)
			kernels.Axpy(1, gap, left)
			kernels.Axpy(-1, gap, right)
		}
	}
}

// prepared returns each picture as a layer takes it. It overwrites pictures.
func prepared(pictures blas32.General, whitening solver.Projection) blas32.General {
	out := kernels.NewMatrix(pictures.Rows, pictures.Cols)
	fit.Options{}.Each("", pictures.Rows, func() func(int) {
		return func(i int) { lcsopr.Prepare(kernels.Row(out, i), kernels.Row(pictures, i), &whitening) }
	})
	return out
}
