package array

import (
	"slices"

	"github.com/jobmon/jobmon/internal/outcome"
	"github.com/jobmon/jobmon/schema"
)

// MostFromLogs is the size of the largest array whose every task is read from its logs. A larger
// one is read from its tasks' merged summaries, and only its [Telling] tasks from their logs.
const MostFromLogs = 100

// Telling returns the places of the tasks that advice rests on: the largest by each measure, and the
// first few that ended badly. Only their logs can tell of a stall, a pause or a leak.
func Telling(tasks []*schema.Merged) (places []int) {
	const mostBad = 10
	lines := make([]Task, len(tasks))
	for i, task := range tasks {
		lines[i] = TaskOf(task)
		if lines[i].ArrayIndex = i; outcome.SeverityOf(task.Outcome) == outcome.Bad && len(places) < mostBad {
			places = append(places, i)
		}
	}
	s := spreadsOf(lines)
	for _, spread := range []*Spread{s.DurationSec, s.CPUBookingUsedPct, s.MemPeakBytesMaxNode, s.GPUUtilPctAvg, s.SU} {
		if spread != nil {
			places = append(places, spread.MaxIndex)
		}
	}
	slices.Sort(places)
	return slices.Compact(places)
}

// Slim drops the bulk of a task's summary that neither [Summarise] nor a cost needs. before is another task, or nil.
func Slim(task, before *schema.Merged) {
	task.Notes, task.App, task.AppNotes = schema.MergedNotes{Waiting: task.Notes.Waiting}, nil, nil
	sameState := func(a, b schema.SourceCoverage) bool {
		return a.Name == b.Name && a.Status == b.Status && a.Scope == b.Scope
	}
	if before != nil && slices.EqualFunc(task.Sources, before.Sources, sameState) {
		task.Sources = before.Sources
	}
}
