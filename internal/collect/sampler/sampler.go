// Package sampler turns the kernel's counters into samples. It chooses the source of each value, takes
// baselines, handles resets and computes rates. It also reports what it could not measure, and why.
// The caller decides when to sample, and writes the log.
package sampler

import (
	"os"
	"slices"
	"time"

	"github.com/jobmon/jobmon/cgroup"
	"github.com/jobmon/jobmon/internal/collect/procfs"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
	"github.com/jobmon/jobmon/internal/collect/sysfs"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

// DisableCgroup is the name that leaves the job's cgroup out altogether, so
// that its processes are measured instead.
const DisableCgroup = "cgroup"

// Names lists what Config.Disabled can hold.
func Names() []string {
	return []string{
		DisableCgroup, schema.SourceCPU, schema.SourceCpuset, schema.SourceCores, schema.SourceMemory,
		schema.SourceBlockIO, schema.SourcePressure, schema.SourceProcesses, schema.SourceNetwork,
		schema.SourceNodeCPU, schema.SourceNodeMemory, schema.SourceNodeDisk, schema.SourceDiskSpace,
		schema.SourceInfiniBand, schema.SourceLustre, schema.SourceNFS, schema.SourceEnergy, schema.SourceTemperature,
		schema.SourceProfile,
	}
}

// Config says what to measure.
type Config struct {
	Sysroot   string
	CgroupDir string // skips discovery
	Disabled  []string
	Job       cgroup.Job
	Scheduler scheduler.Traits
	// Outside is true if this process is not in the job. The job's cgroup may then not exist yet, and may
	// be removed and created again.
	Outside bool
	// Variable ("NAME=value") and Owner pick out the job's processes on a node
	// where it has neither a cgroup nor a process to Follow.
	Variable string
	Owner    int
}

// Root is a process whose descendants are the job's.
type Root struct {
	PID int `json:"pid"`
	// Counted is true for a job script, and false for jobmon's own wrapper.
	Counted bool `json:"counted,omitempty"`
	// Helpers are children of jobmon's own.
	Helpers []int `json:"helpers,omitempty"`
}

// A Sampler measures one job on this node. It is not safe for concurrent use.
type Sampler struct {
	config       Config
	began, taken time.Time
	now          time.Time // of the last reading
	sources      sourceStates
	timeouts

	group     jobGroup
	processes processes
	steps     stepMeter
	cpu       cpuMeter
	cores     coreMeter
	memory    memoryMeter
	totals    groupTotals
	network   networkMeter
	ticks     cpuTicks
	node      nodeMeter
	devices   deviceMeter
	space     spaceMeter
	profile   profileMeter
}

// New finds the sources and reads the baseline, so that nothing earlier is counted. It also returns
// the time of the baseline, by clock. Files that only root can read are opened here, and stay readable
// after root is given up.
func New(config Config, clock func() time.Time) (*Sampler, time.Time) {
	return newWithTimeouts(config, clock, defaultTimeouts())
}

func newWithTimeouts(config Config, clock func() time.Time, timeouts timeouts) (*Sampler, time.Time) {
	s := &Sampler{config: config, timeouts: timeouts}
	s.group.config = &s.config
	s.group.search()
	s.memory.hugePages, s.cpu.onlineCPUs = sysfs.FS(config.Sysroot).OpenHugePages(), s.fs().OnlineCPUs()
	s.processes.open(s.fs(), config)
	s.processes.tree.Exclude(os.Getpid())
	s.steps.open(s)
	s.began = clock()
	s.taken, s.processes.windowBegan = s.began, s.began
	s.read(s.began, true, true)
	s.cores.measure(s, 0)
	s.network.open(s)
	s.node.open(s)
	s.space.open(s)
	s.devices.open(s)
	return s, s.began
}

// Follow adds a process tree to the job, from now on.
func (s *Sampler) Follow(root Root) {
	if !s.group.listsProcesses() {
		s.processes.follow(s, root)
	}
}

// Peek reads the counters without ending the window, in case the cgroup or the
// processes that hold them are about to go.
func (s *Sampler) Peek(now time.Time, scan bool) { s.read(now, scan, false) }

// Sample ends the window at now. With exact, the sources that are read
// seldom are read even if it is not their turn, and slow ones are waited for.
// Identity and booking are left to the caller.
func (s *Sampler) Sample(now time.Time, exact bool) *schema.Sample {
	s.read(now, exact, false)
	s.ticks.current = false
	// Windows are whole milliseconds, so that their lengths add up exactly.
	elapsed := max(now.Sub(s.began).Round(time.Millisecond), s.taken.Sub(s.began)+time.Millisecond)
	dt := (elapsed - s.taken.Sub(s.began)).Seconds()
	s.taken = s.began.Add(elapsed)

	sample := &schema.Sample{
		Event: schema.EventSample, T: UnixSeconds(now), DtSec: metric.Round(dt, 3), ElapsedSec: new(metric.Round(elapsed.Seconds(), 3)),
		AllowedCPUs: s.AllowedCPUs(), NetIsNodeScoped: true,
		GPUUtilization: []float64{}, GPUMemoryUsed: []uint64{}, GPUTemperature: []float64{}, GPUPower: []float64{},
		GPUMemoryTotal: []uint64{}, GPUPowerAvailable: []bool{}, GPUIndices: []int{}, GPUIsNodeScoped: true,
	}
	s.cpu.fill(s, sample)
	sample.SystemPerCPUPct = s.cores.measure(s, dt)
	sample.TreePerCPUPct = sample.SystemPerCPUPct
	s.memory.fill(s, sample)
	s.totals.fill(sample)
	s.processes.fill(sample)
	s.network.fill(s, sample)
	s.node.fill(s, sample, exact)
	s.devices.fill(s, sample, exact)
	return sample
}

func (s *Sampler) read(now time.Time, exact, baseline bool) {
	s.now = now
	scan := exact || s.processes.due(now)
	if changed := s.group.read(scan); changed || !scan && s.processes.haveChanged(s) {
		scan = true
	}
	s.processes.scan(s, now, scan, exact, baseline)
	s.cpu.observe(s, baseline)
	s.processes.creditEnded(s)
	s.steps.read(s, exact)
	s.memory.observe(s, baseline)
	s.totals.observe(s, baseline)
	if scan {
		s.cores.findAllowed(s)
	}
}

// AllowedCPUs returns the CPUs that the job may use. The slice is never changed.
func (s *Sampler) AllowedCPUs() []int { return s.cores.allowed }

// MemoryLimit returns the limit of the job's cgroup, or nil.
func (s *Sampler) MemoryLimit() *uint64 { return optional(s.group.limits.MemoryBytes) }

// CgroupVersion returns "cgroup-v1", "cgroup-v2" or "none".
func (s *Sampler) CgroupVersion() string { return s.group.version() }

// InCgroup reports whether the job's cgroup was there at the last reading.
func (s *Sampler) InCgroup() bool { return s.group.reader != nil }

// WhyNoCgroup says why the job's cgroup was not found.
func (s *Sampler) WhyNoCgroup() string { return s.group.whyNo("files") }

// Members lists the job's processes as of the last scan.
func (s *Sampler) Members() []procfs.Member { return s.processes.scanner.Members() }

// Changes returns the sources whose state has changed since the last call.
func (s *Sampler) Changes() []schema.Source { return s.sources.take() }

// Close releases the files that are kept open.
func (s *Sampler) Close() {
	s.group.close()
	s.processes.scanner.Close()
	s.processes.tree.Close()
	s.memory.hugePages.Close()
	s.ticks.close()
	s.node.close()
	s.devices.close()
	s.network.close()
	s.profile.close()
}

func (s *Sampler) fs() procfs.FS { return procfs.FS(s.config.Sysroot) }

// enabled reports whether a source is enabled, and records its status if it is not.
func (s *Sampler) enabled(name string) bool {
	if !s.config.disables(name) {
		return true
	}
	s.sources.set(schema.Source{Name: name, Status: schema.StatusDisabled})
	return false
}

func (c *Config) disables(name string) bool { return slices.Contains(c.Disabled, name) }

// UnixSeconds returns t as the logs give times: to the millisecond.
func UnixSeconds(t time.Time) float64 { return float64(t.UnixMilli()) / 1000 }

func optional(v cgroup.Value) *uint64 {
	if !v.OK {
		return nil
	}
	return &v.N
}
