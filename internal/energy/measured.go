package energy

import (
	"cmp"
	"slices"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/schema"
)

// measured is the job's part of what the counters measured.
type measured struct {
	wholeJoules, shareJoules *float64
	// These are the node-seconds whose CPUs, and the GPU-seconds, that it covers.
	cpuSeconds, gpuSeconds float64
	parts                  []string
}

// node is one node of a job, or several that can be told apart no longer.
type node struct {
	schema.NodeEnergy
	share, seconds float64
	gpus           []*schema.GPUSummary
}

func measure(m *schema.Merged, b booking) (found measured) {
	if m.NodeEnergyJoules == nil && m.CPUEnergyJoules == nil && len(m.GPUs) == 0 {
		return found
	}
	ownGPUs := isTheJobs(m, schema.SourceGPU)
	for _, n := range nodesOf(m, b) {
		gpus := gpusOf(n.gpus)
		switch {
		case ownGPUs || gpus.joules == nil:
		case opt.Value(b.gpus) > 0: // it had so many of those that it could see
			gpus.scale(min(float64(*b.gpus)/float64(len(m.GPUs)), 1))
		default:
			gpus.scale(n.share)
		}
		found.add(n, gpus, b)
	}
	slices.Sort(found.parts)
	return found
}

func (f *measured) add(n node, gpus cards, b booking) {
	count := func(joules float64, part string) {
		to := &f.shareJoules
		if n.share == 1 {
			to = &f.wholeJoules
		}
		if *to = opt.Sum(*to, &joules); !slices.Contains(f.parts, part) {
			f.parts = append(f.parts, part)
		}
	}
	const everything = "the nodes' own counters"
	hasGPUs := b.gpuSeconds > 0 || len(n.gpus) > 0
	switch {
	case n.share <= 0:
	case n.NodeEnergyJoules != nil && (n.share == 1 || hasGPUs && gpus.joules == nil):
		count(n.share**n.NodeEnergyJoules, everything) // which include the GPUs
		f.cpuSeconds, f.gpuSeconds = f.cpuSeconds+n.seconds, f.gpuSeconds+b.gpuSeconds*n.seconds/max(b.nodeSeconds, n.seconds, 1e-3)
		return
	case n.NodeEnergyJoules != nil && (n.NodeAccelEnergyJoules != nil || !hasGPUs):
		count(n.share*max(*n.NodeEnergyJoules-opt.Value(n.NodeAccelEnergyJoules), 0), everything) // less everyone's GPUs
		f.cpuSeconds += n.seconds
	case gpus.includeCPUs:
		f.cpuSeconds += n.seconds
	case n.CPUEnergyJoules != nil:
		count(n.share**n.CPUEnergyJoules, "CPUs and memory")
		f.cpuSeconds += n.seconds
	}
	if gpus.joules != nil {
		count(*gpus.joules, "GPUs")
		f.gpuSeconds += gpus.seconds
	}
}

// nodesOf takes the job as one node, with the mean share, if its nodes' counters do not add up to its own.
// That is so if an earlier attempt had other nodes, and in the summary of an earlier release.
func nodesOf(m *schema.Merged, b booking) []node {
	nodes, byName := make([]node, len(m.PerNode)), make(map[string]*node, len(m.PerNode))
	all := node{NodeEnergyJoules: m.NodeEnergyJoules, NodeAccelEnergyJoules: m.NodeAccelEnergyJoules, CPUEnergyJoules: m.CPUEnergyJoules}
	left := opt.Value(m.NodeEnergyJoules) + opt.Value(m.CPUEnergyJoules)
	var seconds, shared float64
	for i := range m.PerNode {
		line := &m.PerNode[i]
		nodes[i] = node{NodeEnergy: line.NodeEnergy, share: b.shareOf(m, line), seconds: line.DurationSec}
		byName[line.Hostname], left = &nodes[i], left-opt.Value(line.NodeEnergyJoules)-opt.Value(line.CPUEnergyJoules)
		seconds, shared = seconds+line.DurationSec, shared+nodes[i].share*line.DurationSec
	}
	complete := left < 1
	for i := range m.GPUs {
		gpu := &m.GPUs[i]
		if all.gpus = append(all.gpus, gpu); byName[gpu.Hostname] == nil {
			complete = false
		} else {
			byName[gpu.Hostname].gpus = append(byName[gpu.Hostname].gpus, gpu)
		}
	}
	if complete {
		return nodes
	}
	for i := range m.Attempts {
		all.seconds += m.Attempts[i].DurationSec * float64(len(m.Attempts[i].Hosts))
	}
	if seconds > 0 {
		all.share = shared / seconds
	}
	return []node{all}
}

// cards is the energy of some GPUs.
type cards struct {
	joules  *float64
	seconds float64 // of the GPUs whose card has energy
	// includeCPUs is true if the GPUs' counters are those of the whole package.
	includeCPUs bool
}

// gpusOf takes the job's share of each card that is divided. Only one of its parts has the card's energy.
func gpusOf(gpus []*schema.GPUSummary) (all cards) {
	const smallestMIG = 1.0 / 7 // for an instance whose size was not recorded
	for _, g := range gpus {
		joules := g.EnergyJoules
		if joules == nil && g.PowerWattsAvg != nil { // as in a log of logger-rs's
			joules = new(*g.PowerWattsAvg * g.MeasuredSec)
		}
		if joules == nil {
			continue
		}
		share, seconds := 1.0, g.MeasuredSec
		if g.ParentUUID != "" {
			share, seconds = 0, 0
			for _, part := range gpus {
				if part.ParentUUID == g.ParentUUID && part.Hostname == g.Hostname {
					share, seconds = share+cmp.Or(max(part.CardShare, 0), smallestMIG), seconds+part.MeasuredSec
				}
			}
		}
		all.joules, all.seconds = opt.Sum(all.joules, new(*joules*min(share, 1))), all.seconds+seconds
		all.includeCPUs = all.includeCPUs || g.MemKind == schema.GPUMemShared
	}
	return all
}

// scale takes a share of cards that others may have used too. With none, nothing is known.
func (c *cards) scale(share float64) {
	if share <= 0 {
		*c = cards{}
		return
	}
	*c.joules, c.seconds = *c.joules*share, c.seconds*share
}
