package text

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/job/timeline"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/internal/outcome"
	"github.com/jobmon/jobmon/schema"
)

func (j *job) header(p *Page) {
	title := "Job " + j.JobID
	if j.JobName != schema.Unknown && j.JobName != "" {
		title += " (" + j.JobName + ")"
	}
	if j.opened != nil {
		title += ", node " + j.opened.name
	}
	s := p.screen
	state, how := outcome.Describe(&j.Merged), j.outcomeStyle()
	if title, state = s.safe(title)+":", s.safe(state); widthOf(title+" "+state) <= s.Width {
		p.add(s.paint(bold, title) + " " + s.paint(how, state))
	} else {
		p.Heading(title)
		p.paragraph(how, state)
	}
	warnings := len(j.Warnings) + j.WarningsOmitted // told here too, since a small window may not reach them
	p.Line(human.Join(", ", j.elapsed(), j.reporting(), when(warnings > 0 && j.Live() && j.opened == nil, human.Count(warnings, "warning"))))
	p.paragraph(faint, j.owner())
	for _, caveat := range j.caveats() {
		p.paragraph(caution, caveat)
	}
}

func (j *job) outcomeStyle() style {
	if j.Outcome == schema.OutcomeRunning && j.Stall != nil {
		return caution
	}
	styles := map[outcome.Severity]style{outcome.Live: bold, outcome.Good: good, outcome.Bad: bad, outcome.Unknown: caution}
	return styles[outcome.SeverityOf(j.Outcome)]
}

// elapsed is the last attempt's, from the job's start where the scheduler told it.
func (j *job) elapsed() string {
	limit := float64(cmp.Or(j.BookedWalltimeSec, opt.Value(j.booking.WalltimeSec)))
	if j.NumNodesReporting == 0 || len(j.Attempts) == 0 {
		return when(limit > 0, human.Seconds(limit)+" booked")
	}
	used := human.Seconds(j.Attempts[len(j.Attempts)-1].SUInputs.WalltimeUsedSec)
	if limit == 0 {
		return used + " elapsed"
	}
	return fmt.Sprintf("%s of %s booked", used, human.Seconds(limit))
}

func (j *job) reporting() string {
	all, reporting := opt.Or(j.NumNodesAllocated, j.NumNodesReporting), j.Reporting(j.Merged)
	text := fmt.Sprintf("%d of %s reporting", reporting, human.Count(all, "node"))
	if all == 1 && len(j.nodes) == 1 && j.opened == nil {
		text += " (" + j.nodes[0].name + ")"
	}
	return text
}

func (j *job) owner() string {
	var facts []string
	for _, fact := range [][2]string{{"user", j.UserID}, {"project", j.Project}, {"queue", j.Queue}, {"cluster", j.Cluster}} {
		if fact[1] != schema.Unknown && fact[1] != "" {
			facts = append(facts, fact[0]+" "+fact[1])
		}
	}
	if j.ArrayIndex != nil {
		facts = append(facts, fmt.Sprintf("task %d of array %s", *j.ArrayIndex, j.ArrayJobID))
	}
	return strings.Join(facts, ", ")
}

// caveats say what the values below them leave out.
func (j *job) caveats() []string {
	missing, stopped := "missing, and in no total: ", "partial, counted up to the last sample: "
	if j.Live() {
		missing, stopped = "yet to report, and in no total: ", "silent, counted up to the last sample: "
	}
	return []string{
		metric.DescribeAttach(&j.Merged),
		when(len(j.NodesMissing) > 0 && j.State != timeline.Starting, missing+human.List(j.NodesMissing)),
		when(len(j.Silent) > 0, stopped+human.List(j.Silent)),
		when(j.booking.Exclusive, "exclusive: the job holds whole nodes, however few CPUs it asked for"),
		when(j.booking.SharesGPU(), "shared GPU: the job has only a part of each card, and its readings include other jobs"),
	}
}

// when returns text or nothing, which sections and joins leave out.
func when(so bool, text string) string {
	if so {
		return text
	}
	return ""
}

// known formats a value and puts it into format. It returns "" if the value was not measured.
func known[N any](format string, value *N, formatValue func(N) string) string {
	if value == nil {
		return ""
	}
	return fmt.Sprintf(format, formatValue(*value))
}

// notable is like known, but also returns "" for zero.
func notable[N int | uint64 | float64](format string, value *N, formatValue func(N) string) string {
	return when(isPositive(value), known(format, value, formatValue))
}
