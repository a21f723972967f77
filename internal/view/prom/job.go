package prom

import (
	"strconv"
	"strings"

	"github.com/jobmon/jobmon/internal/job/live"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

type sample = *schema.Sample

// usage is a figure that is given for each node, and added up for the job.
type usage struct {
	name, help string
	of         func(sample) *float64
}

func usages() []usage {
	float := metric.Float
	read := func(s sample) *float64 { bytes, _ := metric.StorageBytes(s); return float(bytes) }
	written := func(s sample) *float64 { _, bytes := metric.StorageBytes(s); return float(bytes) }
	return []usage{
		{"cpus_busy", "CPUs that the job kept busy in the last window.", func(s sample) *float64 { return ratio(metric.CPUPct(s)) }},
		{"cpus_allowed", "CPUs that the job may use.", func(s sample) *float64 { return float(metric.CPUs(s)) }},
		{"cpu_seconds_total", "The job's CPU time.", func(s sample) *float64 { return s.CPUUsageSec }},
		{"cpu_system_seconds_total", "The job's CPU time in the kernel.", func(s sample) *float64 { return s.CPUSystemSec }},
		{"cpu_throttled_seconds_total", "Time for which a CPU quota held the job back.", func(s sample) *float64 { return s.CPUThrottledSec }},
		{"memory_bytes", "The job's memory with page cache, else its RSS.", func(s sample) *float64 { return float(metric.Memory(s)) }},
		{"memory_working_bytes", "The job's memory without page cache.", func(s sample) *float64 { return float(s.MemWorkingBytes) }},
		{"memory_limit_bytes", "The memory limit of the job's cgroup.", func(s sample) *float64 { return float(s.MemLimitBytes) }},
		{"swap_bytes", "The job's swap.", func(s sample) *float64 { return float(metric.Swap(s)) }},
		{"oom_kills_total", "Processes killed for lack of memory.", func(s sample) *float64 { return float(s.OOMKills) }},
		{"processes", "The job's processes.", func(s sample) *float64 { return float(metric.OfProcesses(s, &s.NProcs)) }},
		{"threads", "The job's threads.", func(s sample) *float64 { return float(metric.OfProcesses(s, &s.NThreads)) }},
		{"storage_read_bytes_total", "What the job read from storage.", read},
		{"storage_written_bytes_total", "What the job wrote to storage.", written},
		{"network_receive_bytes_total", "What whole nodes received.", func(s sample) *float64 { return float(s.NetRecvBytesTotal) }},
		{"network_transmit_bytes_total", "What whole nodes sent.", func(s sample) *float64 { return float(s.NetSentBytesTotal) }},
		{"fabric_receive_bytes_total", "What whole nodes received over InfiniBand and RoCE.", func(s sample) *float64 { return float(s.IBRecvBytesTotal) }},
		{"fabric_transmit_bytes_total", "What whole nodes sent over InfiniBand and RoCE.", func(s sample) *float64 { return float(s.IBSentBytesTotal) }},
		{"fabric_errors_total", "Errors on whole nodes' InfiniBand and RoCE ports.", func(s sample) *float64 { return float(s.IBErrorsTotal) }},
		{"lustre_read_bytes_total", "What whole nodes read from Lustre.", func(s sample) *float64 { return float(s.LustreReadBytesTotal) }},
		{"lustre_written_bytes_total", "What whole nodes wrote to Lustre.", func(s sample) *float64 { return float(s.LustreWriteBytesTotal) }},
		{"nfs_read_bytes_total", "What whole nodes read from NFS.", func(s sample) *float64 { return float(s.NFSReadBytesTotal) }},
		{"nfs_written_bytes_total", "What whole nodes wrote to NFS.", func(s sample) *float64 { return float(s.NFSWriteBytesTotal) }},
		{"cpu_energy_joules_total", "Energy of whole nodes' CPU packages and DRAM.", func(s sample) *float64 { return s.CPUEnergyJoules }},
		{"gpu_energy_joules_total", "Energy of the job's GPUs.", func(s sample) *float64 { return s.GPUEnergyJoules }},
	}
}

// Add adds a job. dir tells it from another of the same id.
func (e *Exposition) Add(dir string, job live.Job) {
	m := job.Manifest
	l := labels{}.with("job_id", m.JobID).with("dir", dir).with("user", metric.Known(m.UserID))
	info := l.with("job_name", metric.Known(m.JobName)).with("queue", metric.Known(m.Queue)).with("project", metric.Known(m.Project)).
		with("cluster", m.Cluster).with("attempt", strconv.Itoa(max(m.Attempt, 1)))
	e.add("job_info", "Always 1. Its labels describe the job.", info, count(1))
	e.add("job_nodes_expected", "Nodes in the job's manifest.", l, count(m.NodesExpected))
	e.add("job_nodes_reporting", "Nodes with a sample in the last minute: those in the job's sums.", l, count(job.Reporting()))
	for _, state := range []live.State{live.Starting, live.Running, live.Silent, live.Finished} {
		e.add("job_nodes", "The job's nodes in each state.", l.with("state", string(state)), count(job.Count(state)))
	}
	if m.Booking != nil {
		e.addBooking(l, m.Booking)
	}
	all := usages()
	for _, u := range all {
		sum := job.Sum
		if strings.HasSuffix(u.name, "_total") {
			sum = job.Total
		}
		e.add("job_"+u.name, u.help, l, sum(u.of))
	}
	for _, n := range job.Nodes {
		e.addNode(l.with("hostname", n.Hostname), job, n, all)
	}
}

func (e *Exposition) addBooking(l labels, b *schema.Booking) {
	e.add("job_start_time_seconds", "When the scheduler started this attempt, in Unix seconds.", l, b.JobStart)
	e.add("job_booked_walltime_seconds", "The job's time limit.", l, metric.Float(b.WalltimeSec))
	e.add("job_booked_memory_bytes", "Memory booked, over all nodes.", l, metric.Float(b.MemBytes))
	if b.NCPUs != nil {
		e.add("job_booked_cpus", "CPUs booked, over all nodes.", l, count(*b.NCPUs))
	}
	if b.NGPUs != nil {
		e.add("job_booked_gpus", "GPUs booked, over all nodes.", l, count(*b.NGPUs))
	}
}
