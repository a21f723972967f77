// Package array summarises a job array: how its tasks' metrics are
// spread, which tasks failed, and what to request for all of them.
package array

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/job/billing"
	"github.com/jobmon/jobmon/internal/job/load"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

// Summary is an array. Its JSON is interface; docs/reference/api.md has the keys.
type Summary struct {
	Event      string `json:"event"`
	ArrayJobID string `json:"array_job_id"`
	UserID     string `json:"user_id"`
	JobName    string `json:"job_name"`
	Queue      string `json:"queue"`
	Project    string `json:"project"`

	NumTasks int `json:"num_tasks"`
	// Outcomes counts the tasks with each outcome. The two lists go by their states.
	Outcomes          map[string]int `json:"outcomes"`
	FailedIndices     []int          `json:"failed_indices"`
	UnfinishedIndices []int          `json:"unfinished_indices"`

	Spread Spreads `json:"spread"`
	// MemIncludesCache is true if some task's log cannot tell page cache apart.
	MemIncludesCache bool `json:"mem_includes_cache,omitempty"`

	CPUCoreHours      float64         `json:"cpu_core_hours"`
	ReservedCoreHours *float64        `json:"reserved_core_hours,omitempty"`
	Cost              *schema.Cost    `json:"cost,omitempty"`
	CostUnknown       string          `json:"cost_unknown,omitempty"`
	Advice            []schema.Advice `json:"advice,omitempty"`
	Tasks             []Task          `json:"tasks"`
}

// Task is one task's line.
type Task struct {
	ArrayIndex int    `json:"array_index"`
	JobID      string `json:"job_id"`
	Outcome    string `json:"outcome"`
	State      string `json:"state"`
	schema.Exit
	OOMKills *uint64 `json:"oom_kills,omitempty"`
	Metrics[float64]
}

// Metrics are those that differ from task to task. One that was not measured is nil.
type Metrics[T any] struct {
	DurationSec         *T `json:"duration_sec,omitempty"`
	CPUBookingUsedPct   *T `json:"cpu_booking_used_pct,omitempty"`
	MemPeakBytesMaxNode *T `json:"mem_working_peak_bytes_max_node,omitempty"`
	GPUUtilPctAvg       *T `json:"gpu_util_pct_avg,omitempty"`
	SU                  *T `json:"su,omitempty"`
}

// Spreads has each value's spread.
type Spreads = Metrics[Spread]

// Spread is one value over the tasks that have it.
type Spread struct {
	Tasks    int     `json:"tasks"`
	Min      float64 `json:"min"`
	Median   float64 `json:"median"`
	Max      float64 `json:"max"`
	MaxIndex int     `json:"max_index"`
}

// A Part is what a [Summary] needs of a task. It holds nothing of the task's own summary, so that many take little memory.
type Part struct {
	line              Task
	withCache         bool
	coreHours         float64
	reservedCoreHours *float64
	cost              *schema.Cost
	costUnknown       string
}

// PartOf takes a task that has been priced.
func PartOf(m *schema.Merged) Part {
	_, withCache := load.MemoryPeak(m)
	return Part{TaskOf(m), withCache, m.CPUCoreHours, opt.Copy(m.ReservedCoreHours), m.Cost, m.CostUnknown}
}

// Summarise sums up an array from its tasks. There must be one at least. It calls read for the first, and for
// the most expensive, whose cost must then have its arithmetic.
func Summarise(tasks []Part, read func(place int) *schema.Merged, advised []schema.Advice) Summary {
	first := read(0)
	s := Summary{
		Event: "array_summary", ArrayJobID: first.ArrayJobID, UserID: first.UserID, JobName: first.JobName, Queue: first.Queue, Project: first.Project,
		NumTasks: len(tasks), Outcomes: map[string]int{}, FailedIndices: []int{}, UnfinishedIndices: []int{}, Advice: advised,
		Tasks: make([]Task, len(tasks)),
	}
	for i, task := range tasks {
		line := task.line
		s.Tasks[i] = line
		s.Outcomes[line.Outcome]++
		switch line.State {
		case load.Failed:
			s.FailedIndices = append(s.FailedIndices, line.ArrayIndex)
		case load.Unfinished, load.Unmeasured:
			s.UnfinishedIndices = append(s.UnfinishedIndices, line.ArrayIndex)
		}
		s.MemIncludesCache = s.MemIncludesCache || task.withCache
		s.CPUCoreHours += task.coreHours
		s.ReservedCoreHours = sum(s.ReservedCoreHours, task.reservedCoreHours)
	}
	s.Spread = spreadsOf(s.Tasks)
	s.addCosts(tasks, read)
	return s
}

// TaskOf returns a task's line. It copies numbers, since a pointer to one keeps all the summary's in memory.
func TaskOf(m *schema.Merged) Task {
	t := Task{ArrayIndex: opt.Or(m.ArrayIndex, -1), JobID: m.JobID, Outcome: m.Outcome, State: load.State(m), Exit: m.Exit, OOMKills: opt.Copy(m.OOMKills)}
	t.ExitStatus = opt.Copy(t.ExitStatus)
	if m.NumNodesReporting > 0 {
		t.DurationSec = new(m.DurationSec)
	}
	peak, _ := load.MemoryPeak(m)
	t.CPUBookingUsedPct, t.MemPeakBytesMaxNode, t.GPUUtilPctAvg = opt.Copy(m.CPUBookingUsedPct), metric.Float(peak), metric.GPUBusyPct(m)
	if m.Cost != nil {
		t.SU = new(m.Cost.SU)
	}
	return t
}

func spreadsOf(tasks []Task) Spreads {
	spread := func(value func(Task) *float64) *Spread {
		return SpreadOf(tasks, func(t Task) int { return t.ArrayIndex }, value)
	}
	return Spreads{
		DurationSec:         spread(func(t Task) *float64 { return t.DurationSec }),
		CPUBookingUsedPct:   spread(func(t Task) *float64 { return t.CPUBookingUsedPct }),
		MemPeakBytesMaxNode: spread(func(t Task) *float64 { return t.MemPeakBytesMaxNode }),
		GPUUtilPctAvg:       spread(func(t Task) *float64 { return t.GPUUtilPctAvg }),
		SU:                  spread(func(t Task) *float64 { return t.SU }),
	}
}

// SpreadOf returns the spread of a value over the tasks that have it; nil if none does.
func SpreadOf[T any](tasks []T, index func(T) int, value func(T) *float64) *Spread {
	s := Spread{Max: math.Inf(-1)}
	var values []float64
	for _, task := range tasks {
		if x := value(task); x != nil {
			if values = append(values, *x); *x > s.Max {
				s.Max, s.MaxIndex = *x, index(task)
			}
		}
	}
	if s.Tasks = len(values); s.Tasks == 0 {
		return nil
	}
	slices.Sort(values)
	s.Min, s.Median = values[0], (values[(s.Tasks-1)/2]+values[s.Tasks/2])/2
	return &s
}

// addCosts gives a lower bound if some task has no cost.
func (s *Summary) addCosts(tasks []Part, read func(int) *schema.Merged) {
	var total schema.Cost
	var unknown string
	priced, dearest := 0, 0
	for i, task := range tasks {
		c := task.cost
		if c == nil {
			unknown = cmp.Or(unknown, task.costUnknown)
			continue
		}
		total.SU, total.IdleSU, total.LowerBound = total.SU+c.SU, sum(total.IdleSU, c.IdleSU), total.LowerBound || c.LowerBound
		if priced++; priced == 1 || c.SU >= tasks[dearest].cost.SU {
			dearest = i
		}
	}
	if priced == 0 {
		s.CostUnknown = unknown
		return
	}
	c := cmp.Or(read(dearest).Cost, tasks[dearest].cost)
	total.Model, total.Rates, total.RatesDate, total.SetBy = c.Model, c.Rates, c.RatesDate, c.SetBy
	total.SU, total.LowerBound = billing.Tidy(total.SU), total.LowerBound || priced < len(tasks)
	total.Arithmetic = fmt.Sprintf("the sum over %d of %d tasks; the most expensive: %s", priced, len(tasks), c.Arithmetic)
	s.Cost = &total
}

func sum(total, x *float64) *float64 {
	if total = opt.Sum(total, x); total != nil {
		total = new(billing.Tidy(*total))
	}
	return total
}
