// Package synth writes made-up jobs, for tests, pictures and benchmarks that need a larger job or
// other hardware than is available. It writes the files that jobmon would write, and the same Job
// always gives the same bytes.
//
//	manifest := synth.Job{Nodes: 2, GPUs: 8, Duration: time.Hour, Interval: 5 * time.Second}.Make(t, dir)
package synth

import (
	"cmp"
	"fmt"
	"time"

	"github.com/jobmon/jobmon/schema"
)

// A Job describes what to write. Its zero value is a finished job of one node
// and one minute. Nodes are given by rank, and times from the job's start.
type Job struct {
	schema.Identity        // by default job 1001, "train", of the user "user1"
	schema.Lineage         // by default attempt 1 on the cluster "synth"
	Scheduler       string // "slurm" by default

	Nodes    int    // 1 by default
	CPUs     int    // on each node; 8 by default
	GPUs     int    // on each node
	MemBytes uint64 // on each node; 4 GiB for each CPU by default

	Start    time.Time     // DefaultStart by default
	Duration time.Duration // a minute by default
	Interval time.Duration // a second by default
	Walltime time.Duration // by default the first of 1 h, 2 h, 4 h and so on that is over Duration
	Seed     uint64        // of the noise

	Load       *Load // until a mark gives another; Busy by default
	Marks      []Mark
	ExitStatus int

	// Running leaves the logs open after the last whole interval. Writing such a
	// job again with a longer Duration, and the same Walltime, only appends.
	Running  bool
	Killed   map[int]time.Duration // when a node's log stops, with no job_end
	Late     map[int]time.Duration // when a node's log begins
	Missing  []int                 // nodes that write nothing
	Outliers map[int]float64       // a factor on a node's use of CPUs and GPUs

	WholeNode bool // the node's own metrics, and the disk, fabric, programs and GPU health events
	App       bool // an inference server's metrics, on the first node
	Summaries bool // node summaries, and the merged summary unless the job is Running or the first node Killed

	// The hooks are called for several nodes at once. at is the end of the window.
	Hostname func(rank int) string                              // "n001" and so on by default
	Shape    func(rank int, at time.Duration, l *Load)          // changes a window after the noise; the counters follow
	Sample   func(rank int, at time.Duration, s *schema.Sample) // changes a sample as it is written; nothing follows
	Event    func(rank int, at time.Duration, record any)       // the same for a pointer to any other record
	Extra    func(rank int, at time.Duration) []any             // records to write after a sample
}

// A Mark begins a phase.
type Mark struct {
	At   time.Duration
	Name string
	Load *Load // nil keeps the last
}

// A Load is what a node does in one window. Shares run from 0 to 1.
type Load struct {
	CPU, System              float64 // shares of the node's booked CPUs, and of that time
	Cores                    int     // how many CPUs do the work; all if 0
	Memory, Cache            float64 // shares of the node's memory limit
	IOWait, Steal, DiskUsed  float64 // shares; only with WholeNode
	Read, Write, Net, Fabric float64 // bytes a second
	GPUBusy, GPUWork, GPUMem float64 // shares
	Requests                 float64 // a second; only with App
	OOMKills                 uint64
	Program                  string // "python3" if empty
}

// Busy is a job that computes.
func Busy() *Load {
	return &Load{
		CPU: 0.82, System: 0.06, Memory: 0.55, Cache: 0.1, IOWait: 0.005, DiskUsed: 0.41, Read: 12e6, Write: 2e6, Net: 3e5, Fabric: 2.4e9,
		GPUBusy: 0.92, GPUWork: 0.64, GPUMem: 0.86, Requests: 12,
	}
}

// Reading is a job that waits for its input.
func Reading() *Load {
	return &Load{CPU: 0.12, System: 0.4, Memory: 0.2, Cache: 0.25, IOWait: 0.18, DiskUsed: 0.4, Read: 900e6, Net: 8e6, Fabric: 9e8, GPUMem: 0.05, Program: "tar"}
}

// Saving is a job that writes a checkpoint.
func Saving() *Load {
	return &Load{CPU: 0.2, System: 0.5, Memory: 0.68, Cache: 0.2, IOWait: 0.1, DiskUsed: 0.47, Write: 600e6, Net: 2e6, Fabric: 6e8, GPUBusy: 0.05, GPUWork: 0.01, GPUMem: 0.86}
}

// Phases returns the marks of a typical job of the given length.
func Phases(d time.Duration) []Mark {
	return []Mark{{0, "stage-in", Reading()}, {d / 10, "train", Busy()}, {d * 6 / 10, "checkpoint", Saving()}, {d * 7 / 10, "train", Busy()}}
}

// DefaultStart is 2026-03-02 09:00:00 UTC.
func DefaultStart() time.Time { return time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC) }

// Host returns the name of a node.
func (j Job) Host(rank int) string {
	if j.Hostname != nil {
		return j.Hostname(rank)
	}
	return fmt.Sprintf("n%03d", rank+1)
}

// GPUUUID returns the UUID of one of a node's GPUs.
func GPUUUID(rank, index int) string {
	return fmt.Sprintf("GPU-%08x-5e1f-4c0d-9a7b-%012x", rank, index)
}

func (j Job) withDefaults() Job {
	j.UserID, j.JobID, j.JobName = cmp.Or(j.UserID, "user1"), cmp.Or(j.JobID, "1001"), cmp.Or(j.JobName, "train")
	j.Queue, j.Project = cmp.Or(j.Queue, "normal"), cmp.Or(j.Project, "ab12")
	j.Cluster, j.Attempt, j.Scheduler = cmp.Or(j.Cluster, "synth"), cmp.Or(j.Attempt, 1), cmp.Or(j.Scheduler, "slurm")
	j.Nodes, j.CPUs = cmp.Or(j.Nodes, 1), cmp.Or(j.CPUs, 8)
	j.MemBytes = cmp.Or(j.MemBytes, uint64(j.CPUs)<<32)
	j.Duration, j.Interval, j.Load = cmp.Or(j.Duration, time.Minute), cmp.Or(j.Interval, time.Second), cmp.Or(j.Load, Busy())
	if j.Start.IsZero() {
		j.Start = DefaultStart()
	}
	if j.Walltime == 0 {
		for j.Walltime = time.Hour; j.Walltime <= j.Duration; {
			j.Walltime *= 2
		}
	}
	return j
}

func (j Job) unix(at time.Duration) float64 { return float64(j.Start.Add(at).UnixMilli()) / 1000 }

func (j Job) booking() *schema.Booking {
	return &schema.Booking{
		Scheduler: j.Scheduler, Source: "scheduler", NCPUs: new(j.Nodes * j.CPUs), MemBytes: new(uint64(j.Nodes) * j.MemBytes),
		NGPUs: new(j.Nodes * j.GPUs), WalltimeSec: new(uint64(j.Walltime.Seconds())), JobStart: new(j.unix(0)),
	}
}
