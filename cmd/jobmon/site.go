package main

import (
	"errors"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/jobmon/jobmon/internal/agent/client"
	"github.com/jobmon/jobmon/internal/base/cli"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
)

func prologCommand(env []string) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "prolog [flags] [JOBID USER GROUP]",
		Short: "Start this node's logger from a site's prologue",
		Long: `Start a logger for the job on this node, and return at once. The logger becomes
the job's user before it touches --dir, waits for the job's cgroup, and runs
until jobmon epilog. Without --strict, the exit status is always 0.

Slurm's Prolog needs no arguments. PBS's prologue passes its own.`,
		Example: `  jobmon prolog --dir '/scratch/jobmon/{user}'        Slurm
  jobmon prolog --dir '/scratch/jobmon/{user}' "$@"   PBS`,
	}
	var hook scheduler.Hook
	c := newClient(cmd, env, syntax{interspersed: true, takesJobID: true}, func(c *client.Client, args []string) error {
		hook.Args = args
		c.Guard(func() { c.Prolog(hook) })
		return cli.Exit(c.Status())
	})
	addLoggerFlags(cmd, c)
	flags := cmd.Flags()
	flags.StringVar(&c.Settings.Overrides.JobName, "job-name", "", "from a PBS hook: the job is called `NAME`")
	flags.StringVar(&hook.ExecHost, "exec-host", "", "from a PBS hook: the job's exec_host2 is `LIST`")
	flags.StringVar(&hook.NodeName, "node-name", "", "from a PBS hook: PBS calls this node `NAME`")
	flags.StringVar(&hook.Place, "place", "", "from a PBS hook: the job's placement is `TEXT`, such as scatter:excl")
	flags.Func("attempt", "from a PBS hook: the job's run_count is `N`", set(&hook.Attempt, countFrom(1)))
	addCommonFlags(cmd, c)
	return cmd
}

func epilogCommand(env []string) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "epilog [flags] [JOBID ...]",
		Short: "Stop this node's logger from a site's epilogue",
		Long: `Give the job's logger on this node the exit status, and wait for it to end. The
first node's logger merges. This is safe to repeat, and where no logger runs.
Without --strict, the exit status is always 0.

Slurm's Epilog needs no arguments. PBS's epilogue passes its own.`,
		Example: `  jobmon epilog        Slurm
  jobmon epilog "$@"   PBS`,
	}
	var hook scheduler.Hook
	c := newClient(cmd, env, syntax{takesJobID: true}, func(c *client.Client, args []string) error {
		hook.Args = args
		c.Guard(func() { c.Epilog(hook) })
		return cli.Exit(c.Status())
	})
	addHiddenLoggerFlags(cmd, c)
	cmd.Flags().Func("status", "the job's exit status is `N`; under PBS, its Exit_status", func(text string) error {
		n, err := strconv.Atoi(text)
		if err != nil {
			return errors.New("write a whole number")
		}
		hook.Status = &n
		return nil
	})
	cmd.Flags().Func("walltime-used", "from a PBS hook: by PBS's clock, the job ran for `TIME`", set(&hook.WalltimeUsedSec, parseWalltime))
	addCommonFlags(cmd, c)
	return cmd
}
