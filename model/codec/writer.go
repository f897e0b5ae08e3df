// Package codec reads and writes the little-endian values that a model file is made of.
package codec

import (
	"encoding/binary"
	"math"
)

// Writer collects values in memory. The zero value is ready to use.
type Writer struct{ data []byte }

// Data returns everything written so far.
func (w *Writer) Data() []byte { return w.data }

// Uint32 writes four bytes.
func (w *Writer) Uint32(v uint32) { w.data = binary.LittleEndian.AppendUint32(w.data, v) }

// Uint64 writes eight bytes.
func (w *Writer) Uint64(v uint64) { w.data = binary.LittleEndian.AppendUint64(w.data, v) }

// Int writes a count, size or index, which must not be negative.
func (w *Writer) Int(v int) { w.Uint32(uint32(v)) }

// Bool writes 0 or 1 as an Int.
func (w *Writer) Bool(v bool) {
	if v {
		w.Int(1)
	} else {
		w.Int(0)
	}
}

// Float32 writes one number.
func (w *Writer) Float32(v float32) { w.Uint32(math.Float32bits(v)) }

// Bytes writes a length and then the bytes.
func (w *Writer) Bytes(v []byte) {
	w.Int(len(v))
	w.data = append(w.data, v...)
}

// Text writes a length and then UTF-8.
func (w *Writer) Text(v string) { w.Bytes([]byte(v)) }

// Ints writes the values without a length.
func (w *Writer) Ints(v []int) {
	for _, x := range v {
		w.Int(x)
	}
}

// Floats writes the values without a length.
func (w *Writer) Floats(v []float32) {
	for _, x := range v {
		w.Float32(x)
	}
}

// Rows8 writes rows of cols values, each as a float32 step and then signed 8-bit multiples of it.
func (w *Writer) Rows8(v []float32, cols int) {
	for ; len(v) > 0; v = v[cols:] {
		step := w.step(v[:cols], math.MaxInt8)
		for _, x := range v[:cols] {
			w.data = append(w.data, byte(int8(math.Round(float64(x/step)))))
		}
	}
}

// Rows16 is Rows8 with 16-bit multiples.
func (w *Writer) Rows16(v []float32, cols int) {
	for ; len(v) > 0; v = v[cols:] {
		step := w.step(v[:cols], math.MaxInt16)
		for _, x := range v[:cols] {
			w.data = binary.LittleEndian.AppendUint16(w.data, uint16(int16(math.Round(float64(x/step)))))
		}
	}
}

// step writes the step that spreads row over ±levels.
func (w *Writer) step(row []float32, levels float32) float32 {
	largest := float32(1e-30)
	for _, x := range row {
		largest = max(largest, x, -x)
	}
	w.Float32(largest / levels)
	return largest / levels
}

// Section writes what encode writes, after its length.
func (w *Writer) Section(encode func(*Writer)) {
	w.Int(0)
	start := len(w.data)
	encode(w)
	binary.LittleEndian.PutUint32(w.data[start-4:], uint32(len(w.data)-start))
}
