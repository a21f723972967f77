package procfs

import (
	"bytes"
	"fmt"

	"github.com/jobmon/jobmon/internal/collect/kernelfile"
)

// CPUTicks is one CPU's line of /proc/stat.
type CPUTicks struct {
	Online bool
	// System includes interrupts, and Idle includes IOWait.
	User, System, Idle, IOWait, Steal uint64
}

// Total is all the time that has passed.
func (t CPUTicks) Total() uint64 { return t.User + t.System + t.Idle + t.Steal }

// Since returns the ticks spent since from, or none unless the CPU was online at both readings. The
// kernel may later move time from iowait to idle, so only their sum is reliable, and even that can
// decrease.
func (t CPUTicks) Since(from CPUTicks) CPUTicks {
	if !t.Online || !from.Online {
		return CPUTicks{}
	}
	idle := increase(from.Idle, t.Idle)
	return CPUTicks{
		Online: true, User: increase(from.User, t.User), System: increase(from.System, t.System),
		Idle: idle, IOWait: min(increase(from.IOWait, t.IOWait), idle), Steal: increase(from.Steal, t.Steal),
	}
}

// CPUTimes reads /proc/stat.
type CPUTimes struct {
	file   *kernelfile.File
	buffer kernelfile.Buffer
}

// OpenCPUTimes keeps /proc/stat open.
func (fs FS) OpenCPUTimes() (*CPUTimes, error) {
	file, err := kernelfile.OpenNonBlocking(fs.path("proc/stat"))
	return &CPUTimes{file: file}, err
}

// Read returns the CPUs indexed by id, in the memory of reuse. An offline CPU has no line.
func (c *CPUTimes) Read(reuse []CPUTicks) ([]CPUTicks, error) {
	text, err := c.buffer.Read(c.file)
	cpus := parseCPUTimes(text, reuse[:0])
	if err == nil && len(cpus) == 0 {
		err = kernelfile.Fixable("/proc/stat lists no CPU", "correct --sysroot")
	}
	return cpus, err
}

func parseCPUTimes(text []byte, cpus []CPUTicks) []CPUTicks {
	for line := range bytes.Lines(text) {
		name, rest := kernelfile.Field(line)
		number, isCPU := bytes.CutPrefix(name, []byte("cpu"))
		if !isCPU {
			break
		}
		id, ok := kernelfile.Uint(number)
		if !ok || id > 1<<16 {
			continue
		}
		for uint64(len(cpus)) <= id {
			cpus = append(cpus, CPUTicks{})
		}
		// Later columns are guest time, which user and nice hold already.
		var t [8]uint64 // user nice system idle iowait irq softirq steal
		kernelfile.Uints(rest, t[:])
		cpus[id] = CPUTicks{Online: true, User: t[0] + t[1], System: t[2] + t[5] + t[6], Idle: t[3] + t[4], IOWait: t[4], Steal: t[7]}
	}
	return cpus
}

// Close releases the file.
func (c *CPUTimes) Close() { c.file.Close() }

// Affinity returns the CPUs that this process may run on, and the file that says so.
func (fs FS) Affinity() (cpus []int, path string) {
	var buffer kernelfile.Buffer
	path = fs.path("proc/self/status")
	text, _ := buffer.ReadPath(path)
	list, _ := kernelfile.After(text, "Cpus_allowed_list:")
	return kernelfile.CPUList(list), path
}

// OnlineCPUs returns the number of the node's CPUs, or 0 if that is unknown.
func (fs FS) OnlineCPUs() int {
	var buffer kernelfile.Buffer
	text, _ := buffer.ReadPath(fs.path("sys/devices/system/cpu/online"))
	return len(kernelfile.CPUList(text))
}

// PhysicalCores counts the cores that cpus are threads of, or returns 0.
func (fs FS) PhysicalCores(cpus []int) int {
	var buffer kernelfile.Buffer
	counted := map[int]bool{}
	cores := 0
	for _, cpu := range cpus {
		if counted[cpu] {
			continue
		}
		text, err := buffer.ReadPath(fs.path(fmt.Sprintf("sys/devices/system/cpu/cpu%d/topology/thread_siblings_list", cpu)))
		if err != nil {
			return 0
		}
		for _, sibling := range kernelfile.CPUList(text) {
			counted[sibling] = true
		}
		cores++
	}
	return cores
}
