package camera

import (
	"errors"
	"unsafe"

	"golang.org/x/sys/unix"
)

// This file mirrors what we use of linux/videodev2.h. Its longs and pointers are uintptr here,
// which gives each struct, and so each request number, its right size on 32 and on 64 bits.

const (
	capCapture      = 0x00000001
	capCapturePlane = 0x00001000
	capStreaming    = 0x04000000
	capDeviceCaps   = 0x80000000

	typeCapture       = 1
	typeCapturePlanes = 9
	memoryMapped      = 1
	fieldNone         = 1
	flagError         = 0x40
	maxPlanes         = 8
)

const (
	ioWrite, ioRead = 1 << 30, 2 << 30

	queryCapability = ioRead | unsafe.Sizeof(v4l2Capability{})<<16 | 'V'<<8
	listFormat      = ioRead | ioWrite | unsafe.Sizeof(v4l2FormatDescription{})<<16 | 'V'<<8 | 2
	setFormat       = ioRead | ioWrite | unsafe.Sizeof(v4l2Format{})<<16 | 'V'<<8 | 5
	requestBuffers  = ioRead | ioWrite | unsafe.Sizeof(v4l2RequestBuffers{})<<16 | 'V'<<8 | 8
	queryBuffer     = ioRead | ioWrite | unsafe.Sizeof(v4l2Buffer{})<<16 | 'V'<<8 | 9
	queueBuffer     = ioRead | ioWrite | unsafe.Sizeof(v4l2Buffer{})<<16 | 'V'<<8 | 15
	dequeueBuffer   = ioRead | ioWrite | unsafe.Sizeof(v4l2Buffer{})<<16 | 'V'<<8 | 17
	streamOn        = ioWrite | unsafe.Sizeof(int32(0))<<16 | 'V'<<8 | 18
)

type fourCC [4]byte

type v4l2Capability struct {
	_                        [16 + 32 + 32 + 4]byte
	capabilities, deviceCaps uint32
	_                        [3]uint32
}

type v4l2FormatDescription struct {
	index, kind uint32
	_           [4 + 32]byte
	format      fourCC
	_           [4]uint32
}

// v4l2Format overlays v4l2_pix_format and v4l2_pix_format_mplane, which start alike.
type v4l2Format struct {
	kind          uint32
	_             [0]uintptr
	width, height uint32
	format        fourCC
	field         uint32
	stride        uint32 // Of a single-planar device.
	_             uint32
	planeStride   uint32 // Of a multi-planar device's first plane.
	_             [200 - 28]byte
}

type v4l2RequestBuffers struct {
	count, kind, memory uint32
	_                   [2]uint32
}

type v4l2Buffer struct {
	index, kind, used, flags uint32
	_                        uint32
	_                        [2]uintptr // The timestamp.
	_                        [4 + 1]uint32
	memory                   uint32
	where                    uintptr // An offset to map, or the address of the planes.
	length                   uint32  // In bytes, or in planes.
	_                        [2]uint32
}

type v4l2Plane struct {
	used, length uint32
	where        uintptr
	dataOffset   uint32
	_            [11]uint32
}

func ioctl(fd int, request uintptr, arg unsafe.Pointer) error {
	for {
		_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(fd), request, uintptr(arg))
		if errno == 0 {
			return nil
		}
		if !errors.Is(errno, unix.EINTR) {
			return errno
		}
	}
}
