package solver

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"glimpse/kernels"
	"glimpse/kernels/alloctest"
)

// smoothFaces draws pictures of zero mean and unit length that, like faces, share a shape and vary most at low frequencies.
func smoothFaces(count, rows, cols int) blas32.General {
	random := rand.New(rand.NewPCG(uint64(rows), uint64(cols)))
	faces := kernels.NewMatrix(count, rows*cols)
	for i := range count {
		face := kernels.Row(faces, i)
		for at := range face {
			x, y := at%cols, at/cols
			face[at] = float32(random.NormFloat64()) / 4
			if x > 0 {
				face[at] += 0.45 * face[at-1]
			}
			if y > 0 {
				face[at] += 0.45 * face[at-cols]
			}
		}
		for at := range face {
			face[at] += float32(math.Sin(float64(at*at%17))) / 2
		}
		Centre(face)
		Normalise(face)
	}
	return faces
}

func firstRows(a blas32.General, rows int) blas32.General {
	a.Rows = rows
	return a
}

func inFloat64(x []float32) []float64 {
	wide := make([]float64, len(x))
	for i, v := range x {
		wide[i] = float64(v)
	}
	return wide
}

// encodeAsPrinted is Algorithm 1 in float64, with an N×N system in every iteration.
func encodeAsPrinted(t *testing.T, atoms [][]float64, y *mat.Dense, o EncoderOptions) []float64 {
	t.Helper()
	rows, cols := y.Dims()
	n, mu, ridge := len(atoms), float64(o.Mu), float64(2*o.Lambda/o.Mu)
	if o.Frobenius {
		ridge = float64(o.Lambda)
	}
	sum := func(a *mat.Dense, b float64, bm *mat.Dense, c float64, cm *mat.Dense) *mat.Dense {
		s := mat.NewDense(rows, cols, nil)
		s.Apply(func(i, j int, v float64) float64 { return v + b*bm.At(i, j) + c*cm.At(i, j) }, a)
		return s
	}
	decompose := func(a mat.Matrix) (u, v *mat.Dense, s []float64) {
		var svd mat.SVD
		if !svd.Factorize(a, mat.SVDThin) {
			t.Fatal("gonum found no SVD")
		}
		u, v = new(mat.Dense), new(mat.Dense)
		svd.UTo(u)
		svd.VTo(v)
		return u, v, svd.Values(nil)
	}
	x := mat.NewVecDense(n, nil)
	turned, e, z := mat.DenseCopyOf(y), mat.NewDense(rows, cols, nil), mat.NewDense(rows, cols, nil)
	for range o.Iterations {
		target, gaps := sum(turned, -1, e, 1/mu, z), mat.NewDense(n, rows*cols, nil)
		gaps.Apply(func(i, j int, _ float64) float64 { return target.At(j/cols, j%cols) - atoms[i][j] }, gaps)
		var system, correlation mat.Dense
		system.Mul(gaps, gaps.T())
		for i, atom := range atoms {
			system.Set(i, i, system.At(i, i)+ridge*math.Pow(floats.Distance(atom, y.RawMatrix().Data, 2), 4))
		}
		Must(x.SolveVec(&system, mat.NewVecDense(n, slices.Repeat([]float64{1}, n))))
		x.ScaleVec(1/mat.Sum(x), x)
		fit := mat.NewDense(rows, cols, nil)
		for i, atom := range atoms {
			floats.AddScaled(fit.RawMatrix().Data, x.AtVec(i), atom)
		}
		if !o.FixedQ {
			correlation.Mul(sum(fit, 1, e, -1/mu, z).T(), y)
			u, v, _ := decompose(&correlation)
			turned.Product(y, v, u.T())
		}
		if !o.Frobenius {
			u, v, s := decompose(sum(turned, -1, fit, 1/mu, z))
			for k := range s {
				s[k] = max(s[k]-1/mu, 0)
			}
			e.Product(u, mat.NewDiagDense(len(s), s), v.T())
			z = sum(z, mu, sum(turned, -1, fit, -1, e), 0, z)
		}
	}
	return x.RawVector().Data
}

// checkCode holds a code to 1e-3 of the largest weight that it should have.
func checkCode(t *testing.T, got []float32, want []float64) {
	t.Helper()
	gap := floats.Distance(inFloat64(got), want, math.Inf(1)) / floats.Norm(want, math.Inf(1))
	if !(gap < 1e-3) || floats.HasNaN(inFloat64(got)) {
		t.Errorf("the code is off by %g of its largest weight", gap)
	}
	t.Logf("off by %.2g", gap)
}

func encodeOnce(tb testing.TB, atoms blas32.General, rows, cols int, o EncoderOptions, face []float32, skip []bool) ([]float32, Progress) {
	tb.Helper()
	encoder, err := NewEncoder(atoms, rows, cols, o)
	if err != nil {
		tb.Fatal(err)
	}
	code := slices.Repeat([]float32{7}, atoms.Rows)
	progress, err := encoder.Encode(face, skip, code)
	if err != nil {
		tb.Fatal(err)
	}
	return code, progress
}

var usualOptions = EncoderOptions{Lambda: 30, Mu: 30, Iterations: 10}

func TestEncoderMatchesTheAlgorithmAsPrinted(t *testing.T) {
	variants := []EncoderOptions{
		usualOptions,
		{Lambda: 0.1, Mu: 1, Iterations: 3},
		{Lambda: 10, Mu: 30, Iterations: 8, FixedQ: true},
		{Lambda: 0.5, Iterations: 5, Frobenius: true, Mu: 7},
		{Lambda: 30, Mu: 30, Iterations: 6, Nearest: 20},
		{Lambda: 30, Mu: 30, Iterations: 6, Steps: 200},
		{Lambda: 3, Mu: 30, Iterations: 3, Nearest: 20, Steps: 200},
	}
	for _, shape := range [][3]int{{8, 8, 90}, {8, 8, 37}, {5, 7, 50}, {11, 4, 44}, {1, 6, 9}, {6, 1, 9}, {16, 16, 25}, {20, 18, 30}, {4, 4, 2}} {
		rows, cols, n := shape[0], shape[1], shape[2]
		faces := smoothFaces(n+1, rows, cols)
		face, skip := kernels.Row(faces, n), make([]bool, n)
		skip[1] = true
		distance := func(i int) float64 { return floats.Distance(inFloat64(kernels.Row(faces, i)), inFloat64(face), 2) }
		for _, o := range variants {
			t.Run(fmt.Sprint(shape, o), func(t *testing.T) {
				var used []int
				for i := range n {
					if !skip[i] {
						used = append(used, i)
					}
				}
				slices.SortFunc(used, func(i, j int) int { return int(math.Copysign(1, distance(i)-distance(j))) })
				if o.Nearest > 0 {
					used = used[:min(o.Nearest, len(used))]
				}
				var atoms [][]float64
				for _, i := range used {
					atoms = append(atoms, inFloat64(kernels.Row(faces, i)))
				}
				want := make([]float64, n)
				for at, weight := range encodeAsPrinted(t, atoms, mat.NewDense(rows, cols, inFloat64(face)), o) {
					want[used[at]] = weight
				}
				got, _ := encodeOnce(t, firstRows(faces, n), rows, cols, o, face, skip)
				checkCode(t, got, want)
			})
		}
	}
}

func TestAFaceThatIsAnAtomGetsItsUnitCode(t *testing.T) {
	atoms := smoothFaces(30, 4, 4)
	got, progress := encodeOnce(t, atoms, 4, 4, usualOptions, kernels.Row(atoms, 12), nil)
	want := make([]float32, 30)
	want[12] = 1
	if !slices.Equal(got, want) || progress.Iterations != 0 {
		t.Errorf("got %v after %+v", got, progress)
	}
}

func TestAwkwardFacesGetFiniteCodesThatSumToOne(t *testing.T) {
	for _, n := range []int{3, 40, 300} {
		atoms := smoothFaces(n, 8, 8)
		copy(kernels.Row(atoms, 1), kernels.Row(atoms, 0))
		nearAtom := slices.Clone(kernels.Row(atoms, 0))
		nearAtom[5] += 1e-6
		for name, face := range map[string][]float32{
			"blank": make([]float32, 64), "flat": slices.Repeat([]float32{255}, 64), "almost an atom": nearAtom,
		} {
			for _, lambda := range []float32{1e-9, 1e-3, 30, 1e9} {
				for _, steps := range []int{0, 8, 200} {
					code, _ := encodeOnce(t, atoms, 8, 8, EncoderOptions{Lambda: lambda, Mu: 30, Iterations: 10, Steps: steps}, face, nil)
					if sum := floats.Sum(inFloat64(code)); !(math.Abs(sum-1) < 1e-3) {
						t.Errorf("%s, %d atoms, λ = %g, %d steps: the weights sum to %g", name, n, lambda, steps, sum)
					}
					if twins := code[0] + code[1]; name == "almost an atom" && steps == 0 && !(twins > 0.99) {
						t.Errorf("%d atoms, λ = %g: the atom and its twin get %g", n, lambda, twins)
					}
				}
			}
		}
	}
}

func TestEncoderReportsItsProgress(t *testing.T) {
	faces := smoothFaces(201, 8, 8)
	progressWith := func(o EncoderOptions) Progress {
		_, progress := encodeOnce(t, firstRows(faces, 200), 8, 8, o, kernels.Row(faces, 200), nil)
		return progress
	}
	if got := progressWith(usualOptions); got != (Progress{Iterations: 10, WithError: 9}) {
		t.Errorf("with a large λ: %+v", got)
	}
	if got := progressWith(EncoderOptions{Lambda: 0.01, Mu: 1, Iterations: 10}); got != (Progress{Iterations: 10}) {
		t.Errorf("with a small λ: %+v", got)
	}
	for _, frobenius := range []bool{false, true} {
		got := progressWith(EncoderOptions{Lambda: 3, Mu: 30, Iterations: 500, Epsilon: 1e-3, Frobenius: frobenius})
		if got.Iterations < 2 || got.Iterations == 500 {
			t.Errorf("with ε, and Frobenius %t: %+v", frobenius, got)
		}
	}
}

func TestEncoderForgetsEarlierFacesAndAllocatesNothing(t *testing.T) {
	faces := smoothFaces(102, 8, 8)
	for _, effort := range [][2]int{{0, 0}, {20, 0}, {20, 8}} {
		o := usualOptions
		o.Nearest, o.Steps = effort[0], effort[1]
		want, _ := encodeOnce(t, firstRows(faces, 100), 8, 8, o, kernels.Row(faces, 101), nil)
		encoder, err := NewEncoder(firstRows(faces, 100), 8, 8, o)
		Must(err)
		got, most := make([]float32, 100), slices.Repeat([]bool{true}, 100)
		clear(most[:5])
		allocations := alloctest.PerRun(2, func() {
			_, err := encoder.Encode(kernels.Row(faces, 100), most, got)
			Must(err)
			_, err = encoder.Encode(kernels.Row(faces, 101), nil, got)
			Must(err)
		})
		if allocations != 0 || !slices.Equal(got, want) {
			t.Errorf("%+v: %g allocations, and codes equal: %t", o, allocations, slices.Equal(got, want))
		}
	}
}

func TestEncoderRefusesBadInput(t *testing.T) {
	atoms := smoothFaces(10, 2, 3)
	for _, shape := range [][2]int{{3, 3}, {0, 6}, {-2, -3}, {4, 1}} {
		if _, err := NewEncoder(atoms, shape[0], shape[1], usualOptions); !errors.Is(err, kernels.ErrShape) {
			t.Errorf("faces of %v gave %v", shape, err)
		}
	}
	for _, o := range []EncoderOptions{
		{Mu: 1, Iterations: 1}, {Lambda: 1, Iterations: 1}, {Lambda: 1, Mu: 1}, {Lambda: 1, Mu: 1, Iterations: 1, Nearest: -1},
		{Lambda: 1, Mu: 1, Iterations: 1, Steps: -1},
	} {
		if _, err := NewEncoder(atoms, 2, 3, o); err == nil {
			t.Errorf("%+v was accepted", o)
		}
	}
	encoder, err := NewEncoder(atoms, 2, 3, usualOptions)
	Must(err)
	face, code := make([]float32, 6), make([]float32, 10)
	for name, call := range map[string]struct {
		face, code []float32
		skip       []bool
		want       error
	}{
		"a short face": {face[:5], code, nil, kernels.ErrShape},
		"a short code": {face, code[:9], nil, kernels.ErrShape},
		"a short skip": {face, code, make([]bool, 9), kernels.ErrShape},
		"no atom":      {face, code, slices.Repeat([]bool{true}, 10), errNoAtoms},
		"a NaN":        {[]float32{5: float32(math.NaN())}, code, nil, kernels.ErrNotFinite},
		"an infinity":  {[]float32{5: float32(math.Inf(1))}, code, nil, kernels.ErrNotFinite},
	} {
		if _, err := encoder.Encode(call.face, call.skip, call.code); !errors.Is(err, call.want) {
			t.Errorf("%s gave %v", name, err)
		}
	}
}
