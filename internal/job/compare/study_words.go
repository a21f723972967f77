package compare

import (
	"fmt"
	"math"
	"slices"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/job/billing"
	"github.com/jobmon/jobmon/internal/outcome"
	"github.com/jobmon/jobmon/schema"
)

// Table returns the study as every view shows it: the job and its name, then numbers, and last a bad outcome.
// A cell is empty if it has nothing to say.
func (s Study) Table() (titles []string, rows [][]string) {
	titles = []string{"Job", "Name", "Nodes", "CPUs", "GPUs", "Time", "Speed-up", "Efficiency", "In MPI", "Core-hours", "Cost", "Outcome"}
	cell := func(x *float64, as func(float64) string) string {
		if x == nil {
			return ""
		}
		return as(*x)
	}
	named := slices.ContainsFunc(s.Runs, func(r StudyRun) bool { return r.JobName != s.Runs[0].JobName })
	usesMPI := slices.ContainsFunc(s.Runs, func(r StudyRun) bool { return opt.Value(r.MPIPct) > 0 })
	var longest float64
	for _, r := range s.Runs {
		longest = max(longest, opt.Value(r.DurationSec))
	}
	for _, r := range s.Runs {
		var name, mpi, end string
		if named {
			name = r.JobName
		}
		if usesMPI {
			mpi = cell(r.MPIPct, human.Percent)
		}
		if !finished(r.summary) {
			end = outcome.Word(r.Outcome)
		}
		rows = append(rows, []string{
			r.JobID, name, number(r.Nodes), number(opt.Value(r.NCPUs)), number(opt.Value(r.NGPUs)), cell(r.DurationSec, AsTime(longest)), cell(r.Speedup, Times),
			cell(r.ParallelEfficiencyPct, Efficiency), mpi, cell(r.ReservedCoreHours, human.Number), cell(r.SU, billing.SU), end,
		})
	}
	return titles, rows
}

// Times spells a speed-up.
func Times(x float64) string { return human.Number(x) + "x" }

// Efficiency spells a parallel efficiency, and never rounds one up to the least that is recommended.
func Efficiency(pct float64) string {
	if pct < MinEfficiencyPct && math.Round(pct) == MinEfficiencyPct {
		return fmt.Sprintf("%.1f%%", math.Floor(10*pct)/10)
	}
	return human.Percent(pct)
}

// Title names the study.
func (s Study) Title() string {
	title := human.Count(len(s.Runs), "run")
	if name := s.Runs[0].JobName; name != schema.Unknown && !slices.ContainsFunc(s.Runs, func(r StudyRun) bool { return r.JobName != name }) {
		title += " of " + name
	}
	if s.ScaledBy == "" {
		return title + ", at one size"
	}
	return title + ", by " + s.Unit() + "s"
}

// Conclusion says which size to use, and what a larger one would bring; "" for runs of one size.
func (s Study) Conclusion() string {
	best, ok := s.Best()
	switch {
	case s.ScaledBy == "":
		return ""
	case !ok:
		return "No size is recommended: that takes complete runs at two sizes."
	}
	on := func(size Size) string { return human.Count(size.Size, s.Unit()) }
	text := fmt.Sprintf("Use %s, the largest size that keeps a parallel efficiency of %d%%.", on(best), MinEfficiencyPct)
	at := slices.Index(s.Sizes, best)
	if at == len(s.Sizes)-1 {
		return text + " It is the largest that was tried, so a larger one may do too."
	}
	next := s.Sizes[at+1]
	if gain := 100 * (1 - next.DurationSec/best.DurationSec); gain >= 1 {
		text += fmt.Sprintf(" With %s the work takes %s less time", on(next), human.Percent(gain))
	} else {
		text += fmt.Sprintf(" With %s the work is no faster", on(next))
	}
	if best.Cost > 0 && next.Cost >= 1.01*best.Cost {
		text += fmt.Sprintf(", and costs %s more", human.Percent(100*(next.Cost/best.Cost-1)))
	}
	if text += "."; at == 0 && best.Size > 1 {
		text += " Efficiency is against the smallest run, so try a smaller one too."
	}
	return text
}
