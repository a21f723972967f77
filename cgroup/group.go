// Package cgroup finds a batch job's cgroup and reads its counters, on v1, v2 and hybrid hosts. It
// returns the kernel's raw values. The caller takes baselines and computes rates.
//
// Each controller is looked up separately, because on v1 a process can be in the job's cgroup for some
// controllers and in the scheduler daemon's for others. A cgroup that is not a job's is never
// returned.
package cgroup

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
)

// Controller is one family of a cgroup's files.
type Controller int

// The controllers that a Group can have.
const (
	CPU      Controller = iota // CPU time: cpuacct on v1
	Quota                      // throttling: cpu on v1
	Cpuset                     // the CPUs that may be used
	Memory                     // use, limit and OOM kills
	IO                         // block I/O: blkio on v1
	Pressure                   // stall times: v2 only
	Procs                      // the member processes
	hugetlb                    // opened with Memory
	controllers
)

// ErrNotFound means that the job has no cgroup of its own that can be seen.
var ErrNotFound = errors.New("no job cgroup")

// Dir is where one controller's files are.
type Dir struct {
	Path string // empty if the job lacks the controller
	V2   bool
	// ID differs between a cgroup and a later one at the same path.
	ID uint64
}

// Group is a job's cgroup. Its zero value has no controller.
type Group struct {
	dirs [controllers]Dir
	// fromOutside is true if this process is not in the job. The cgroup may then be removed while it is being read.
	fromOutside bool
	sysroot     string
}

// Dir returns where c's files are.
func (g Group) Dir(c Controller) Dir { return g.dirs[c] }

// At returns the Group whose v2 files, or co-mounted v1 files, are in dir.
func At(dir string) (Group, error) {
	if _, err := os.ReadDir(dir); err != nil {
		return Group{}, fmt.Errorf("%w: %w", ErrNotFound, err)
	}
	var g Group
	g.addControllers(dir, !hasAnyFile(dir, "cpuacct.usage", "memory.usage_in_bytes"))
	if g == (Group{}) {
		return g, fmt.Errorf("%w: %s holds no cgroup files", ErrNotFound, dir)
	}
	return g, nil
}

// addControllers adds to g each controller that has files in dir, unless g has it already.
func (g *Group) addControllers(dir string, v2 bool) {
	var info syscall.Stat_t
	if syscall.Stat(dir, &info) != nil {
		return
	}
	for c := range controllers {
		if g.dirs[c].Path == "" && hasAnyFile(dir, c.markerFiles(v2)...) {
			g.dirs[c] = Dir{Path: dir, V2: v2, ID: info.Ino}
		}
	}
}

// markerFiles returns the files that show that a directory has the controller c. Any one is enough.
func (c Controller) markerFiles(v2 bool) []string {
	if v2 {
		return [controllers][]string{
			CPU:      {"cpu.stat"},
			Quota:    {"cpu.stat"},
			Cpuset:   {"cpuset.cpus.effective", "cpuset.cpus"},
			Memory:   {"memory.current"},
			IO:       {"io.stat"},
			Pressure: {"cpu.pressure", "memory.pressure", "io.pressure"},
			Procs:    {"cgroup.procs"},
			hugetlb:  {"hugetlb.2MB.current", "hugetlb.16MB.current", "hugetlb.1GB.current"},
		}[c]
	}
	return [controllers][]string{
		CPU:     {"cpuacct.usage"},
		Quota:   {"cpu.stat"},
		Cpuset:  {"cpuset.effective_cpus", "cpuset.cpus", "cpus"}, // the last with the noprefix option
		Memory:  {"memory.usage_in_bytes"},
		IO:      {"blkio.throttle.io_service_bytes_recursive", "blkio.throttle.io_service_bytes"},
		Procs:   {"cgroup.procs"},
		hugetlb: {"hugetlb.2MB.usage_in_bytes", "hugetlb.16MB.usage_in_bytes", "hugetlb.1GB.usage_in_bytes"},
	}[c]
}

func hasAnyFile(dir string, names ...string) bool {
	for _, name := range names {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			return true
		}
	}
	return false
}
