package camera

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"slices"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A pixelFormat is one that we can read. Its step and offset are those of layout, and zero for JPEG.
type pixelFormat struct {
	name         string
	step, offset int
}

// pixelFormats has the cheapest to read first.
var pixelFormats = []pixelFormat{
	{"GREY", 1, 0}, {"NV12", 1, 0}, {"NV21", 1, 0}, {"YU12", 1, 0}, {"YV12", 1, 0}, {"NM12", 1, 0}, {"YM12", 1, 0},
	{"YUYV", 2, 0}, {"UYVY", 2, 1},
	{"MJPG", 0, 0}, {"JPEG", 0, 0},
}

// A device is a V4L2 camera that streams into mapped buffers.
type device struct {
	fd      int
	kind    uint32
	layout  layout
	buffers [][]byte // The first plane of each, which holds the brightness.
	// planes has its own allocation, since the kernel is given its address as a number and a stack may move.
	planes *[maxPlanes]v4l2Plane
}

// runDevice delivers a camera's frames until it fails, and says why it did.
func runDevice(ctx context.Context, path string, size image.Point, deliver func(packet)) error {
	err := pumpDevice(ctx, path, size, deliver)
	cure := ""
	switch {
	case errors.Is(err, unix.ENOENT), errors.Is(err, unix.ENODEV):
		cure = ": plug the camera in, or look for its name in /dev/v4l/by-id"
	case errors.Is(err, unix.EACCES):
		cure = ": add this user to the group video"
	case errors.Is(err, unix.EBUSY):
		cure = ": stop the other program that uses the camera, such as the glimpse service"
	}
	return fmt.Errorf("%s: %w%s", path, err, cure)
}

func pumpDevice(ctx context.Context, path string, size image.Point, deliver func(packet)) error {
	d, err := openDevice(path)
	if err != nil {
		return err
	}
	defer d.close()
	if err := d.chooseFormat(size); err != nil {
		return err
	}
	return d.pump(ctx, deliver)
}

func openDevice(path string) (*device, error) {
	fd, err := unix.Open(path, unix.O_RDWR|unix.O_NONBLOCK|unix.O_CLOEXEC|unix.O_NOCTTY, 0)
	if err != nil {
		return nil, err
	}
	d := &device{fd: fd, planes: newPlanes()}
	if err := d.findKind(); err != nil {
		d.close()
		return nil, err
	}
	return d, nil
}

//go:noinline
func newPlanes() *[maxPlanes]v4l2Plane { return new([maxPlanes]v4l2Plane) }

func (d *device) findKind() error {
	var c v4l2Capability
	if err := ioctl(d.fd, queryCapability, unsafe.Pointer(&c)); err != nil {
		return fmt.Errorf("not a V4L2 camera: %w", err)
	}
	if c.capabilities&capDeviceCaps != 0 {
		c.capabilities = c.deviceCaps
	}
	switch {
	case c.capabilities&capStreaming == 0, c.capabilities&(capCapture|capCapturePlane) == 0:
		return errors.New("this device captures no video: try the camera's other entries in /dev/v4l/by-id")
	case c.capabilities&capCapture != 0:
		d.kind = typeCapture
	default:
		d.kind = typeCapturePlanes
	}
	return nil
}

func (d *device) stream() error {
	if err := d.mapBuffers(); err != nil {
		return fmt.Errorf("preparing buffers: %w", err)
	}
	if err := ioctl(d.fd, streamOn, unsafe.Pointer(&d.kind)); err != nil {
		return fmt.Errorf("starting the stream (a Raspberry Pi's CSI camera needs the rpicam-vid command): %w", err)
	}
	return nil
}

// chooseFormat sets the format in which the driver grants the size nearest to the one wanted.
func (d *device) chooseFormat(size image.Point) error {
	var offered []string
	for f := (v4l2FormatDescription{kind: d.kind}); ioctl(d.fd, listFormat, unsafe.Pointer(&f)) == nil; f.index++ {
		offered = append(offered, string(f.format[:]))
	}
	wish := v4l2Format{width: uint32(size.X), height: uint32(size.Y)}
	var best pixelFormat
	least := math.MaxInt
	for _, format := range pixelFormats {
		if !slices.Contains(offered, format.name) {
			continue
		}
		granted, err := d.setFormat(format, wish)
		if err != nil {
			return err
		}
		miss := 2 * (max(granted.X-size.X, size.X-granted.X) + max(granted.Y-size.Y, size.Y-granted.Y))
		if format.step == 2 && granted.X*granted.Y > 800*600 {
			miss++ // USB 2 carries only a few such frames a second, so MJPEG wins a tie.
		}
		if miss < least {
			best, least = format, miss
		}
	}
	if best.name == "" {
		return fmt.Errorf("none of its formats %q can be read: use a command such as rpicam-vid or ffmpeg", offered)
	}
	_, err := d.setFormat(best, wish)
	return err
}

// setFormat returns the size that the driver granted, and notes the layout.
func (d *device) setFormat(format pixelFormat, f v4l2Format) (image.Point, error) {
	name := fourCC([]byte(format.name))
	f.kind, f.format, f.field = d.kind, name, fieldNone
	if err := ioctl(d.fd, setFormat, unsafe.Pointer(&f)); err != nil {
		return image.Point{}, fmt.Errorf("choosing the format %s: %w", format.name, err)
	}
	if d.kind == typeCapturePlanes {
		f.stride = f.planeStride
	}
	if f.format != name || min(f.width, f.height) == 0 || max(f.width, f.height, f.stride/4) > MaxSide {
		return image.Point{}, fmt.Errorf("asked for %s, the driver gave %q at %d×%d", format.name, f.format[:], f.width, f.height)
	}
	width, height := int(f.width), int(f.height)
	d.layout = layout{}
	if format.step > 0 {
		d.layout = layout{width, height, max(int(f.stride), width*format.step), format.step, format.offset}
	}
	return image.Pt(width, height), nil
}

func (d *device) mapBuffers() error {
	request := v4l2RequestBuffers{count: 4, kind: d.kind, memory: memoryMapped}
	if err := ioctl(d.fd, requestBuffers, unsafe.Pointer(&request)); err != nil {
		return err
	}
	for index := range request.count {
		_, plane, err := d.bufferRequest(queryBuffer, index)
		if err != nil {
			return err
		}
		memory, err := unix.Mmap(d.fd, int64(uint32(plane.where)), int(plane.length), unix.PROT_READ, unix.MAP_SHARED)
		if err != nil {
			return err
		}
		d.buffers = append(d.buffers, memory)
		if _, _, err := d.bufferRequest(queueBuffer, index); err != nil {
			return err
		}
	}
	return nil
}

// bufferRequest makes a request about one buffer, and describes its first plane whatever the kind of device.
func (d *device) bufferRequest(request uintptr, index uint32) (v4l2Buffer, v4l2Plane, error) {
	b := v4l2Buffer{index: index, kind: d.kind, memory: memoryMapped}
	if d.kind == typeCapture {
		err := ioctl(d.fd, request, unsafe.Pointer(&b))
		return b, v4l2Plane{used: b.used, length: b.length, where: b.where}, err
	}
	clear(d.planes[:])
	b.where, b.length = uintptr(unsafe.Pointer(d.planes)), maxPlanes
	err := ioctl(d.fd, request, unsafe.Pointer(&b))
	return b, d.planes[0], err
}

func (d *device) pump(ctx context.Context, deliver func(packet)) error {
	if err := d.stream(); err != nil {
		return err
	}
	const pollMilliseconds = 100 // How soon cancelling is noticed.
	ready := []unix.PollFd{{Fd: int32(d.fd), Events: unix.POLLIN}}
	for deadline := time.Now().Add(stallTime); ctx.Err() == nil; {
		if time.Now().After(deadline) {
			return errStalled
		}
		if _, err := unix.Poll(ready, pollMilliseconds); err != nil && !errors.Is(err, unix.EINTR) {
			return err
		}
		b, plane, err := d.bufferRequest(dequeueBuffer, 0)
		if errors.Is(err, unix.EAGAIN) && ready[0].Revents&unix.POLLERR == 0 {
			continue
		}
		if err != nil {
			return fmt.Errorf("reading a frame: %w", err)
		}
		p := d.packet(d.buffers[b.index], plane, b.flags)
		if !p.torn {
			deadline = p.arrived.Add(stallTime)
		}
		deliver(p)
		if _, _, err := d.bufferRequest(queueBuffer, b.index); err != nil {
			return fmt.Errorf("returning a buffer: %w", err)
		}
	}
	return ctx.Err()
}

func (d *device) packet(buffer []byte, plane v4l2Plane, flags uint32) packet {
	end := min(plane.used, uint32(len(buffer)))
	p := packet{data: buffer[min(plane.dataOffset, end):end], layout: d.layout, arrived: time.Now()}
	p.torn = flags&flagError != 0 || len(p.data) == 0 || len(p.data) < d.layout.length()
	if !p.torn && d.layout != (layout{}) {
		p.data = p.data[:d.layout.length()] // The colour planes need no copying.
	}
	return p
}

// close also stops the stream.
func (d *device) close() {
	for _, memory := range d.buffers {
		_ = unix.Munmap(memory)
	}
	_ = unix.Close(d.fd)
}
