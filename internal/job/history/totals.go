package history

import (
	"cmp"
	"maps"
	"slices"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/job/load"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

// Amounts are the values of jobs that add up. Each is nil unless some job has it.
type Amounts struct {
	CPUCoreHours      *float64 `json:"cpu_core_hours,omitempty"`
	ReservedCoreHours *float64 `json:"reserved_core_hours,omitempty"`
	// MeasuredCoreHours is the part of those reserved that was measured. Efficiency and idle time are of this.
	MeasuredCoreHours *float64 `json:"measured_core_hours,omitempty"`
	IdleCoreHours     *float64 `json:"idle_core_hours,omitempty"`
	GPUHours          *float64 `json:"gpu_hours,omitempty"`
	SU                *float64 `json:"su,omitempty"`
	IdleSU            *float64 `json:"idle_su,omitempty"`
}

// AmountsOf returns one job's.
func AmountsOf(m *schema.Merged) Amounts {
	a := Amounts{ReservedCoreHours: opt.Copy(m.ReservedCoreHours), MeasuredCoreHours: measuredCoreHours(m), GPUHours: gpuHours(m)}
	if m.CPUScope != "" {
		a.CPUCoreHours = new(m.CPUCoreHours)
	}
	if a.MeasuredCoreHours != nil {
		a.IdleCoreHours = new(max(*a.MeasuredCoreHours-m.CPUCoreHours, 0))
	}
	if m.Cost != nil {
		a.SU, a.IdleSU = new(m.Cost.SU), m.Cost.IdleSU
	}
	return a
}

func measuredCoreHours(m *schema.Merged) *float64 {
	if m.CPUBookingUsedPct == nil || m.ReservedCoreHours == nil || m.SUInputs == nil || m.SUInputs.WalltimeUsedSec <= 0 {
		return nil
	}
	measured := min(load.NodeSeconds(m)/m.SUInputs.WalltimeUsedSec/float64(max(load.BookedNodes(m), 1)), 1)
	return new(*m.ReservedCoreHours * measured)
}

// gpuHours are those booked, as reserved core-hours are; else those measured.
func gpuHours(m *schema.Merged) (hours *float64) {
	for i := range m.Attempts {
		if inputs := &m.Attempts[i].SUInputs; inputs.NGPUs != nil {
			hours = opt.Sum(hours, new(float64(*inputs.NGPUs)*inputs.WalltimeUsedSec/3600))
		}
	}
	if hours == nil {
		for i := range m.GPUs {
			if seconds := m.GPUs[i].MeasuredSec; seconds > 0 {
				hours = opt.Sum(hours, new(seconds/3600))
			}
		}
	}
	return hours
}

func (a *Amounts) add(other Amounts) {
	addTo(&a.CPUCoreHours, other.CPUCoreHours)
	addTo(&a.ReservedCoreHours, other.ReservedCoreHours)
	addTo(&a.MeasuredCoreHours, other.MeasuredCoreHours)
	addTo(&a.IdleCoreHours, other.IdleCoreHours)
	addTo(&a.GPUHours, other.GPUHours)
	addTo(&a.SU, other.SU)
	addTo(&a.IdleSU, other.IdleSU)
}

// addTo adds in place, since a list adds up 100,000 rows for each page. The sum is never x itself.
func addTo(sum **float64, x *float64) {
	switch {
	case x == nil:
	case *sum == nil:
		*sum = new(*x)
	default:
		**sum += *x
	}
}

// Total is a group of jobs, added up.
type Total struct {
	// The one that the jobs are grouped by.
	User    string `json:"user,omitempty"`
	Project string `json:"project,omitempty"`
	Queue   string `json:"queue,omitempty"`
	Name    string `json:"name,omitempty"`

	Jobs int `json:"jobs"`
	Amounts
	// The mean of the jobs' cpu_booking_used_pct, weighted by their measured core-hours.
	CPUEfficiencyPct      *float64 `json:"cpu_efficiency_pct,omitempty"`
	JobsWithoutEfficiency int      `json:"jobs_without_efficiency"`
	JobsWithoutCost       int      `json:"jobs_without_cost"`

	weightedPct float64
}

// Group returns the name that the jobs share.
func (t *Total) Group() string { return cmp.Or(t.User, t.Project, t.Queue, t.Name) }

// Add counts a job.
func (t *Total) Add(job *Row) {
	if job.isUnreadable() {
		return
	}
	t.Jobs++
	t.add(job.Amounts)
	if job.SU == nil {
		t.JobsWithoutCost++
	}
	if job.MeasuredCoreHours == nil {
		t.JobsWithoutEfficiency++
		return
	}
	if t.weightedPct += *job.CPUBookingUsedPct * *job.MeasuredCoreHours; *t.MeasuredCoreHours > 0 {
		if t.CPUEfficiencyPct == nil {
			t.CPUEfficiencyPct = new(float64)
		}
		*t.CPUEfficiencyPct = t.weightedPct / *t.MeasuredCoreHours
	}
}

// Groupings returns what jobs can be grouped by.
func Groupings() []string { return []string{"user", "project", "queue", "name"} }

// Usage adds jobs up by one of the [Groupings].
type Usage struct {
	By  string
	All Total
	// CostUnknown says why one of the jobs has no cost.
	CostUnknown string
	groups      map[string]*Total
}

// Add counts a job in its group, and in All.
func (u *Usage) Add(job *Row) {
	if job.isUnreadable() {
		return
	}
	var fresh Total
	switch u.By {
	case "user":
		fresh.User = job.UserID
	case "project":
		fresh.Project = job.Project
	case "queue":
		fresh.Queue = job.Queue
	default:
		fresh.Name = job.JobName
	}
	if u.groups == nil {
		u.groups = map[string]*Total{}
	}
	group := fresh.Group()
	if u.groups[group] == nil {
		u.groups[group] = new(fresh)
	}
	u.groups[group].Add(job)
	u.All.Add(job)
	if job.CostUnknown != "" && u.CostUnknown == "" {
		u.CostUnknown = "for job " + job.JobID + ", " + job.CostUnknown
	}
}

// Totals returns the groups, the most expensive first.
func (u *Usage) Totals() []*Total {
	totals := slices.AppendSeq([]*Total{}, maps.Values(u.groups))
	slices.SortFunc(totals, func(a, b *Total) int {
		return cmp.Or(highestFirst(a.SU, b.SU), highestFirst(a.ReservedCoreHours, b.ReservedCoreHours), cmp.Compare(a.Group(), b.Group()))
	})
	return totals
}

// highestFirst puts what is absent last.
func highestFirst(a, b *float64) int { return cmp.Compare(metric.Value(b), metric.Value(a)) }
