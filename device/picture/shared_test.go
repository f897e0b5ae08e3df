package picture

import (
	"errors"
	"image"
	"os"
	"path/filepath"
	"testing"
)

// difference is the mean absolute difference between two pictures, which must be the same size.
func difference(t *testing.T, got, want *image.Gray) float64 {
	t.Helper()
	if got.Rect != want.Rect {
		t.Fatalf("bounds are %v, want %v", got.Rect, want.Rect)
	}
	sum := 0
	for y := range want.Rect.Dy() {
		for x := range want.Rect.Dx() {
			d := int(got.GrayAt(x, y).Y) - int(want.GrayAt(x, y).Y)
			sum += max(d, -d)
		}
	}
	return float64(sum) / float64(want.Rect.Dx()*want.Rect.Dy())
}

func TestOnePictureSavedByManyPrograms(t *testing.T) {
	folder := filepath.Join(os.Getenv("GLIMPSE_DATA"), "inputs", "same-picture")
	files, err := os.ReadDir(folder)
	if err != nil {
		t.Skip("needs GLIMPSE_DATA")
	}
	want, err := Load(filepath.Join(folder, "reference.png"))
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		t.Run(file.Name(), func(t *testing.T) {
			got, err := Load(filepath.Join(folder, file.Name()))
			if filepath.Ext(file.Name()) == ".heic" && errors.Is(err, errHEIC) {
				return
			}
			if err != nil {
				t.Fatal(err)
			}
			allowed := 2.0
			if file.Name() == "palette.png" {
				allowed = 5 // It has few colours.
			}
			if d := difference(t, got, want); d > allowed {
				t.Errorf("differs from the reference by %.2f grey levels", d)
			}
		})
	}
}
