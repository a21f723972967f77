package history

import (
	"iter"
	"slices"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/job/array"
	"github.com/jobmon/jobmon/internal/jobid"
	"github.com/jobmon/jobmon/internal/outcome"
)

// FoldArrays returns rows with one for each array that has several among them. The arrays come last.
func FoldArrays(rows []*Row) []*Row {
	folded, places := make([]*Row, 0, len(rows)), map[[3]string]int{}
	var arrays [][]*Row
	for _, r := range rows {
		if r.ArrayJobID == "" {
			folded = append(folded, r)
			continue
		}
		key := [3]string{r.Cluster, r.UserID, r.ArrayJobID}
		place, known := places[key]
		if !known {
			place, arrays = len(arrays), append(arrays, nil)
			places[key] = place
		}
		arrays[place] = append(arrays[place], r)
	}
	for _, tasks := range arrays {
		for _, own := range jobid.SplitArrays(tasks, (*Row).run) {
			if len(own) == 1 {
				folded = append(folded, own[0])
			} else {
				folded = append(folded, rowOfArray(own))
			}
		}
	}
	return folded
}

// Folded is [FoldArrays] for rows that come one at a time. It holds back only the tasks.
func Folded(rows iter.Seq[*Row]) iter.Seq[*Row] {
	return func(yield func(*Row) bool) {
		var tasks []*Row
		for r := range rows {
			if r.ArrayJobID != "" {
				tasks = append(tasks, r)
			} else if !yield(r) {
				return
			}
		}
		slices.Values(FoldArrays(tasks))(yield)
	}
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
	hints := map[string]int{}
	for _, t := range tasks {
		if a.addTask(t); t.Advice == nil {
			continue
		}
		if hints[t.Advice.Code]++; a.Advice == nil || hints[t.Advice.Code] > hints[a.Advice.Code] {
			a.Advice = t.Advice
		}
	}
	a.Outcome, a.State = firstIn(outcome.All(), a.Outcomes), firstIn(States(), a.States)
	spread := func(value func(*Row) *float64) *array.Spread {
		return array.SpreadOf(tasks, func(t *Row) int { return opt.Or(t.ArrayIndex, -1) }, value)
	}
	a.Spread = &array.Spreads{
		DurationSec:         spread(func(t *Row) *float64 { return t.DurationSec }),
		CPUBookingUsedPct:   spread(func(t *Row) *float64 { return t.CPUBookingUsedPct }),
		MemPeakBytesMaxNode: spread(func(t *Row) *float64 { return t.MemPeakBytes }),
		GPUUtilPctAvg:       spread(func(t *Row) *float64 { return t.GPUUtilPctAvg }),
		SU:                  spread(func(t *Row) *float64 { return t.SU }),
	}
	a.CPUBookingUsedPct, a.GPUUtilPctAvg = median(a.Spread.CPUBookingUsedPct), median(a.Spread.GPUUtilPctAvg)
	a.CPUWorkPct = median(spread(func(t *Row) *float64 { return t.CPUWorkPct }))
	a.GPUWorkPct = median(spread(func(t *Row) *float64 { return t.GPUWorkPct }))
	return a
}

func median(s *array.Spread) *float64 {
	if s == nil {
		return nil
	}
	return &s.Median
}

// firstIn returns the first of values that has a count.
func firstIn(values []string, counts map[string]int) string {
	return values[slices.IndexFunc(values, func(value string) bool { return counts[value] > 0 })]
}

func (r *Row) addTask(t *Row) {
	r.add(&t.Amounts)
	r.Outcomes[t.Outcome]++
	r.States[t.State]++
	r.Stalled, r.NearMemoryLimit = r.Stalled || t.Stalled, r.NearMemoryLimit || t.NearMemoryLimit
	if t.CostUnknown != "" {
		r.TasksWithoutCost, r.CostUnknown = r.TasksWithoutCost+1, t.CostUnknown
	}
	if r.TStart == "" || t.start.Before(r.start) {
		r.TStart, r.start = t.TStart, t.start
	}
	if r.TEnd == "" || t.end.After(r.end) {
		r.TEnd, r.end = t.TEnd, t.end
	}
	r.NCPUs, r.NGPUs, r.DurationSec = opt.Max(r.NCPUs, t.NCPUs), opt.Max(r.NGPUs, t.NGPUs), opt.Max(r.DurationSec, t.DurationSec)
	r.MemPeakBytes, r.MemLimitUsedPct = opt.Max(r.MemPeakBytes, t.MemPeakBytes), opt.Max(r.MemLimitUsedPct, t.MemLimitUsedPct)
	r.Nodes, r.NodesMissing = max(r.Nodes, t.Nodes), r.NodesMissing+t.NodesMissing
	r.Packed, r.MemIncludesCache = r.Packed && t.Packed, r.MemIncludesCache || t.MemIncludesCache
}
