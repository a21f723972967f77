package advice

import (
	"cmp"
	"fmt"
	"math"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/base/opt"
)

const (
	codeOversubscribed = "oversubscribed"
	// Threads that sleep do no harm, so their number counts only with the CPUs this full,
	saturatedShare = 0.7
	// and with this many for each CPU while some waited for one this much of the time.
	crowdedThreads, crowdedWaiting = 1.5, 0.25
	// Where waiting is not measured, it takes many more, beyond those that a process keeps asleep.
	surelyCrowdedThreads, surelyCrowdedExtra, asleepInEachProcess = 3, 12, 3
	// A script's shells and a logger add up to this many processes.
	helperProcs = 3
	// A job that uses this many times the CPUs that it booked takes them from other jobs.
	overuseFactor = 1.25
)

// shareOfTime is a counter of seconds, as a share of the time that nodes were measured.
func (j *job) shareOfTime(sec *float64) float64 {
	var measured float64
	for _, n := range j.working() {
		measured += n.DurationSec
	}
	if len(j.Attempts) > 1 {
		measured = max(measured, j.DurationSec*float64(len(j.working())))
	}
	return min(opt.Value(sec)/max(measured, 1), 1)
}

// waitedForCPU is the share of the time in which some of the job's threads waited for a CPU; 0 if that is unknown.
func (j *job) waitedForCPU() float64 {
	if j.CPUPressureSomeSec != nil {
		return j.shareOfTime(j.CPUPressureSomeSec)
	}
	return min(max(j.program().WaitingPct/100, 0), 1)
}

// oversubscribed: more threads wanted to run than there were CPUs for them.
func oversubscribed(p *plan, j *job) *finding {
	if !j.cpuObserved() || p.found(codeBinding) {
		return nil
	}
	n := j.busiestNode()
	program, waiting := j.program(), j.waitedForCPU()
	threads := float64(cmp.Or(program.ThreadsPeak, j.NThreadsPeakMaxNode))
	if n.NThreadsAvg != nil {
		threads = min(threads, *n.NThreadsAvg)
	}
	evidence := fmt.Sprintf("%.0f threads on %s, with %s busy on average", threads, human.Count(int(n.booked), "CPU"), cpus(n.busy))
	if waiting >= crowdedWaiting {
		evidence += fmt.Sprintf("; some waited for a CPU %s of the time", human.Percent(100*waiting))
	}

	crowded := waiting >= crowdedWaiting && threads >= crowdedThreads*n.booked
	if j.CPUPressureSomeSec == nil { // a first thread that sleeps shows no waiting
		calm := n.NodeLoad1Peak != nil && *n.NodeLoad1Peak < crowdedThreads*n.booked
		procs := float64(cmp.Or(program.ProcsPeak, j.NProcsPeakMaxNode))
		awake := max(threads-asleepInEachProcess*procs, min(procs, threads))
		crowded = crowded || awake >= surelyCrowdedThreads*n.booked && threads >= n.booked+surelyCrowdedExtra && !calm ||
			opt.Value(n.NRunnableAvg) >= crowdedThreads*n.booked
	}
	switch {
	case !j.exclusive && j.booked.cpus > 0 && n.busy > overuseFactor*n.booked && float64(n.CPUs) > n.booked*2:
		return j.fewerThreads(n, "The job used more CPUs than it booked, at other jobs' cost.", evidence)
	case crowded && n.busy >= saturatedShare*n.booked:
		return j.fewerThreads(n, "The job ran more threads than it had CPUs, and they slowed each other.", evidence)
	}
	return nil
}

func (j *job) fewerThreads(n *node, what, evidence string) *finding {
	f := &finding{evidence: evidence, waste: max(j.waitedForCPU(), crowdedWaiting) / 2}
	program := j.program()
	if program.ProcsPeak == 0 && j.NProcsPeakMaxNode > 1+helperProcs { // it is unknown how many of them work
		f.message = fmt.Sprintf("%s Keep its processes times their threads (OMP_NUM_THREADS) to %.0f%s.", what, n.booked, j.onEachNode())
		return f
	}
	// A pool has one more process than workers, and that one only waits.
	procs := max(int(min(program.ProcsPeak, 1<<30)), 1)
	pooled := n.NRunnableAvg != nil && procs > 2 && math.Ceil(*n.NRunnableAvg) == float64(procs-1)
	if pooled || procs == int(n.booked)+1 && program.ThreadsPeak >= 2*program.ProcsPeak {
		procs--
	}
	f.message = what
	if float64(procs) > n.booked {
		f.message += fmt.Sprintf(" Run at most %.0f processes at once%s, not %d.", n.booked, j.onEachNode(), procs)
		if program.ThreadsPeak <= asleepInEachProcess*program.ProcsPeak {
			return f
		}
	}
	each := max(int(n.booked)/max(procs, j.booked.tasks), 1)
	f.message += fmt.Sprintf(" Give each process %s: OpenMP and BLAS libraries start one for every CPU unless OMP_NUM_THREADS or the like says otherwise. "+
		"Change the program's own setting too, if it has one.", human.Count(each, "thread"))
	for _, library := range []string{"OMP", "OPENBLAS", "MKL"} { // BLIS and NumExpr follow the first
		f.script = append(f.script, fmt.Sprintf("export %s_NUM_THREADS=%d", library, each))
	}
	return f
}
