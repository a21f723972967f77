package advice

import (
	"slices"

	"github.com/jobmon/jobmon/internal/job/billing"
	"github.com/jobmon/jobmon/schema"
)

// Needs is what one run shows of its job's needs. CPUs and memory are for each node.
type Needs struct {
	Scheduler                   string // "" if there is none
	Nodes, Tasks                int    // as booked; Tasks is for each node
	CPUs, MemBytes, WalltimeSec Need
	// WorkingNodes are those that did some work.
	WorkingNodes int
	// Slower is the most that booking only CPUs.Used can lengthen the run by, as a share of its time.
	Slower float64
}

// Need is a run's need of one resource.
type Need struct {
	// Booked is 0 if it is unknown. Used has no headroom, and is 0 if it was not measured.
	Booked, Used float64
	// Keep says why this run does not justify less than Booked, in words that follow "because". It is "" if it does.
	Keep string
	// Exceeded is true if the run was killed at this limit, and needs more than Booked.
	Exceeded bool
	// Endless is true instead if a hang or a leak took it to this limit, and would take it to any.
	Endless bool
}

// NeedsOf applies the same safety rules as [For]. rates may be nil.
func NeedsOf(run *schema.Merged, rates *billing.Rates) Needs {
	j := newJob(run, rates)
	needs := Needs{
		Scheduler: j.dialect.name, Nodes: j.booked.nodes, Tasks: j.booked.tasks, WorkingNodes: len(j.working()),
		CPUs:        Need{Booked: float64(j.booked.cpus)},
		MemBytes:    Need{Booked: float64(j.booked.memBytes), Used: memorySize(j)},
		WalltimeSec: Need{Booked: float64(j.booked.walltimeSec), Used: j.wholeTime(), Exceeded: j.timedOut()},
	}
	why := "too little of the job was measured"
	if len(j.nodes) > 0 {
		why = (&plan{}).whyNoSmaller(j)
		if needs.MemBytes.Exceeded = j.killedForMemory(); j.memoryIsOverstated() {
			needs.MemBytes.Used = float64(j.leastPeak(j.fullestByPeak()))
		}
	}
	if j.uneven && j.booked.cpus > 0 && len(j.nodes) > 0 { // its memory is booked for each CPU, and the node with fewest must still fit
		needs.MemBytes.Used = max(needs.MemBytes.Used, float64(j.memoryRequest(func(n *node) float64 { return float64(n.peak()) })))
	}
	for _, n := range j.nodes {
		cores, slower := n.coresNeeded()
		needs.CPUs.Used, needs.Slower = max(needs.CPUs.Used, float64(n.cpusFor(cores))), max(needs.Slower, slower)
	}
	needs.CPUs.Keep, needs.MemBytes.Keep, needs.WalltimeSec.Keep = why, why, why
	if why == "" {
		needs.CPUs.Keep, needs.MemBytes.Keep, needs.WalltimeSec.Keep = j.whyKeepCPUs(), j.whyKeepMemory(), j.whyKeepTime()
	}
	// A hang or a leak uses up any limit, so reaching this one is no reason to raise it.
	if j.Stall != nil && (j.killed() || j.failed()) {
		limit := &needs.WalltimeSec
		limit.Exceeded, limit.Endless, limit.Used = false, limit.Exceeded, max(j.wholeTime()-stalledSize(j), 0)
	}
	if memory := &needs.MemBytes; memory.Exceeded && j.killedByGrowth() {
		*memory = Need{Booked: memory.Booked, Used: min(memory.Used, memory.Booked), Endless: true, Keep: "its memory grew steadily until it was killed, as in a leak"}
	}
	return needs
}

// Request is a booking. All but Nodes and WalltimeSec are for each node, and zero leaves a resource out.
type Request struct {
	Nodes, Tasks, CPUs    int
	MemBytes, WalltimeSec uint64
}

// Directives spells a request for the script of a job like run, and says how the lines fit into it.
// scheduler is "slurm" or "pbs", or "" for the run's own.
func Directives(run *schema.Merged, rates *billing.Rates, scheduler string, r Request) (lines []string, how string) {
	j := newJob(run, rates)
	if scheduler != "" {
		j.dialect = dialectOf(&schema.Booking{Scheduler: scheduler}, "")
	}
	change := request{tasks: r.Tasks, cpus: r.CPUs, memBytes: r.MemBytes}
	if r.CPUs > 0 && r.Tasks == 0 && len(j.nodes) > 0 {
		change = change.with(j.layOut(r.CPUs, j.nodes[0]))
	}
	if r.Nodes != j.booked.nodes {
		change.nodes = r.Nodes
	}
	lines, how = j.directives(change, change)
	limit := request{walltimeSec: r.WalltimeSec}
	limitLines, _ := j.directives(limit, limit)
	return append(lines, limitLines...), how
}

// RoundTime rounds up to a time limit that people write.
func RoundTime(sec float64) uint64 { return max(roundTime(sec), minLimitSec) }

// whyKeepCPUs says why a job that was measured well must still keep its CPUs; "" if it need not.
func (j *job) whyKeepCPUs() string {
	switch {
	case j.starved != nil:
		return "other processes took its CPUs"
	case !j.cpuObserved():
		return "its CPU use was not measured"
	case j.isBound() || j.seemsBound():
		return "it was bound to a few of its CPUs"
	case j.waitedForCPU() >= boundWaiting:
		return "it already waited for CPUs"
	case j.uneven:
		return "its nodes were booked unequally"
	case j.wholeNodesOnly():
		return "a job of several nodes books each one whole here"
	case j.hasGPUs() && j.cpusPerGPU() > 0:
		return "its CPUs come with its GPUs"
	}
	return ""
}

// whyKeepMemory is the same for its memory, if nothing else is changed.
func (j *job) whyKeepMemory() string {
	if sizer := j.selfSizing(); sizer.runtime != "" {
		return sizer.reason()
	}
	if j.memoryIsOverstated() {
		return "pages that its processes share were counted many times"
	}
	return j.whyMemoryIsUnsure()
}

// whyMemoryIsUnsure says why a job may need more than it was seen to use.
func (j *job) whyMemoryIsUnsure() string {
	switch {
	case !j.memoryMeasured():
		return "its memory was not measured"
	case j.MemoryGrowth != nil:
		return "its memory was still growing"
	case slices.ContainsFunc(j.GPUs, func(g schema.GPUSummary) bool { return g.MemKind == schema.GPUMemShared }):
		return "its GPUs take their memory from the same pool"
	// A job that stalls on memory while it has little working memory depends on its page cache.
	case j.shareOfTime(j.MemPressureSomeSec) >= stalledShare:
		return "it already waited for memory"
	}
	return ""
}

// whyKeepTime is the same for its time limit.
func (j *job) whyKeepTime() string {
	if len(j.Attempts) < j.Attempt {
		return "an attempt that was not measured may have done most of the work"
	}
	return ""
}
