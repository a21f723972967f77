package summary

import (
	"fmt"
	"slices"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/internal/stall"
	"github.com/jobmon/jobmon/schema"
)

// The thresholds of the warning "straggler", which docs/reference/advice.md lists.
const (
	// A straggler is at no more than this share of its own best level, and of its peers' mean.
	lagShare = 0.5
	// It stays there for a tenth of the run, within these bounds.
	shortestLagSec, sureLagSec = 55, 300
	// Its peers work: they are this busy, and this evenly. At its best, it was not far behind them.
	workingCPUs, workingGPUs = 0.5, 0.3
	leastEvenness            = 0.7
	// A node that moves twice as much data as at other times, and this much a second, is busy with I/O.
	busyIOBytes = 1 << 20
	// CPU loads differ by design while the job's GPUs are this busy.
	usedGPUs = 0.1
)

// laggard is a unit that was well below its own best level at times. That is a straggler only if its peers were not.
type laggard struct {
	hostname, subject string
	kind              unitKind
	index             int // of a GPU
	top               float64
	plateaus          []plateau
}

// stragglerFinder keeps the low plateaus of the nodes that have been read, until the job's levels are complete.
type stragglerFinder struct {
	laggards []laggard
	units    [unitKinds]int
}

// add does not change l, which a job that is followed adds to later.
func (f *stragglerFinder) add(hostname string, l *levels) {
	for i := range l.units {
		u := &l.units[i]
		if u.open.to == 0 {
			continue
		}
		f.units[u.kind]++
		var low []plateau
		for _, p := range append(slices.Clip(l.plateaus), u.open) {
			if p.unit == int32(i) && p.millis() >= shortestLagSec*1000 && l.isLow(p) && !l.isBusyWithIO(p) {
				low = append(low, p)
			}
		}
		if low != nil {
			f.laggards = append(f.laggards, laggard{hostname, u.subject(), u.kind, u.index, u.top, low})
		}
	}
}

// isBusyWithIO is true of the node that writes a checkpoint while the others spin.
func (l *levels) isBusyWithIO(p plateau) bool {
	rate, seconds := float64(p.io), float64(p.millis())/1000
	usual := (l.ioTotal - rate*seconds) / max(float64(l.millisTotal)/1000-seconds, 1)
	return rate >= busyIOBytes && rate > 2*usual
}

// lag is a stretch in which a unit was far behind its peers.
type lag struct {
	*laggard
	start, end, level, peers float64
}

func (f *stragglerFinder) warnings(peers *[unitKinds]peerLevels, runSec float64, stalls []stall.Span) (warnings []schema.Warning) {
	if len(f.laggards) == 0 {
		return nil
	}
	var totals [unitKinds]peerTotals
	for kind := range totals {
		totals[kind] = peers[kind].totals()
	}
	var found []lag
	var behind [unitKinds]int
	for i := range f.laggards {
		l := &f.laggards[i]
		lags := slices.DeleteFunc(l.lags(&totals), func(g lag) bool {
			stalled := slices.ContainsFunc(stalls, func(s stall.Span) bool { return min(s.End, g.end)-max(s.Start, g.start) > (g.end-g.start)/2 })
			return stalled || g.end-g.start < min(runSec/10, sureLagSec)
		})
		if found = append(found, lags...); len(lags) > 0 {
			behind[l.kind]++
		}
	}
	// If most units take turns, that is how the job works.
	found = slices.DeleteFunc(found, func(g lag) bool { return 2*behind[g.kind] > f.units[g.kind] })

	wholeNode := map[string][]lag{}
	for _, g := range found {
		if g.kind == nodeGPUs {
			wholeNode[g.hostname] = append(wholeNode[g.hostname], g)
		}
	}
	for _, g := range found {
		if g.kind != eachGPU || !slices.ContainsFunc(wholeNode[g.hostname], g.isMostlyIn) {
			warnings = append(warnings, g.warning())
		}
	}
	return warnings
}

func (g lag) isMostlyIn(other lag) bool {
	return min(g.end, other.end)-max(g.start, other.start) > 0.9*(g.end-g.start)
}

// lags returns the plateaus that were far below the peers, joined where only a moment lies between.
func (l *laggard) lags(totals *[unitKinds]peerTotals) (lags []lag) {
	for _, p := range l.plateaus {
		all, millis := totals[l.kind].within(p.from, p.to)
		others := all.plus(momentsOf(float64(p.level)), -float64(millis))
		g := lag{l, float64(p.from) / 1000, float64(p.to) / 1000, float64(p.level), others.mean()}
		working := workingGPUs
		if l.kind == nodeCPUs {
			if gpus, _ := totals[nodeGPUs].within(p.from, p.to); gpus.mean() >= usedGPUs {
				continue
			}
			working = workingCPUs
		}
		if millis == 0 || 2*others.millis <= float64(millis) || g.peers < working || others.evenness() < leastEvenness || g.level > lagShare*g.peers || l.top <= lagShare*g.peers {
			continue
		}
		if n := len(lags); n > 0 && g.start-lags[n-1].end <= shortestLagSec {
			last := lags[n-1]
			share := (g.end - g.start) / (g.end - last.start)
			lags[n-1] = lag{l, last.start, g.end, last.level + share*(g.level-last.level), last.peers + share*(g.peers-last.peers)}
		} else {
			lags = append(lags, g)
		}
	}
	return lags
}

func (g lag) warning() schema.Warning {
	length := human.Seconds(g.end - g.start)
	gpus := fmt.Sprintf("%.0f%% busy for %s, while the others were %.0f%% busy", 100*g.level, length, 100*g.peers)
	message := fmt.Sprintf("GPU %d was %s", g.index, gpus)
	switch g.kind {
	case nodeGPUs:
		message = "the node's GPUs were " + gpus
	case nodeCPUs:
		message = fmt.Sprintf("the node kept %s CPUs busy for %s, while the other nodes kept %s each", human.Number(metric.Round(g.level, 1)), length, human.Number(metric.Round(g.peers, 1)))
	}
	return schema.Warning{
		Kind: schema.WarningStraggler, Hostname: g.hostname, Subject: g.subject, Start: g.start, End: g.end,
		Peak: metric.Round(g.end-g.start, 2), Unit: "sec", Message: message,
	}
}
