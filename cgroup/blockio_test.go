package cgroup

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/jobmon/jobmon/tests/rig"
)

// stackedDevices lays out /sys for a volume on the partition sda1, and another on a mirror of sdb and sdc.
func stackedDevices(t *testing.T, root string) {
	t.Helper()
	block := filepath.Join(root, "sys/devices/block")
	rig.WriteFiles(t, block, map[string]string{"sda/sda1/partition": "1\n"})
	link := func(target, name string) {
		rig.Must(t, os.MkdirAll(filepath.Dir(name), 0o755))
		rig.Must(t, os.Symlink(filepath.Join(block, target), name))
	}
	for name, id := range map[string]string{"sda": "8:0", "sda/sda1": "8:1", "sdb": "8:16", "sdc": "8:32", "md0": "9:0", "dm-0": "253:0", "dm-1": "253:1"} {
		rig.WriteFiles(t, block, map[string]string{name + "/dev": id + "\n"})
		link(name, filepath.Join(root, "sys/dev/block", id))
	}
	for lower, upper := range map[string]string{"sda/sda1": "dm-0", "sdb": "md0", "sdc": "md0", "md0": "dm-1"} {
		link(lower, filepath.Join(block, upper, "slaves", filepath.Base(lower)))
	}
}

func TestIOThroughStackedDevicesCountsOnce(t *testing.T) {
	for name, c := range map[string]struct {
		written map[string]int
		want    uint64
	}{
		"two disks":                            {map[string]int{"8:0": 16, "8:16": 4}, 20},
		"a volume":                             {map[string]int{"253:0": 16, "8:0": 16}, 16},
		"a volume, and another partition":      {map[string]int{"253:0": 16, "8:0": 20}, 20},
		"a mirror":                             {map[string]int{"9:0": 16, "8:16": 16, "8:32": 16}, 16},
		"a volume on a mirror":                 {map[string]int{"253:1": 16, "9:0": 16, "8:16": 16, "8:32": 16}, 16},
		"a kernel thread writes to the disk":   {map[string]int{"253:0": 16}, 16},
		"a loop device and the disk behind it": {map[string]int{"7:0": 16, "8:0": 16}, 16},
	} {
		v1, v2 := map[string]string{"cpuacct.usage": "1"}, map[string]string{"io.stat": "8:48 "} // a device with no counters, and no newline
		for id, n := range c.written {
			v1["blkio.throttle.io_service_bytes"] += fmt.Sprintf("%s Read %d\n%[1]s Write %[3]d\n%[1]s Total 99\n", id, 2*n, n)
			v1["blkio.throttle.io_serviced"] += fmt.Sprintf("%s Read %d\n%[1]s Write %[3]d\n", id, 4*n, 3*n)
			v2["io.stat"] += fmt.Sprintf("%s rbytes=%d wbytes=%d rios=%d wios=%d dbytes=0 dios=0\n", id, 2*n, n, 4*n, 3*n)
		}
		for mount, files := range map[string]map[string]string{"cgroup cgroup rw,blkio": v1, "cgroup2 cgroup2 rw": v2} {
			root := t.TempDir()
			stackedDevices(t, root)
			rig.WriteFiles(t, root, map[string]string{"proc/self/mountinfo": "1 1 0:1 / /cg rw - " + mount + "\n"})
			rig.WriteFiles(t, filepath.Join(root, "cg/slurm/uid_1/job_5"), files)
			g, err := Find(root, Job{ID: "5"})
			rig.Must(t, err)
			r := g.Open(IO)
			t.Cleanup(r.Close)
			if s := read(t, r); s.WriteBytes != is(c.want) || s.ReadBytes != is(2*c.want) || s.WriteOps != is(3*c.want) || s.ReadOps != is(4*c.want) {
				t.Errorf("%s, %s: wrote %v, read %v, in %v and %v; want %d", name, mount, s.WriteBytes, s.ReadBytes, s.WriteOps, s.ReadOps, c.want)
			}
		}
	}
}
