package history

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/job/array"
	"github.com/jobmon/jobmon/internal/job/live"
	"github.com/jobmon/jobmon/internal/job/load"
	"github.com/jobmon/jobmon/internal/job/sizing"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

// Row is a job, or an array, in a list. Its JSON is interface; docs/reference/history.md has the keys.
type Row struct {
	// A page goes through every row's end and source, so they share a line of the CPU's cache. Only the server's rows have a source.
	start, end time.Time
	Source     *Source `json:"-"`

	schema.Identity
	schema.Lineage
	Outcome         string `json:"outcome"`
	State           string `json:"state"`
	Stalled         bool   `json:"stalled,omitempty"`           // it runs, and is in a stall
	NearMemoryLimit bool   `json:"near_memory_limit,omitempty"` // it runs, and is about to run out
	ExitStatus      *int   `json:"exit_status,omitempty"`
	TStart          string `json:"t_start"`
	TEnd            string `json:"t_end"`

	Nodes        int  `json:"num_nodes"`
	NodesMissing int  `json:"num_nodes_missing,omitempty"`
	NCPUs        *int `json:"ncpus,omitempty"`
	NGPUs        *int `json:"ngpus,omitempty"`

	DurationSec       *float64 `json:"duration_sec,omitempty"`
	CPUBookingUsedPct *float64 `json:"cpu_booking_used_pct,omitempty"`
	CPUWorkPct        *float64 `json:"cpu_work_pct,omitempty"`
	GPUUtilPctAvg     *float64 `json:"gpu_util_pct_avg,omitempty"`
	GPUWorkPct        *float64 `json:"gpu_sm_active_pct_avg,omitempty"`
	MemLimitUsedPct   *float64 `json:"mem_limit_used_pct,omitempty"`
	MemPeakBytes      *float64 `json:"mem_working_peak_bytes_max_node,omitempty"`
	MemIncludesCache  bool     `json:"mem_includes_cache,omitempty"`
	Amounts
	CostUnknown string `json:"cost_unknown,omitempty"`

	Packed bool   `json:"packed,omitempty"`
	Path   string `json:"path,omitempty"`

	// Only an array has these.
	Tasks            int            `json:"num_tasks,omitempty"`
	TasksWithoutCost int            `json:"tasks_without_cost,omitempty"`
	Outcomes         map[string]int `json:"outcomes,omitempty"`
	States           map[string]int `json:"states,omitempty"`
	Spread           *array.Spreads `json:"spread,omitempty"`

	// Only the server's rows have this.
	Advice *Hint `json:"advice,omitempty"`
}

// A Source is where the server found a row's job.
type Source struct {
	// Dir is the job's directory from the one that is served. With ID it finds the job again.
	Dir, ID string
	State   live.State
	// Live is nil unless the job is active.
	Live *live.Job
	// Run is what advise keeps of the job; nil if it cannot be read.
	Run *sizing.Run
	// Err says why the job cannot be read. Its row then has little but the id, and is in no total.
	Err error
}

// RowOf returns a job's row. It copies numbers, since a pointer to one keeps all the summary's in memory.
func RowOf(j Job) *Row {
	task := array.TaskOf(j.Merged)
	r := &Row{
		Identity: j.Identity, Lineage: j.Lineage, Outcome: j.Outcome, State: j.State, ExitStatus: task.ExitStatus, TStart: j.TStart, TEnd: j.TEnd,
		Nodes: load.NodesOf(j.Merged), NodesMissing: load.NodesOf(j.Merged) - j.NumNodesReporting,
		DurationSec: task.DurationSec, CPUBookingUsedPct: task.CPUBookingUsedPct, GPUUtilPctAvg: task.GPUUtilPctAvg,
		MemPeakBytes: task.MemPeakBytesMaxNode, Amounts: AmountsOf(j.Merged), CostUnknown: j.CostUnknown,
		CPUWorkPct: opt.Copy(j.CPUWorkPct), GPUWorkPct: metric.GPUWorkPct(j.Merged), MemLimitUsedPct: memLimitUsedPct(j.Merged),
		Stalled: j.Outcome == schema.OutcomeRunning && j.Stall != nil, NearMemoryLimit: isNearMemoryLimit(j.Merged),
		Packed: j.Entry.Archive != "", Path: j.Entry.Path(), start: j.Start, end: j.End,
	}
	r.ArrayIndex = opt.Copy(r.ArrayIndex)
	for _, key := range []*string{&r.UserID, &r.Project, &r.Queue, &r.JobName} {
		*key = cmp.Or(*key, schema.Unknown)
	}
	if _, r.MemIncludesCache = load.MemoryPeak(j.Merged); j.SUInputs != nil {
		r.NCPUs, r.NGPUs = opt.Copy(j.SUInputs.NCPUs), opt.Copy(j.SUInputs.NGPUs)
	}
	if r.NGPUs == nil && len(j.GPUs) > 0 && len(j.Attempts) == 1 { // as for its GPU-hours
		r.NGPUs = new(len(j.GPUs))
	}
	return r
}

// Start returns t_start; zero if the job has not begun.
func (r *Row) Start() time.Time { return r.start }

// End returns t_end; zero if the job has not begun.
func (r *Row) End() time.Time { return r.end }

func (r *Row) isUnreadable() bool { return r.Source != nil && r.Source.Err != nil }

// ShownID is the job's id, or for a Slurm task, 123_4 as squeue gives it.
func (r *Row) ShownID() string {
	if r.ArrayIndex == nil || strings.Contains(r.JobID, "[") {
		return r.JobID
	}
	return r.ArrayJobID + "_" + strconv.Itoa(*r.ArrayIndex)
}
