package advice

import (
	"fmt"
	"slices"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

// These rules compare the job's CPU time with all that ran on its CPUs.
const (
	codeOutsideWork = "outside_work"
	codeStarved     = "starved"

	// CPUs are full from this share.
	fullShare = 0.8
	// Less than this share of the CPUs, or this many, may be the kernel's work and the node's daemons.
	othersShare, othersCPUs = 0.25, 0.4
	// A starved job waited for a CPU this much of the time, and had work for at least this many.
	starvedWaiting, starvedCPUs = 0.25, 0.1
)

// readOthers sets each node's CPUs that were busy with what was not measured as the job's.
func (j *job) readOthers() {
	for _, n := range j.nodes {
		if n.CpusetBusyAvg != nil {
			n.others = max(*n.CpusetBusyAvg-n.busy, 0)
		} else if j.CpusetCPUSec != nil { // an older summary has only the sum over nodes
			n.others = max(*j.CpusetCPUSec-j.CPUCoreSeconds, 0) / max(j.DurationSec, 1) / float64(len(j.nodes))
		}
	}
}

func (n *node) isFull() bool { return n.busy+n.others >= fullShare*float64(n.CPUs) }

func (n *node) hasOthers() bool {
	return n.CPUScope != "" && n.others >= max(othersShare*float64(n.CPUs), othersCPUs)
}

// ownsCPUs is true if no other job should have run on the CPUs that this one may use.
func (j *job) ownsCPUs(n *node) bool {
	return j.dialect.name != "" && (j.exclusive || j.booked.cpus > 0 && float64(n.CPUs) <= n.booked)
}

func (j *job) othersEvidence(n *node) string {
	return fmt.Sprintf("the job kept %s of %s busy%s, and other processes %s", cpus(n.busy), human.Count(n.CPUs, "CPU"), j.on(n), cpus(n.others))
}

// waitingOn is the share of the time in which the job had work on a node, and no CPU for it.
func (j *job) waitingOn(n *node) float64 {
	ready := opt.Value(n.NRunnableAvg)
	if n.NRunnableAvg == nil && j.Profile != nil && j.Profile.Kinds.MPI >= unevenWaitPct { // ranks spin, and never sleep
		ready = float64(j.program().ProcsPeak)
	}
	return max(j.waitedForCPU(), (ready-n.busy)/max(ready, 1))
}

// starvedNode returns a node on which the job waited for CPUs that others held, or nil.
func (j *job) starvedNode() *node {
	for _, n := range j.nodes {
		if n.hasOthers() && (n.isFull() || j.ownsCPUs(n)) && max(n.busy, opt.Value(n.NRunnableAvg)) >= starvedCPUs && n.busy < saturatedShare*n.booked &&
			j.waitingOn(n) >= starvedWaiting && !j.isBound() && j.smallIO() == nil {
			return n
		}
	}
	return nil
}

// starved: other processes took the job's CPUs, so its use of them says nothing of its code.
func starved(_ *plan, j *job) *finding {
	n := j.starved
	if n == nil || !j.observed() {
		return nil
	}
	next := "Run it where it has CPUs to itself, before you judge its speed or its booking of CPUs."
	if j.dialect.name != "" {
		next = "Tell the site, and keep its booking of CPUs."
	}
	waiting := j.waitingOn(n)
	return &finding{
		message:  "Other processes on the node took the job's CPUs. It was slow for that reason, and not because of its code. " + next,
		evidence: fmt.Sprintf("%s; it waited for a CPU %s of the time", j.othersEvidence(n), human.Percent(100*waiting)), waste: waiting,
	}
}

// findOutsideWork returns the finding that some of the job's work was not measured, or nil.
func (j *job) findOutsideWork() *finding {
	const unseen = "so its CPU time and memory were not measured. No smaller request is given."
	n := highest(j.nodes, func(n *node) float64 { return n.others })
	for _, p := range j.Programs {
		var message string
		switch {
		case metric.IsDaemonClient(p.Name):
			message = fmt.Sprintf("Work ran outside the job: %s has a daemon run it, %s Containers that Apptainer or Podman runs stay in the job.", p.Name, unseen)
		case metric.IsRemoteShell(p.Name) && n.others >= othersCPUs:
			message = fmt.Sprintf("Work ran outside the job: %s started it, %s Have the scheduler start the ranks, as %s does if it was built for it.",
				p.Name, unseen, j.dialect.launcher)
		case p.Name == j.dialect.launcher && j.dialect.launchesApart && j.booked.nodes == 1 &&
			(j.CPUScope == schema.ScopeProcessTree || j.MemScope == schema.ScopeProcessTree):
			message = fmt.Sprintf("Work ran outside the job's process tree: %s started it and there is no job cgroup, %s", p.Name, unseen)
		default:
			continue
		}
		f := &finding{message: message, evidence: "the job ran " + p.Name}
		if n.others >= othersCPUs {
			f.evidence += "; " + j.othersEvidence(n)
		}
		return f
	}
	if j.starved != nil {
		return nil
	}
	working := j.working()
	for _, n := range j.nodes {
		// Short of filling a node, others matter only where they outweigh the job's work, and it has not simply hung.
		outweigh := n.hasOthers() && n.others > max(n.busy, serialCPUs) && j.Stall == nil && slices.Contains(working, n)
		if j.ownsCPUs(n) && (n.hasOthers() && n.others >= fullShare*float64(n.CPUs) || outweigh && j.smallIO() == nil) {
			return &finding{
				message: "Work ran outside the job, on its CPUs. If the job started it, as through a container daemon or ssh, then its CPU time and memory were not measured. " +
					"If not, tell the site. No smaller request is given.",
				evidence: j.othersEvidence(n),
			}
		}
	}
	return nil
}

func outsideSize(j *job) float64 {
	if j.outside == nil {
		return 0
	}
	return 1
}

// outsideWork: the job's values leave out some of its work.
func outsideWork(_ *plan, j *job) *finding {
	if j.outside == nil || !j.longEnough() {
		return nil
	}
	f := *j.outside
	f.urgent = true
	return &f
}
