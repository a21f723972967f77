package prom

import (
	"strconv"

	"github.com/jobmon/jobmon/internal/job/live"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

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
	if job.State() == live.Running {
		e.add("job_stalled", "1 while a running job makes no progress on any node, else 0.", l, truth(&job.Stalled))
	}
	if m.Booking != nil {
		e.addBooking(l, m.Booking)
	}
	for id := range metric.Count {
		if m := id.Metric(); m.Prometheus != "" && m.AddsUp() {
			e.addMetric("job_", m, l, metric.Value(job.Sum(id)))
		}
	}
	for _, n := range job.Nodes {
		e.addNode(l.with("hostname", n.Hostname), job, n)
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
