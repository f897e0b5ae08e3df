package picture

import (
	"bytes"
	"encoding/binary"
	"slices"

	"glimpse/kernels"
)

const (
	longestCode = 16
	// quickBits is the length of the longest code that one look-up finds.
	quickBits = 10
)

// A symbol is a code's meaning, packed so that one load fetches it. From its lowest byte: the length of the code and
// the value after it together, how many places further the value goes, and the length of the value. No symbol is 0.
type symbol uint32

func (s symbol) length() uint      { return uint(s) & 63 }
func (s symbol) advance() uint     { return uint(s) >> 8 & 255 }
func (s symbol) valueLength() uint { return uint(s) >> 16 & 63 }

// Advances that end a block: rightly, or for a code that is not in the table. In a progressive scan,
// endOfBlock + n starts a run of at least 2ⁿ blocks with nothing new.
const (
	endOfBlock = 128
	badCode    = 64
)

// value returns the signed number that follows the code at the top of bits.
func (s symbol) value(bits uint64) int32 {
	mask := int32(1)<<(s.valueLength()&31) - 1
	v := int32(bits>>(-s.length()&63)) & mask
	return v - mask&((2*v-mask)>>31) // A leading 0 means negative.
}

type huffman struct {
	quick [1 << quickBits]symbol
	// The codes of each length are those under its limit, and its offset turns one into an index of symbols.
	limit, offset [longestCode + 1]int32
	symbols       [256]symbol
	// definition lets a stream's frames, which repeat it, share the tables.
	definition []byte
}

// set builds the tables from the count of codes of each length, followed by their meanings.
func (h *huffman) set(definition []byte, ac bool) bool {
	if bytes.Equal(definition, h.definition) {
		return true
	}
	h.definition = h.definition[:0]
	clear(h.quick[:])
	meanings, code, index := definition[longestCode:], 0, 0
	for length := 1; length <= longestCode; length, code = length+1, 2*code {
		h.offset[length] = int32(index - code)
		for range definition[length-1] {
			if code >= 1<<length || index >= len(h.symbols) {
				return false
			}
			run, size := int(meanings[index]>>4), int(meanings[index]&15)
			advance := run + 1
			if ac && size == 0 && run != 15 {
				advance = endOfBlock + run
			}
			h.symbols[index] = symbol(length + size | advance<<8 | size<<16)
			if spare := quickBits - length; spare >= 0 {
				for i := range 1 << spare {
					h.quick[code<<spare+i] = h.symbols[index]
				}
			}
			code, index = code+1, index+1
		}
		h.limit[length] = int32(code)
	}
	h.definition = append(h.definition, definition...)
	return true
}

// find returns the symbol of the code at the top of bits.
func (h *huffman) find(bits uint64) symbol {
	if s := h.quick[bits>>(64-quickBits)]; s != 0 {
		return s
	}
	for length := uint(quickBits + 1); length <= longestCode; length++ {
		if code := int32(bits >> (64 - length)); code < h.limit[length] {
			return h.symbols[byte(code+h.offset[length])]
		}
	}
	return 1 | badCode<<8
}

// bitReader reads the coded data between two markers.
type bitReader struct {
	// data is followed by enough zeros that no block reads past it.
	data []byte
	// position and end count bits.
	position, end uint
	// emptyRun counts the blocks of a progressive scan that are yet to pass with nothing new.
	emptyRun uint
}

// load takes the data up to the next marker, and returns the rest.
func (r *bitReader) load(data []byte) []byte {
	const padding = 64*4 + 16
	r.data = slices.Grow(r.data[:0], len(data)+padding)
	for {
		at := bytes.IndexByte(data, 0xff)
		if at < 0 {
			at = len(data)
		}
		r.data, data = append(r.data, data[:at]...), data[at:]
		if len(data) < 2 || data[1] != 0 {
			break
		}
		r.data, data = append(r.data, 0xff), data[2:]
	}
	r.position, r.end, r.emptyRun = 0, 8*uint(len(r.data)), 0
	r.data = r.data[:len(r.data)+padding]
	clear(r.data[len(r.data)-padding:])
	return data
}

func (r *bitReader) overrun() bool { return r.position > r.end }

// peek returns at least 57 bits from a position, at the top of the result.
func peek(data []byte, position uint) uint64 {
	return binary.BigEndian.Uint64(data[position/8:]) << (position % 8)
}

// spentBits is how many of a peek's bits may be used up before the next symbol might not fit.
const spentBits = 57 - 31

// readBlock reads a block's coefficients, and reports whether they were sound.
func (r *bitReader) readBlock(b *block, dc, ac *huffman) bool {
	bits := peek(r.data, r.position)
	s := dc.find(bits)
	b.dc += s.value(bits)
	if s.advance() != 1 {
		return false
	}
	place, spent, count := uint(0), s.length(), uint(0)
	for bits <<= spent; place < 63; bits <<= s.length() {
		if spent > spentBits {
			r.position, spent = r.position+spent, 0
			bits = peek(r.data, r.position)
		}
		s = ac.find(bits)
		spent, place = spent+s.length(), place+s.advance()
		b.terms[count%64] = kernels.Term{Tile: uint32(place), Weight: float32(s.value(bits)) * b.quantiser[place%64]}
		count++
	}
	if b.count = count; place > 63 {
		b.count--
	}
	r.position += spent
	return (place == 63 || place >= endOfBlock) && !r.overrun()
}

// skipBlock is readBlock for a block that is not wanted.
func (r *bitReader) skipBlock(dc, ac *huffman) bool {
	bits := peek(r.data, r.position)
	s := dc.find(bits)
	place, spent := s.advance()-1, s.length()
	for bits <<= spent; place < 63; bits <<= s.length() {
		if spent > spentBits {
			r.position, spent = r.position+spent, 0
			bits = peek(r.data, r.position)
		}
		s = ac.find(bits)
		spent, place = spent+s.length(), place+s.advance()
	}
	r.position += spent
	return (place == 63 || place >= endOfBlock) && !r.overrun()
}
