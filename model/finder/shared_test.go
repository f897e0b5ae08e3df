package finder_test

import (
	"encoding/csv"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"testing"

	"glimpse/device/picture"
	"glimpse/model/face"
	"glimpse/model/finder"
)

// TestDoor counts the faces found in the door frames: those with a box whose middle is in the
// true box, and which is under twice as wide. Every other box is false.
func TestDoor(t *testing.T) {
	data := os.Getenv("GLIMPSE_DATA")
	if data == "" {
		t.Skip("GLIMPSE_DATA is not set")
	}
	file, err := os.Open(filepath.Join(data, "faces", "door.csv"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	searcher := shipped(t).NewSearcher(finder.Options{})
	frames, found, boxes := map[string]int{}, map[string]int{}, map[string]int{}
	for _, row := range rows[1:] {
		frame, err := picture.Load(filepath.Join(data, "faces", row[0]))
		if err != nil {
			t.Fatal(err)
		}
		truth, group, hit := parseBox(t, row[1:]), path.Base(path.Dir(row[0])), 0
		for _, f := range searcher.Find(frame) {
			boxes[group]++
			if truth.Contains(f.Box.Centre()) && f.Box.W < 2*truth.W {
				hit = 1
			}
		}
		frames[group]++
		found[group] += hit
	}
	for i, group := range []string{"10px", "12px", "16px", "24px", "32px"} {
		least := []float64{50, 70, 90, 98, 99}[i]
		share, wrong := 100*float64(found[group])/float64(frames[group]), boxes[group]-found[group]
		t.Logf("%s: %.1f%% found, with %d false faces in %d frames", group, share, wrong, frames[group])
		if !(share >= least) || 20*wrong > frames[group] {
			t.Errorf("%s: want %g%%, and one false face in 20 frames at most", group, least)
		}
	}
}

func parseBox(t *testing.T, fields []string) face.Box {
	t.Helper()
	var v [4]float32
	for i := range v {
		number, err := strconv.ParseFloat(fields[i], 32)
		if err != nil {
			t.Fatal(err)
		}
		v[i] = float32(number)
	}
	return face.Box{X: v[0], Y: v[1], W: v[2], H: v[3]}
}
