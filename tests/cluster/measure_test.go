package cluster

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/rig"
)

const mib = 1 << 20

func accuracy(o outcome) {
	job := o.job()
	m := job.Whole(o.T, "completed", "n1", "n2")
	o.wantMessages(3)
	in := m.SUInputs
	want(o, "identity", fmt.Sprint(m.UserID, m.Queue, m.Project, m.JobName, m.Cluster), "alicemainab12accuracytestbed")
	want(o, "booking", fmt.Sprint(*in.NCPUs, *in.MemBytes/mib, *in.NGPUs, m.BookedWalltimeSec, in.WalltimeSource), "4 2400 0 600scheduler")
	rig.Between(o.T, "walltime before the region", in.WalltimeUsedSec-m.DurationSec, 1, 120)
	for _, node := range job.Nodes {
		s := node.Saved
		kernel := counterAt(o, node.Hostname, node.Ends[0].T) - counterAt(o, node.Hostname, node.Starts[0].T)
		o.Logf("%s: jobmon %.3f s, the cgroup %.3f s: %+.3f%%", node.Hostname, s.CPUCoreSeconds, kernel, 100*(s.CPUCoreSeconds/kernel-1))
		rig.Between(o.T, "CPU time", s.CPUCoreSeconds, max(kernel*0.99, 8), kernel*1.01)
		rig.Between(o.T, "user plus system time", *s.CPUUserSec+*s.CPUSystemSec, s.CPUCoreSeconds-0.001, s.CPUCoreSeconds+0.001)
		want(o, "what was read", fmt.Sprint(s.CgroupVersion, s.CPUScope, s.MemScope, s.AllowedCPUs, s.BookedMem), "cgroup-"+o.cgroup+"jobjob[0 1]1200MB")
		want(o, "marks", fmt.Sprint(node.Marks), "[compute memory read]")
		want(o, "pressure", s.CPUPressureSomeSec != nil, o.cgroup == "v2")
		want(o, "block I/O that is not the job's", s.CgroupIOReadBytesTotal, nil)
		rig.Between(o.T, "CPU time by core", s.CPUCoreSecondsByCPU[0]+s.CPUCoreSecondsByCPU[1], 0.9*s.CPUCoreSeconds, 2*s.DurationSec+1)

		rig.Between(o.T, "working memory", *s.MemWorkingPeakBytes, 300*mib, 360*mib)
		rig.Between(o.T, "the peak, without the 900 MiB before the start", *s.CgroupMemPeakBytes, 400*mib, 800*mib)
		reading := slices.MaxFunc(node.Samples, func(a, b schema.Sample) int { return int(*a.MemCacheBytes) - int(*b.MemCacheBytes) })
		rig.Between(o.T, "the cache of a 400 MiB file", *reading.MemCacheBytes, 400*mib, 500*mib)
		rig.Between(o.T, "working memory beside that", *reading.MemWorkingBytes, 1, 60*mib)
	}
	fromLogs := job.FromLogs(o.T)
	want(o, "jobsum's CPU time", fromLogs.CPUCoreSeconds, m.CPUCoreSeconds)
	rig.Between(o.T, "both nodes' working memory at once", *fromLogs.MemWorkingPeakBytes, 600*mib, 720*mib)
	for _, check := range rig.Decode[struct {
		Checks []struct{ Name, Status string }
	}](o.T, rig.Text(o.dir, "check.json")).Checks {
		// Debian's kernel forbids profiling.
		lacking := check.Name == "block-io" || check.Name == "profile" || check.Name == "pressure" && o.cgroup == "v1"
		want(o, "jobmon check passes "+check.Name, check.Status == "ok", !lacking)
	}
}

// counterAt interpolates the account that was kept from outside the job.
func counterAt(o outcome, host string, at float64) float64 {
	lastTime, lastCPU := math.NaN(), math.NaN()
	for line := range strings.Lines(rig.Text(o.dir, "counters.txt")) {
		var node string
		var time, cpu float64
		if _, err := fmt.Sscan(line, &node, &time, &cpu); err != nil || node != host {
			continue
		}
		if time >= at && !math.IsNaN(lastTime) {
			return lastCPU + (cpu-lastCPU)*(at-lastTime)/(time-lastTime)
		}
		lastTime, lastCPU = time, cpu
	}
	o.Fatalf("%s's counter was not read around %.3f", host, at)
	return 0
}

func mpi(o outcome) {
	o.wantPrinted("2 ranks add up to 1\n", 2)
	job := o.job()
	job.Whole(o.T, "completed", "n1", "n2")
	want(o, "n2's segments", len(job.Nodes[1].Starts), 2)
}

func ranks(o outcome) {
	job := o.job()
	job.Whole(o.T, "completed", "n1", "n2")
	o.wantMessages(3)
	for _, node := range job.Nodes {
		want(o, node.Hostname, fmt.Sprint(len(node.Starts), node.Marks, node.Starts[0].BookedWalltimeSec), "1 [one two] 300")
		rig.Between(o.T, "CPU time", node.Saved.CPUCoreSeconds, 1, 20)
	}
}

func oneNode(o outcome) {
	o.wantPrinted("in\n", 1)
	o.wantPrinted("status 3\n0\n", 1) // the user's first step is step 0: jobmon took none
	rig.Between(o.T, "CPU time", o.job().Whole(o.T, "failed with exit status 3", "n1").CPUCoreSeconds, 0.05, 5)
}

// From 23.02 the environment gives such a job an end time, a year ahead.
func unlimited(o outcome) {
	if said := rig.Text(o.dir, "check.txt"); said == "" || strings.Contains(said, "--walltime") {
		o.Errorf("jobmon check printed:\n%s", said)
	}
	for _, dir := range []string{".", "unasked"} {
		want(o, dir+": the walltime booked", o.job(dir).Whole(o.T, "completed", "n1").BookedWalltimeSec, 0)
	}
}

func farm(o outcome) {
	job := o.job()
	want(o, "segments", len(job.Nodes[0].Starts), 2)
	want(o, "the end", job.Merged.ExitReason, "completed")
	rig.Between(o.T, "CPU time after the first logger was killed", job.Nodes[0].Ends[0].CPUCoreSeconds, 2, 20)
}

func salloc(o outcome) {
	rig.Between(o.T, "CPU time", o.job().Whole(o.T, "completed", "n1", "n2").CPUCoreSeconds, 1, 20)
}

func signals(o outcome) {
	o.wantPrinted("step-got-USR1", 1)
	o.wantPrinted("batch-got-USR1", 1)
	o.job().Whole(o.T, "completed", "n1", "n2")
}

// Each of these jobs ends only once its signal has come.
func warnings(o outcome) {
	jobs := rig.ReadJobs(o.T, o.dir)
	want(o, "jobs", len(jobs), 2)
	for _, job := range jobs {
		job.Whole(o.T, "completed", "n1", "n2")
	}
}

// Three jobs: under srun jobmon run, under jobmon run, and from the prologue.
func renamed(o outcome) {
	jobs := rig.ReadJobs(o.T, o.dir)
	want(o, "jobs", len(jobs), 3)
	for _, job := range jobs {
		job.Whole(o.T, "", "n1", "blade7")
		want(o, "Slurm's name", job.Nodes[1].NodeName, "n2")
	}
	o.wantMessages(6)
}

func pbs(o outcome) {
	user := o.job("user").Whole(o.T, "completed")
	want(o, "scopes", user.CPUScope+user.MemScope, "jobjob")
	rig.Between(o.T, "working memory", *user.MemWorkingPeakBytesMaxNode, 100*mib, 140*mib)

	var counter float64
	text := rig.Text(o.dir, "counter.txt")
	if _, err := fmt.Sscanf(text, "usage_usec %g", &counter); err == nil {
		counter *= 1000
	} else {
		_, _ = fmt.Sscan(text, &counter)
	}
	site := o.job("site").Whole(o.T, "terminated: SIGTERM")
	rig.Between(o.T, "CPU time", site.CPUCoreSeconds, max(counter/1e9*0.99, 1), counter/1e9*1.01)
}

func throttled(o outcome) {
	m := o.job().Whole(o.T, "completed")
	if m.CPUThrottledPeriods == nil || m.CgroupIOReadBytesTotal == nil {
		o.Fatal("throttling or block I/O is absent")
	}
	if *m.CPUThrottledPeriods == 0 || *m.CPUThrottledSec == 0 {
		o.Errorf("throttled for %d periods and %v s", *m.CPUThrottledPeriods, *m.CPUThrottledSec)
	}
	rig.Between(o.T, "the cgroup's reads", *m.CgroupIOReadBytesTotal, 64*mib, 66*mib)
	rig.Between(o.T, "the processes' reads", m.IOReadBytesTotal, 64*mib, 100*mib)
}
