package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/jobmon/jobmon/internal/base/atomicfile"
	"github.com/jobmon/jobmon/internal/base/cli"
	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/job/load"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/summary"
)

func mergeCommand(source *source) *cobra.Command {
	return &cobra.Command{
		Use:   "merge [JOB]",
		Short: "Write a job's merged summary from its logs",
		Long: "Write a job's merged summary from its logs, and print its path. This is safe to\n" +
			"repeat, and on a job that is running or was killed. If the logs do not say how it\n" +
			"ended, the scheduler is asked, and its answer is kept for jobsum ls.\n\n" + aboutJOB,
		Example: "  jobsum merge 1234",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			source.settings.AskEnd = askEnd
			job, err := source.load(cmd, args)
			if err != nil {
				return cli.Failed(err)
			}
			if job.Part != nil {
				return cli.Failed(errors.New("files that hold several jobs cannot have one merged summary; jobsum show --json prints each job's"))
			}
			path := filepath.Join(job.Dir, job.Manifest.MergedSummary)
			if !job.Saved {
				if err := saveMerged(cmd, job, path); err != nil {
					return cli.Failed(fmt.Errorf("%w; jobsum show --json prints the same without writing", err))
				}
			}
			noteCoverage(cmd, job.Merged)
			return cli.Failed(printPath(cmd, path))
		},
	}
}

func noteCoverage(cmd *cobra.Command, m schema.Merged) {
	if len(m.NodesMissing) > 0 {
		cli.Note(cmd, "missing, and in no total: %s", human.List(m.NodesMissing))
	}
	if len(m.NodesPartial) > 0 {
		cli.Note(cmd, "partial, counted up to the last sample: %s", human.List(m.NodesPartial))
	}
}

// saveMerged writes the merged summary. One that knew of nodes whose files have since
// gone, to a purge of scratch space perhaps, is the only record of them.
func saveMerged(cmd *cobra.Command, j load.Job, path string) error {
	old, err := summary.ReadMerged(os.DirFS(j.Dir), j.Manifest.MergedSummary)
	if err == nil && hostsIn(old) > hostsIn(j.Merged) {
		if err := os.Rename(path, path+".before"); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		cli.Note(cmd, "the earlier summary had more nodes, and is kept as %s.before", path)
	}
	return atomicfile.WriteFunc(path, func(w io.Writer) error { return streamJSON(w, &j.Merged) })
}

func hostsIn(m schema.Merged) (hosts int) {
	for _, attempt := range m.Attempts {
		hosts += len(attempt.Hosts)
	}
	return max(hosts, m.NumNodesReporting)
}

func printPath(cmd *cobra.Command, path string) error {
	_, err := fmt.Fprintln(cmd.OutOrStdout(), human.Text(path))
	return err
}
