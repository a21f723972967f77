package main

import (
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/jobmon/jobmon/internal/array"
	"github.com/jobmon/jobmon/internal/atomicfile"
	"github.com/jobmon/jobmon/internal/explain"
	"github.com/jobmon/jobmon/internal/locate"
	"github.com/jobmon/jobmon/internal/parallel"
	"github.com/jobmon/jobmon/internal/progress"
	"github.com/jobmon/jobmon/internal/terminal"
	"github.com/jobmon/jobmon/schema"
)

func showArray(cmd *cobra.Command, source *source, found []locate.Job, asJSON bool) error {
	var tasks []*schema.Merged
	var notes []error
	bar := startReading(cmd, len(found))
	for task := range parallel.Map(slices.Values(found), 2, func(task locate.Job) explain.Job { return loadTask(source.settings, task, bar) }) {
		tasks, notes = append(tasks, &task.Merged), append(notes, task.Notes...)
	}
	bar.Stop()
	tell(cmd, notes)

	summary := array.Summarise(tasks, source.settings.Rates)
	if asJSON {
		return atomicfile.Encode(cmd.OutOrStdout(), summary)
	}
	page := terminal.NewPage(terminal.ScreenOf(cmd.OutOrStdout(), os.Getenv))
	summary.Draw(page)
	return page.Print(cmd.OutOrStdout())
}

// loadTask keeps a task that cannot be read, as one that was not measured.
func loadTask(settings explain.Settings, found locate.Job, bar *progress.Bar) explain.Job {
	work := bar.Task(progress.JobSize)
	defer work.Finish()
	task, err := settings.Load(work.Job(found))
	if err != nil {
		task.Notes = append(task.Notes, fmt.Errorf("job %s: %w", found.Manifest.JobID, err))
	}
	return task
}
