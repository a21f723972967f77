package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/jobmon/jobmon/internal/agent/client"
	"github.com/jobmon/jobmon/internal/base/cli"
)

func attachCommand(env []string) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "attach [flags] JOBID",
		Short: "Begin measuring a Slurm job that is already running",
		Long: `Begin measuring every node of one of your running Slurm jobs, and return.
The loggers run in a step of their own, and end with the job. Every node must
see --dir.`,
		Example: "  jobmon attach 1234\n  jobsum --watch 1234",
	}
	c := newClient(cmd, env, syntax{interspersed: true, alwaysStrict: true}, func(c *client.Client, args []string) error {
		if len(args) != 1 {
			return errors.New("name one job, as in: jobmon attach 1234")
		}
		c.DefaultDir(".")
		if s := &c.Settings; s.SingleNode || s.CgroupDir != "" || s.Overrides.JobID != "" {
			c.Warn("attach measures the whole job under its own id; ignoring --single-node, --cgroup and --job-id")
			s.SingleNode, s.CgroupDir, s.Overrides.JobID = false, "", ""
		}
		if err := c.Attach(args[0]); err != nil {
			return cli.Failed(err)
		}
		return cli.Exit(c.Status())
	})
	addLoggerFlags(cmd, c)
	for _, name := range []string{"single-node", "job-id", "cgroup"} { // these have no meaning outside the job
		cmd.Flags().Lookup(name).Hidden = true
	}
	addCommonFlags(cmd, c)
	return cmd
}
