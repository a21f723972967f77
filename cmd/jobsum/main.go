// Jobsum says what a job used, from the files that jobmon or logger-rs wrote.
// See "jobsum --help".
package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/jobmon/jobmon/internal/atomicfile"
	"github.com/jobmon/jobmon/internal/command"
	"github.com/jobmon/jobmon/internal/terminal"
)

const aboutJOB = `JOB is a manifest or any other file of the job, a directory (its newest job), or
a job id to look up in --dir. With no JOB, the newest job in --dir. Logs may be
compressed as .zst or .gz.`

func main() { os.Exit(command.Execute(newRoot(os.Getenv), os.Args[1:])) }

func newRoot(getenv func(string) string) *cobra.Command {
	source := &source{user: cmp.Or(getenv("USER"), getenv("LOGNAME"))}
	root := showCommand(source)
	root.Use, root.Short = "jobsum [JOB]", "Say what a job used"
	root.Long = "jobsum says what a job used, from the files that jobmon or logger-rs wrote.\nWith no command it shows the job.\n\n" + aboutJOB
	root.Example = `  jobsum                        the newest job here
  jobsum 1234 --dir /scratch/me a job by its id
  jobsum show --json 1234       the merged summary, for programs
  jobsum merge 1234             write the merged summary of a killed job`

	root.PersistentFlags().StringVar(&source.dir, "dir", "",
		"look for jobs in `DIR` (default $JOBMON_DIR, $HPC_DASHBOARD_DIR, then the working directory)")
	_ = root.MarkPersistentFlagDirname("dir") // it exists
	root.PersistentPreRun = func(*cobra.Command, []string) {
		source.dir = cmp.Or(source.dir, getenv("JOBMON_DIR"), getenv("HPC_DASHBOARD_DIR"), ".")
	}
	root.AddCommand(showCommand(source), mergeCommand(source))
	return root
}

func showCommand(source *source) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "show [JOB]",
		Short:   "Show a job on one screen",
		Long:    "Show a job on one screen, from its logs. It may be running, or have been killed.\nNothing is written.\n\n" + aboutJOB,
		Example: "  jobsum show 1234\n  jobsum show --json 1234 | jq .cpu_core_hours",
		Args:    cobra.MaximumNArgs(1),
	}
	asJSON := cmd.Flags().Bool("json", false, "print the merged summary")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		job, err := source.load(cmd, args)
		switch {
		case err != nil:
		case *asJSON:
			err = atomicfile.Encode(cmd.OutOrStdout(), job.merged)
		default:
			err = terminal.Show(cmd.OutOrStdout(), job.merged)
		}
		return command.Failed(err)
	}
	return cmd
}

func mergeCommand(source *source) *cobra.Command {
	return &cobra.Command{
		Use:   "merge [JOB]",
		Short: "Write a job's merged summary from its logs",
		Long: "Write a job's merged summary from its logs, and print its path. This is safe to\n" +
			"repeat, and on a job that is running or was killed.\n\n" + aboutJOB,
		Example: "  jobsum merge 1234",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			job, err := source.load(cmd, args)
			if err != nil {
				return command.Failed(err)
			}
			path := filepath.Join(job.Dir, job.Manifest.MergedSummary)
			if !job.saved {
				if err := job.save(cmd, path); err != nil {
					return command.Failed(fmt.Errorf("%w; jobsum show --json prints the same without writing", err))
				}
			}
			noteCoverage(cmd, job.merged)
			return command.Failed(printPath(cmd, path))
		},
	}
}
