package main

import (
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/jobmon/jobmon/internal/base/atomicfile"
	"github.com/jobmon/jobmon/internal/base/parallel"
	"github.com/jobmon/jobmon/internal/job/array"
	"github.com/jobmon/jobmon/internal/job/history"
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
	bar := startReading(cmd, len(found))
	tasks, notes := loadTasks(source.settings, found, bar)
	bar.Stop()
	printNotes(cmd, notes)

	summary := array.Summarise(tasks, sizing.AdviseArrayAmongOthers(found[0], tasks, source.settings.Rates))
	if asJSON {
		return atomicfile.Encode(cmd.OutOrStdout(), summary)
	}
	page := text.NewPage(text.ScreenOf(cmd.OutOrStdout(), os.Getenv))
	tables.Array(page, summary)
	return page.Print(cmd.OutOrStdout())
}

func loadTasks(settings load.Settings, found []locate.Job, bar *progress.Bar) (tasks []*schema.Merged, notes []error) {
	type result struct {
		task  *schema.Merged
		notes []error
	}
	isLarge := len(found) > array.MostFromLogs
	saved := history.Reader{Settings: settings, Now: time.Now(), Work: bar.Work()}
	saved.Settings.BareCost = true
	var before *schema.Merged
	for r := range parallel.MapOn(locate.Readers(found[0].Dir), slices.Values(found), 32, func(found locate.Job) result {
		if isLarge {
			if job, err := saved.Read(*found.Entry); err == nil {
				return result{job.Merged, slices.Concat(found.Notes, job.Notes)}
			}
		}
		job := loadTask(settings, found, bar)
		return result{new(job.Merged), job.Notes}
	}) {
		array.Slim(r.task, before)
		tasks, notes, before = append(tasks, r.task), append(notes, r.notes...), r.task
	}
	if isLarge {
		for _, i := range array.Telling(tasks) {
			if job, err := settings.Load(found[i]); err == nil && job.Merged.SamplesTotal >= tasks[i].SamplesTotal {
				tasks[i] = &job.Merged
			} else {
				settings.Price(tasks[i]) // with its arithmetic
			}
		}
	}
	return tasks, notes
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
