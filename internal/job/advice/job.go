package advice

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/job/billing"
	"github.com/jobmon/jobmon/schema"
)

// job is what the rules know about a job. It describes the last attempt, except for the peaks and means.
type job struct {
	*schema.Merged
	dialect   dialect
	queue     billing.Queue // zero without rates
	gadi      bool          // requests are job-wide, and one for several nodes must be for whole nodes
	nodes     []*node       // those that reported
	booked    request       // zero where unknown
	uneven    bool          // the nodes' shares differ, so that no line describes them all
	exclusive bool          // it holds whole nodes, whatever it asked for
	sharesGPU bool
	elapsed   float64
	options   []string // the scheduler's, as far as they are recorded
	starved   *node    // nil unless others took its CPUs
	outside   *finding // nil unless some of its work was not measured
}

type node struct {
	*schema.MergedNode
	booked float64 // CPUs; those that it may use if the booking is unknown
	cores  float64 // physical cores among them
	busy   float64 // the mean of CPUs in use
	others float64 // the same for its CPUs that were busy with anything else
	gpus   []*schema.GPUSummary
}

// use counts a core as full when one of its SMT threads is.
func (n *node) use() float64 { return min(n.busy/n.cores, 1) }

func newJob(given *schema.Merged, rates *billing.Rates) *job {
	j := &job{Merged: given}
	inputs := schema.SUInputs{WalltimeUsedSec: j.DurationSec}
	var booking *schema.Booking
	if rates != nil {
		j.queue, _ = rates.Queue(j.Queue) // the cost says why there is none
	}
	if len(j.Attempts) > 0 {
		last := &j.Attempts[len(j.Attempts)-1]
		inputs, booking = billing.BookingOf(j.Merged, last, j.queue), last.Booking
	}
	j.dialect = dialectOf(booking, j.JobID)
	j.gadi = j.dialect.isGadi != nil && j.dialect.isGadi(j)
	j.elapsed = inputs.WalltimeUsedSec
	j.readNodes(inputs)
	j.exclusive, j.options = opt.Value(booking).Exclusive, strings.Fields(opt.Value(booking).Options)
	if j.sharesGPU = opt.Value(booking).SharesGPU(); !j.sharesGPU { // a shared card's readings say nothing of this job
		j.readGPUs(inputs.NGPUs)
	}
	if len(j.nodes) > 0 {
		j.readOthers()
		j.starved = j.starvedNode()
		j.outside = j.findOutsideWork()
	}
	return j
}

func (j *job) readNodes(inputs schema.SUInputs) {
	b := &j.booked
	b.nodes = max(opt.Value(j.NumNodesAllocated), len(j.PerNode), 1)
	b.cpus, b.memBytes = max(opt.Value(inputs.NCPUs), 0)/b.nodes, opt.Value(inputs.MemBytes)/uint64(b.nodes)
	b.tasks, b.walltimeSec = 1, j.BookedWalltimeSec
	if len(j.PerNode) > 0 {
		b.tasks = max(opt.Value(j.PerNode[0].Tasks), 1)
	}
	j.uneven = b.cpus*b.nodes != opt.Value(inputs.NCPUs)
	for i := range j.PerNode {
		n := &node{MergedNode: &j.PerNode[i]}
		n.booked = float64(max(cmp.Or(opt.Value(n.BookedCPUs), b.cpus, n.CPUs), 1))
		n.cores = n.booked
		if cores := float64(opt.Value(n.PhysicalCores)); cores > 0 {
			// A booking beyond the CPUs that it may use has as many threads to a core.
			n.cores = min(n.booked, cores*max(n.booked/float64(max(n.CPUs, 1)), 1))
		}
		if n.DurationSec > 0 {
			n.busy = max(n.CPUCoreSeconds/n.DurationSec, 0)
		}
		first := float64(opt.Value(j.PerNode[0].MemLimitBytes))
		otherLimit := n.MemLimitBytes != nil && math.Abs(float64(*n.MemLimitBytes)-first) > 0.01*first
		j.uneven = j.uneven || b.cpus > 0 && int(n.booked) != b.cpus || otherLimit
		j.nodes = append(j.nodes, n)
	}
}

// readGPUs assigns the GPUs to their nodes, unless the measured GPUs may belong to other jobs.
func (j *job) readGPUs(booked *int) {
	if booked != nil {
		j.booked.gpus = new(max(*booked, 0) / j.booked.nodes)
		j.uneven = j.uneven || *booked%j.booked.nodes != 0
	}
	byHost := map[string][]*schema.GPUSummary{}
	for i := range j.GPUs {
		byHost[j.GPUs[i].Hostname] = append(byHost[j.GPUs[i].Hostname], &j.GPUs[i])
	}
	seen := 0
	for _, n := range j.nodes {
		seen += len(byHost[n.Hostname])
	}
	if booked == nil || seen > *booked {
		return
	}
	for _, n := range j.nodes {
		n.gpus = byHost[n.Hostname]
	}
}

// wholeNodesOnly is true where fewer CPUs or GPUs on each node would be refused.
func (j *job) wholeNodesOnly() bool { return j.gadi && j.booked.nodes > 1 }

func (j *job) gpus() (all []*schema.GPUSummary) {
	for _, n := range j.nodes {
		all = append(all, n.gpus...)
	}
	return all
}

func (j *job) hasGPUs() bool { return j.sharesGPU || opt.Value(j.booked.gpus) > 0 || len(j.gpus()) > 0 }

// cpusPerGPU is how many CPUs must be booked with each GPU. All of Gadi's GPU queues tie them.
func (j *job) cpusPerGPU() int {
	if gpus := opt.Value(j.booked.gpus); j.queue.CPUsPerGPU == 0 && j.gadi && gpus > 0 {
		return j.booked.cpus / gpus
	}
	return j.queue.CPUsPerGPU
}

// isHelper reports whether a program is the scheduler's or ours. Its threads do none of the job's work.
func isHelper(p schema.Program) bool {
	return slices.Contains([]string{"slurmstepd", "srun", "pbs_demux", "pbsdsh", "jobmon", "jobmon-probe"}, p.Name)
}

// program returns the one that used the most CPU time; zero if none was seen.
func (j *job) program() schema.Program {
	return j.programWithMost(func(p schema.Program) float64 { return p.CPUSec })
}

func (j *job) largestProgram() schema.Program {
	return j.programWithMost(func(p schema.Program) float64 { return float64(p.RSSPeakBytes) })
}

func (j *job) programWithMost(of func(schema.Program) float64) (most schema.Program) {
	for _, p := range j.Programs {
		if !isHelper(p) && (most.Name == "" || of(p) > of(most)) {
			most = p
		}
	}
	return most
}

// threads is the most that can have worked at once on a node; 0 if the count is missing, or too low to be true.
func (j *job) threads() float64 {
	program, threads := j.program(), float64(j.NThreadsPeakMaxNode)
	for _, p := range j.Programs {
		if isHelper(p) {
			threads -= float64(p.ThreadsPeak)
		}
	}
	// The helpers' peaks need not have come with the job's.
	for _, p := range j.Programs {
		if !isHelper(p) {
			threads = max(threads, float64(p.ThreadsPeak))
		}
	}
	if program.ThreadsPeak > 0 && program.CPUSec >= 0.9*j.CPUCoreSeconds {
		threads = float64(program.ThreadsPeak)
	}
	if slices.ContainsFunc(j.nodes, func(n *node) bool { return n.busy > threads+0.5 }) {
		return 0
	}
	return max(threads, 0)
}

func highest[T any](all []T, by func(T) float64) T {
	return slices.MaxFunc(all, func(a, b T) int { return cmp.Compare(by(a), by(b)) })
}
