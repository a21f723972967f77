//go:build cgo

package nvml

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/NVIDIA/go-nvml/pkg/nvml"

	"github.com/jobmon/jobmon/internal/collect/gpumask"
	"github.com/jobmon/jobmon/schema"
)

// A site's probe is outside the job's device cgroup, and NVML would let it open every card. An open
// card cannot be reset or put in MIG mode for another job, and one that hangs would stop our readings.
// So that probe lists the cards from /proc, and opens only the job's.

const driverDir = "proc/driver/nvidia"

// listUnopened returns the node's cards in PCI order, which is NVML's. It returns nil if /proc does not tell.
func listUnopened(sysroot string) (cards []*device) {
	dir := filepath.Join("/", sysroot, driverDir)
	entries, _ := os.ReadDir(dir + "/gpus") // sorted by name, which is the PCI address
	for _, entry := range entries {
		text, _ := os.ReadFile(filepath.Join(dir, "gpus", entry.Name(), "information"))
		field := map[string]string{}
		for line := range strings.Lines(string(text)) {
			name, value, _ := strings.Cut(line, ":")
			field[name] = strings.TrimSpace(value)
		}
		minor, uuid := field["Device Minor"], field["GPU UUID"]
		if minor == "" {
			return nil
		}
		if field["GPU Excluded"] == "Yes" {
			continue
		}
		if strings.Contains(uuid, "?") { // the driver has not started the card yet
			uuid = ""
		}
		instances, _ := os.ReadDir(dir + "/capabilities/gpu" + minor + "/mig") // most cards have none
		cards = append(cards, &device{
			Unit:     gpumask.Unit{UUID: uuid, CardUUID: uuid, Card: len(cards), Bus: entry.Name(), File: "/dev/nvidia" + minor},
			identity: schema.GPUIdentity{Index: len(cards), Name: schema.Unknown},
			unopened: true, hasInstances: len(instances) > 0,
		})
	}
	return cards
}

// openWhere opens the unopened cards that are wanted. A card in MIG mode gives way to its instances.
func (r *Reader) openWhere(wanted func(*device) bool) {
	for i := 0; i < len(r.devices); i++ {
		if d := r.devices[i]; d.unopened && wanted(d) {
			d.driver, d.unopened = r.driver, false
			opened := d.open(r.handleAt(d.Bus))
			r.devices = slices.Replace(r.devices, i, i+1, opened...)
			i += len(opened) - 1
		}
	}
}

// handleAt opens one card. If that fails with none attached, it lets the driver attach them all.
func (d *driver) handleAt(bus string) (nvml.Device, nvml.Return) {
	handle, answer := nvml.DeviceGetHandleByPciBusId(bus)
	if d.detached && answer != nvml.SUCCESS && answer != nvml.ERROR_GPU_IS_LOST {
		d.detached = false
		if nvml.Shutdown() == nvml.SUCCESS && nvml.Init() == nvml.SUCCESS {
			return nvml.DeviceGetHandleByPciBusId(bus)
		}
	}
	d.detached = d.detached && answer != nvml.SUCCESS // a restart would now invalidate this handle
	return handle, answer
}
