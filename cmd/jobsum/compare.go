package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/jobmon/jobmon/internal/base/atomicfile"
	"github.com/jobmon/jobmon/internal/base/cli"
	"github.com/jobmon/jobmon/internal/job/compare"
	"github.com/jobmon/jobmon/internal/view/tables"
	"github.com/jobmon/jobmon/internal/view/text"
	"github.com/jobmon/jobmon/schema"
)

func compareCommand(source *source) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compare A B",
		Short: "Put two runs side by side",
		Long: "Put two runs side by side: time, efficiency, memory, GPUs, energy and cost, and\n" +
			"each phase whose name they share. Where their sizes differ, it gives the\n" +
			"speed-up and the parallel efficiency, which take both to have done the same work.\n\n" +
			"A and B are each a job's id, any of its files, or its directory.",
		Example: "  jobsum compare 1234 1240\n  jobsum compare --rates nci-gadi small/ large/\n  jobsum compare --json 1234 1240 | jq .parallel_efficiency_pct",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 {
				return fmt.Errorf("compare takes two jobs, not %d", len(args))
			}
			return nil
		},
	}
	asJSON := cmd.Flags().Bool("json", false, "print the comparison for programs")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var runs [2]*schema.Merged
		for i := range runs {
			job, err := source.load(cmd, args[i:i+1])
			if err != nil {
				return cli.Failed(fmt.Errorf("%c: %w", 'A'+i, err))
			}
			runs[i] = &job.Merged
		}
		comparison := compare.Runs(runs[0], runs[1])
		if *asJSON {
			return cli.Failed(atomicfile.Encode(cmd.OutOrStdout(), comparison))
		}
		page := text.NewPage(text.ScreenOf(cmd.OutOrStdout(), os.Getenv))
		tables.Comparison(page, comparison)
		return cli.Failed(page.Print(cmd.OutOrStdout()))
	}
	return cmd
}
