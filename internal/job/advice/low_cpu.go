package advice

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/schema"
)

const (
	codeLowCPU  = "low_cpu"
	lowCPUShare = 0.5
	// A cause is named from this share of the time, or this traffic on each node.
	stalledShare   = 0.1
	heavyIOBytes   = 50 * mib
	heavyLinkBytes = 100 * mib
)

// lowCPU: all cores were equally underused, so something else limited the job's speed.
func lowCPU(p *plan, j *job) *finding {
	if !j.cpuObserved() || j.booked.cpus == 0 || p.found(codeBinding, codeOversubscribed, codeImbalance, codeSmallIO) || j.waitsForGPUs() {
		return nil
	}
	var busy, cores float64
	for _, n := range j.working() {
		busy, cores = busy+n.busy, cores+n.cores
	}
	n, narrow := j.hasIdleCores()
	cause, sign := j.bottleneck()
	if narrow || busy >= lowCPUShare*cores || cause == "" && n.mayBeSiblings(busy/cores) {
		return nil
	}
	f := &finding{evidence: fmt.Sprintf("%s of %s were busy on average (%s); %s", cpus(busy), human.Count(int(math.Round(cores)), "core"), human.Percent(100*busy/cores), sign)}
	f.waste = 1 - busy/cores
	search := sentences("Nothing that was measured shows what it waited for.", j.busiestFunction())
	switch peak := n.coresAtPeak(); {
	case peak > idleCoresShare*n.cores && peak > 1:
		split := "Give the idle parts more threads, or run them as a smaller job of their own."
		if len(j.Phases) == 0 && len(j.Stages) == 0 {
			split = "Run the serial stages as a smaller job of their own; jobmon mark shows which they are."
		}
		f.message = "The cores were all busy at times, and mostly idle in between. " + cmp.Or(cause, split)
	case n.CPUsBusyAvg != nil || cause != "" || n.busy < serialCPUs:
		f.message = "The cores were all equally underused, so more of them will not help. " + cmp.Or(cause, search)
	default: // nothing tells a few full CPUs from many that are each a little used
		f.message = fmt.Sprintf("The job never kept more than %s busy%s. If it runs no more threads than that, ask for that many CPUs. If it runs more, they were waiting. %s",
			human.Count(n.cpusFor(peak), "CPU"), j.onEachNode(), search)
	}
	p.noMoreCPUsThanThreads(j, n, f)
	return f
}

// noMoreCPUsThanThreads drops the CPUs that the job could not use even without its bottleneck.
func (p *plan) noMoreCPUsThanThreads(j *job, n *node, f *finding) {
	most := highest(p.jobs, (*job).threads)
	if j.threads() == 0 || j.waitedForCPU() >= boundWaiting || p.whyNoSmaller(j) != "" || p.next.cpus > 0 || j.hasGPUs() || j.uneven || j.wholeNodesOnly() {
		return
	}
	change := j.layOut(max(n.cpusFor(max(most.threads(), n.coresAtPeak())), p.floor.cpus), n)
	if float64(change.cpus) <= idleCoresShare*n.booked {
		f.message += fmt.Sprintf(" It ran only %s, so ask for %s%s.", human.Count(int(most.threads()), "thread"), human.Count(change.cpus, "CPU"), j.onEachNode())
		f.change, f.smaller = change, true
	}
}

// waitsForGPUs is true if idle CPUs are, or may be, normal because the GPUs do the work.
func (j *job) waitsForGPUs() bool {
	gpus := j.gpus()
	return j.hasGPUs() && (len(gpus) == 0 || slices.ContainsFunc(gpus, func(g *schema.GPUSummary) bool { return !gpuIsIdle(g) }))
}

const (
	waitsForStorage = "The job waited for storage: read and write in larger pieces, or work on the node's own disk."
	waitsForMemory  = "The job waited for memory, swapping or reading its cache again: give it more, or make it hold less."
)

type candidate struct {
	share       float64
	cause, sign string
}

// bottleneck names what the job waited for: from stalls if any was measured, else from traffic.
// The cause is "" if nothing points to one.
func (j *job) bottleneck() (cause, sign string) {
	n := highest(j.working(), func(n *node) float64 { return opt.Value(n.NodeCPUIOWaitPctAvg) })
	worst := slices.MaxFunc([]candidate{
		// A stall on memory is often one on I/O too, and is then the cause.
		{j.shareOfTime(j.MemPressureSomeSec), waitsForMemory, "it stalled on memory %s of the time"},
		{j.shareOfTime(j.IOPressureSomeSec) - j.shareOfTime(j.MemPressureSomeSec), waitsForStorage, "it stalled on I/O %s of the time"},
		{j.shareOfTime(j.CPUThrottledSec), "A CPU quota held the job back: ask the site why it is below the booking.", "it was throttled %s of the time"},
		{opt.Value(n.NodeCPUStealPctAvg) / 100, "The hypervisor gave the node's CPUs to others: tell the site.", "steal on the node was %s"},
	}, func(a, b candidate) int { return cmp.Compare(a.share, b.share) })
	if worst.share >= stalledShare {
		return worst.cause, fmt.Sprintf(worst.sign, human.Percent(100*worst.share))
	}

	var seconds float64
	for _, n := range j.working() {
		seconds += n.DurationSec
	}
	rate := func(bytes uint64) uint64 { return uint64(float64(bytes) / max(seconds, 1)) }
	io := rate(max(j.IOReadBytesTotal+j.IOWriteBytesTotal, opt.Value(j.IOReadSyscallBytes)+opt.Value(j.IOWriteSyscallBytes),
		opt.Value(j.CgroupIOReadBytesTotal)+opt.Value(j.CgroupIOWriteBytesTotal)))
	link := rate(max(j.NetRecvBytesTotal+j.NetSentBytesTotal, opt.Value(j.IBRecvBytesTotal)+opt.Value(j.IBSentBytesTotal)))
	switch iowait := opt.Value(n.NodeCPUIOWaitPctAvg); {
	case iowait >= 100*stalledShare:
		return waitsForStorage, fmt.Sprintf("iowait on the whole node was %s", human.Percent(iowait))
	case n.hasOthers() && n.isFull() && n.busy >= starvedCPUs && j.CPUPressureSomeSec == nil && n.NRunnableAvg == nil: // else the starved rule can tell
		return "Other processes kept its CPUs full, so it may have waited for them.", "other processes kept " + cpus(n.others) + " busy"
	case j.waitedForCPU() >= boundWaiting:
		return "It had work for more, and waited for a CPU: check its binding, and what else ran on the node.", "it waited for a CPU " + human.Percent(100*j.waitedForCPU()) + " of the time"
	case io >= heavyIOBytes:
		return waitsForStorage, fmt.Sprintf("it read and wrote %s/s%s", human.Bytes(io), j.onEachNode())
	case link >= heavyLinkBytes && j.booked.nodes > 1:
		return "The job probably waited for the network: try it on fewer nodes.", fmt.Sprintf("each whole node moved %s/s", human.Bytes(link))
	}
	if j.IOPressureSomeSec == nil && n.NodeCPUIOWaitPctAvg == nil {
		return "", "stalls were not measured"
	}
	return "", "no stall on I/O or memory was seen"
}
