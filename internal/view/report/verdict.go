package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/cpukind"
	"github.com/jobmon/jobmon/internal/energy"
	"github.com/jobmon/jobmon/internal/job/billing"
	"github.com/jobmon/jobmon/internal/job/load"
	"github.com/jobmon/jobmon/internal/job/timeline"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

const (
	notMeasured   = "not measured"
	maxDirectives = 8 // more than any advice of ours has
)

// The verdict is what was used of what was booked, what it cost, and what to change.
type verdict struct {
	Cards []card
	// Calculations show how the values were computed.
	Calculations []string
	Advice       []advice
	Warnings     string
}

// A card is one headline value.
type card struct {
	Title, Value, Suffix, Colour string
	// Meter is the share of the bar that is filled; there is no bar if it is empty.
	Meter string
	Lines []string
}

type advice struct {
	schema.Advice
	Saving string
}

func verdictOf(job load.Job, picture *timeline.Timeline, running bool, maxAdvice int) (v verdict) {
	m, booking := job.Merged, opt.Value(job.Manifest.Booking)
	v.Cards = slices.Concat([]card{cpuCard(m), memoryCard(m, picture)}, gpuCard(m, booking), []card{timeCard(m, booking), costCard(m, running)}, energyCard(m))
	if booking.Exclusive {
		v.Cards[0].Lines = append(v.Cards[0].Lines, "exclusive: it holds whole nodes")
	}
	if cost := m.Cost; cost != nil {
		v.Calculations = []string{fmt.Sprintf("%s: %s (rates: %s)", human.Join(", set by ", "Cost", metric.SetBy(*cost)), Grouped(text(cost.Arithmetic)), human.Join(", as of ", cost.Rates, cost.RatesDate))}
	} else if m.CostUnknown != "" {
		v.Calculations = []string{"The charge is unknown: " + m.CostUnknown}
	}
	if m.EnergyKWh != nil && m.EnergyNote != "" {
		v.Calculations = append(v.Calculations, "Energy: "+m.EnergyNote)
	}
	if m.CO2eKg != nil {
		v.Calculations = append(v.Calculations, "Emissions: "+Grouped(text(m.CO2eNote)))
	}
	for _, a := range m.Advice[:min(len(m.Advice), maxAdvice)] {
		one := advice{Advice: a}
		one.Directives = a.Directives[:min(len(a.Directives), maxDirectives)]
		if a.SavingSU != nil && *a.SavingSU > 0 {
			one.Saving = "saves " + billing.SU(*a.SavingSU)
		}
		v.Advice = append(v.Advice, one)
	}
	if len(m.Warnings) > 0 {
		var kinds []string
		for _, w := range m.Warnings {
			if !slices.Contains(kinds, w.Kind) {
				kinds = append(kinds, w.Kind)
			}
		}
		v.Warnings = human.Count(len(m.Warnings)+m.WarningsOmitted, "warning") + ": " + strings.Join(kinds, ", ")
	}
	return v
}

func (c *card) show(pct float64, suffix string) {
	c.Value, c.Suffix, c.Meter = human.Percent(pct), suffix, share(pct/100)
}

func cpuCard(m schema.Merged) card {
	c := card{Title: "CPU efficiency", Colour: "user", Value: absent, Lines: []string{notMeasured}}
	if m.CPUScope == "" || m.SamplesTotal == 0 {
		return c
	}
	if c.show(m.CPUEfficiencyPctAvg, "of "+human.Count(m.TotalCPUs, "CPU")); m.CPUBookingUsedPct != nil {
		c.show(*m.CPUBookingUsedPct, metric.OfCPUs(m))
	}
	c.Lines = []string{human.CoreTime(m.CPUCoreSeconds) + " used"}
	if work := cpukind.DescribeWork(&m); work != "" {
		c.Lines = append(c.Lines, work)
	} else if m.Notes.Waiting != "" {
		c.Lines = append(c.Lines, "This may include waiting in MPI, which could not be measured")
	}
	if s := m.Steady; s != nil && s.CPUEfficiencyPctAvg != nil {
		c.Lines = append(c.Lines, fmt.Sprintf("%s after the first %s", human.Percent(*s.CPUEfficiencyPctAvg), human.Seconds(s.AfterSec)))
	}
	return c
}

// fullest returns the node with the highest peak of working memory, or of all memory where that is all there is.
func fullest(m schema.Merged) (n schema.MergedNode, peak uint64) {
	for _, one := range m.PerNode {
		if own := opt.Or(one.MemWorkingPeakBytes, one.MemPeakBytes); one.MemScope != "" && own >= peak {
			n, peak = one, own
		}
	}
	return n, peak
}

func memoryCard(m schema.Merged, picture *timeline.Timeline) card {
	c := card{Title: "Peak memory", Colour: "memory", Value: absent, Lines: []string{notMeasured}}
	n, peak := fullest(m)
	if peak == 0 {
		return c
	}
	kind := "without cache"
	if n.MemWorkingPeakBytes == nil {
		kind = memoryKind(n.MemScope)
	}
	if len(m.PerNode) > 1 {
		kind = "fullest node, " + kind
	}
	c.Value, c.Lines = human.Bytes(peak), []string{kind}
	// The timeline's limit is the node's share of the booking where its cgroup has none.
	drawn := picture.Node(n.Hostname)
	if limit := cmp.Or(float64(opt.Value(n.MemLimitBytes)), drawn.Series(metric.MemWorking).Limit(), drawn.Series(metric.MemTotal).Limit()); limit > 0 {
		c.Suffix, c.Meter = "of "+size(limit), share(float64(peak)/limit)
	}
	if m.OOMKills != nil && *m.OOMKills > 0 {
		c.Lines = append(c.Lines, human.Count(*m.OOMKills, "OOM kill"))
	}
	return c
}

func memoryKind(scope string) string {
	if scope == schema.ScopeProcessTree {
		return "resident"
	}
	return "with cache"
}

func gpuCard(m schema.Merged, booking schema.Booking) []card {
	c := card{Title: "GPU use", Colour: "work", Value: absent}
	busy, work := metric.GPUBusyPct(&m), metric.GPUWorkPct(&m)
	booked := opt.Value(booking.NGPUs)
	switch count := human.Count(cmp.Or(len(m.GPUs), booked), "GPU"); {
	case busy != nil && work != nil:
		c.show(*busy, "busy")
		c.Lines = []string{human.Percent(*work) + " work, over " + count}
	case busy != nil:
		c.show(*busy, "busy")
		c.Lines = []string{"work is " + notMeasured}
	case work != nil:
		c.show(*work, "work")
		c.Lines = []string{"over " + count}
	case len(m.GPUs) > 0:
		c.Lines = []string{"see the table of GPUs"}
	case booked > 0:
		c.Lines = []string{count + " booked, " + notMeasured}
	default:
		return nil
	}
	if booking.SharesGPU() {
		c.Lines = append(c.Lines, "shared: includes other jobs")
	}
	return []card{c}
}

// timeCard describes the last attempt. It counts from the job's start if the scheduler reported that.
func timeCard(m schema.Merged, booking schema.Booking) card {
	c := card{Title: "Time", Colour: "disk", Value: absent}
	limit := float64(cmp.Or(m.BookedWalltimeSec, opt.Value(booking.WalltimeSec)))
	if m.NumNodesReporting == 0 {
		if limit > 0 {
			c.Lines = []string{human.Seconds(limit) + " booked"}
		}
		return c
	}
	used := m.DurationSec
	if len(m.Attempts) > 0 {
		used = m.Attempts[len(m.Attempts)-1].SUInputs.WalltimeUsedSec
	}
	c.Value, c.Lines = human.Seconds(used), []string{"no time limit is known"}
	if limit > 0 {
		c.Suffix, c.Meter = "of "+human.Seconds(limit), share(used/limit)
		c.Lines = []string{human.Percent(100*used/limit) + " of the time booked"}
	}
	if len(m.Attempts) > 1 {
		c.Lines = append(c.Lines, fmt.Sprintf("in the last of %d attempts", len(m.Attempts)))
	}
	return c
}

func costCard(m schema.Merged, soFar bool) card {
	c, cost := card{Title: "Cost", Colour: "power", Value: absent}, m.Cost
	if soFar {
		c.Title += " so far"
	}
	if cost == nil {
		if m.ReservedCoreHours != nil {
			reserved, atLeast := metric.Reserved(m)
			if c.Value, c.Suffix, _ = strings.Cut(reserved+" reserved", " "); atLeast {
				c.Value = "≥" + c.Value
			}
		}
		if c.Lines = []string{"--rates adds the charge"}; m.CostUnknown != "" {
			c.Lines = []string{"charge unknown"}
		}
		return c
	}
	if c.Value = billing.SU(cost.SU); cost.LowerBound {
		c.Suffix = "at least"
	}
	if cost.IdleSU != nil && *cost.IdleSU > 0 && cost.SU > 0 {
		c.Meter = share(1 - *cost.IdleSU/cost.SU)
		c.Lines = []string{billing.SU(*cost.IdleSU) + " for idle resources"}
	}
	return c
}

func energyCard(m schema.Merged) []card {
	if m.EnergyKWh == nil {
		return nil
	}
	c := card{Title: "Energy", Value: human.KWh(*m.EnergyKWh), Lines: []string{energy.Words(m.Energy)}}
	if m.EnergyPartial {
		c.Suffix = "at least"
	}
	if m.CO2eKg != nil {
		c.Lines = append(c.Lines, human.CO2e(*m.CO2eKg))
	}
	return []card{c}
}
