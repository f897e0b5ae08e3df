package codec

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"unicode/utf8"
)

// largestFloat is far above any real weight, and low enough that a product of two stays finite.
const largestFloat = 1e18

// Reader undoes Writer. After the first fault every method returns a zero value or nil, so a
// decoder checks Err once before it uses what it read. No method allocates before it has seen
// that the data is there, and none returns a number that is not finite.
type Reader struct {
	data []byte
	err  error
}

// NewReader reads from data, which it does not copy.
func NewReader(data []byte) *Reader { return &Reader{data: data} }

// Err returns the first fault.
func (r *Reader) Err() error { return r.err }

// Len returns the number of unread bytes.
func (r *Reader) Len() int { return len(r.data) }

// Fail records a fault that the decoder found itself. It ignores nil.
func (r *Reader) Fail(err error) {
	if r.err == nil && err != nil {
		r.err, r.data = err, nil
	}
}

// take returns the next rows×rowBytes bytes.
func (r *Reader) take(rows int, rowBytes int64) ([]byte, bool) {
	if rows < 0 || rowBytes < 0 || rowBytes > 0 && int64(rows) > int64(len(r.data))/rowBytes {
		r.Fail(errors.New("a part is longer than the space it has"))
	}
	if r.err != nil {
		return nil, false
	}
	n := rows * int(rowBytes)
	head := r.data[:n:n]
	r.data = r.data[n:]
	return head, true
}

// Uint32 reads four bytes.
func (r *Reader) Uint32() uint32 {
	if b, ok := r.take(1, 4); ok {
		return binary.LittleEndian.Uint32(b)
	}
	return 0
}

// Uint64 reads eight bytes.
func (r *Reader) Uint64() uint64 { return uint64(r.Uint32()) | uint64(r.Uint32())<<32 }

// Int reads a number that must lie in low…high. what names it in the fault.
func (r *Reader) Int(what string, low, high int) int {
	v := int64(r.Uint32())
	if v < int64(low) || v > int64(high) {
		r.Fail(fmt.Errorf("%s is %d, outside %d to %d", what, v, low, high))
		return 0
	}
	return int(v)
}

// Bool reads 0 or 1.
func (r *Reader) Bool() bool { return r.Int("a flag", 0, 1) == 1 }

// Float32 reads one number.
func (r *Reader) Float32() float32 { return r.sane(r.Uint32()) }

func (r *Reader) sane(bits uint32) float32 {
	if bits&^(1<<31) > math.Float32bits(largestFloat) {
		r.Fail(errors.New("a number is huge or not a number"))
		return 0
	}
	return math.Float32frombits(bits)
}

// Bytes reads a length and then that many bytes, which alias the data.
func (r *Reader) Bytes() []byte {
	b, _ := r.take(r.Int("a length", 0, math.MaxInt32), 1)
	return b
}

// Text reads at most limit bytes of UTF-8.
func (r *Reader) Text(what string, limit int) string {
	b, _ := r.take(r.Int("the length of "+what, 0, limit), 1)
	if !utf8.Valid(b) {
		r.Fail(fmt.Errorf("%s is not UTF-8", what))
		return ""
	}
	return string(b)
}

// Ints reads n numbers that must each lie in low…high.
func (r *Reader) Ints(what string, n, low, high int) []int {
	b, ok := r.take(n, 4)
	if !ok {
		return nil
	}
	v, values := make([]int, n), NewReader(b)
	for i := range v {
		v[i] = values.Int(what, low, high)
	}
	r.Fail(values.err)
	return v
}

// Floats reads rows×cols numbers.
func (r *Reader) Floats(rows, cols int) []float32 {
	b, ok := r.take(rows, 4*int64(cols))
	if !ok {
		return nil
	}
	v := make([]float32, rows*cols)
	for i := range v {
		v[i] = r.sane(binary.LittleEndian.Uint32(b[4*i:]))
	}
	return v
}

// Rows8 reads rows×cols numbers that Writer.Rows8 wrote.
func (r *Reader) Rows8(rows, cols int) []float32 {
	return r.stepped(rows, cols, 1, func(row []float32, b []byte, step float32) {
		for i, multiple := range b[:len(row)] {
			row[i] = step * float32(int8(multiple))
		}
	})
}

// Rows16 reads rows×cols numbers that Writer.Rows16 wrote.
func (r *Reader) Rows16(rows, cols int) []float32 {
	return r.stepped(rows, cols, 2, func(row []float32, b []byte, step float32) {
		for i := range row {
			row[i] = step * float32(int16(binary.LittleEndian.Uint16(b[2*i:])))
		}
	})
}

func (r *Reader) stepped(rows, cols, width int, expand func(row []float32, b []byte, step float32)) []float32 {
	if cols < 0 {
		rows = -1
	}
	b, ok := r.take(rows, 4+int64(width)*int64(cols))
	if !ok {
		return nil
	}
	v := make([]float32, rows*cols)
	for i := range rows {
		expand(v[i*cols:][:cols], b[4:], r.sane(binary.LittleEndian.Uint32(b)))
		b = b[4+width*cols:]
	}
	return v
}

// Section hands decode what Writer.Section wrote, all of which it must read.
func (r *Reader) Section(what string, decode func(*Reader)) {
	section := NewReader(r.Bytes())
	if r.err != nil {
		return
	}
	decode(section)
	if section.Len() > 0 {
		section.Fail(fmt.Errorf("%d bytes are left over", section.Len()))
	}
	if section.err != nil {
		r.Fail(fmt.Errorf("%s: %w", what, section.err))
	}
}
