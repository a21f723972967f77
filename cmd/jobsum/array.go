package main

import (
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/jobmon/jobmon/internal/base/atomicfile"
	"github.com/jobmon/jobmon/internal/base/parallel"
	"github.com/jobmon/jobmon/internal/job/array"
	"github.com/jobmon/jobmon/internal/job/load"
	"github.com/jobmon/jobmon/internal/job/locate"
	"github.com/jobmon/jobmon/internal/job/sizing"
	"github.com/jobmon/jobmon/internal/job/work"
	"github.com/jobmon/jobmon/internal/view/progress"
	"github.com/jobmon/jobmon/internal/view/tables"
	"github.com/jobmon/jobmon/internal/view/text"
	"github.com/jobmon/jobmon/schema"
)

func showArray(cmd *cobra.Command, source *source, found []locate.Job, asJSON bool) error {
	var tasks []*schema.Merged
	var notes []error
	bar := startReading(cmd, len(found))
	for task := range parallel.Map(slices.Values(found), 2, func(task locate.Job) load.Job { return loadTask(source.settings, task, bar) }) {
		tasks, notes = append(tasks, &task.Merged), append(notes, task.Notes...)
	}
	bar.Stop()
	printNotes(cmd, notes)

	summary := array.Summarise(tasks, source.settings.Rates)
	if summary.Advice != nil {
		summary.Advice = sizing.AdviseArrayAmongOthers(found[0].Dir, tasks, source.settings.Rates)
	}
	if asJSON {
		return atomicfile.Encode(cmd.OutOrStdout(), summary)
	}
	page := text.NewPage(text.ScreenOf(cmd.OutOrStdout(), os.Getenv))
	tables.Array(page, summary)
	return page.Print(cmd.OutOrStdout())
}

// loadTask keeps a task that cannot be read, as one that was not measured.
func loadTask(settings load.Settings, found locate.Job, bar *progress.Bar) load.Job {
	reading := bar.Work().Task(work.JobSize)
	defer reading.Finish()
	task, err := settings.Load(reading.Job(found))
	if err != nil {
		task.Notes = append(task.Notes, fmt.Errorf("job %s: %w", found.Manifest.JobID, err))
	}
	return task
}
