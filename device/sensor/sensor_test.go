package sensor

import (
	"strings"
	"testing"
	"testing/fstest"

	"periph.io/x/conn/v3/i2c/i2ctest"
)

func TestLuxFollowsTheDataSheetsExample(t *testing.T) {
	bus := &i2ctest.Playback{DontPanic: true, Ops: []i2ctest.IO{
		{Addr: 0x23, W: []byte{0x01}},
		{Addr: 0x23, W: []byte{0x10}},
		{Addr: 0x23, R: []byte{0b1000_0011, 0b1001_0000}},
	}}
	if lux, err := Lux(bus, 0x23); err != nil || int(lux+0.5) != 28067 || bus.Close() != nil {
		t.Errorf("got %v lx, %v", lux, err)
	}
	if _, err := Lux(bus, 0x5c); err == nil || !strings.Contains(err.Error(), "0x5c") {
		t.Errorf("a silent bus: got %v", err)
	}
}

func TestDuskIgnoresShadowsAndItsOwnLamp(t *testing.T) {
	d := Dusk{OnBelow: 10, OffAbove: 50}
	var got strings.Builder
	for _, lux := range []float64{100, 5, 5, 100, 20, 20, 20, 5, 5, 5, 40, 40, 40, 900, 40, 60, 60, 60, 20} {
		got.WriteString(map[bool]string{true: "#", false: "."}[d.Dark(lux)])
	}
	if want := ".........########.."; got.String() != want {
		t.Errorf("got %s, want %s", &got, want)
	}
}

func TestThermometerReadsOnlyTheProcessor(t *testing.T) {
	zones := fstest.MapFS{}
	if _, ok := NewThermometer(zones).Celsius(); ok {
		t.Error("a reading without a sensor")
	}
	for zone, values := range map[string][2]string{"0": {"iwlwifi_1", "99000"}, "1": {"cpu-thermal", "61500"}, "2": {"x86_pkg_temp", "48000"}, "3": {"soc-thermal", ""}} {
		zones["thermal_zone"+zone+"/type"] = &fstest.MapFile{Data: []byte(values[0] + "\n")}
		zones["thermal_zone"+zone+"/temp"] = &fstest.MapFile{Data: []byte(values[1] + "\n")}
	}
	if got, ok := NewThermometer(zones).Celsius(); !ok || got != 61.5 {
		t.Errorf("got %v, %v", got, ok)
	}
}
