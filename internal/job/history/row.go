package history

import (
	"cmp"
	"slices"
	"time"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/job/array"
	"github.com/jobmon/jobmon/internal/job/load"
	"github.com/jobmon/jobmon/internal/jobid"
	"github.com/jobmon/jobmon/internal/outcome"
	"github.com/jobmon/jobmon/schema"
)

// Row is a job, or an array, in a list. Its JSON is interface; docs/reference/history.md has the keys.
type Row struct {
	schema.Identity
	schema.Lineage
	Outcome    string `json:"outcome"`
	State      string `json:"state"`
	Stalled    bool   `json:"stalled,omitempty"` // it runs, and is in a stall
	ExitStatus *int   `json:"exit_status,omitempty"`
	TStart     string `json:"t_start"`
	TEnd       string `json:"t_end"`

	Nodes        int  `json:"num_nodes"`
	NodesMissing int  `json:"num_nodes_missing,omitempty"`
	NCPUs        *int `json:"ncpus,omitempty"`
	NGPUs        *int `json:"ngpus,omitempty"`

	DurationSec       *float64 `json:"duration_sec,omitempty"`
	CPUBookingUsedPct *float64 `json:"cpu_booking_used_pct,omitempty"`
	GPUUtilPctAvg     *float64 `json:"gpu_util_pct_avg,omitempty"`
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

	start, end time.Time
}

// RowOf returns a job's row. It copies numbers, since a pointer to one keeps all the summary's in memory.
func RowOf(j Job) *Row {
	task := array.TaskOf(j.Merged)
	r := &Row{
		Identity: j.Identity, Lineage: j.Lineage, Outcome: j.Outcome, State: j.State, ExitStatus: opt.Copy(j.ExitStatus), TStart: j.TStart, TEnd: j.TEnd,
		Nodes: load.NodesOf(j.Merged), NodesMissing: load.NodesOf(j.Merged) - j.NumNodesReporting,
		DurationSec: task.DurationSec, CPUBookingUsedPct: opt.Copy(task.CPUBookingUsedPct), GPUUtilPctAvg: task.GPUUtilPctAvg,
		MemPeakBytes: task.MemPeakBytesMaxNode, Amounts: AmountsOf(j.Merged), CostUnknown: j.CostUnknown,
		Stalled: j.Outcome == schema.OutcomeRunning && j.Stall != nil,
		Packed:  j.Entry.Archive != "", Path: j.Entry.Path(), start: j.Start, end: j.End,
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

// End returns t_end; zero if the job has not begun.
func (r *Row) End() time.Time { return r.end }

// FoldArrays returns rows with one for each array that has several among them.
func FoldArrays(rows []*Row) (folded []*Row) {
	arrays := map[[3]string][]*Row{}
	keyOf := func(r *Row) [3]string { return [3]string{r.Cluster, r.UserID, r.ArrayJobID} }
	for _, r := range rows {
		if r.ArrayJobID != "" {
			arrays[keyOf(r)] = append(arrays[keyOf(r)], r)
		}
	}
	for _, r := range rows {
		if tasks := arrays[keyOf(r)]; len(tasks) < 2 {
			folded = append(folded, r)
		} else if tasks[0] == r {
			for _, own := range jobid.SplitArrays(tasks, (*Row).run) {
				if len(own) == 1 {
					folded = append(folded, own[0])
				} else {
					folded = append(folded, rowOfArray(own))
				}
			}
		}
	}
	return folded
}

func (r *Row) run() jobid.Run {
	return jobid.Run{Identity: r.Identity, Lineage: r.Lineage, First: float64(r.start.Unix())}
}

// rowOfArray has its tasks' sums, their largest size, time and memory, and their median use.
func rowOfArray(tasks []*Row) *Row {
	first := tasks[0]
	a := &Row{
		Identity: first.Identity, Cluster: first.Cluster, ArrayJobID: first.ArrayJobID,
		Tasks: len(tasks), Outcomes: map[string]int{}, States: map[string]int{}, Packed: true,
	}
	a.JobID = a.ArrayJobID
	lines := make([]array.Task, len(tasks))
	for i, t := range tasks {
		lines[i] = array.Task{ArrayIndex: opt.Or(t.ArrayIndex, -1), Metrics: array.Metrics[float64]{
			DurationSec: t.DurationSec, CPUBookingUsedPct: t.CPUBookingUsedPct, MemPeakBytesMaxNode: t.MemPeakBytes, GPUUtilPctAvg: t.GPUUtilPctAvg, SU: t.SU,
		}}
		a.addTask(t)
	}
	a.Outcome, a.State = firstIn(outcome.All(), a.Outcomes), firstIn(States(), a.States)
	a.Spread = new(array.SpreadOf(lines))
	if s := a.Spread.DurationSec; s != nil {
		a.DurationSec = &s.Max
	}
	if s := a.Spread.MemPeakBytesMaxNode; s != nil {
		a.MemPeakBytes = &s.Max
	}
	if s := a.Spread.CPUBookingUsedPct; s != nil {
		a.CPUBookingUsedPct = &s.Median
	}
	if s := a.Spread.GPUUtilPctAvg; s != nil {
		a.GPUUtilPctAvg = &s.Median
	}
	return a
}

// firstIn returns the first of values that has a count.
func firstIn(values []string, counts map[string]int) string {
	return values[slices.IndexFunc(values, func(value string) bool { return counts[value] > 0 })]
}

func (r *Row) addTask(t *Row) {
	r.add(t.Amounts)
	r.Outcomes[t.Outcome]++
	r.States[t.State]++
	r.Stalled = r.Stalled || t.Stalled
	if t.CostUnknown != "" {
		r.TasksWithoutCost, r.CostUnknown = r.TasksWithoutCost+1, t.CostUnknown
	}
	if r.TStart == "" || t.start.Before(r.start) {
		r.TStart, r.start = t.TStart, t.start
	}
	if r.TEnd == "" || t.end.After(r.end) {
		r.TEnd, r.end = t.TEnd, t.end
	}
	if highestFirst(t.NCPUs, r.NCPUs) < 0 {
		r.NCPUs = t.NCPUs
	}
	if highestFirst(t.NGPUs, r.NGPUs) < 0 {
		r.NGPUs = t.NGPUs
	}
	r.Nodes, r.NodesMissing = max(r.Nodes, t.Nodes), r.NodesMissing+t.NodesMissing
	r.Packed, r.MemIncludesCache = r.Packed && t.Packed, r.MemIncludesCache || t.MemIncludesCache
}
