package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/jobmon/jobmon/internal/agent/check"
	"github.com/jobmon/jobmon/internal/agent/client"
	"github.com/jobmon/jobmon/internal/base/atomicfile"
	"github.com/jobmon/jobmon/internal/base/cli"
)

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
	c := newClient(cmd, env, syntax{alwaysStrict: true}, func(c *client.Client, args []string) error {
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
	addLoggerFlags(cmd, c)
	addCommonFlags(cmd, c)
	return cmd
}
