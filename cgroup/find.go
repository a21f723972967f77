package cgroup

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/containerd/cgroups/v3"
)

// Own returns the cgroup of the job that this process runs in. It reads /proc
// and /sys under sysroot, which may be empty. jobID is only a hint, for PBS
// sites with a layout of their own. The error matches [ErrNotFound].
func Own(sysroot, jobID string) (Group, error) {
	v1Paths, v2Path, err := cgroups.ParseCgroupFileUnified(filepath.Join("/", sysroot, "proc/self/cgroup"))
	if err != nil {
		return Group{}, fmt.Errorf("%w: %w", ErrNotFound, err)
	}
	mounts, err := readMounts(sysroot)
	if err != nil {
		return Group{}, fmt.Errorf("%w: %w", ErrNotFound, err)
	}
	var g Group
	var named string
	for _, m := range mounts {
		level, ok := jobLevel(m.pathOf(v1Paths, v2Path), jobID)
		if !ok {
			continue
		}
		named = level
		if dir, shown := m.dirOf(level); shown {
			g.addControllers(dir, m.v2)
		}
	}
	switch {
	case g != Group{}:
		g.sysroot = sysroot
		return g, nil
	case named != "":
		return g, fmt.Errorf("%w: %s is not mounted here, as in some containers", ErrNotFound, named)
	}
	return g, fmt.Errorf("%w: this process is in %q, which is not a batch job's",
		ErrNotFound, cmp.Or(v1Paths["cpuacct"], v1Paths["memory"], v2Path))
}

// pathOf returns this process's cgroup in the hierarchy m, as /proc/PID/cgroup gives it.
func (m mount) pathOf(v1Paths map[string]string, v2Path string) string {
	if m.v2 {
		return v2Path
	}
	for _, option := range m.options {
		if path, ok := v1Paths[option]; ok {
			return path
		}
	}
	return ""
}
