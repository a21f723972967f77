package summary

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/base/sorting"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/internal/outcome"
	"github.com/jobmon/jobmon/schema"
)

// attempt is one run of the job, as its nodes saw it.
type attempt struct {
	number  int
	parts   []part
	booking *schema.Booking
	missing int // nodes that did not report; known for the last attempt only

	// These are from the first of its nodes that knew.
	identity schema.Identity
	lineage  schema.Lineage
	limit    schema.Booked

	sources coverage
}

type part struct {
	node *report
	schema.NodeAttempt
}

func (a *attempt) add(p part, s *schema.NodeSummary) {
	a.booking, p.Booking = better(a.booking, p.Booking), nil
	a.parts = append(a.parts, p)
	fillIdentity(&a.identity, s.Identity)
	if a.lineage = cmp.Or(a.lineage, s.Lineage); a.limit.BookedWalltimeSec == 0 {
		a.limit = s.Booked
	}
	a.sources.add(s.Sources)
}

func (job *merger) attempt(number int) *attempt {
	if job.attempts[number] == nil {
		job.attempts[number] = &attempt{number: number}
	}
	return job.attempts[number]
}

// orderAttempts puts the manifest's last, even if none of its nodes has reported.
func (job *merger) orderAttempts() []*attempt {
	last := job.attempt(cmp.Or(job.manifest.Attempt, slices.Max(append(slices.Collect(maps.Keys(job.attempts)), 1))))
	last.booking = better(last.booking, job.manifest.Booking)
	delete(job.attempts, last.number)
	return append(sorting.Collect(maps.Values(job.attempts), func(a, b *attempt) int { return a.number - b.number }), last)
}

// better prefers a booking that the scheduler confirmed.
func better(a, b *schema.Booking) *schema.Booking {
	if a == nil || b != nil && a.Source != schema.SourceScheduler && b.Source == schema.SourceScheduler {
		return b
	}
	return a
}

func addAttempts(job *schema.Merged, attempts []*attempt) {
	var allowedSeconds, bookedSeconds, walltime float64
	for _, a := range attempts {
		if len(a.parts) == 0 {
			continue
		}
		merged := a.merge(job.Queue)
		job.Attempts = append(job.Attempts, merged)
		job.DurationSec = metric.Round(job.DurationSec+merged.DurationSec, 3)
		held := cmp.Or(a.schedulerWalltime(), math.Inf(1))
		for _, p := range a.parts {
			p.node.skew = a.skew(p)
			allowedSeconds += merged.DurationSec * float64(p.CPUs)
			bookedSeconds += min(p.DurationSec, held) * a.bookedCPUs(p)
		}
		inputs := merged.SUInputs
		walltime = metric.Round(walltime+inputs.WalltimeUsedSec, 3)
		if inputs.NCPUs != nil {
			job.ReservedCoreHours = new(opt.Value(job.ReservedCoreHours) + float64(*inputs.NCPUs)*inputs.WalltimeUsedSec/3600)
		}
		if job.SUInputs != nil && job.SUInputs.WalltimeSource == measured {
			inputs.WalltimeSource = measured
		}
		inputs.WalltimeUsedSec, job.SUInputs = walltime, &inputs
		if a == attempts[len(attempts)-1] {
			job.Exit = merged.Exit
			job.WalltimeEfficiencyPct = percent(min(merged.DurationSec, held), float64(job.BookedWalltimeSec))
		}
	}
	job.CPUEfficiencyPctAvg = percent(job.CPUCoreSeconds, allowedSeconds)
	if job.CPUScope != "" && bookedSeconds > 0 {
		job.CPUBookingUsedPct = new(percent(job.CPUCoreSeconds, bookedSeconds))
	}
}

func (a *attempt) merge(queue string) schema.Attempt {
	merged := schema.Attempt{Attempt: a.number, Booking: a.booking, Start: a.parts[0].Start}
	ends := make([]outcome.NodeEnd, len(a.parts))
	for i, p := range a.parts {
		ends[i] = outcome.NodeEnd{Exit: p.Exit, Signal: p.Signal}
		merged.OOMKills += p.OOMKills
		merged.SinceJobStart = addCgroupTotals(merged.SinceJobStart, p.SinceJobStart)
		merged.Hosts = append(merged.Hosts, p.node.line.Hostname)
		skew := a.skew(p)
		merged.Start, merged.End = min(merged.Start, metric.Round(p.Start-skew, 3)), max(merged.End, metric.Round(p.End-skew, 3))
		merged.DurationSec = max(merged.DurationSec, p.DurationSec)
		merged.CPUCoreSeconds = metric.Round(merged.CPUCoreSeconds+p.CPUCoreSeconds, 6)
	}
	worst := outcome.Worst(ends)
	merged.Exit, merged.Signal = worst.Exit, worst.Signal
	merged.SUInputs = a.suInputs(queue, merged.Span)
	return merged
}
