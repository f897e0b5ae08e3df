package picture

import (
	"bytes"
	"image"
	"math"
	"slices"

	"glimpse/kernels"
)

// mostScans bounds the work on one picture. Encoders write about ten.
const mostScans = 100

// decodeProgressive gathers the scans of brightness, and steps over those of colour undecoded.
func (j *jpegDecoder) decodeProgressive(dst *image.Gray, data []byte) (err error) {
	columns, count := dst.Stride/blockSide, len(dst.Pix)/64
	j.coefficients = slices.Grow(j.coefficients[:0], count)[:count]
	clear(j.coefficients)
	var whole uint64 // The set of places that have all their bits.
	for scans := 1; ; scans++ {
		if s := &j.scan; s.components[0].id == j.components[0].id {
			if data, err = j.gather(data, columns); err != nil {
				return err
			}
			if s.low == 0 {
				whole |= 2<<s.last - 1<<s.first
			}
		} else {
			data = afterScan(data)
		}
		if _, more := afterMarker(data, markerEnd); more == nil || whole == math.MaxUint64 {
			break
		}
		var ok bool
		if data, ok = j.readHeader(data); !ok {
			return errCutShort
		} else if scans == mostScans {
			return errDamagedJPEG
		}
	}
	for i := range j.coefficients {
		j.block.set(&j.coefficients[i])
		j.block.draw(dst.Pix[blockSide*(i/columns*dst.Stride+i%columns):], dst.Stride)
	}
	return nil
}

// afterScan returns the file from the next marker that is not a restart.
func afterScan(data []byte) []byte {
	for {
		at := bytes.IndexByte(data, 0xff)
		if at < 0 || at+1 == len(data) {
			return nil
		}
		if next := data[at+1]; next != 0 && next != 0xff && next&^7 != markerFirstRestart {
			return data[at:]
		}
		data = data[at+1:]
	}
}

func (j *jpegDecoder) gather(data []byte, columns int) ([]byte, error) {
	s, r, luma := &j.scan, &j.bits, &j.components[0]
	if s.first == 0 && s.last > 0 || s.first > 0 && len(s.components) > 1 {
		return nil, errDamagedJPEG
	}
	return j.walk(data, func(x, y int) bool {
		block := &j.coefficients[y*columns+x]
		switch {
		case s.first > 0 && s.refines:
			return r.refineBand(block, luma.ac, s)
		case s.first > 0:
			return r.readBand(block, luma.ac, s)
		case s.refines:
			block[0] |= int16(r.take(1)) << s.low
			return true
		}
		symbol, value := r.next(luma.dc)
		j.block.dc += value
		block[0] = int16(j.block.dc) << s.low
		return symbol.advance() == 1
	}, func(c *component) bool {
		if s.refines {
			r.position++
			return true
		}
		symbol, _ := r.next(c.dc)
		return symbol.advance() == 1
	})
}

func (r *bitReader) take(count uint) uint {
	bits := peek(r.data, r.position)
	r.position += count
	return uint(bits >> (64 - count))
}

func (r *bitReader) next(h *huffman) (symbol, int32) {
	bits := peek(r.data, r.position)
	s := h.find(bits)
	r.position += s.length()
	return s, s.value(bits)
}

// startsEmptyRun reports whether the symbol does, and then reads how many blocks the run has, with the present one.
func (r *bitReader) startsEmptyRun(s symbol) bool {
	if s.advance() < endOfBlock {
		return false
	}
	n := s.advance() - endOfBlock
	r.emptyRun = 1<<n + r.take(n)
	return true
}

// readBand reads the first bits of the scan's places.
func (r *bitReader) readBand(block *[64]int16, ac *huffman, s *scan) bool {
	for place := s.first - 1; r.emptyRun == 0; {
		if place == s.last {
			return true
		}
		if symbol, value := r.next(ac); !r.startsEmptyRun(symbol) {
			if place += symbol.advance(); place > s.last {
				return false
			}
			block[place] = int16(value) << s.low
		}
	}
	r.emptyRun--
	return true
}

// refineBand reads one more bit of the scan's places. A symbol's advance counts only the places that are still zero.
func (r *bitReader) refineBand(block *[64]int16, ac *huffman, s *scan) bool {
	band, bit := block[s.first:s.last+1], int16(1)<<s.low
	for len(band) > 0 && r.emptyRun == 0 {
		if symbol, value := r.next(ac); !r.startsEmptyRun(symbol) {
			if band = r.correct(band, symbol.advance(), bit); len(band) == 0 {
				return false
			}
			band[0], band = int16(value)*bit, band[1:]
		}
	}
	if r.emptyRun > 0 {
		r.correct(band, endOfBlock, bit)
		r.emptyRun--
	}
	return !r.overrun()
}

// correct adds a bit to each coefficient that is not zero, up to the given count of zeros, and returns band from that zero.
func (r *bitReader) correct(band []int16, zeros uint, bit int16) []int16 {
	for i, v := range band {
		if v != 0 {
			band[i] += (v>>15 | 1) * bit * int16(r.take(1))
		} else if zeros--; zeros == 0 {
			return band[i:]
		}
	}
	return nil
}

func (b *block) set(coefficients *[64]int16) {
	b.dc, b.count = int32(coefficients[0]), 0
	for place := uint32(1); place < 64; place++ {
		if v := coefficients[place]; v != 0 {
			b.terms[b.count] = kernels.Term{Tile: place, Weight: float32(v) * b.quantiser[place]}
			b.count++
		}
	}
}
