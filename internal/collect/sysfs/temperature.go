package sysfs

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/jobmon/jobmon/internal/collect/kernelfile"
)

// maxMillidegrees is far above what a CPU survives. A higher reading comes from a faulty sensor.
const maxMillidegrees = 200_000

// Thermometer reads the CPU packages' sensors.
type Thermometer struct {
	reader
	fs      FS
	sensors []string
}

// OpenThermometer finds the sensors in hwmon, or else among the thermal zones.
func (fs FS) OpenThermometer() (*Thermometer, error) {
	t := &Thermometer{fs: fs}
	for _, chip := range entries(fs.path("sys/class/hwmon"), "hwmon") {
		switch t.text(chip, "name") {
		case "coretemp":
			t.choose(chip, "Package id", "Physical id", "")
		case "k10temp", "zenpower":
			t.choose(chip, "Tdie", "Tctl", "") // on some parts Tctl has an offset
		case "cpu_thermal":
			t.choose(chip, "")
		}
	}
	if t.sensors == nil {
		for _, zone := range entries(fs.path("sys/class/thermal"), "thermal_zone") {
			if kind := t.text(zone, "type"); kind == "x86_pkg_temp" || strings.HasPrefix(kind, "cpu") {
				t.sensors = append(t.sensors, filepath.Join(zone, "temp"))
			}
		}
	}
	if t.sensors == nil {
		return nil, kernelfile.Absent("/sys/class/hwmon has no CPU sensor", "on a physical x86 node, load the module coretemp or k10temp")
	}
	return t, nil
}

// choose adds a chip's sensors whose label begins with one of labels. It uses the first of labels that
// matches any sensor.
func (t *Thermometer) choose(chip string, labels ...string) {
	files := entries(chip, "temp")
	for _, label := range labels {
		found := slices.DeleteFunc(slices.Clone(files), func(path string) bool {
			sensor, isInput := strings.CutSuffix(path, "_input")
			return !isInput || !strings.HasPrefix(t.text(sensor+"_label"), label)
		})
		if len(found) > 0 {
			t.sensors = append(t.sensors, found...)
			return
		}
	}
}

// Read returns the hottest package's temperature, in degrees C.
func (t *Thermometer) Read(time.Time, bool) (float64, error) {
	var hottest uint64
	for _, path := range t.sensors {
		if n, ok := t.number(path); ok && n <= maxMillidegrees {
			hottest = max(hottest, n)
		}
	}
	if hottest == 0 {
		return 0, kernelfile.Fixable(t.sensors[0]+" gives no temperature", "check its driver")
	}
	return float64(hottest) / 1000, nil
}

// Path returns the first sensor's directory, as the node itself names it.
func (t *Thermometer) Path() string {
	return filepath.Join("/", strings.TrimPrefix(filepath.Dir(t.sensors[0]), t.fs.path("")))
}

// Close has nothing to release.
func (t *Thermometer) Close() {}
