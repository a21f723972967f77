package logger

import (
	"cmp"
	"fmt"
	"time"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/base/version"
	"github.com/jobmon/jobmon/internal/collect/procfs"
	"github.com/jobmon/jobmon/internal/collect/sampler"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
	"github.com/jobmon/jobmon/schema"
)

// nodeFacts is what a job_start needs from the sampler.
type nodeFacts struct {
	cpus          []int
	memoryLimit   *uint64
	cgroupVersion string
	used          schema.CgroupTotals
}

func (r *recorder) facts() nodeFacts {
	return nodeFacts{r.sampler.AllowedCPUs(), r.sampler.MemoryLimit(), r.sampler.CgroupVersion(), r.sampler.CgroupTotals()}
}

func (l *Logger) startRecord(began time.Time, facts nodeFacts) *schema.Start {
	p, job := &l.Plan, &l.Plan.Job
	_, offset := began.Zone()
	start := &schema.Start{
		Event: schema.EventStart, Identity: job.Named(), Lineage: job.Lineage, Booking: new(job.Booking),
		T: sampler.UnixSeconds(began), UTCOffsetSec: &offset, IntervalSec: intervalAt(p.Interval, 0).Seconds(),
		Hostname: p.Host, AllowedCPUs: facts.cpus, CgroupVersion: facts.cgroupVersion, LoggerVersion: version.Number,
		NumNodes: new(max(len(job.Nodes), 1)), TasksPerNode: new(1), CPUsPerTask: new(cmp.Or(job.CPUsPerTask, len(facts.cpus), 1)),
	}
	if facts.cgroupVersion == "none" {
		start.TreePID = p.TreePID
	}
	if p.Attached {
		start.BeforeAttach = &facts.used
	}
	if cores := procfs.FS(p.Sysroot).PhysicalCores(facts.cpus); cores > 0 {
		start.PhysicalCores = &cores
	}
	name := scheduler.Short(job.NodeName)
	if rank := job.Rank(p.Host); rank >= 0 {
		node := job.Nodes[rank]
		name, start.NodeRank, start.TasksPerNode = scheduler.Short(node.Name), &rank, new(max(node.Tasks, 1))
		if node.CPUs > 0 {
			start.BookedCPUs = &node.CPUs
		}
	}
	if cores := opt.Or(start.PhysicalCores, len(facts.cpus)); job.Booking.Exclusive && cores > opt.Value(start.BookedCPUs) {
		start.BookedCPUs = &cores // it holds the node, whatever it asked for
	}
	if name != p.Host {
		start.NodeName = name
	}
	start.Booked, start.MemOrigin = booked(job.Booking, facts.memoryLimit)
	return start
}

// booked formats the booking as logger-rs does. The node's own memory limit takes
// precedence over the whole job's.
func booked(b schema.Booking, limit *uint64) (schema.Booked, schema.MemOrigin) {
	origin := schema.MemOrigin{BookedMemSource: schema.Unknown}
	if limit != nil {
		origin = schema.MemOrigin{BookedMemSource: "cgroup-limit", BookedMemIsPerNode: true}
	} else if b.MemBytes != nil {
		origin.BookedMemSource = "booking"
	}
	sec, bytes := opt.Value(b.WalltimeSec), opt.Value(cmp.Or(limit, b.MemBytes))
	return schema.Booked{
		BookedWalltime: human.Clock(sec), BookedWalltimeSec: sec,
		BookedMem: sizeText(bytes), BookedMemBytes: bytes,
	}, origin
}

func sizeText(bytes uint64) string {
	switch {
	case bytes > 0 && bytes%(1<<30) == 0:
		return fmt.Sprintf("%dGB", bytes>>30)
	case bytes > 0 && bytes%(1<<20) == 0:
		return fmt.Sprintf("%dMB", bytes>>20)
	}
	return fmt.Sprintf("%db", bytes)
}
