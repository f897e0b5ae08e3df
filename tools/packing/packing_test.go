package packing

import (
	"errors"
	"image"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"glimpse/model/face"
	"glimpse/tools/fit"
	"glimpse/tools/gallery"
)

func TestCutOutShowsTheSameFaceInBoundedMemory(t *testing.T) {
	for _, width := range []float32{9, 60, 500} {
		img := image.NewGray(image.Rect(0, 0, int(2*width), int(2*width)))
		for i := range img.Pix {
			x, y := float64(i%img.Stride)/float64(width), float64(i/img.Stride)/float64(width)
			img.Pix[i] = uint8(128 + 100*math.Sin(5*x)*math.Cos(4*y))
		}
		found := face.Face{Picture: img, Found: true, Box: face.Box{X: 0.23 * width, Y: 0.4 * width, W: width, H: 1.2 * width}}
		for i, p := range face.Template {
			found.Landmarks[i] = face.Affine{XX: width, XY: -0.1 * width, X0: found.Box.X, YX: 0.1 * width, YY: width, Y0: found.Box.Y}.Apply(p)
		}
		for _, f := range []face.Face{found, face.Cropped(img)} {
			cut := CutOut(f)
			if len(cut.Picture.Pix) > mostSceneSide*mostSceneSide || &cut.Picture.Pix[0] == &img.Pix[0] || width < 100 && cut.Size() != f.Size() {
				t.Errorf("width %v: the cut-out is %v with a face of %v", width, cut.Picture.Rect, cut.Size())
			}
			got, want := Square(&cut, 16).Pix, Square(&f, 16).Pix
			for i := range got {
				if max(got[i], want[i])-min(got[i], want[i]) > 1 {
					t.Fatalf("width %v: pixel %d is %d, want %d", width, i, got[i], want[i])
				}
			}
		}
	}
}

func TestGather(t *testing.T) {
	photo := func(person string, role gallery.Role, err error) Photo {
		return Photo{Entry: gallery.Entry{Person: person, Role: role}, Err: err}
	}
	photos := []Photo{
		photo("Bo", gallery.Enrol, nil), photo("Bo", gallery.Probe, nil), photo("Bo", gallery.Train, nil),
		photo("Zed", gallery.Train, nil), photo("Ada", gallery.Enrol, ErrLeftOut), photo("Ada", gallery.Train, nil),
	}
	set, err := Gather([]string{"Ada", "Bo"}, photos)
	if err == nil || !strings.Contains(err.Error(), `"Ada" has no usable photo`) {
		t.Errorf("got %v", err)
	}
	if len(set.Gallery) != 1 || set.Gallery[0].Person != 1 || len(set.Train) != 3 || set.Train[0].Person != 1 || set.Train[1].Person != fit.Unenrolled {
		t.Errorf("got %+v", set)
	}
}

func TestReplaceChangesAllOrNothingAndLeavesNoDraft(t *testing.T) {
	folder := t.TempDir()
	first, link := filepath.Join(folder, "first"), filepath.Join(folder, "link")
	err := errors.Join(os.WriteFile(first, []byte("old"), 0o644), os.Symlink("first", link), os.WriteFile(filepath.Join(folder, ".first.draft-1"), nil, 0o600))
	if err != nil {
		t.Fatal(err)
	}
	expect := func(want string) {
		t.Helper()
		entries, _ := os.ReadDir(folder)
		if got, _ := os.ReadFile(first); string(got) != want || len(entries) != 2 {
			t.Errorf("got %q among %v, want %q", got, entries, want)
		}
	}
	if Replace(File{first, []byte("new"), 0o600}, File{filepath.Join(folder, "missing", "second"), nil, 0o600}) == nil {
		t.Error("wrote into a missing folder")
	}
	expect("old")
	if err := Replace(File{link, []byte("new"), 0o600}); err != nil {
		t.Fatal(err)
	}
	expect("new")
	if info, _ := os.Stat(first); info.Mode().Perm() != 0o600 {
		t.Errorf("the mode is %v", info.Mode())
	}
}

func TestHEICIsRead(t *testing.T) {
	folder := filepath.Join(os.Getenv("GLIMPSE_DATA"), "inputs", "same-picture")
	if _, err := os.Stat(folder); err != nil {
		t.Skip("needs GLIMPSE_DATA")
	}
	photos := new(Packer).Load([]gallery.Entry{{Path: filepath.Join(folder, "phone.heic")}, {Path: filepath.Join(folder, "reference.png")}})
	if err := errors.Join(photos[0].Err, photos[1].Err); err != nil {
		t.Fatal(err)
	}
	got, want := Square(&photos[0].Face, 32).Pix, Square(&photos[1].Face, 32).Pix
	for i := range got[:len(got)/4] { // The HEIC file is a row shorter, which shifts what is further down.
		if max(got[i], want[i])-min(got[i], want[i]) > 6 {
			t.Fatalf("pixel %d is %d, want %d", i, got[i], want[i])
		}
	}
}
