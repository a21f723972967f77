package sysfs

import "path/filepath"

// A RawCounter is a file as the kernel gives it, and the number that jobmon takes from it.
type RawCounter struct {
	Key, File, Text string
	Value           *uint64
}

// RawCrayEnergy reads the files behind a Cray node's energy, in joules.
func (fs FS) RawCrayEnergy() (all []RawCounter) {
	for _, path := range fs.crayFiles() {
		name := filepath.Base(path)
		key, known := map[string]string{"energy": "node_energy_joules", "cpu_energy": "cpu_energy_joules", "memory_energy": "dram_energy_joules"}[name]
		if !known {
			key = "node_accel_energy_joules"
		}
		all = append(all, rawCounter(key, name, path))
	}
	return all
}

// RawSlingshot reads the files behind the node's Slingshot traffic, in bytes.
func (fs FS) RawSlingshot() (all []RawCounter) {
	for _, p := range fs.slingshotPorts() {
		for i, file := range slingshotCounters().files {
			all = append(all, rawCounter([]string{"ib_recv_bytes_total", "ib_sent_bytes_total"}[i], p.name+" "+file, p.dir+"/"+file))
		}
	}
	return all
}

func rawCounter(key, name, path string) RawCounter {
	var r reader
	raw := RawCounter{Key: key, File: name, Text: r.text(path)}
	if n, ok := parseCounter([]byte(raw.Text)); ok {
		raw.Value = &n
	}
	return raw
}
