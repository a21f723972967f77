package main

import (
	"github.com/spf13/cobra"

	"github.com/jobmon/jobmon/internal/atomicfile"
	"github.com/jobmon/jobmon/internal/command"
	"github.com/jobmon/jobmon/internal/terminal"
)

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
			err = atomicfile.Encode(cmd.OutOrStdout(), job.Merged)
		default:
			err = terminal.Show(cmd.OutOrStdout(), job.Merged)
		}
		return command.Failed(err)
	}
	return cmd
}
