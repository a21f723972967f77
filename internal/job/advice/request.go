package advice

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/jobmon/jobmon/internal/base/human"
)

const mib, gib = 1 << 20, 1 << 30

// request is a booking, or a change to one: zero is unknown, or unchanged.
// Resources are for each node.
type request struct {
	nodes, tasks, cpus int
	gpus               *int
	memBytes           uint64
	walltimeSec        uint64
	// slower is the most that the change can lengthen the job by, as a share of its time.
	slower float64
	// heapLine is a line for the script without which memBytes is not safe.
	heapLine string
}

func (r request) with(change request) request {
	return request{
		nodes: cmp.Or(change.nodes, r.nodes), tasks: cmp.Or(change.tasks, r.tasks), cpus: cmp.Or(change.cpus, r.cpus),
		gpus: cmp.Or(change.gpus, r.gpus), memBytes: cmp.Or(change.memBytes, r.memBytes),
		walltimeSec: cmp.Or(change.walltimeSec, r.walltimeSec), slower: cmp.Or(change.slower, r.slower),
		heapLine: cmp.Or(change.heapLine, r.heapLine),
	}
}

func roundUp(x, step float64) uint64 { return uint64(math.Ceil(min(x, 1<<62)/step) * step) }

// RoundMemory rounds up to a size that people write.
func RoundMemory(bytes float64) uint64 {
	if bytes > 2*gib {
		return roundUp(bytes, gib)
	}
	return roundUp(max(bytes, 1), 256*mib)
}

// roundTime rounds up to a time that people write.
func roundTime(sec float64) uint64 {
	if sec > 2*3600 {
		return roundUp(sec, 1800)
	}
	return roundUp(max(sec, 1), 300)
}

// size spells bytes as 16G or 1500M.
func size(bytes uint64) string {
	if bytes%gib == 0 {
		return fmt.Sprintf("%dG", bytes/gib)
	}
	return fmt.Sprintf("%dM", (bytes+mib-1)/mib)
}

// formatLimit formats a time of roundTime's.
func formatLimit(sec uint64) string {
	if sec < 2*3600 {
		return human.Count(sec/60, "minute")
	}
	return strconv.FormatFloat(float64(sec)/3600, 'f', -1, 64) + " hours"
}

// cpus spells a mean number of CPUs.
func cpus(mean float64) string { return human.Number(math.Round(mean*100) / 100) }

// sentences joins those that are not empty.
func sentences(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), " ")
}

// hostsOf lists the nodes that pass a test; "" if none does.
func hostsOf(nodes []*node, passes func(*node) bool) string {
	var names []string
	for _, n := range nodes {
		if passes(n) {
			names = append(names, n.Hostname)
		}
	}
	return human.List(names)
}

// on names a node, in a job of several.
func (j *job) on(n *node) string {
	if j.booked.nodes > 1 {
		return " on " + n.Hostname
	}
	return ""
}

// onEachNode is what follows an amount, in a job of several nodes.
func (j *job) onEachNode() string {
	if j.booked.nodes > 1 {
		return " on each node"
	}
	return ""
}
