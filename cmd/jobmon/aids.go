package main

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/jobmon/jobmon/internal/agent/check"
	"github.com/jobmon/jobmon/internal/agent/client"
	"github.com/jobmon/jobmon/internal/base/atomicfile"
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

func checkCommand(env []string) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check [flags]",
		Short: "Say what would be measured here, and what would not",
		Long: `Say what jobmon run would measure here with the same flags, what would be
missing, and how to fix that. The exit status is 1 if nothing could be written,
and with --strict also after a warning.`,
		Example: "  srun jobmon check --dir '/scratch/{user}/jobmon'\n  jobmon check --json",
	}
	var asJSON bool
	c := lenient(cmd, env, syntax{exacting: true}, func(c *client.Client, args []string) error {
		if len(args) > 0 {
			return fmt.Errorf("unexpected argument %q", args[0])
		}
		c.DefaultDir(".")
		p, listErr := c.Plan()
		report := check.Run(p, listErr, env)
		write := report.Write
		if asJSON {
			write = func(w io.Writer) error { return atomicfile.Encode(w, report) }
		}
		if err := write(cmd.OutOrStdout()); err != nil {
			return cli.Failed(err)
		}
		if report.Has(check.Failed) || c.Strict && report.Has(check.Warning) {
			return cli.Exit(cli.Failure)
		}
		return nil
	})
	cmd.Flags().BoolFunc("json", "print the findings as JSON", set(&asJSON, parseSwitch))
	addMeasuring(cmd, c)
	addManners(cmd, c)
	return cmd
}
