package cluster

import (
	"os"
	"slices"
	"strings"
	"testing"
)

// slurms are the versions of Slurm, and the suite of Debian that has each. The
// first is this machine's own.
func slurms() []slurm { return []slurm{{"22.05", ""}, {"24.11", "trixie"}, {"26.05", "forky"}} }

type slurm struct{ version, suite string }

// setup is a configuration of the cluster, and the scenarios that run on it.
type setup struct {
	name        string
	cgroup      string // "v1", "v2" or "hybrid"
	prologFlags string
	// nfs puts the scenarios' directories on NFS, where the Slurm is from another suite.
	nfs       bool
	scenarios string
	// inCI names the scenarios that CI has time for, by version. It leaves out
	// 26.05, since the packages of Debian's testing suite change from day to day.
	inCI map[string]string
	// checks and build are for scenarios that TestSlurm does not have: what must come of them, and a script that builds their programs.
	checks map[string]func(outcome)
	build  string
}

func setups() []setup {
	const (
		everyJob  = "accuracy mpi pbs throttled "
		everySite = "site_plain site_cancel site_array site_shared site_requeue site_unwritable "
	)
	return []setup{
		{
			name: "v2", cgroup: "v2", nfs: true,
			scenarios: everyJob + everySite + "signals cancel_run cancel_one ranks site_oom site_and_user site_planted " +
				"new_directory shown_early oom steps one_node farm no_stop cancel_start cancel_shell salloc site_idle site_and_user_cancel " +
				"attach shebang unlimited time_limit time_limit_one site_time_limit",
			inCI: map[string]string{
				"22.05": "mpi pbs throttled site_cancel site_requeue site_unwritable site_planted signals cancel_run ranks",
				"24.11": "accuracy mpi site_plain site_array site_oom site_and_user cancel_run cancel_one new_directory shown_early unlimited attach",
			},
		},
		{
			name: "v1", cgroup: "v1",
			scenarios: everyJob + everySite + "steps oom warnings signals cancel_run site_idle site_oom renamed attach",
			inCI:      map[string]string{"22.05": "accuracy pbs throttled site_plain site_shared oom warnings steps"},
		},
		{
			name: "v2-contain", cgroup: "v2", prologFlags: "Contain",
			scenarios: "site_plain site_idle advised site_cancel site_no_epilog",
			inCI:      map[string]string{"22.05": "site_plain site_idle advised"},
		},
		{
			name: "v1-contain", cgroup: "v1", prologFlags: "Contain",
			scenarios: "site_plain site_oom site_idle",
		},
		{
			name: "v2-runinjob", cgroup: "v2", prologFlags: "RunInJob", nfs: true,
			scenarios: "site_plain site_idle site_cancel site_and_user site_confined left_alone",
			inCI:      map[string]string{"24.11": "site_plain site_cancel"},
		},
		{name: "v1-runinjob", cgroup: "v1", prologFlags: "RunInJob", scenarios: "site_plain site_cancel"},
		{
			name: "faults", cgroup: "v2",
			scenarios: "disk_full frozen node_dies suspended clock_steps",
			inCI:      map[string]string{"22.05": "disk_full frozen node_dies suspended clock_steps"},
		},
		{name: "hybrid", cgroup: "hybrid", scenarios: "installed", inCI: map[string]string{"22.05": "installed"}},
	}
}

// scenariosOn returns CI's scenarios, or all of them with JOBMON_TEST_SLOW, or
// those that JOBMON_TEST_SCENARIOS names.
func (s setup) scenariosOn(version string) []string {
	all := strings.Fields(s.scenarios)
	switch named := strings.Fields(os.Getenv("JOBMON_TEST_SCENARIOS")); {
	case s.prologFlags == "RunInJob" && version < "24.05":
		return nil
	case len(named) > 0:
		return slices.DeleteFunc(all, func(name string) bool { return !slices.Contains(named, name) })
	case os.Getenv("JOBMON_TEST_SLOW") != "":
		return all
	}
	return strings.Fields(s.inCI[version])
}

func TestSlurm(t *testing.T) {
	for _, s := range setups() {
		for _, slurm := range slurms() {
			if scenarios := s.scenariosOn(slurm.version); len(scenarios) > 0 {
				t.Run(slurm.version+"_"+s.name, func(t *testing.T) { boot(t, outcome{slurm: slurm, setup: s}, scenarios) })
			}
		}
	}
}
