package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/jobmon/jobmon/internal/base/cli"
	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/job/billing"
)

// addSettings gives every command the flags that say where jobs are, and how they are read and priced.
func addSettings(root *cobra.Command, source *source, getenv func(string) string) {
	flags, reading := root.PersistentFlags(), &source.settings.Reading
	flags.StringVar(&source.dir, "dir", "",
		"look for jobs in `DIR` (default $JOBMON_DIR, $HPC_DASHBOARD_DIR, then the working directory)")
	_ = root.MarkPersistentFlagDirname("dir") // it exists
	rates := flags.String("rates", "", "add cost and emissions, by the rates in `FILE` or the built-in "+billing.Gadi+" (default $JOBMON_RATES)")
	flags.Func("steady-after", "add steady-state values, without the job's first `TIME`, such as 5m", func(text string) (err error) {
		reading.SteadyAfter, err = human.ParseWalltime(text)
		return err
	})
	flags.StringVar(&reading.WarmupCounter, "warmup-counter", "",
		"the application's counter, by `NAME`, that ends its warm-up (default vLLM's count of first tokens)")
	flags.Func("warmup-skip", "warm-up lasts until that counter has risen by `N` (default 1)", func(text string) error {
		skip, err := strconv.ParseFloat(text, 64)
		if err != nil || math.IsNaN(skip) || math.IsInf(skip, 0) || skip < 0 {
			return errors.New("write a number from 0")
		}
		reading.WarmupSkip = &skip
		return nil
	})

	root.PersistentPreRunE = func(cmd *cobra.Command, args []string) (err error) {
		source.dir = cmp.Or(source.dir, getenv("JOBMON_DIR"), getenv("HPC_DASHBOARD_DIR"), ".")
		if err := checkRemotePaths(cmd, args, source.dir); err != nil {
			return cli.Failed(err)
		}
		if !flags.Changed("rates") { // --rates= sets a site's variable aside
			*rates = getenv("JOBMON_RATES")
		}
		if err = expandHomes(cmd); err == nil && *rates != "" && readsJobs(cmd) {
			source.settings.Rates, err = billing.Load(*rates)
		}
		return cli.Failed(err)
	}
}

// expandHomes expands ~ in each flag that takes a path, as jobmon does.
func expandHomes(cmd *cobra.Command) error {
	for _, name := range []string{"dir", "rates", "output", "token-file"} {
		if flag := cmd.Flags().Lookup(name); flag != nil {
			path, err := cli.AtHome(flag.Value.String())
			if err := cmp.Or(err, flag.Value.Set(path)); err != nil {
				return fmt.Errorf("--%s: %w; give the whole path", name, err)
			}
		}
	}
	return nil
}

// readsJobs is false for cobra's own commands, which a broken rates file must not stop.
func readsJobs(cmd *cobra.Command) bool {
	for ; cmd.HasParent(); cmd = cmd.Parent() {
		if name := cmd.Name(); name == "help" || name == "completion" || name == cobra.ShellCompRequestCmd {
			return false
		}
	}
	return true
}
