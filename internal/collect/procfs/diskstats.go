package procfs

import (
	"bytes"
	"os"
	"slices"
	"strings"

	"github.com/jobmon/jobmon/internal/collect/kernelfile"
)

// sectorBytes is the unit of /proc/diskstats, whatever a disk's own sectors are.
const sectorBytes = 512

// Disks reads /proc/diskstats.
type Disks struct {
	fs      FS
	file    *kernelfile.File
	buffer  kernelfile.Buffer
	devices map[string]*device
	total   kernelfile.Transfer
}

type device struct {
	counts bool
	last   kernelfile.Transfer
}

// OpenDisks keeps /proc/diskstats open.
func (fs FS) OpenDisks() (*Disks, error) {
	file, err := kernelfile.OpenNonBlocking(fs.path("proc/diskstats"))
	return &Disks{fs: fs, file: file, devices: map[string]*device{}}, err
}

// Read returns the bytes since the first reading, and the number of disks. Each
// byte counts once, at the disk itself.
func (d *Disks) Read() (total kernelfile.Transfer, disks int, err error) {
	text, err := d.buffer.ReadLines(d.file)
	var names []string
	for line := range bytes.Lines(text) {
		name, rest := deviceOf(line)
		dev := d.devices[string(name)]
		if dev != nil && !dev.counts {
			continue
		}
		var column [7]uint64
		if kernelfile.Uints(rest, column[:]) < len(column) {
			continue
		}
		now := kernelfile.Transfer{ReadBytes: column[2] * sectorBytes, WriteBytes: column[6] * sectorBytes}
		if dev == nil {
			if names == nil {
				names = deviceNames(text)
			}
			dev = &device{counts: d.isDisk(string(name), names), last: now}
			d.devices[string(name)] = dev
		}
		if dev.counts {
			d.total.Advance(dev.last, now)
			dev.last, disks = now, disks+1
		}
	}
	return d.total, disks, err
}

// Close releases the file.
func (d *Disks) Close() { d.file.Close() }

func deviceOf(line []byte) (name, rest []byte) {
	_, rest = kernelfile.Field(line)
	_, rest = kernelfile.Field(rest)
	return kernelfile.Field(rest)
}

// deviceNames returns them in order.
func deviceNames(text []byte) (names []string) {
	for line := range bytes.Lines(text) {
		name, _ := deviceOf(line)
		names = append(names, string(name))
	}
	slices.Sort(names)
	return names
}

// isDisk is false for a device that passes its I/O on to another device, or that has no storage behind it.
func (d *Disks) isDisk(name string, all []string) bool {
	for _, prefix := range []string{"dm-", "md", "loop", "ram", "zram", "zd", "bcache", "drbd", "nbd", "rbd"} {
		if strings.HasPrefix(name, prefix) {
			return false
		}
	}
	if isPartition(name, all) || hasNVMePaths(name, all) {
		return false
	}
	place, _ := os.Readlink(d.fs.path("sys/block/" + name)) // without /sys the name must do
	return !strings.Contains(place, "/virtual/block/")
}

// isPartition recognises sda1 if sda is listed, and nvme0n1p1 if nvme0n1 is.
func isPartition(name string, all []string) bool {
	const digits = "0123456789"
	disk := strings.TrimRight(name, digits)
	if disk == name {
		return false
	}
	if numbered, ok := strings.CutSuffix(disk, "p"); ok && strings.TrimRight(numbered, digits) != numbered {
		disk = numbered
	}
	_, listed := slices.BinarySearch(all, disk)
	return listed
}

// hasNVMePaths reports whether name, such as nvme0n1, is a multipath device with paths such as
// nvme0c0n1. The paths always count their bytes. The multipath device does so only on newer kernels.
func hasNVMePaths(name string, all []string) bool {
	namespace := strings.LastIndexByte(name, 'n')
	return strings.HasPrefix(name, "nvme") && slices.ContainsFunc(all, func(other string) bool {
		return strings.HasPrefix(other, name[:namespace]+"c") && strings.HasSuffix(other, name[namespace:])
	})
}
