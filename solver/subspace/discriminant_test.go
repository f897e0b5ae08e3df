package subspace

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/blas"

	"glimpse/kernels"
)

// Classes differ along the first three of twelve coordinates, and their samples scatter more along each next one.
func TestDiscriminantFindsWhereClassesDiffer(t *testing.T) {
	const width, differing = 12, 3
	random := rand.New(rand.NewPCG(1, 1))
	means, within := kernels.NewMatrix(30, width), kernels.NewMatrix(width, width)
	for i := range means.Data {
		means.Data[i] = 5 + float32(random.NormFloat64())*0.01
		if i%width < differing {
			means.Data[i] += float32(random.NormFloat64())
		}
	}
	for i := range width {
		within.Data[i*width+i] = float32(1 + i)
	}
	classes, err := NewClasses(means, within, 0)
	if err != nil {
		t.Fatal(err)
	}
	for _, chosen := range [][]int{{4, 9, 2, 20}, random.Perm(means.Rows)} {
		axes, err := classes.Discriminant(chosen, differing)
		if err != nil || axes.Rows != differing {
			t.Fatalf("%d axes: %v", axes.Rows, err)
		}
		scatter := Product(blas.NoTrans, blas.Trans, Product(blas.NoTrans, blas.NoTrans, axes, within), axes)
		for i := range differing {
			scatter.Data[i*differing+i]--
			if rest := kernels.MaxAbs(kernels.Row(axes, i)[differing:]); rest > 0.05 {
				t.Errorf("%d classes: axis %d leans by %v to where they are alike", len(chosen), i, rest)
			}
		}
		if fault := kernels.MaxAbs(scatter.Data); fault > 1e-2 {
			t.Errorf("%d classes: the scatter is %v from the identity", len(chosen), fault)
		}
	}
}

func TestFlattenEvensOutTheClasses(t *testing.T) {
	identity := []float32{1, 0, 0, 1}
	classes, err := NewClasses(kernels.Matrix(4, 2, []float32{3, 0, -3, 0, 0, 1, 0, -1}), kernels.Matrix(2, 2, slices.Clone(identity)), 0)
	if err != nil {
		t.Fatal(err)
	}
	axes, err := classes.Flatten(kernels.Matrix(2, 2, identity), []int{0, 1, 2, 3}, 0.5)
	if ratio := math.Abs(float64(axes.Data[3] / axes.Data[0])); err != nil || math.Abs(ratio-3) > 0.15 {
		t.Errorf("the narrow axis grew %v times as much as the wide one, want about 3: %v", ratio, err)
	}
}
