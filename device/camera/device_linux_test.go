package camera

import (
	"bytes"
	"image"
	"strings"
	"testing"
	"unsafe"
)

func TestRequestNumbersAreTheKernels(t *testing.T) {
	want := [...]uintptr{0x80685600, 0xc0405602, 0xc0d05605, 0xc0145608, 0xc0585609, 0xc058560f, 0xc0585611, 0x40045612, 64}
	if unsafe.Sizeof(uintptr(0)) == 4 {
		want = [...]uintptr{0x80685600, 0xc0405602, 0xc0cc5605, 0xc0145608, 0xc0445609, 0xc044560f, 0xc0445611, 0x40045612, 60}
	}
	got := [...]uintptr{queryCapability, listFormat, setFormat, requestBuffers, queryBuffer, queueBuffer, dequeueBuffer, streamOn, unsafe.Sizeof(v4l2Plane{})}
	if got != want {
		t.Errorf("got %x, want %x", got, want)
	}
}

func TestDeviceFaultsNameTheCause(t *testing.T) {
	for path, want := range map[string]string{"/dev/null": "not a V4L2 camera", "/dev/no-such-camera": "plug the camera in"} {
		if err := runDevice(t.Context(), path, image.Pt(640, 480), nil); !isDevice(path) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", path, err, want)
		}
	}
}

func TestDriverBuffersBecomePackets(t *testing.T) {
	buffer := []byte("..abcdefgh")
	raw := layout{width: 2, height: 2, stride: 3, step: 1}
	for _, test := range []struct {
		layout layout
		plane  v4l2Plane
		flags  uint32
		want   string // Empty if torn.
	}{
		{raw, v4l2Plane{used: 10, dataOffset: 2}, 0, "abcde"},
		{raw, v4l2Plane{used: 6, dataOffset: 2}, 0, ""},
		{raw, v4l2Plane{used: 10}, flagError, ""},
		{layout{}, v4l2Plane{used: 4}, 0, "..ab"},
		{layout{}, v4l2Plane{used: 99, dataOffset: 50}, 0, ""},
	} {
		p := (&device{layout: test.layout}).packet(buffer, test.plane, test.flags)
		if p.torn != (test.want == "") || !p.torn && !bytes.Equal(p.data, []byte(test.want)) {
			t.Errorf("%+v: got %+v", test, p)
		}
	}
}
