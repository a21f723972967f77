package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/containerd/cgroups/v3"

	"github.com/jobmon/jobmon/internal/collect/kernelfile"
)

// linkCgroup makes dir stand for a job's cgroup, with links to the files of this
// process's own. Only its list of processes is not the kernel's.
func linkCgroup(dir string) error {
	const top = "/sys/fs/cgroup"
	v1, v2, err := cgroups.ParseCgroupFileUnified("/proc/self/cgroup")
	if err := errors.Join(err, os.Mkdir(dir, 0o700)); err != nil {
		return err
	}
	sources := map[string]string{"": filepath.Join(top, v2)} // by the prefix of the files' names
	if cgroups.Mode() != cgroups.Unified {
		sources = map[string]string{}
		for _, controller := range []string{"cpu", "cpuacct", "cpuset", "memory", "blkio"} {
			sources[controller+"."] = filepath.Join(top, controller, v1[controller])
		}
	}
	for prefix, source := range sources {
		entries, err := os.ReadDir(source)
		if err != nil {
			return fmt.Errorf("this process's own cgroup cannot be read: %w", err)
		}
		for _, entry := range entries {
			if name := entry.Name(); !entry.IsDir() && strings.HasPrefix(name, prefix) && !strings.HasPrefix(name, "cgroup.") {
				if err := os.Symlink(filepath.Join(source, name), filepath.Join(dir, name)); err != nil {
					return err
				}
			}
		}
	}
	return os.WriteFile(filepath.Join(dir, "cgroup.procs"), nil, 0o600)
}

// statusMiB returns a field of /proc/PID/status, such as "VmHWM:", or 0 if the process has ended.
func statusMiB(pid int, key string) float64 {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	kib, _ := kernelfile.Keyed(text, key)
	return float64(kib) / 1024
}

// loggerOf finds the child of a "jobmon run" that is its logger.
func loggerOf(wrapper int) (int, error) {
	entries, err := os.ReadDir("/proc")
	for _, entry := range entries {
		status, _ := os.ReadFile("/proc/" + entry.Name() + "/status") // most entries are no process of ours
		if parent, _ := kernelfile.Keyed(status, "PPid:"); parent == uint64(wrapper) {
			if command, _ := os.ReadFile("/proc/" + entry.Name() + "/cmdline"); strings.Contains(string(command), "\x00node\x00") {
				return strconv.Atoi(entry.Name())
			}
		}
	}
	return 0, errors.Join(errors.New("jobmon run has no logger"), err)
}
