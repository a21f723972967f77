package history

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/energy"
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
	schema.Energy
}

// AmountsOf returns one job's.
func AmountsOf(m *schema.Merged) Amounts {
	a := Amounts{ReservedCoreHours: m.ReservedCoreHours, MeasuredCoreHours: measuredCoreHours(m), GPUHours: gpuHours(m)}
	energy.Add(&a.Energy, m.Energy)
	if m.CPUScope != "" {
		a.CPUCoreHours = new(m.CPUCoreHours)
	}
	if a.MeasuredCoreHours != nil {
		a.IdleCoreHours = new(max(*a.MeasuredCoreHours-m.CPUCoreHours, 0))
	}
	if m.Cost != nil {
		a.SU, a.IdleSU = new(m.Cost.SU), m.Cost.IdleSU
	}
	// Side by side, they cost a page fewer misses of the CPU's cache.
	var values [7]float64
	for i, amount := range [...]**float64{&a.CPUCoreHours, &a.ReservedCoreHours, &a.MeasuredCoreHours, &a.IdleCoreHours, &a.GPUHours, &a.SU, &a.IdleSU} {
		if *amount != nil {
			values[i], *amount = **amount, &values[i]
		}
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

func (a *Amounts) add(other *Amounts) {
	if other.Energy != (schema.Energy{}) {
		energy.Add(&a.Energy, other.Energy)
	}
	opt.AddTo(&a.CPUCoreHours, other.CPUCoreHours)
	opt.AddTo(&a.ReservedCoreHours, other.ReservedCoreHours)
	opt.AddTo(&a.MeasuredCoreHours, other.MeasuredCoreHours)
	opt.AddTo(&a.IdleCoreHours, other.IdleCoreHours)
	opt.AddTo(&a.GPUHours, other.GPUHours)
	opt.AddTo(&a.SU, other.SU)
	opt.AddTo(&a.IdleSU, other.IdleSU)
}

// Total is a group of jobs, added up.
type Total struct {
	// Those that the jobs are grouped by.
	User    string `json:"user,omitempty"`
	Project string `json:"project,omitempty"`
	Queue   string `json:"queue,omitempty"`
	Name    string `json:"name,omitempty"`
	// Month is the one in which they ended, by the local clock, such as "2026-03".
	Month string `json:"month,omitempty"`

	Jobs int `json:"jobs"`
	Amounts
	// The mean of the jobs' cpu_booking_used_pct, weighted by their measured core-hours.
	CPUEfficiencyPct      *float64 `json:"cpu_efficiency_pct,omitempty"`
	JobsWithoutEfficiency int      `json:"jobs_without_efficiency"`
	JobsWithoutCost       int      `json:"jobs_without_cost"`
	JobsWithoutEnergy     int      `json:"jobs_without_energy"`
	JobsWithPartialEnergy int      `json:"jobs_with_partial_energy"`

	weightedPct float64
}

// Group returns the name that the jobs share.
func (t *Total) Group() string { return cmp.Or(t.User, t.Project, t.Queue, t.Name, t.Month) }

// Key returns the jobs' value of one of the [UsageKeys].
func (t *Total) Key(key string) string { return *t.key(key) }

func (t *Total) key(key string) *string {
	switch key {
	case "user":
		return &t.User
	case "project":
		return &t.Project
	case "queue":
		return &t.Queue
	case month:
		return &t.Month
	}
	return &t.Name
}

// Add counts a job.
func (t *Total) Add(job *Row) {
	if job.isUnreadable() {
		return
	}
	t.Jobs++
	t.add(&job.Amounts)
	if job.EnergyKWh == nil {
		t.JobsWithoutEnergy++
	} else if job.EnergyPartial {
		t.JobsWithPartialEnergy++
	}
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

const month = "month"

// UsageKeys returns the [Groupings] and the month.
func UsageKeys() []string { return append(Groupings(), month) }

// Usage adds jobs up by some of the [UsageKeys].
type Usage struct {
	// By has commas between its keys.
	By  string
	All Total
	// CostUnknown says why one of the jobs has no cost.
	CostUnknown string
	keys        []string
	groups      map[string]*Total
}

// Keys returns those of By.
func (u *Usage) Keys() []string {
	if u.keys == nil { // Add asks for each job
		u.keys = strings.Split(u.By, ",")
	}
	return u.keys
}

// Key returns a row's value of one of the [UsageKeys].
func (r *Row) Key(key string) string {
	switch {
	case key == "user":
		return r.UserID
	case key == "project":
		return r.Project
	case key == "queue":
		return r.Queue
	case key != month:
		return r.JobName
	case r.end.IsZero():
		return schema.Unknown
	}
	return r.end.Local().Format("2006-01")
}

// Add counts a job in its group, and in All.
func (u *Usage) Add(job *Row) {
	if job.isUnreadable() {
		return
	}
	keys := u.Keys()
	id := job.Key(keys[0])
	for _, key := range keys[1:] {
		id += "\xff" + job.Key(key) // which is in no UTF-8 text
	}
	group := u.groups[id]
	if group == nil {
		if u.groups == nil {
			u.groups = map[string]*Total{}
		}
		group = &Total{}
		for _, key := range keys {
			*group.key(key) = job.Key(key)
		}
		u.groups[id] = group
	}
	group.Add(job)
	u.All.Add(job)
	if job.CostUnknown != "" && u.CostUnknown == "" {
		u.CostUnknown = "for job " + job.JobID + ", " + job.CostUnknown
	}
}

// Totals returns the groups, the most expensive first. By month, or by several keys, they are in the order of the keys.
func (u *Usage) Totals() []*Total {
	totals := slices.AppendSeq([]*Total{}, maps.Values(u.groups))
	keys := u.Keys()
	slices.SortFunc(totals, func(a, b *Total) int {
		if len(keys) > 1 || keys[0] == month {
			return slices.CompareFunc(keys, keys, func(key, _ string) int { return cmp.Compare(a.Key(key), b.Key(key)) })
		}
		return cmp.Or(highestFirst(a.SU, b.SU), highestFirst(a.ReservedCoreHours, b.ReservedCoreHours), cmp.Compare(a.Group(), b.Group()))
	})
	return totals
}

// highestFirst puts what is absent last.
func highestFirst(a, b *float64) int { return cmp.Compare(metric.Value(b), metric.Value(a)) }
