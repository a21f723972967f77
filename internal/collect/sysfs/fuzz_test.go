package sysfs

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/jobmon/jobmon/tests/rig"
)

// Each reader is given any text in its files. Text that does not change adds
// nothing, and whatever comes of it can be logged. Package sampler tests the values.
func FuzzReaders(f *testing.F) {
	for _, seed := range []string{
		"", "4: ACTIVE\n", "100 Gb/sec (4X EDR)\n", "NaN Gb/sec", "N/A (no PMA)\n", "4294967295\n", "18446744073709551615", "-5",
		"read_bytes 25 samples [bytes] 1 4096 8200 99\nwrite_bytes 1\n",
	} {
		f.Add(seed)
	}
	fs := FS(f.TempDir())
	f.Fuzz(func(t *testing.T, text string) {
		const port, zone, chip = "sys/class/infiniband/a/ports/1/", "sys/class/powercap/intel-rapl:0/", "sys/class/hwmon/hwmon0/"
		rig.WriteFiles(t, string(fs), map[string]string{
			port + "state": text, port + "rate": text, port + "link_layer": text,
			port + "counters/port_rcv_data": text, port + "counters/port_xmit_data": text, port + "counters/symbol_error": text,
			zone + "name": "package-0", zone + "energy_uj": text, zone + "max_energy_range_uj": text,
			chip + "name": "coretemp", chip + "temp1_label": text, chip + "temp1_input": text, lustreDir + "/a/stats": text,
		})
		fabric, err := fs.OpenFabric()
		rig.Must(t, err)
		thermometer, err := fs.OpenThermometer()
		rig.Must(t, err)
		energy, err := fs.OpenEnergy()
		rig.Must(t, err)
		defer energy.Close()
		lustre := fs.OpenLustre()
		defer lustre.Close()
		for range 2 {
			ports, _ := fabric.Read(time.Now(), true)
			used, _ := energy.Read(time.Now(), true)
			moved, _ := lustre.Read(time.Now(), true)
			degrees, _ := thermometer.Read(time.Now(), true)
			_, err := json.Marshal(ports)
			if err != nil || ports.RecvBytes != nil && *ports.RecvBytes > 0 || *used.CPU > 0 || moved.ReadBytes > 0 || degrees > 200 {
				t.Fatalf("got %+v, %+v, %+v, %v degrees, %v", ports, used, moved, degrees, err)
			}
		}
	})
}
