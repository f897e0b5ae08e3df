package picture

import (
	"cmp"
	"encoding/binary"
	"errors"
	"image"
	"slices"
)

// In nearly every JPEG, brightness is a component of its own. Decoding only that, into reused memory, is several times
// as fast as image/jpeg, which is left with the RGB and CMYK kinds. Names follow ITU-T T.81.

var (
	errOtherJPEG   = errors.New("a kind of JPEG for image/jpeg")
	errDamagedJPEG = errors.New("the picture is damaged")
)

const blockSide = 8

// A component is one of a picture's planes. Each coded unit holds across×down of its blocks.
type component struct {
	id, quantiser byte
	across, down  int
	dc, ac        *huffman
}

type jpegDecoder struct {
	quantisers [4]quantiser
	tables     [2][4]huffman
	// These are the sets of those that the present file defines.
	definedQuantisers, definedTables uint

	progressive   bool
	width, height int
	// components starts with brightness.
	components []component
	// restart is how many coded units lie between restart markers, or 0 for no markers.
	restart int

	scan  scan
	bits  bitReader
	block block
	// coefficients gathers a progressive picture's blocks.
	coefficients [][64]int16
}

// A scan is a run of coded data. A progressive one holds the places from first to last, down to the bit low.
type scan struct {
	components  []component
	first, last uint
	low         uint
	refines     bool
}

// decode returns errOtherJPEG for a file whose header it cannot serve.
func (j *jpegDecoder) decode(dst *image.Gray, data []byte) error {
	j.components, j.restart, j.definedQuantisers, j.definedTables = j.components[:0], 0, 0, 0
	data, ok := j.readHeader(data[2:])
	if !ok || j.scan.components[0].id != j.components[0].id || j.definedQuantisers>>j.components[0].quantiser&1 == 0 {
		return errOtherJPEG
	}
	if err := checkSize(j.width, j.height); err != nil {
		return err
	}
	luma := &j.components[0]
	width, height := blockSide*luma.across, blockSide*luma.down
	width, height = width*ceilDivide(j.width, width), height*ceilDivide(j.height, height)
	// A block takes at least a bit, so a few bytes cannot claim much memory.
	if len(data) < ceilDivide(j.width, blockSide)*ceilDivide(j.height, blockSide)/8 {
		return errCutShort
	}
	resize(dst, width, height)
	dst.Rect.Max = image.Pt(j.width, j.height)
	j.block.cosines, j.block.quantiser = cosines(), j.quantisers[luma.quantiser]
	if j.progressive {
		return j.decodeProgressive(dst, data)
	}
	_, err := j.walk(data, func(x, y int) bool {
		if !j.bits.readBlock(&j.block, luma.dc, luma.ac) {
			return false
		}
		j.block.draw(dst.Pix[blockSide*(y*dst.Stride+x):], dst.Stride)
		return true
	}, func(c *component) bool { return j.bits.skipBlock(c.dc, c.ac) })
	return err
}

func ceilDivide(a, b int) int { return (a + b - 1) / b }

// readHeader reads segments up to the next scan's coded data, which it returns.
func (j *jpegDecoder) readHeader(data []byte) ([]byte, bool) {
	for s := range segments(data) {
		ok := true
		switch s.marker {
		case markerBaseline, markerSequential, markerProgressive:
			j.progressive, ok = s.marker == markerProgressive, j.readFrame(s.body)
		case markerQuantiser:
			ok = j.readQuantisers(s.body)
		case markerHuffman:
			ok = j.readTables(s.body)
		case markerRestartInterval:
			if ok = len(s.body) == 2; ok {
				j.restart = int(binary.BigEndian.Uint16(s.body))
			}
		case markerAdobe:
			const transformAt, rgb = 11, 0
			ok = len(s.body) <= transformAt || s.body[transformAt] != rgb
		case markerScan:
			if j.definedTables == 0 {
				j.readTables(standardHuffman())
			}
			return s.rest, j.readScan(s.body)
		}
		if !ok {
			break
		}
	}
	return nil, false
}

func (j *jpegDecoder) readFrame(body []byte) bool {
	if len(body) < 6 || body[0] != 8 || body[5] != 1 && body[5] != 3 || len(body) != 6+3*int(body[5]) || len(j.components) > 0 {
		return false
	}
	j.height, j.width = int(binary.BigEndian.Uint16(body[1:])), int(binary.BigEndian.Uint16(body[3:]))
	for body = body[6:]; len(body) > 0; body = body[3:] {
		c := component{id: body[0], across: int(body[1] >> 4), down: int(body[1] & 15), quantiser: body[2]}
		j.components = append(j.components, c)
		if luma := &j.components[0]; min(c.across, c.down) < 1 || c.across > min(luma.across, 4) || c.down > min(luma.down, 4) {
			return false
		}
	}
	if len(j.components) == 1 {
		j.components[0].across, j.components[0].down = 1, 1
	}
	return j.components[0].id != 'R'
}

func (j *jpegDecoder) readQuantisers(body []byte) bool {
	for len(body) > 0 {
		stepBytes, slot := 1+int(body[0]>>4), body[0]&15
		if stepBytes > 2 || slot > 3 || len(body) <= 64*stepBytes {
			return false
		}
		j.quantisers[slot].set(body[1:], stepBytes)
		j.definedQuantisers |= 1 << slot
		body = body[1+64*stepBytes:]
	}
	return true
}

func (j *jpegDecoder) readTables(body []byte) bool {
	for len(body) > longestCode {
		class, slot, length := body[0]>>4, body[0]&15, 1+longestCode
		for _, count := range body[1:length] {
			length += int(count)
		}
		if class > 1 || slot > 3 || length > len(body) || !j.tables[class][slot].set(body[1:length], class == 1) {
			return false
		}
		j.definedTables |= 1 << (4*class + slot)
		body = body[length:]
	}
	return len(body) == 0
}

func (j *jpegDecoder) readScan(body []byte) bool {
	if len(body) < 6 || len(body) != 4+2*int(body[0]) {
		return false
	}
	tail := body[len(body)-3:]
	j.scan = scan{j.scan.components[:0], uint(tail[0]), uint(tail[1]), uint(tail[2] & 15), tail[2]>>4 != 0}
	if !j.progressive {
		j.scan.first, j.scan.last, j.scan.refines = 0, 63, false
	}
	needsDC, needsAC := j.scan.first == 0 && !j.scan.refines, j.scan.last > 0
	left := j.components // A scan lists components in the frame's order.
	for body = body[1:]; len(body) > len(tail); body = body[2:] {
		i, dc, ac := slices.IndexFunc(left, func(c component) bool { return c.id == body[0] }), body[1]>>4, body[1]&15
		if i < 0 || dc > 3 || ac > 3 || needsDC && j.definedTables>>dc&1 == 0 || needsAC && j.definedTables>>(4+ac)&1 == 0 {
			return false
		}
		left[i].dc, left[i].ac = &j.tables[0][dc], &j.tables[1][ac]
		j.scan.components, left = append(j.scan.components, left[i]), left[i+1:]
	}
	return j.scan.first <= j.scan.last && j.scan.last < 64
}

// walk goes through a scan that starts with brightness, and returns the rest of the file. It calls luma with
// the column and row of each such block, and colour for each other block. They report whether it was sound.
func (j *jpegDecoder) walk(data []byte, luma func(x, y int) bool, colour func(*component) bool) (rest []byte, err error) {
	across, down, others := 1, 1, j.scan.components[1:]
	if len(others) > 0 {
		across, down = j.components[0].across, j.components[0].down
	}
	columns := ceilDivide(j.width, across*blockSide)
	units := columns * ceilDivide(j.height, down*blockSide)
	var left, top int
	for interval := 0; units > 0; interval++ {
		if interval > 0 {
			if data, err = afterMarker(data, markerFirstRestart+byte((interval-1)%8)); err != nil {
				return nil, err
			}
		}
		data, j.block.dc = j.bits.load(data), 0
		count := min(cmp.Or(j.restart, units), units)
		for units -= count; count > 0; count-- {
			ok := true
			for y := top; y < top+down; y++ {
				for x := left; x < left+across; x++ {
					ok = ok && luma(x, y)
				}
			}
			for i := range others {
				for range others[i].across * others[i].down {
					ok = ok && colour(&others[i])
				}
			}
			if j.bits.overrun() {
				return nil, errCutShort
			} else if !ok {
				return nil, errDamagedJPEG
			}
			if left += across; left == columns*across {
				left, top = 0, top+down
			}
		}
	}
	return data, nil
}

// afterMarker steps over the marker that must come next.
func afterMarker(data []byte, marker byte) ([]byte, error) {
	for len(data) > 0 && data[0] == 0xff {
		data = data[1:]
	}
	switch {
	case len(data) == 0:
		return nil, errCutShort
	case data[0] != marker:
		return nil, errDamagedJPEG
	}
	return data[1:], nil
}
