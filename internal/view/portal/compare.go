package portal

import (
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/job/compare"
	"github.com/jobmon/jobmon/internal/job/history"
	"github.com/jobmon/jobmon/internal/job/sizing"
	"github.com/jobmon/jobmon/internal/outcome"
	"github.com/jobmon/jobmon/internal/view/report"
	"github.com/jobmon/jobmon/internal/view/tables"
	"github.com/jobmon/jobmon/schema"
)

const maxPhasesCompared = 20

// A Picked is a job to compare.
type Picked struct {
	history.Source
	Merged *schema.Merged
}

// A comparison has a column for each job. Each after the first is B of "jobsum compare", with the first as A.
type comparison struct {
	// Conclusions are those of a scaling study, if the jobs are runs of one kind.
	Conclusions []string
	Jobs        []cell
	Blocks      []*block
	Notes       []string
}

// A block is the whole run, a phase, or the profile.
type block struct {
	Title string
	Lines []*comparedLine
}

type comparedLine struct {
	Label string
	Cells []cell
}

// WriteComparison writes two or more jobs side by side, in the order in which they began.
func (s Site) WriteComparison(w io.Writer, jobs []Picked) error {
	slices.SortStableFunc(jobs, func(a, b Picked) int { return a.start().Compare(b.start()) })
	page := comparison{Conclusions: conclusions(jobs), Jobs: make([]cell, len(jobs))}
	for i := 1; i < len(jobs); i++ {
		c := compare.Runs(jobs[0].Merged, jobs[i].Merged)
		page.Jobs[0], page.Jobs[i] = s.runCell(c.A, jobs[0]), s.runCell(c.B, jobs[i])
		page.add("Whole run", i, c.Part, c.Changes())
		if c.Profile != nil {
			page.add("CPU time by kind", i, compare.Part{}, c.Profile.KindChanges())
		}
		if c.Steady != nil {
			page.add("Steady state", i, *c.Steady, c.MainChanges(*c.Steady))
		}
		for _, phase := range c.Phases[:min(len(c.Phases), maxPhasesCompared)] {
			page.add("Phase "+name(phase.Name), i, phase.Part, c.MainChanges(phase.Part))
		}
		for _, change := range c.Inventory {
			c.Notes = append(c.Notes, fmt.Sprintf("%s: A has %s; B has %s.", change.Label, human.List(change.A), human.List(change.B)))
		}
		for _, note := range c.Notes {
			page.Notes = append(page.Notes, fmt.Sprintf("With %s as A and %s as B: %s", name(c.A.JobID), name(c.B.JobID), human.Clip(note, 600)))
		}
	}
	return s.write(w, report.Frame{Title: "Comparison of " + count(len(jobs), "job"), Home: s.URL("", nil)}, "compare.html", page)
}

func conclusions(jobs []Picked) (all []string) {
	runs := make([]*schema.Merged, len(jobs))
	for i, job := range jobs {
		if runs[i] = job.Merged; sizing.NameOf(runs[i]).Text != sizing.NameOf(runs[0]).Text {
			return []string{"These jobs have different names. A speed-up means something only if they did the same work."}
		}
	}
	study := compare.StudyOf(runs)
	if all = []string{study.Conclusion()}; study.Slowest != nil {
		all = append(all, study.Slowest.Heading())
		for _, cause := range study.Slowest.Causes {
			all = append(all, "– "+cause.Message)
		}
	}
	for i := range all {
		all[i] = human.Clip(all[i], 600)
	}
	return all
}

func (p Picked) start() time.Time {
	t, _ := time.Parse(schema.TimeLayout, p.Merged.TStart) // a job that has not begun is first
	return t
}

func (s Site) runCell(run compare.Run, job Picked) cell {
	about := []string{count(run.Nodes, "node")}
	if run.NCPUs != nil {
		about = append(about, count(*run.NCPUs, "CPU"))
	}
	if opt.Value(run.NGPUs) > 0 {
		about = append(about, count(*run.NGPUs, "GPU"))
	}
	return cell{
		Text: human.Join(" ", name(run.JobID), name(run.JobName)), URL: s.jobURL(&job.Source), Under: human.Join(", ", about...),
		Label: outcome.Word(run.Outcome), Badge: string(outcome.SeverityOf(run.Outcome)),
	}
}

// add fills in one job's column of a block, and the first job's.
func (c *comparison) add(title string, column int, part compare.Part, changes []compare.Row) {
	at := slices.IndexFunc(c.Blocks, func(b *block) bool { return b.Title == title })
	if at < 0 {
		at, c.Blocks = len(c.Blocks), append(c.Blocks, &block{Title: title})
	}
	b := c.Blocks[at]
	cells := func(label string) []cell {
		at := slices.IndexFunc(b.Lines, func(l *comparedLine) bool { return l.Label == label })
		if at < 0 {
			at, b.Lines = len(b.Lines), append(b.Lines, &comparedLine{label, make([]cell, len(c.Jobs))})
		}
		return b.Lines[at].Cells
	}
	if part.Speedup != nil {
		cells("Speed-up")[column].Text = show(part.Speedup, human.Number) + "×"
	}
	if part.ParallelEfficiencyPct != nil {
		cells("Parallel efficiency of the larger")[column].Text = show(part.ParallelEfficiencyPct, human.Percent)
	}
	for _, change := range changes {
		line := cells(change.Label)
		line[0].Text, line[column] = show(change.A, change.Format), cell{Text: show(change.B, change.Format), Under: report.Grouped(tables.Difference(change))}
	}
}
