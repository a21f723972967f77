package advice

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/cpukind"
	"github.com/jobmon/jobmon/schema"
)

// These rules read the profile, and find CPUs that were busy without working.
const (
	codeMPIWait    = "mpi_wait"
	codeThreadWait = "thread_wait"
	codeGPUWait    = "gpu_wait"

	// With this many samples, a share is within 10 points in 19 runs of 20.
	minProfileSamples = 100
	// Waiting is reported from this share of the CPU time, or from a smaller one where it is uneven.
	waitPct, unevenWaitPct = 33, 20
	// The MPI shares of nodes or ranks are uneven if they differ by this many points.
	unevenGapPct = 30
	// The ranks that wait are few if the mean lies within this share of the way from the least to the most.
	fewRanksShare = 0.4
	// A healthy GPU job has one CPU that spins for each GPU.
	spinningCPUsPerGPU = 1.5
)

func waitSize(j *job) float64 {
	if j.Profile == nil {
		return 0
	}
	return j.Profile.Kinds.MPI + j.Profile.Kinds.ThreadWait + j.Profile.Kinds.GPUWait
}

// profiled is true if the profile can be trusted. In a job that hung, the waiting has a cause of its own.
func (j *job) profiled() bool {
	return j.Profile != nil && float64(j.Profile.Samples) >= j.samplesNeeded() && j.cpuObserved() && j.Stall == nil
}

// samplesNeeded is lower for a job that is often in the kernel, whose time there is counted and not sampled.
func (j *job) samplesNeeded() float64 {
	return minProfileSamples * max(1-opt.Value(j.CPUSystemSec)/max(j.CPUCoreSeconds, 1), 0.2)
}

func (j *job) waitEvidence(pct float64, where string) string {
	evidence := fmt.Sprintf("%s of the CPU time was %s (%s)", human.Percent(pct), where, human.Count(j.Profile.Samples, "sample"))
	if j.CPUWorkPct != nil {
		evidence += fmt.Sprintf(", so %s of the CPUs did work", human.Percent(*j.CPUWorkPct))
	}
	return evidence
}

// waitWaste is 0 where the waiting follows from another finding, so that the cause comes first.
func (p *plan) waitWaste(pct float64) float64 {
	if p.found(codeOversubscribed, codeBinding) {
		return 0
	}
	return pct / 100
}

// busiestFunction names the code that did run, for a job that was mostly idle. It is empty unless one function stands out.
func (j *job) busiestFunction() string {
	if !j.profiled() || len(j.Profile.Functions) == 0 || j.Profile.Functions[0].CPUPct < waitPct {
		return ""
	}
	f := j.Profile.Functions[0]
	return fmt.Sprintf("Of the CPU time that it did use, %s was in %s.", human.Percent(f.CPUPct), human.Clip(f.Name, 80))
}

// mpiWait: the ranks spent much of their time in MPI, where they spin while they wait.
func mpiWait(p *plan, j *job) *finding {
	if !j.profiled() || j.Profile.Kinds.MPI < unevenWaitPct || j.waitsForGPUs() { // ranks also wait in MPI for another rank's GPU
		return nil
	}
	const divide = "Divide the work more evenly, for example with the program's load balancing; more ranks will not help."
	f := &finding{evidence: j.waitEvidence(j.Profile.Kinds.MPI, "in MPI"), waste: p.waitWaste(j.Profile.Kinds.MPI)}
	slowNodes, gap := j.slowNodes()
	slowRanks, least, most := j.slowRanks()
	switch mpi := j.Profile.Kinds.MPI; {
	case p.found(codeOversubscribed, codeBinding) && mpi >= waitPct:
		f.message = "Ranks spun in MPI while the ranks that they waited for had no CPU. Give each rank a CPU of its own."
	case slowNodes != "":
		f.message = fmt.Sprintf("The load is imbalanced: the other ranks waited in MPI for those on %s. %s If the work is even, report the slow hardware to the site.",
			slowNodes, divide)
		f.evidence += "; " + gap
	case slowRanks != "":
		f.message = fmt.Sprintf("The load is imbalanced: ranks waited in MPI for a few slow ones on %s. %s", slowRanks, divide)
		if mpi-least < fewRanksShare*(most-least) {
			f.message = "A few ranks waited in MPI while the rest worked. That is normal for a rank that only hands out work. Otherwise the load is imbalanced. " + divide
		}
		f.evidence += fmt.Sprintf("; from %s on the slowest rank to %s", human.Percent(least), human.Percent(most))
	case mpi < waitPct:
		return nil
	default:
		f.message = j.evenWait()
	}
	return f
}

// sampledNodes are those with enough samples to be compared.
func (j *job) sampledNodes() []*node {
	return slices.DeleteFunc(j.working(), func(n *node) bool { return n.Profile == nil || float64(n.Profile.Samples) < j.samplesNeeded()/2 })
}

// slowNodes names the nodes that waited far less than another, the slowest first.
func (j *job) slowNodes() (names, gap string) {
	nodes := j.sampledNodes()
	if len(nodes) < 2 {
		return "", ""
	}
	// The share is of the time that was sampled.
	mpi := func(n *node) float64 { return 100 * n.Profile.Kinds.MPI / max(100-n.Profile.Kinds.Unknown, 1) }
	slices.SortStableFunc(nodes, func(a, b *node) int { return cmp.Compare(mpi(a), mpi(b)) })
	least, most := nodes[0], nodes[len(nodes)-1]
	if mpi(most)-mpi(least) < unevenGapPct {
		return "", ""
	}
	names = hostsOf(nodes, func(n *node) bool { return mpi(n) < mpi(least)+(mpi(most)-mpi(least))/3 })
	return names, fmt.Sprintf("%s on %s, and %s on %s", human.Percent(mpi(least)), least.Hostname, human.Percent(mpi(most)), most.Hostname)
}

// slowRanks names the nodes with a rank that waited far less than the job's others, and gives both shares.
// It goes by each node's least share: the job's is a mean, in which one slow rank among many nodes is lost.
func (j *job) slowRanks() (names string, least, most float64) {
	nodes, most := j.sampledNodes(), opt.Value(j.Profile.RankMPIPctMax)
	own := func(n *node) float64 { return opt.Or(n.Profile.RankMPIPctMin, most) }
	if names = hostsOf(nodes, func(n *node) bool { return most-own(n) >= unevenGapPct }); names != "" {
		least = own(highest(nodes, func(n *node) float64 { return -own(n) }))
	}
	return names, least, most
}

func (j *job) evenWait() string {
	message := "All ranks spent much of their time in MPI, so there are too many ranks for a problem of this size. " +
		"Try half as many, and check with jobsum compare that the run takes less than twice as long."
	if j.booked.nodes > 1 {
		message = "All nodes spent much of their time in MPI, so there are too many ranks for a problem of this size, or the network is slow. " +
			"Try half as many nodes, if the memory allows, and check with jobsum compare that the run takes less than twice as long."
	}
	// A rank that waits in MPI keeps running, so one that seldom ran was held up by something else.
	if ranks, n := float64(j.program().ProcsPeak), highest(j.nodes, func(n *node) float64 { return n.busy }); n.busy < lowCPUShare*min(ranks, n.booked) {
		message += " The ranks also ran for under half of the time, so first check that no other program shared their CPUs."
	}
	if j.program().ProcsPeak > cpukind.SampledThreads {
		message += " Not every rank was sampled, so one slow rank could also be the cause."
	}
	return message
}

// threadWait: threads spun in OpenMP or in a library's pool.
func threadWait(p *plan, j *job) *finding {
	if !j.profiled() || j.Profile.Kinds.ThreadWait < waitPct || j.waitsForGPUs() {
		return nil
	}
	f := &finding{
		message: "Threads spun while they waited for each other, as OpenMP's do at a barrier and during serial code. " +
			"Use fewer threads (OMP_NUM_THREADS) and CPUs, or share the work more evenly, for example with schedule(dynamic).",
		evidence: j.waitEvidence(j.Profile.Kinds.ThreadWait, "in waiting for threads"), waste: p.waitWaste(j.Profile.Kinds.ThreadWait),
	}
	if p.found(codeOversubscribed, codeBinding) {
		f.message = "Threads spun in OpenMP or a thread pool while the threads that they waited for had no CPU. Give each thread a CPU of its own."
	}
	if i := slices.IndexFunc(j.Profile.Functions, func(f schema.ProfileFunction) bool { return f.Kind == codeThreadWait && f.File != schema.FileKernel }); i >= 0 {
		f.evidence += "; most of it in " + j.Profile.Functions[i].File
	}
	return f
}

// gpuWait: more CPUs spun on the GPUs than it takes to drive them.
func gpuWait(_ *plan, j *job) *finding {
	gpus := max(len(j.gpus()), opt.Value(j.booked.gpus)*j.booked.nodes)
	if !j.profiled() || j.Profile.Kinds.GPUWait < waitPct || gpus == 0 {
		return nil
	}
	var spinning float64
	for _, n := range j.nodes {
		spinning += n.busy * j.Profile.Kinds.GPUWait / 100
	}
	if spinning < spinningCPUsPerGPU*float64(gpus) {
		return nil
	}
	return &finding{
		message: "CPUs spun while they waited for the GPUs, so more CPUs will not help. Try one rank or thread for each GPU. " +
			"If other threads need the CPUs, make the waits sleep (cudaDeviceScheduleBlockingSync).",
		evidence: fmt.Sprintf("%s; %s spun for %s", j.waitEvidence(j.Profile.Kinds.GPUWait, "in the GPU's driver"), cpus(spinning), human.Count(gpus, "GPU")),
		waste:    j.Profile.Kinds.GPUWait / 100,
	}
}
