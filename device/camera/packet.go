package camera

import (
	"encoding/binary"
	"errors"
	"image"
	"slices"
	"time"
)

var errTorn = errors.New("the frame is torn")

// A packet is a frame that is not decoded yet, so that dropping it costs nothing.
type packet struct {
	data    []byte
	layout  layout // Zero for a JPEG.
	path    string // In place of data, for a folder's picture.
	torn    bool
	number  int
	arrived time.Time
}

// A layout says where the brightness lies in an uncompressed frame: pixel (x, y) is byte y*stride + x*step + offset.
type layout struct{ width, height, stride, step, offset int }

// length is the number of bytes that hold all the brightness.
func (l layout) length() int { return (l.height-1)*l.stride + l.width*l.step }

// An unpacker takes the brightness out of uncompressed frames, reusing its memory.
type unpacker struct {
	image  image.Gray
	pixels []byte
}

func (u *unpacker) unpack(data []byte, l layout) (*image.Gray, error) {
	if len(data) < l.length() {
		return nil, errTorn
	}
	u.image = image.Gray{Pix: data, Stride: l.stride, Rect: image.Rect(0, 0, l.width, l.height)}
	if l.step == 2 {
		u.pixels = slices.Grow(u.pixels[:0], l.width*l.height)[:l.width*l.height]
		for y := range l.height {
			everyOther(u.pixels[y*l.width:][:l.width], data[y*l.stride:][:2*l.width], l.offset)
		}
		u.image.Pix, u.image.Stride = u.pixels, l.width
	}
	return &u.image, nil
}

// everyOther sets dst[i] = src[2*i+offset], four at a time.
func everyOther(dst, src []byte, offset int) {
	shift := 8 * uint(offset&1)
	for ; len(dst) >= 4 && len(src) >= 8; dst, src = dst[4:], src[8:] {
		v := binary.LittleEndian.Uint64(src) >> shift & 0x00ff00ff00ff00ff
		v = (v | v>>8) & 0x0000ffff0000ffff
		binary.LittleEndian.PutUint32(dst, uint32(v|v>>16))
	}
	for i := range dst {
		dst[i] = src[2*i+offset]
	}
}
