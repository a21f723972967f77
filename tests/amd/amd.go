// Package amd makes the files that the amdgpu driver has in /sys and /dev, for use with --sysroot. They follow
// the kernel's documents and structures, and no real card.
package amd

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// A Card is a PCI device and its readings.
type Card struct {
	Model, GfxVersion uint64
	// Revision is N in revision 1.N of gpu_metrics. With 0 the file is missing.
	Revision int

	Busy, MemBusy, ClockMHz, TempC, MemTempC uint64
	Watts, LimitWatts, Joules                uint64
	MemUsed, MemTotal                        uint64
	ThrottleBits                             uint64
	Cycles, PowerCycles, HeatCycles          uint64
	Uncorrected, Replays                     uint64

	// Partitions has the busy share of each of 2, 4 or 8 partitions. Each has a process with MemUsed allocated.
	Partitions []uint64
	// Hidden is true if a device cgroup hides the card.
	Hidden bool
	// Files replaces files in the card's directory. An empty one is left out.
	Files map[string]string
}

// MI300X is a card at work.
func MI300X() Card {
	return Card{
		Model: 0x74a1, GfxVersion: 90402, Revision: 7, Busy: 92, MemBusy: 41, ClockMHz: 2100, TempC: 71, MemTempC: 58,
		Watts: 640, LimitWatts: 750, Joules: 9_000_000, MemUsed: 150 << 30, MemTotal: 192 << 30, Cycles: 1000, Replays: 3,
	}
}

// MI250X is the two dies of a module at work. Only the first has power and energy.
func MI250X() []Card {
	first := MI300X()
	first.Model, first.GfxVersion, first.Revision, first.ClockMHz = 0x7408, 90010, 3, 1700
	first.Watts, first.LimitWatts, first.MemUsed, first.MemTotal = 480, 560, 40<<30, 64<<30
	second := first
	second.Watts, second.LimitWatts, second.Joules = 0, 0, 0
	return []Card{first, second}
}

// UUID is that of the nth card.
func UUID(n int) string { return fmt.Sprintf("GPU-%016x", uniqueID(n)) }

func uniqueID(n int) uint64 { return uint64(n)<<56 | 0xc4d2a9e17b03f6 }

// Dir is the directory of the nth card's sensors.
func Dir(n int) string { return "sys/devices/pci0000:00/" + bus(n) }

func bus(n int) string { return fmt.Sprintf("0000:%02x:00.0", 0xc1+n) }

func (c Card) chiplets() int { return 8 / max(len(c.Partitions), 1) }

// Show writes a node with one CPU and cards under root. It can be called again with other readings.
func Show(root string, cards ...Card) (err error) {
	write := func(name, text string) {
		path := filepath.Join(root, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path+".next", []byte(text), 0o666), os.Rename(path+".next", path))
	}
	const nodes = "sys/class/kfd/kfd/topology/nodes/"
	write(nodes+"0/properties", "cpu_cores_count 64\nsimd_count 0\n")
	write("dev/null", "")
	node := 0
	for n, c := range cards {
		for name, text := range c.files(n) {
			if text != "" {
				write(Dir(n)+"/"+name, text)
			}
		}
		for partition := range max(len(c.Partitions), 1) {
			node++
			render, device := fmt.Sprint("renderD", 127+node), Dir(n)
			if partition > 0 {
				device = fmt.Sprint("sys/devices/platform/amdgpu_xcp_", node)
			}
			link := filepath.Join(root, "sys/class/drm", render, "device")
			err = errors.Join(err, os.MkdirAll(filepath.Dir(link), 0o755), os.MkdirAll(filepath.Join(root, device), 0o755))
			_ = os.Symlink("../../../../"+device, link) // it may be there already
			dir := fmt.Sprint(nodes, node)
			write(dir+"/mem_banks/0/properties", fmt.Sprintf("heap_type 1\nsize_in_bytes %d\n", c.MemTotal/uint64(max(len(c.Partitions), 1))))
			if c.Hidden {
				continue // the real files are there, and give EPERM
			}
			write("dev/dri/"+render, "")
			write(dir+"/gpu_id", fmt.Sprintln(50000+node))
			write(fmt.Sprintf("sys/class/kfd/kfd/proc/%d/vram_%d", 7000+node, 50000+node), fmt.Sprintln(c.MemUsed))
			write(dir+"/properties", fmt.Sprintf("cpu_cores_count 0\nsimd_count 440\ngfx_target_version %d\nvendor_id 4098\ndevice_id %d\n"+
				"location_id %d\ndomain 0\ndrm_render_minor %d\nunique_id %d\nnum_xcc %d\n",
				c.GfxVersion, c.Model, (0xc1+n)<<8|partition, 127+node, uniqueID(n), c.chiplets()))
		}
	}
	return err
}

func (c Card) files(n int) map[string]string {
	number := func(n uint64) string { return fmt.Sprintln(n) }
	hwmon := fmt.Sprintf("hwmon/hwmon%d/", n+2)
	files := map[string]string{
		"device": fmt.Sprintf("%#x\n", c.Model), "unique_id": fmt.Sprintf("%016x\n", uniqueID(n)),
		"gpu_busy_percent": number(c.Busy), "mem_busy_percent": number(c.MemBusy),
		"mem_info_vram_used": number(c.MemUsed), "mem_info_vram_total": number(c.MemTotal), "pcie_replay_count": number(c.Replays),
		"power/control": "on\n", "power/runtime_status": "active\n",
		hwmon + "freq1_input": number(c.ClockMHz * 1e6), hwmon + "temp2_input": number(c.TempC * 1e3), hwmon + "temp3_input": number(c.MemTempC * 1e3),
		hwmon + "power1_input": number(c.Watts * 1e6), hwmon + "power1_cap": number(c.LimitWatts * 1e6),
		"ras/umc_err_count": fmt.Sprintf("ue: %d\nce: 17\nde: 0\n", c.Uncorrected), "ras/gfx_err_count": "ue: 0\nce: 0\n",
		"ras/sdma_err_count": "ue: 0\nce: 0\n", "ras/xgmi_wafl_err_count": "ue: 0\nce: 2\n",
		"ras/gpu_vram_bad_pages":    "0x00001a2b : 0x00001000 : R\n",
		"current_compute_partition": map[int]string{0: "SPX\n", 2: "DPX\n", 4: "QPX\n", 8: "CPX\n"}[len(c.Partitions)],
	}
	if c.Revision > 0 {
		files["gpu_metrics"] = string(c.Table())
	}
	for name, text := range c.Files {
		files[strings.Replace(name, "hwmon/", hwmon, 1)] = text
	}
	return files
}
