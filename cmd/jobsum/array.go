package main

import (
	"fmt"
	"os"
	"runtime"
	"sync"

	"github.com/spf13/cobra"

	"github.com/jobmon/jobmon/internal/array"
	"github.com/jobmon/jobmon/internal/atomicfile"
	"github.com/jobmon/jobmon/internal/explain"
	"github.com/jobmon/jobmon/internal/locate"
	"github.com/jobmon/jobmon/internal/terminal"
	"github.com/jobmon/jobmon/schema"
)

// showArray shows the array that args name. It does nothing if they name anything else.
func showArray(cmd *cobra.Command, source *source, args []string, asJSON bool) (shown bool, err error) {
	if len(args) == 0 {
		return false, nil
	}
	found, err := locate.Array(args[0], source.dir, source.user)
	if err != nil || len(found) == 0 {
		return err != nil, err
	}
	var tasks []*schema.Merged
	var notes []error
	for _, task := range loadAll(source.settings, found) {
		tasks, notes = append(tasks, &task.Merged), append(notes, task.Notes...)
	}
	tell(cmd, notes)

	summary := array.Summarise(tasks, source.settings.Rates)
	if asJSON {
		return true, atomicfile.Encode(cmd.OutOrStdout(), summary)
	}
	page := terminal.NewPage(terminal.ScreenOf(cmd.OutOrStdout(), os.Getenv))
	summary.Draw(page)
	return true, page.Print(cmd.OutOrStdout())
}

// loadAll keeps a task that cannot be read, as one that was not measured.
func loadAll(settings explain.Settings, found []locate.Job) []explain.Job {
	jobs := make([]explain.Job, len(found))
	var workers sync.WaitGroup
	count := min(runtime.GOMAXPROCS(0), 8) // a login node is shared
	for first := range count {
		workers.Go(func() {
			for i := first; i < len(found); i += count {
				var err error
				if jobs[i], err = settings.Load(found[i]); err != nil {
					jobs[i].Notes = append(jobs[i].Notes, fmt.Errorf("job %s: %w", found[i].Manifest.JobID, err))
				}
			}
		})
	}
	workers.Wait()
	return jobs
}
