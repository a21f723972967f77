package main

import (
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/jobmon/jobmon/internal/agent/client"
)

// fromEnv marks a flag that can also be set in the environment. Those that
// describe one job cannot: a job that resubmits itself would pass them on.
const fromEnv = "from-env"

func variableOf(flag string) string {
	return "JOBMON_" + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
}

func addVariables(cmd *cobra.Command, names ...string) {
	for _, name := range names {
		flag := cmd.Flags().Lookup(name)
		flag.Usage += " [$" + variableOf(name) + "]"
		flag.Annotations = map[string][]string{fromEnv: nil}
	}
}

// set returns a flag's setter, which leaves the field alone if the value is bad.
func set[T any](field *T, parse func(string) (T, error)) func(string) error {
	return func(text string) error {
		value, err := parse(text)
		if err == nil {
			*field = value
		}
		return err
	}
}

// addCommonFlags adds the flags that every command has.
func addCommonFlags(cmd *cobra.Command, c *client.Client) {
	cmd.Flags().SortFlags = false
	cmd.Flags().BoolFunc("quiet", "print warnings only", set(&c.Quiet, parseSwitch))
	cmd.Flags().BoolFunc("strict", "exit with an error if monitoring fails", set(&c.Strict, parseSwitch))
	addVariables(cmd, "quiet", "strict")
}

// addLoggerFlags adds the flags of the commands that start a logger.
func addLoggerFlags(cmd *cobra.Command, c *client.Client) {
	s, flags := &c.Settings, cmd.Flags()
	s.SummaryEvery = 30 * time.Second
	flags.Func("dir", "write in `DIR`, made if missing; expands {user}, {project}, {jobid}, {arrayid}\n"+
		"and {date} (default $HPC_DASHBOARD_DIR, then the working directory)", set(&s.Dir, parseDir))
	flags.Func("interval", "sample every `D`, from 0.1 s (default auto: 1 s for ten minutes, then 5 s)", set(&s.Interval, parseInterval))
	flags.Func("gpu-interval", "read the GPUs every `D` (default 5s, or the interval if that is longer)", set(&s.GPUInterval, parseInterval))
	flags.Func("summary-every", "rewrite the node summary every `D`; 0 is never (default 30s)", set(&s.SummaryEvery, parsePeriod))
	flags.Func("disable", "leave out `SOURCE,...`, of these:\n"+sourceList(), disable(s))
	flags.BoolFunc("single-node", "measure this node only", set(&s.SingleNode, parseSwitch))
	flags.BoolFunc("no-merge", "leave the merged summary to jobsum merge", set(&s.NoMerge, parseSwitch))
	flags.Func("sysroot", "read /proc and /sys under `DIR`", set(&s.Sysroot, parsePath))
	addVariables(cmd, "dir", "interval", "gpu-interval", "summary-every", "disable", "single-node", "no-merge", "sysroot")
	flags.Func("cgroup", "read the job's cgroup files in `DIR`, and skip discovery", set(&s.CgroupDir, parsePath))
	addEndpoints(cmd, &s.Endpoints)

	o := &s.Overrides
	flags.StringVar(&o.JobID, "job-id", "", "call the job `ID`")
	flags.StringVar(&o.Queue, "queue", "", "the job's queue is `NAME`")
	flags.StringVar(&o.Project, "project", "", "the job's project is `NAME`")
	flags.Func("total-cpus", "the job booked `N` CPUs over all nodes", set(&o.CPUs, countFrom(1)))
	flags.Func("total-gpus", "the job booked `N` GPUs over all nodes", set(&o.GPUs, countFrom(0)))
	flags.Func("total-mem", "the job booked `SIZE` of memory over all nodes, such as 16G", set(&o.MemBytes, parseSize))
	flags.Func("walltime", "the job's time limit is `TIME`, such as 02:30:00 or 90m", set(&o.WalltimeSec, parseWalltime))

	for _, name := range []string{"dir", "sysroot", "cgroup"} {
		_ = cmd.MarkFlagDirname(name) // these fail only for a flag that does not exist
	}
	_ = cmd.RegisterFlagCompletionFunc("disable", cobra.FixedCompletions(sourceNames(), cobra.ShellCompDirectiveNoFileComp))
}
