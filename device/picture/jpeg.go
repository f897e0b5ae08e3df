package picture

import (
	"encoding/binary"
	"errors"
	"image"
)

// Cameras and phones write sequential JPEG, whose brightness is a component of its own. Decoding only that, into
// reused memory, is several times as fast as image/jpeg, which is left with the other kinds. Names follow ITU-T T.81.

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
	quantisers    [4]quantiser
	tables        [2][4]huffman
	width, height int
	components    []component
	// restart is how many coded units lie between restart markers, or 0 for no markers.
	restart int
	bits    bitReader
}

// decode returns errOtherJPEG for a file whose header it cannot serve.
func (j *jpegDecoder) decode(dst *image.Gray, data []byte) error {
	j.components, j.restart = j.components[:0], 0
	var tables, quantisers uint // Sets of those that this file defines.
	for s := range segments(data) {
		ok := true
		switch s.marker {
		case markerBaseline, markerSequential:
			ok = j.readFrame(s.body)
		case markerQuantiser:
			ok = j.readQuantisers(s.body, &quantisers)
		case markerHuffman:
			ok = j.readTables(s.body, &tables)
		case markerRestartInterval:
			if ok = len(s.body) == 2; ok {
				j.restart = int(binary.BigEndian.Uint16(s.body))
			}
		case markerAdobe:
			const transformAt, rgb = 11, 0
			ok = len(s.body) <= transformAt || s.body[transformAt] != rgb
		case markerScan:
			if tables == 0 {
				j.readTables(standardHuffman(), &tables)
			}
			if !j.readScanHeader(s.body, tables) || quantisers>>j.components[0].quantiser&1 == 0 {
				return errOtherJPEG
			}
			return j.decodeScan(dst, s.rest)
		}
		if !ok {
			break
		}
	}
	return errOtherJPEG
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
	return j.components[0].id != 'R'
}

func (j *jpegDecoder) readQuantisers(body []byte, defined *uint) bool {
	for len(body) > 0 {
		stepBytes, slot := 1+int(body[0]>>4), body[0]&15
		if stepBytes > 2 || slot > 3 || len(body) <= 64*stepBytes {
			return false
		}
		j.quantisers[slot].set(body[1:], stepBytes)
		*defined |= 1 << slot
		body = body[1+64*stepBytes:]
	}
	return true
}

func (j *jpegDecoder) readTables(body []byte, defined *uint) bool {
	for len(body) > longestCode {
		class, slot, length := body[0]>>4, body[0]&15, 1+longestCode
		for _, count := range body[1:length] {
			length += int(count)
		}
		if class > 1 || slot > 3 || length > len(body) || !j.tables[class][slot].set(body[1:length], class == 1) {
			return false
		}
		*defined |= 1 << (4*class + slot)
		body = body[length:]
	}
	return len(body) == 0
}

// readScanHeader keeps only the scan's components, which must start with brightness.
func (j *jpegDecoder) readScanHeader(body []byte, tables uint) bool {
	if len(body) < 6 || len(body) != 4+2*int(body[0]) || body[0] != 1 && int(body[0]) != len(j.components) || len(j.components) == 0 {
		return false
	}
	j.components = j.components[:body[0]]
	for i := range j.components {
		c, dc, ac := &j.components[i], body[2+2*i]>>4, body[2+2*i]&15
		if body[1+2*i] != c.id || dc > 3 || ac > 3 || tables>>dc&1 == 0 || tables>>(4+ac)&1 == 0 {
			return false
		}
		c.dc, c.ac = &j.tables[0][dc], &j.tables[1][ac]
		if len(j.components) == 1 {
			c.across, c.down = 1, 1
		}
	}
	return true
}

func (j *jpegDecoder) decodeScan(dst *image.Gray, data []byte) (err error) {
	if err := checkSize(j.width, j.height); err != nil {
		return err
	}
	luma := &j.components[0]
	unitWidth, unitHeight := blockSide*luma.across, blockSide*luma.down
	columns, rows := (j.width+unitWidth-1)/unitWidth, (j.height+unitHeight-1)/unitHeight
	const mostBlocksInByte = 4
	if len(data) < columns*rows*luma.across*luma.down/mostBlocksInByte {
		return errCutShort
	}
	resize(dst, columns*unitWidth, rows*unitHeight)
	dst.Rect.Max = image.Pt(j.width, j.height)

	data = j.bits.load(data)
	b := block{cosines: cosines(), quantiser: j.quantisers[luma.quantiser]}
	untilRestart, restarts := j.restart, 0
	for row := range rows {
		for column := range columns {
			if j.restart > 0 && untilRestart == 0 {
				if data, err = afterRestart(data, restarts); err != nil {
					return err
				}
				data, b.dc, untilRestart, restarts = j.bits.load(data), 0, j.restart, restarts+1
			}
			untilRestart--
			if !j.decodeUnit(dst.Pix[row*unitHeight*dst.Stride+column*unitWidth:], dst.Stride, &b) {
				if j.bits.overrun() {
					return errCutShort
				}
				return errDamagedJPEG
			}
		}
	}
	return nil
}

// afterRestart steps over the restart marker that is due after so many others.
func afterRestart(data []byte, restarts int) ([]byte, error) {
	for len(data) > 0 && data[0] == 0xff {
		data = data[1:]
	}
	switch {
	case len(data) == 0:
		return nil, errCutShort
	case data[0] != markerFirstRestart+byte(restarts%8):
		return nil, errDamagedJPEG
	}
	return data[1:], nil
}

func (j *jpegDecoder) decodeUnit(dst []byte, stride int, b *block) bool {
	luma := &j.components[0]
	for y := range luma.down {
		for x := range luma.across {
			if !j.bits.readBlock(b, luma.dc, luma.ac) {
				return false
			}
			b.draw(dst[blockSide*(y*stride+x):], stride)
		}
	}
	for i := 1; i < len(j.components); i++ {
		colour := &j.components[i]
		for range colour.across * colour.down {
			if !j.bits.skipBlock(colour.dc, colour.ac) {
				return false
			}
		}
	}
	return true
}
