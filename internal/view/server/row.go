package server

import (
	"cmp"
	"slices"
	"time"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/job/live"
	"github.com/jobmon/jobmon/internal/jobid"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/internal/outcome"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/summary"
)

// row is a job in the list. It is made from the ends of the logs or from the merged summary, never
// from whole logs. Its JSON keys are a contract.
type row struct {
	schema.Identity
	Dir           string     `json:"dir"`
	Outcome       string     `json:"outcome"`
	State         live.State `json:"state"`
	Stalled       bool       `json:"stalled,omitempty"`
	ExitStatus    *int       `json:"exit_status,omitempty"` // of a job that has been merged
	NodesExpected int        `json:"nodes_expected"`
	// NodesReporting are those with a fresh sample; of a job that has ended, those that logged at all.
	NodesReporting int     `json:"nodes_reporting"`
	LastSeen       float64 `json:"last_seen,omitempty"`
	// Error says why no more is known.
	Error string `json:"error,omitempty"`

	id     string
	now    *rowNow    // of an active job
	merged *rowMerged // of one that has been merged
}

type rowNow struct{ cpuPct, cpus, memory, gpuBusyPct *float64 }

type rowMerged struct {
	durationSec float64
	cpuPct      *float64
	cost        *schema.Cost
}

type rowKey struct {
	jobKey
	changed int64
}

func (s *Server) rowOf(j *job) row {
	if j.isActive() {
		return liveRow(j, *j.latest)
	}
	key := rowKey{j.jobKey, j.changed.UnixNano()}
	if j.entry.Merged != "" {
		key.changed = j.latestOf(j.entry.Merged).UnixNano()
	}
	r, kept := s.rows.Get(key)
	if !kept {
		if r = s.endedRow(j); r.Error == "" && r.Outcome != schema.OutcomeRunning { // the snapshot may be older than a new start
			s.rows.Add(key, r)
		}
	}
	return r
}

func (s *Server) endedRow(j *job) row {
	if j.entry.Merged != "" {
		if m, err := summary.ReadMerged(j.entry.FS(), j.entry.Merged); err == nil { // else the logs may do
			if jobid.MayBeMixed(&m) {
				m = s.newestOf(j, m)
			}
			s.config.Settings.Price(&m)
			r := mergedRow(j, m)
			if len(m.NodesPartial) > 0 && m.SchedulerEnd == nil || outcome.NeedsLogs(&m) { // the logs may know more
				r.Outcome = cmp.Or(outcomeFromLogs(j), r.Outcome)
			}
			return r
		}
	}
	found, err := j.open()
	if err != nil {
		return row{JobID: j.id, Dir: j.dir, id: j.id, Outcome: schema.OutcomeUnknown, State: schema.Unknown, Error: err.Error()}
	}
	p := live.Read(found.FS(), found.Manifest, time.Now())
	r := liveRow(j, p)
	if r.now, r.NodesReporting = nil, len(p.Nodes)-p.Count(live.Starting); r.State == live.Starting {
		r.State, r.Error = schema.Unknown, "it has no log"
	}
	if slices.ContainsFunc(p.Nodes, func(n live.Node) bool { return n.State == live.Finished && n.LastSeen == 0 }) {
		m, _ := summary.FromLogs(found.FS(), found.Manifest) // a compressed log can only be read from its start
		r.Outcome = m.Outcome
	}
	return r
}

// newestOf returns the summary of the newest job in files that may hold several.
func (s *Server) newestOf(j *job, saved schema.Merged) schema.Merged {
	if found, err := j.open(); err == nil && found.Part != nil {
		if newest, err := s.config.Settings.Load(found); err == nil {
			return newest.Merged
		}
	}
	return saved
}

// outcomeFromLogs returns "" unless the end of every log can be read.
func outcomeFromLogs(j *job) string {
	found, err := j.open()
	if err != nil {
		return ""
	}
	p := live.Read(found.FS(), found.Manifest, time.Now())
	if slices.ContainsFunc(p.Nodes, func(n live.Node) bool { return n.LastSeen == 0 }) {
		return ""
	}
	return p.Outcome()
}

func liveRow(j *job, p live.Job) row {
	now := &rowNow{
		cpuPct:     p.Sum(metric.CPU),
		cpus:       p.Sum(metric.CPUsAllowed),
		memory:     cmp.Or(p.Sum(metric.MemWorking), p.Sum(metric.MemTotal)),
		gpuBusyPct: p.GPUBusyPct(),
	}
	return row{
		Identity: p.Manifest.Identity, Dir: j.dir, id: j.id, Outcome: p.Outcome(), State: p.State(), Stalled: p.Stalled, now: now,
		NodesExpected: p.Manifest.NodesExpected, NodesReporting: p.Reporting(), LastSeen: p.LastSeen(),
	}
}

func mergedRow(j *job, m schema.Merged) row {
	r := row{
		Identity: m.Identity, Dir: j.dir, id: j.id, Outcome: outcome.Of(&m, time.Now()), State: live.Finished, ExitStatus: m.ExitStatus,
		NodesExpected: opt.Or(m.NumNodesAllocated, m.NumNodesReporting), NodesReporting: m.NumNodesReporting,
		merged: &rowMerged{durationSec: m.DurationSec, cpuPct: m.CPUBookingUsedPct, cost: m.Cost},
	}
	if len(m.Attempts) == 0 { // logger-rs's, which knows only the cpusets
		r.merged.cpuPct = new(m.CPUEfficiencyPctAvg)
	}
	if len(m.NodesPartial) > 0 && m.ExitStatus == nil {
		r.State = live.Silent
	}
	if end, err := time.Parse(schema.TimeLayout, m.TEnd); err == nil {
		r.LastSeen = float64(end.Unix())
	}
	return r
}
