package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/jobmon/jobmon/internal/base/atomicfile"
	"github.com/jobmon/jobmon/internal/job/history"
	"github.com/jobmon/jobmon/internal/job/locate"
	"github.com/jobmon/jobmon/internal/view/tables"
	"github.com/jobmon/jobmon/internal/view/text"
)

func showArray(cmd *cobra.Command, tasks *history.TaskReader, named locate.Named, asJSON bool) error {
	bar := startReading(cmd, len(named.Jobs))
	tasks.Work = bar.Work()
	summary, notes := tasks.Summarise(named)
	bar.Stop()
	printNotes(cmd, notes)

	if asJSON {
		return atomicfile.Encode(cmd.OutOrStdout(), summary)
	}
	page := text.NewPage(text.ScreenOf(cmd.OutOrStdout(), os.Getenv))
	tables.Array(page, summary)
	return page.Print(cmd.OutOrStdout())
}
