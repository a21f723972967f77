package sysfs

import (
	"os"
	"slices"
	"strings"

	"github.com/jobmon/jobmon/internal/collect/kernelfile"
)

// UnmeasuredFileSystems returns an error that names the node's network file systems whose traffic no
// source counts, or nil. Their clients publish no counters, or give them only to root.
func (fs FS) UnmeasuredFileSystems() error {
	names := map[string]string{
		"gpfs": "GPFS", "beegfs": "BeeGFS", "ceph": "CephFS", "fuse.ceph-fuse": "CephFS", "wekafs": "WEKA", "panfs": "PanFS",
		"dvs": "Cray DVS", "fuse.daos": "DAOS", "fuse.glusterfs": "GlusterFS", "pvfs2": "OrangeFS", "cifs": "SMB", "smb3": "SMB",
	}
	var found []string
	mounts, _ := os.ReadFile(fs.path("proc/self/mountinfo")) // without it, none is known
	for line := range strings.Lines(string(mounts)) {
		_, right, _ := strings.Cut(line, " - ")
		if kind, _, _ := strings.Cut(right, " "); names[kind] != "" && !slices.Contains(found, names[kind]) {
			found = append(found, names[kind])
		}
	}
	return unmeasured(found, "use the job's io_read_syscall_bytes and io_write_syscall_bytes, which include it")
}

// UnmeasuredFabrics is the same for the node's interconnects.
func (fs FS) UnmeasuredFabrics() error {
	var found []string
	for _, fabric := range [][2]string{{"Cray Aries", "sys/class/gni"}, {"BXI", "sys/class/bxi"}, {"Tofu", "proc/tofu"}} {
		if entries(fs.path(fabric[1]), "") != nil {
			found = append(found, fabric[0])
		}
	}
	return unmeasured(found, "use the fabric's own tools")
}

func unmeasured(names []string, instead string) error {
	if names == nil {
		return nil
	}
	return kernelfile.Fixable("jobmon cannot measure the node's traffic over "+strings.Join(names, ", "), instead)
}
