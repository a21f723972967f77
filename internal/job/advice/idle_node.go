package advice

import (
	"fmt"
	"slices"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/base/opt"
)

const (
	codeIdleNode = "idle_node"
	// An idle node uses less than this share of its cores, within these bounds: one busy core is work.
	idleNodeShare                  = 0.02
	idleNodeMinCPU, idleNodeMaxCPU = 0.25, 0.9
	// It also uses less than this share of what the busiest node does.
	idleNodeOfBusiest = 0.25
)

// splitNodes returns those that worked and those that did not. If none stands out, all worked.
func (j *job) splitNodes() (working, idle []*node) {
	if len(j.nodes) == 0 {
		return nil, nil
	}
	busiest := highest(j.nodes, func(n *node) float64 { return n.busy })
	for _, n := range j.nodes {
		bound := min(max(idleNodeShare*n.cores, idleNodeMinCPU), idleNodeMaxCPU, idleNodeOfBusiest*busiest.busy)
		gpusIdle := len(n.gpus) >= opt.Value(j.booked.gpus) && !slices.ContainsFunc(n.gpus, gpuWasUsed)
		if n.busy < bound && gpusIdle && busiest.busy >= 2*idleNodeMinCPU && n.DurationSec >= minMeasuredShare*busiest.DurationSec {
			idle = append(idle, n)
		} else {
			working = append(working, n)
		}
	}
	return working, idle
}

func (j *job) working() []*node {
	working, _ := j.splitNodes()
	return working
}

func idleNodeSize(j *job) float64 { return float64(len(j.working())) + cpuSize(j)/1e6 }

// idleNode: some nodes did nothing while others worked.
func idleNode(p *plan, j *job) *finding {
	working, idle := j.splitNodes()
	if !j.cpuObserved() || idle == nil {
		return nil
	}
	var hosts []string
	var moved float64 // the memory that each working node would take over
	for _, n := range idle {
		hosts, moved = append(hosts, n.Hostname), moved+float64(n.peak())/float64(len(working))
	}
	busy := func(n *node) float64 { return n.busy }
	f := &finding{evidence: fmt.Sprintf("CPUs busy on average: %s on %s; %s on %s",
		cpus(highest(idle, busy).busy), human.List(hosts), cpus(highest(working, busy).busy), highest(working, busy).Hostname)}
	f.waste = float64(len(idle)) / float64(j.booked.nodes)
	f.message = fmt.Sprintf("%d of %d nodes did no work. If the program can span nodes, start it with %s.", len(idle), j.booked.nodes, j.dialect.launcher)

	why := p.whyNoSmaller(j)
	needed := memorySize(highest(p.jobs, memorySize)) + moved
	if why == "" && j.booked.memBytes > 0 && needed > float64(max(j.booked.memBytes, p.next.memBytes)) {
		why = "the other nodes have no room for the memory that these held"
	}
	if why == "" && p.floor.nodes > len(working) {
		why = "other runs of this job used more nodes"
	}
	if why != "" {
		f.message = sentences(f.message, noSmaller(why))
		return f
	}
	f.message += " If not, ask for " + human.Count(len(working), "node") + "."
	if !j.uneven {
		f.change, f.smaller, p.movedBytes = request{nodes: len(working)}, true, moved
	}
	return f
}
