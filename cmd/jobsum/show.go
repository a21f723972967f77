package main

import (
	"errors"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/jobmon/jobmon/internal/base/cli"
	"github.com/jobmon/jobmon/internal/job/history"
	"github.com/jobmon/jobmon/internal/job/locate"
	"github.com/jobmon/jobmon/internal/job/sizing"
	"github.com/jobmon/jobmon/internal/job/timeline"
	"github.com/jobmon/jobmon/internal/view/text"
)

func showCommand(source *source) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "show [JOB]",
		Short: "Show a job on one screen",
		Long: `Show a job on one screen, from its logs. It may be running, or have been killed.
If the logs do not say how it ended, the scheduler is asked once.
Nothing is written. In each line, a cell's height is its peak and its colour its
mean, from 0 to 100% of the booking; a gap is blank.

` + aboutJOB,
		Example: `  jobsum show 1234
  jobsum show --watch 1234      follow it until it ends
  jobsum show --node n17 1234   one node, with each of its GPUs
  jobsum show --json 1234 | jq .cpu_core_hours`,
		Args: cobra.MaximumNArgs(1),
	}
	asJSON := cmd.Flags().Bool("json", false, "print the merged summary")
	follow := cmd.Flags().Bool("watch", false, "follow the job until it ends")
	node := cmd.Flags().String("node", "", "show only the node `HOST`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case *asJSON && *follow:
			return errors.New("--json prints once; for JSON as it comes, use jobsum tail --follow")
		case *asJSON && *node != "":
			return errors.New("--json prints the whole job; each node is in its per_node")
		}
		var peek locate.Peek
		tasks, showsArrays := &history.TaskReader{Settings: source.settings, Now: time.Now()}, !*follow && *node == ""
		if showsArrays {
			peek = tasks.Peek
		}
		named, err := source.lookup(cmd, args, peek)
		if err != nil {
			return cli.Failed(err)
		}
		if named.IsArray && showsArrays {
			return cli.Failed(showArray(cmd, tasks, named, *asJSON))
		}
		if source.settings.Advise = sizing.AdviseAmongOthers; !*follow {
			source.settings.AskEnd = askEnd
		}
		switch found, err := named.One(); {
		case err != nil:
			return cli.Failed(err)
		case *asJSON:
			return cli.Failed(showJSON(cmd, source, found))
		case *follow:
			return watch(cmd, source, found, *node)
		default:
			return cli.Failed(show(cmd, source, found, *node))
		}
	}
	return cmd
}

func showJSON(cmd *cobra.Command, source *source, found locate.Job) error {
	job, err := read(cmd, found, source.settings.Load)
	if err != nil {
		return err
	}
	return streamJSON(cmd.OutOrStdout(), &job.Merged)
}

func show(cmd *cobra.Command, source *source, found locate.Job, node string) error {
	view, settings := text.NewView(timeline.Dated(found.FS(), found.Manifest), node), source.settings
	settings.Reading.Observe = view.Observe
	now := time.Now() // before reading, which can take long enough for the first node read to seem silent
	job, err := read(cmd, found, settings.Load)
	if err != nil {
		return err
	}
	if err := view.CheckNode(job.Merged); err != nil {
		return err
	}
	return view.Draw(text.ScreenOf(cmd.OutOrStdout(), os.Getenv), job.Merged, now).Print(cmd.OutOrStdout())
}
