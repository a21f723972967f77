package advice

import (
	"fmt"
	"math"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/base/opt"
)

const (
	codeIdleCores = "idle_cores"
	// The next request must be no more than this share of the last.
	idleCoresShare = 0.75
	// A job whose mean use is under this share of its cores is sized at twice its mean, not at a brief peak.
	narrowShare = 0.125
	// A job that peaks for at most this share of the time is sized by what it used in the rest.
	rareShare = 0.05
	// Without per-CPU values, a serial job must have kept this many CPUs busy.
	serialCPUs = 0.75
)

// coresAtPeak returns the cores in use at the peak, rounded so that the job's shells and daemons add none.
func (n *node) coresAtPeak() float64 {
	return max(math.Round(n.CPUPctSumPeak/100-0.1), math.Ceil(n.busy-0.25), 1)
}

// cpusFor counts as the scheduler does: under SMT, every thread of each core.
func (n *node) cpusFor(cores float64) int { return int(min(math.Ceil(cores*n.booked/n.cores), 1<<30)) }

func (j *job) cpusAtPeak() (most int) {
	for _, n := range j.nodes {
		most = max(most, n.cpusFor(n.coresAtPeak()))
	}
	return most
}

// coresNeeded also returns the most that the job can be slowed by having so few cores, as a share of its run time.
func (n *node) coresNeeded() (cores, slower float64) {
	peak, twice := n.coresAtPeak(), max(math.Ceil(2*n.busy-0.25), 1)
	if n.busy < narrowShare*n.cores && peak > 2*twice {
		// At worst all the work was done at the peak's width.
		return twice, n.busy / twice * (1 - twice/peak)
	}
	if usual := max(float64(opt.Value(n.CPUsInUseP95)), math.Ceil(n.busy-0.25), 1); n.CPUsInUseP95 != nil && peak > idleCoresShare*n.cores && usual <= n.cores/2 {
		return usual, rareShare * (peak/usual - 1)
	}
	return peak, 0
}

func cpuSize(j *job) (size float64) {
	for _, n := range j.nodes {
		cores, _ := n.coresNeeded()
		size = max(size, cores+n.busy/1e6)
	}
	return size
}

func (j *job) mostSlower() (most float64) {
	for _, n := range j.nodes {
		_, slower := n.coresNeeded()
		most = max(most, slower)
	}
	return most
}

// someBusyRestIdle distinguishes a few fully busy CPUs from many lightly used ones.
func (j *job) someBusyRestIdle(n *node) bool {
	if full := opt.Value(n.CPUsBusyAvg); full >= max(0.5, n.busy/2) && opt.Value(n.CPUsIdleAvg) >= (float64(n.CPUs)-full)/2 {
		return true
	}
	// Unpinned threads do not show in the per-CPU values, but they cannot fill more cores than there are
	// threads. The low_cpu rule handles threads that mostly waited.
	if threads := j.threads(); threads > 0 && threads <= idleCoresShare*n.cores && n.busy >= serialCPUs {
		if cause, _ := j.bottleneck(); n.busy > threads/2 || n.CPUsBusyAvg == nil && cause == "" {
			return true
		}
	}
	// One process that keeps up one CPU's worth, and never more, is serial wherever it ran.
	return opt.Or(n.CPUsBusyAvg, 1) >= serialCPUs && n.busy >= serialCPUs && n.coresAtPeak() == 1 && j.program().ProcsPeak <= 1
}

// mayBeSiblings is true if about half of the CPUs were used, and it is unknown whether they are SMT threads.
func (n *node) mayBeSiblings(use float64) bool {
	return n.PhysicalCores == nil && use > 0.4 && use <= 0.55
}

// hasIdleCores reports whether the job shows the pattern, even if a smaller request would not be safe.
func (j *job) hasIdleCores() (busiest *node, has bool) {
	n := highest(j.working(), func(n *node) float64 { cores, _ := n.coresNeeded(); return cores + n.busy/1e6 })
	cores, _ := n.coresNeeded()
	return n, j.cpuObserved() && j.booked.cpus > 0 && cores <= idleCoresShare*n.cores && j.someBusyRestIdle(n) && !n.mayBeSiblings(n.use()) &&
		j.waitedForCPU() < boundWaiting // else it had work for more
}

// idleCores: some cores were busy and the rest had nothing to do.
func idleCores(p *plan, j *job) *finding {
	n, has := j.hasIdleCores()
	if !has || p.whyNoSmaller(j) != "" || p.found(codeOversubscribed, codeBinding) || p.next.cpus > 0 {
		return nil
	}
	cores, _ := n.coresNeeded()
	slower := highest(p.jobs, (*job).mostSlower).mostSlower()
	change := j.layOut(max(n.cpusFor(cores), p.floor.cpus, j.cpusPerGPU()*opt.Value(j.booked.with(p.next).gpus)), n)
	change.slower = slower
	// A GPU job's CPUs come with its GPUs, so idle ones are mentioned only if they cost something.
	if float64(change.cpus) > idleCoresShare*n.booked || j.hasGPUs() && j.gpusUsed() > 0 && (p.rates == nil || p.saved(change) == 0) {
		return nil
	}

	f := &finding{
		message:  "A few cores did the work and the rest stood idle.",
		evidence: fmt.Sprintf("%s of %.0f cores were busy on average, and %s at most", cpus(n.busy), n.cores, cpus(n.CPUPctSumPeak/100)),
	}
	if j.booked.nodes > 1 {
		f.evidence += ", on the busiest node, " + n.Hostname
	}
	switch limit := float64(j.booked.walltimeSec); {
	case limit > 0 && slower > 0 && highest(p.jobs, walltimeSize).wholeTime()*(1+slower) > nearLimitShare*limit:
		f.message += fmt.Sprintf(" It briefly used more, so with %s%s it would need a time limit up to %s longer.",
			human.Count(change.cpus, "CPU"), j.onEachNode(), human.Percent(100*slower))
	case j.wholeNodesOnly() && p.next.nodes == 0 && p.fitsOneNode(j, change):
		change.nodes, change.cpus, change.tasks = 1, change.cpus*j.booked.nodes, 0
		f.change, f.smaller, p.movedBytes = change, true, p.othersMemory(j)
		f.message += fmt.Sprintf(" The work fits on one node: ask for %s, or have the program use them all.", human.Count(change.cpus, "CPU"))
	case j.wholeNodesOnly() && p.next.nodes != 1:
		f.message += " Here a job of several nodes books each one whole: use all their cores, or put the work on fewer nodes if its memory fits."
	case j.uneven:
		f.message += fmt.Sprintf(" No node needs more than %s.", human.Count(change.cpus, "CPU"))
	default:
		f.change, f.smaller = change, true
		f.message += fmt.Sprintf(" Ask for %s%s, or have the program use them all.", human.Count(change.cpus, "CPU"), j.onEachNode())
		if change.tasks < j.booked.tasks && j.program().ProcsPeak > 1 {
			f.message += fmt.Sprintf(" That is fewer than its %d tasks, so check that it can run with %d.", j.booked.tasks, change.tasks)
		}
		if slower > 0 {
			f.message += fmt.Sprintf(" It briefly used more, so it may take up to %s longer.", human.Percent(100*slower))
		}
	}
	return f
}

// othersMemory is the most that all of a job's nodes but one can have held.
func (p *plan) othersMemory(j *job) float64 {
	return memorySize(highest(p.jobs, memorySize)) * float64(j.booked.nodes-1)
}

// fitsOneNode is true if one node has room for what change leaves on each.
func (p *plan) fitsOneNode(j *job, change request) bool {
	held := memorySize(highest(p.jobs, memorySize))
	return !j.hasGPUs() && !j.uneven && change.slower == 0 && change.cpus*j.booked.nodes <= j.booked.cpus &&
		held > 0 && withHeadroom(held+p.othersMemory(j)) <= float64(j.booked.memBytes)
}

// layOut divides cpus among the node's tasks, and keeps the number of tasks if it can.
func (j *job) layOut(cpus int, n *node) request {
	tasks, perCore := j.booked.tasks, n.cpusFor(1)
	switch {
	case j.program().ProcsPeak == 1: // the other tasks were never started
		tasks = 1
	case tasks*perCore > cpus:
		tasks = min(tasks, max(cpus/perCore, 1))
	}
	return request{tasks: tasks, cpus: (cpus + tasks - 1) / tasks * tasks}
}
