//go:build rig

package rig

import "testing"

func TestTheCameraPackageReadsVivid(t *testing.T) {
	b := newBox(t)
	// 386 has the 32-bit structs, as armv7 does.
	for _, arch := range []string{"amd64", "386"} {
		run(t, `GOARCH=$2 go -C "$1" test -tags nodynamic,rig -c -o "$3/camera.test" ./device/camera`, checkout, arch, b.home)
		b.put(b.home + "/camera.test")
		expect(t, b.run("GLIMPSE_VIVID=1 ./camera.test -test.run Vivid -test.v -test.timeout 3m"), "PASS: TestVividGives", "PASS: TestVividIs")
	}
}
