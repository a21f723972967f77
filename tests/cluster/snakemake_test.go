package cluster

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/jobmon/jobmon/internal/job/sizing"
	"github.com/jobmon/jobmon/tests/rig"
)

// TestAdviceForSnakemake is part of "make test-advice". It runs on this machine's own Slurm, whose guest sees its Snakemake.
func TestAdviceForSnakemake(t *testing.T) {
	s := setup{cgroup: "v2", prologFlags: "Contain", checks: map[string]func(outcome){"snakemake": snakemake}}
	if named := os.Getenv("JOBMON_TEST_SCENARIOS"); os.Getenv("JOBMON_TEST_ADVICE") == "" || named != "" && !slices.Contains(strings.Fields(named), "snakemake") {
		return
	}
	if _, err := os.Stat("/usr/bin/snakemake"); err != nil {
		rig.Unavailable(t, "install Debian's snakemake")
	}
	boot(t, outcome{slurm: slurms()[0], setup: s}, []string{"snakemake"})
}

// With the profile that jobsum advised, the workflow completes and every job books less.
func snakemake(o outcome) {
	o.Logf("the profile:\n%s", rig.Text(o.dir, "profile/config.yaml"))
	var memory []uint64
	for _, pass := range []string{"wasteful", "advised"} {
		want(o, pass+": Snakemake's status and result", rig.Text(o.dir, pass+".status")+rig.Text(o.dir, pass+".txt"), "0\n60\n420\n120\n")
		jobs := rig.ReadJobs(o.T, o.dir+"/"+pass)
		want(o, pass+": jobs", len(jobs), 4)
		for _, job := range jobs {
			m := job.FromLogs(o.T)
			o.Logf("%s %s: %d CPUs, %d MiB and %d s booked; %d MiB and %.0f s used", pass, m.JobName,
				*m.SUInputs.NCPUs, *m.SUInputs.MemBytes>>20, m.BookedWalltimeSec, *m.MemWorkingPeakBytesMaxNode>>20, m.DurationSec)
			want(o, m.JobName+": the end", fmt.Sprint(m.Outcome, " ", *m.OOMKills), "completed 0")
			if pass == "advised" {
				want(o, m.JobName+": CPUs", *m.SUInputs.NCPUs, 1)
				rig.Between(o.T, m.JobName+": the time limit", m.BookedWalltimeSec, 600, 1800) // an emulated Snakemake can take minutes to start
				memory = append(memory, *m.SUInputs.MemBytes>>20)
			}
		}
	}
	// Each rule has its own request, and that of count serves the large sample.
	slices.Sort(memory)
	rig.Between(o.T, "total's memory in MiB", memory[0], 128, 512)
	for _, mib := range memory[1:] {
		rig.Between(o.T, "count's memory in MiB", mib, 600, 1280)
	}

	kinds := rig.Decode[[]sizing.Kind](o.T, rig.Text(o.dir, "commented.json"))
	want(o, "the kind of a job with a comment", kinds[0].Tool+" "+kinds[0].Text, "snakemake count")
	want(o, "its comment", o.job("commented").FromLogs(o.T).Attempts[0].Booking.Comment, "rule_count_wildcards_a b")
}
