package advice

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/schema"
)

const (
	codeImbalance = "imbalance"
	// The least busy is this many points below the busiest.
	imbalanceGapPct = 30
)

func unbalanced(leastPct, mostPct float64) bool { return mostPct-leastPct >= imbalanceGapPct }

// imbalance: every node or GPU worked, but some much less than others.
func imbalance(_ *plan, j *job) *finding {
	const action = "and the job goes at the pace of the busiest. Look at how the program divides its work, and at how ranks are placed."
	// A mean over only part of the job may be of other phases than the rest.
	enoughSec := minMeasuredShare * highest(j.nodes, func(n *node) float64 { return n.DurationSec }).DurationSec
	if j.hasGPUs() { // in a GPU job, CPU loads differ by design
		gpus := slices.DeleteFunc(j.gpus(), func(g *schema.GPUSummary) bool {
			return g.UtilPctAvg == nil || gpuIsIdle(g) || g.MeasuredSec < enoughSec
		})
		slices.SortStableFunc(gpus, func(a, b *schema.GPUSummary) int { return cmp.Compare(*a.UtilPctAvg, *b.UtilPctAvg) })
		if len(gpus) < 2 || !j.observed() {
			return nil
		}
		if least, most := gpus[0], gpus[len(gpus)-1]; unbalanced(*least.UtilPctAvg, *most.UtilPctAvg) {
			return &finding{
				message: "The GPUs had unequal loads, " + action,
				evidence: fmt.Sprintf("%s was %s busy, and %s %s",
					gpuName(most), human.Percent(*most.UtilPctAvg), gpuName(least), human.Percent(*least.UtilPctAvg)),
				waste: (*most.UtilPctAvg - *least.UtilPctAvg) / 200,
			}
		}
		return nil
	}
	working := slices.DeleteFunc(j.working(), func(n *node) bool { return n.DurationSec < enoughSec })
	if len(working) < 2 {
		return nil
	}
	most, least := highest(working, (*node).use), highest(working, func(n *node) float64 { return -n.use() })
	if !j.cpuObserved() || !unbalanced(100*least.use(), 100*most.use()) {
		return nil
	}
	return &finding{
		message: "The nodes had unequal loads, " + action,
		evidence: fmt.Sprintf("%s used %s of its cores, and %s %s",
			most.Hostname, human.Percent(100*most.use()), least.Hostname, human.Percent(100*least.use())),
		waste: (most.use() - least.use()) / 2,
	}
}
