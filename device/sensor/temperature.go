package sensor

import (
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
)

// ThermalZones is where Linux lists its temperature sensors.
const ThermalZones = "/sys/class/thermal"

// Thermometer reads the processor's temperature.
type Thermometer struct {
	zones fs.FS
	files []string
}

// NewThermometer picks the processor's sensors out of zones, a folder like ThermalZones.
func NewThermometer(zones fs.FS) *Thermometer {
	t := &Thermometer{zones: zones}
	kinds, _ := fs.Glob(zones, "thermal_zone*/type") // The pattern is sound.
	for _, file := range kinds {
		kind, err := fs.ReadFile(zones, file)
		named := func(word string) bool { return strings.Contains(strings.ToLower(string(kind)), word) }
		if err == nil && slices.ContainsFunc([]string{"cpu", "soc", "pkg"}, named) {
			t.files = append(t.files, path.Join(path.Dir(file), "temp"))
		}
	}
	return t
}

// Celsius returns the hottest reading, and false if there is none.
func (t *Thermometer) Celsius() (hottest float64, ok bool) {
	for _, file := range t.files {
		text, _ := fs.ReadFile(t.zones, file) // A failure shows in the next line.
		if thousandths, err := strconv.ParseFloat(strings.TrimSpace(string(text)), 64); err == nil && (!ok || thousandths/1000 > hottest) {
			hottest, ok = thousandths/1000, true
		}
	}
	return hottest, ok
}
