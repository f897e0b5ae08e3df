package codec

import (
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestValuesComeBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		number, text := rapid.Uint64().Draw(t, "number"), rapid.String().Draw(t, "text")
		floats := rapid.SliceOfN(rapid.Float32Range(-1e9, 1e9), 6, 6).Draw(t, "floats")
		var w Writer
		w.Uint64(number)
		w.Section(func(w *Writer) { w.Text(text) })
		w.Floats(floats)
		w.Rows8(floats, 3)
		w.Rows16(floats, 3)

		r := NewReader(w.Data())
		gotNumber, gotText := r.Uint64(), ""
		r.Section("text", func(r *Reader) { gotText = r.Text("text", len(text)) })
		exact, coarse, fine := r.Floats(2, 3), r.Rows8(2, 3), r.Rows16(2, 3)
		if r.Err() != nil || r.Len() != 0 || gotNumber != number || gotText != text || !slices.Equal(exact, floats) {
			t.Fatalf("read %v, %q, %v with %d bytes left: %v", gotNumber, gotText, exact, r.Len(), r.Err())
		}
		for i, want := range floats {
			row := floats[i/3*3:][:3]
			largest := float64(max(slices.Max(row), -slices.Min(row), 1e-30))
			if math.Abs(float64(coarse[i]-want)) > largest/250 || math.Abs(float64(fine[i]-want)) > largest/60000 {
				t.Fatalf("%v came back as %v and %v", want, coarse[i], fine[i])
			}
		}
	})
}

func TestBytesAreLittleEndian(t *testing.T) {
	var w Writer
	w.Text("é")
	w.Float32(1)
	if got, want := string(w.Data()), "\x02\x00\x00\x00\xc3\xa9\x00\x00\x80\x3f"; got != want {
		t.Errorf("wrote %q, want %q", got, want)
	}
}

func TestFaultsAreReportedWithoutAllocating(t *testing.T) {
	for want, test := range map[string]struct {
		data string
		read func(*Reader)
	}{
		"longer than":  {"abcd", func(r *Reader) { r.Floats(math.MaxInt32, math.MaxInt32) }},
		"the space":    {"abcdefgh", func(r *Reader) { r.Rows8(math.MaxInt32, -4) }},
		"not a number": {"\x00\x00\xc0\x7f", func(r *Reader) { r.Float32() }},
		"outside 1 to": {"\xff\xff\xff\xff", func(r *Reader) { r.Ints("a size", 1, 1, 9) }},
		"not UTF-8":    {"\x01\x00\x00\x00\xff", func(r *Reader) { r.Text("a name", 9) }},
		"left over":    {"\x01\x00\x00\x00x", func(r *Reader) { r.Section("part", func(*Reader) {}) }},
	} {
		r := NewReader([]byte(test.data))
		test.read(r)
		if r.Err() == nil || !strings.Contains(r.Err().Error(), want) {
			t.Errorf("got %v, want %q", r.Err(), want)
		}
	}
}
