package main

import (
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/jobmon/jobmon/internal/agent/client"

	"github.com/jobmon/jobmon/internal/base/cli"
)

func shellCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "shell",
		Short: "Print the functions telemetry_start and telemetry_stop",
		Long: `Print the shell functions that job scripts written for logger-rs call. They are
jobmon start and stop, with traps that record how the script ended.`,
		Example: `  eval "$(jobmon shell)"
  telemetry_start --interval 5
  srun ./model
  telemetry_stop`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			self, err := os.Executable()
			if err != nil {
				self = "jobmon"
			}
			_, err = io.WriteString(cmd.OutOrStdout(), client.Functions(self))
			return cli.Failed(err)
		},
	}
}
