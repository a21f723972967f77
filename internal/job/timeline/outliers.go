package timeline

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/outcome"
	"github.com/jobmon/jobmon/schema"
)

const (
	// A value stands out if it is this many points from the median, and this many times the usual distance.
	leastDistance = 10
	leastSpreads  = 4

	// A warning outranks any distance, which is 100 points at most.
	scoreWarning   = 100
	scoreStraggler = 150 // and up to 1 more, for the longest
	scoreStopped   = 200
	scoreKilled    = 300
)

// An Outlier is a node that differs from the rest of its job.
type Outlier struct {
	Hostname string
	// Reasons are for people, worst first, such as "CPU 12% (median 94%)".
	Reasons []string
	score   float64
}

type finding struct {
	reason string
	score  float64
}

// Outliers returns the last attempt's nodes that stand out, worst first: those
// with OOM kills or other warnings that most nodes lack, stragglers, those that stopped
// logging before the rest, and those far from the median in CPU use, memory or
// their least busy GPU. A missing node has nothing to draw, and is not one.
func (t *Timeline) Outliers(m schema.Merged) []Outlier {
	found := map[string][]finding{}
	silent := t.findStopped(m, found)
	findWarned(m, silent, found)
	findStragglers(m, found)

	cpu, memory, gpu := map[string]float64{}, map[string]float64{}, map[string]float64{}
	var fullest float64
	for _, n := range m.PerNode {
		if n.CPUScope != "" && n.CPUs > 0 {
			cpu[n.Hostname] = BookingUsedPct(n)
		}
		if n.MemScope != "" {
			memory[n.Hostname] = float64(opt.Or(n.MemWorkingPeakBytes, n.MemPeakBytes))
			fullest = max(fullest, memory[n.Hostname], float64(opt.Value(n.MemLimitBytes)))
		}
	}
	for _, g := range m.GPUs {
		if busy := cmp.Or(g.UtilPctAvg, g.SMActivePctAvg); busy != nil {
			if least, known := gpu[g.Hostname]; !known || *busy < least {
				gpu[g.Hostname] = *busy
			}
		}
	}
	for _, host := range silent { // their values are of another stretch of the job
		delete(cpu, host)
		delete(gpu, host)
		delete(memory, host)
	}
	findFar(found, "CPU", cpu, 100, human.Percent)
	findFar(found, "least busy GPU", gpu, 100, human.Percent)
	findFar(found, "memory", memory, fullest, func(bytes float64) string { return human.Bytes(uint64(bytes)) })

	var outliers []Outlier
	for _, n := range m.PerNode {
		findings := found[n.Hostname]
		if len(findings) == 0 {
			continue
		}
		slices.SortStableFunc(findings, func(a, b finding) int { return cmp.Compare(b.score, a.score) })
		o := Outlier{Hostname: n.Hostname, score: findings[0].score}
		for _, f := range findings {
			o.Reasons = append(o.Reasons, f.reason)
		}
		outliers = append(outliers, o)
	}
	slices.SortStableFunc(outliers, func(a, b Outlier) int { return cmp.Compare(b.score, a.score) })
	return outliers
}

// BookingUsedPct is a node's mean CPU use as a share of its booked CPUs, or of its cpuset where those are unknown.
func BookingUsedPct(n schema.MergedNode) float64 {
	if n.BookedCPUs == nil || *n.BookedCPUs <= 0 || n.DurationSec <= 0 {
		return n.CPUEfficiencyPctAvg
	}
	return 100 * n.CPUCoreSeconds / n.DurationSec / float64(*n.BookedCPUs)
}

func (t *Timeline) findStopped(m schema.Merged, found map[string][]finding) (silent []string) {
	_, end := t.Span()
	for _, n := range t.Nodes() {
		if n.Silent(end) {
			found[n.Hostname] = append(found[n.Hostname], finding{"silent for the last " + human.Seconds(end-n.Last), scoreStopped})
			silent = append(silent, n.Hostname)
		}
	}
	failed := slices.DeleteFunc(slices.Clone(m.PerNode), func(n schema.MergedNode) bool { return n.ExitStatus == nil || *n.ExitStatus == 0 })
	if 2*len(failed) < len(m.PerNode) {
		for _, n := range failed {
			found[n.Hostname] = append(found[n.Hostname], finding{outcome.Status(n.ExitStatus), scoreStopped})
		}
	}
	return silent
}

// findWarned leaves out the silence of the nodes that stopped, which has been told.
func findWarned(m schema.Merged, stopped []string, found map[string][]finding) {
	kinds, nodesWith, cut := map[string][]string{}, map[string]int{}, kindsCut(m)
	for _, w := range m.Warnings {
		told := w.Kind == schema.WarningOOM || w.Kind == schema.WarningStraggler || w.Kind == schema.WarningSilent && slices.Contains(stopped, w.Hostname)
		if !told && !cut[w.Kind] && !slices.Contains(kinds[w.Hostname], w.Kind) {
			kinds[w.Hostname] = append(kinds[w.Hostname], w.Kind)
			nodesWith[w.Kind]++
		}
	}
	for _, n := range m.PerNode {
		if n.OOMKills != nil && *n.OOMKills > 0 {
			found[n.Hostname] = append(found[n.Hostname], finding{human.Count(*n.OOMKills, "OOM kill"), scoreKilled})
		}
		rare := slices.DeleteFunc(kinds[n.Hostname], func(kind string) bool { return 2*nodesWith[kind] > len(m.PerNode) })
		if len(rare) > 0 {
			found[n.Hostname] = append(found[n.Hostname], finding{"warned of " + strings.Replace(strings.Join(rare, ", "), schema.WarningSilent, "silence", 1), scoreWarning})
		}
	}
}

func findStragglers(m schema.Merged, found map[string][]finding) {
	longest := map[string]float64{}
	for _, w := range m.Warnings {
		if w.Kind == schema.WarningStraggler {
			longest[w.Hostname] = max(longest[w.Hostname], w.End-w.Start)
		}
	}
	for host, seconds := range longest {
		found[host] = append(found[host], finding{"straggler for " + human.Seconds(seconds), scoreStraggler + seconds/max(m.DurationSec, seconds, 1)})
	}
}

// kindsCut returns the kinds of which a summary may list only the first warnings, so
// that a node can seem to lack one. Where it omits any, the commonest kinds share its room.
func kindsCut(m schema.Merged) map[string]bool {
	counts, most, cut := map[string]int{}, 0, map[string]bool{}
	for _, w := range m.Warnings {
		counts[w.Kind]++
		most = max(most, counts[w.Kind])
	}
	for kind, count := range counts {
		cut[kind] = m.WarningsOmitted > 0 && count >= most-1
	}
	return cut
}

// findFar goes by the median and the median distance from it, which the outliers themselves do not move.
func findFar(found map[string][]finding, name string, byHost map[string]float64, full float64, spell func(float64) string) {
	if len(byHost) < 3 || full <= 0 {
		return
	}
	values := make([]float64, 0, len(byHost))
	for _, value := range byHost {
		values = append(values, value)
	}
	middle := median(values)
	for i, value := range values {
		values[i] = math.Abs(value - middle)
	}
	least := max(leastDistance*full/100, leastSpreads*median(values))
	for host, value := range byHost {
		if distance := math.Abs(value - middle); distance >= least {
			reason := fmt.Sprintf("%s %s (median %s)", name, spell(value), spell(middle))
			found[host] = append(found[host], finding{reason, min(100*distance/full, scoreWarning-1)})
		}
	}
}

func median(values []float64) float64 {
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}
