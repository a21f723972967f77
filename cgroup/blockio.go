package cgroup

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jobmon/jobmon/internal/collect/kernelfile"
)

// The counters that the kernel keeps for each block device.
const (
	readBytes = iota
	writeBytes
	readOps
	writeOps
	ioCounters
)

// blockDevices adds up a cgroup's I/O over its devices, so that each request counts once.
//
// A request to an LVM volume or an md array is counted on that device, and again on each disk
// below it. So a device adds only what it has beyond the devices directly above it. That
// keeps I/O that went straight to another partition of the same disk.
type blockDevices struct {
	sysroot string
	byID    map[string]*blockDevice // by "MAJOR:MINOR"
	all     []*blockDevice
}

type blockDevice struct {
	counts [ioCounters]uint64
	above  []*blockDevice
	isLoop bool // its I/O goes to a file, and is counted wherever that file is
}

// get returns a device, and finds those below it the first time.
func (d *blockDevices) get(id []byte) *blockDevice {
	if device := d.byID[string(id)]; device != nil {
		return device
	}
	device := &blockDevice{isLoop: bytes.HasPrefix(id, []byte("7:"))}
	d.byID[string(id)], d.all = device, append(d.all, device)
	for _, lower := range d.disksBelow(string(id)) {
		if lower := d.get([]byte(lower)); !slices.Contains(lower.above, device) {
			lower.above = append(lower.above, device)
		}
	}
	return device
}

// disksBelow returns the devices that id is made of. A partition's I/O is counted on its disk.
func (d *blockDevices) disksBelow(id string) (ids []string) {
	slaves := filepath.Join("/", d.sysroot, "sys/dev/block", id, "slaves")
	entries, _ := os.ReadDir(slaves) // without /sys, every device counts as a disk
	for _, entry := range entries {
		dir := filepath.Join(slaves, entry.Name())
		if hasAnyFile(dir, "partition") {
			dir += "/.." // not Join, which would remove the link's name instead of following it
		}
		if text, err := os.ReadFile(dir + "/dev"); err == nil {
			ids = append(ids, strings.TrimSpace(string(text)))
		}
	}
	return ids
}

func (d *blockDevices) total(counter int) Value {
	sum := Value{OK: true}
	for _, device := range d.all {
		own := Value{N: device.counts[counter]}
		for _, above := range device.above {
			own = own.minus(Value{N: above.counts[counter]})
		}
		if !device.isLoop {
			sum.N += own.N
		}
	}
	return sum
}

// parseV2 reads lines such as "8:0 rbytes=4096 wbytes=0 rios=1 wios=0". An empty file means no I/O yet.
func (d *blockDevices) parseV2(text []byte, s *Stats) {
	for line := range bytes.Lines(text) {
		ids, _, found := bytes.Cut(line, []byte(" rbytes="))
		if !found {
			continue
		}
		// Some kernels omit the newline after a device that has no counters.
		device := d.get(ids[bytes.LastIndexByte(ids, ' ')+1:])
		for counter, name := range [ioCounters]string{"rbytes", "wbytes", "rios", "wios"} {
			device.counts[counter], _ = kernelfile.NamedValue(line, name)
		}
	}
	s.ReadBytes, s.WriteBytes, s.ReadOps, s.WriteOps = d.total(readBytes), d.total(writeBytes), d.total(readOps), d.total(writeOps)
}

// parseV1 reads lines such as "8:0 Read 4096" into two of the counters, and returns their totals.
func (d *blockDevices) parseV1(text []byte, read, write int) (_, _ Value) {
	for line := range bytes.Lines(text) {
		id, rest := kernelfile.Field(line)
		switch kind, count := kernelfile.Field(rest); string(kind) {
		case "Read":
			d.get(id).counts[read] = number(count).N
		case "Write":
			d.get(id).counts[write] = number(count).N
		}
	}
	return d.total(read), d.total(write)
}
