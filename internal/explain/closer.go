package explain

import (
	"slices"

	"github.com/jobmon/jobmon/internal/advice"
	"github.com/jobmon/jobmon/internal/jobfile"
	"github.com/jobmon/jobmon/internal/record"
	"github.com/jobmon/jobmon/ndjson"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/summary"
)

// mostLogsReadAgain bounds the cost of looking for bursts; the fullest nodes come first.
const mostLogsReadAgain = 4

// lookCloser finds in a job's files what advice needs and a merged summary lacks.
// What cannot be read has been told of already, and stays unknown.
func (j *Job) lookCloser() {
	if j.Saved || len(j.Merged.PerNode) == 0 {
		return
	}
	if first := j.only(j.Merged.PerNode[0].Hostname); len(first.Files) > 0 {
		j.tasksPerNode = j.tasksOn(first.Files[0])
	}
	hosts := advice.MayHideBurst(&j.Merged)
	for _, host := range hosts[:min(len(hosts), mostLogsReadAgain)] {
		var b burst
		_, _ = summary.NewReader(j.FS(), summary.Options{Observe: b.observe}).Read(j.only(host))
		j.burstBytes = max(j.burstBytes, b.highest)
	}
}

// only returns the job's manifest with one node left in it.
func (j *Job) only(host string) schema.Manifest {
	m := j.Manifest
	m.Files, m.EarlierFiles = nil, nil
	if i := slices.IndexFunc(j.Manifest.Files, func(f schema.NodeFiles) bool { return f.Hostname == host }); i >= 0 {
		m.Files = j.Manifest.Files[i : i+1]
	}
	return m
}

// tasksOn prefers the node's summary, which is of the last attempt.
func (j *Job) tasksOn(node schema.NodeFiles) int {
	var saved schema.Topology
	if jobfile.ReadJSON(j.FS(), node.Summary, &saved) == nil && saved.TasksPerNode != nil {
		return *saved.TasksPerNode
	}
	log, _, err := jobfile.OpenLog(j.FS(), node.Log, 0)
	if err != nil {
		return 0
	}
	defer log.Close()
	line, _ := ndjson.NewScanner(log, ndjson.Position{}).Next() // a line that is not whole does not decode
	first, _ := record.Decode(line)
	if start, ok := first.(*schema.Start); ok && start.TasksPerNode != nil {
		return *start.TasksPerNode
	}
	return 0
}

// burst finds working memory that came and went between two samples of one log.
// The kernel's peak has it, mixed with page cache. Cache changes slowly, so what
// a new peak holds beyond the cache on either side of it is taken for working memory.
type burst struct {
	peak, cache, highest uint64
}

func (b *burst) observe(_ schema.NodeFiles, record any) {
	switch r := record.(type) {
	case *schema.Start:
		b.peak, b.cache = 0, 0
	case *schema.Sample:
		if r.CgroupMemPeakBytes == nil || r.CgroupMemBytes == nil || r.MemWorkingBytes == nil {
			return
		}
		peak, cache := *r.CgroupMemPeakBytes, *r.CgroupMemBytes-min(*r.MemWorkingBytes, *r.CgroupMemBytes)
		if peak > b.peak {
			b.highest = max(b.highest, peak-min(max(cache, b.cache), peak))
		}
		b.peak, b.cache = peak, cache
	}
}
