package summary

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/jobmon/jobmon/internal/base/sorting"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

const (
	// An episode is over once its value has been clearly lower for calmSec, or
	// has not crossed the threshold for hoverSec. Flapping is then one episode.
	calmSec  = 30
	hoverSec = 600
	// Past mostEpisodes of one condition on one node, the last one grows instead.
	mostEpisodes = 16
	mostWarnings = 1000
)

// condition is one thing to warn of.
type condition struct {
	kind, unit string
	// sums is true if an episode's value is the sum of its readings, and not the highest.
	sums bool
	// leastSec is how long an episode must last to be reported.
	leastSec float64
	say      func(e *episode) string
}

// episode is one stretch of one condition.
type episode struct {
	subject          string
	start, end, peak float64
	activeSec        float64
	near             float64 // when the value was last close to the threshold, or over it
	details          []string
}

type episodeKey struct {
	condition conditionID
	subject   string
}

// episodes are one node's, in order for each key.
type episodes map[episodeKey][]*episode

// hit notes that a condition held from one time to another. It returns nil if there is no room for the episode.
func (all episodes) hit(id conditionID, subject string, from, to, value float64, details ...string) *episode {
	key, t := episodeKey{id, subject}, id.condition()
	list := all[key]
	if list == nil && len(all) >= mostListed {
		return nil
	}
	if n := len(list); n == 0 || list[n-1].overBy(from) {
		if n > 0 && list[n-1].activeSec < t.leastSec {
			list = list[:n-1]
		}
		if len(list) < mostEpisodes {
			list = append(list, &episode{subject: subject, start: from})
		}
		all[key] = list
	}
	e := list[len(list)-1]
	e.end, e.near, e.activeSec = max(to, e.start), to, e.activeSec+to-from
	if e.details = including(e.details, details...); t.sums {
		e.peak += value
	} else {
		e.peak = max(e.peak, value)
	}
	return e
}

func (e *episode) overBy(t float64) bool { return t-e.near >= calmSec || t-e.end >= hoverSec }

// level notes a percentage whose condition holds over a threshold.
func (all episodes) level(id conditionID, subject string, from, to, pct, threshold float64) {
	const margin = 5
	if pct > threshold {
		all.hit(id, subject, from, to, pct)
		return
	}
	// One low reading ends nothing, however long its window.
	if list := all[episodeKey{id, subject}]; list != nil {
		if e := list[len(list)-1]; !e.overBy(from) && (pct > threshold-margin || from-e.end < 1 && to-from >= calmSec-1) {
			e.near = to
		}
	}
}

func (all episodes) warnings(hostname string) (warnings []schema.Warning) {
	for key, list := range all {
		for _, e := range list {
			if t := key.condition.condition(); e.activeSec >= t.leastSec {
				warnings = append(warnings, t.warning(hostname, e))
			}
		}
	}
	return warnings
}

func (t condition) warning(hostname string, e *episode) schema.Warning {
	return schema.Warning{
		Kind: t.kind, Hostname: hostname, Subject: e.subject, Start: metric.Round(e.start, 3), End: metric.Round(e.end, 3),
		Peak: metric.Round(e.peak, 2), Unit: t.unit, Message: t.say(e),
	}
}

// chooseWarnings puts warnings in order. If there are too many, the commonest kinds give way.
func chooseWarnings(all []schema.Warning) (chosen []schema.Warning, omitted int) {
	sorting.Stable(all, func(a, b schema.Warning) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.Hostname, b.Hostname), cmp.Compare(a.Kind, b.Kind),
			cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Message, b.Message))
	})
	allowed, count := map[string]int{}, map[string]int{}
	for _, w := range all {
		count[w.Kind]++
	}
	for room := min(len(all), mostWarnings); room > 0; {
		for _, kind := range slices.Sorted(maps.Keys(count)) {
			if room > 0 && allowed[kind] < count[kind] {
				allowed[kind]++
				room--
			}
		}
	}
	for _, w := range all {
		if allowed[w.Kind]--; allowed[w.Kind] >= 0 {
			chosen = append(chosen, w)
		}
	}
	return chosen, len(all) - len(chosen)
}

// lastSegment is what it takes to set the end of one log against the others'.
type lastSegment struct {
	attempt     int
	start, end  float64
	heard       float64 // later than end if the saved summary knows more
	intervalSec float64
}

func (n *node) lastSegment() *lastSegment {
	s, attempts := n.track.segment, n.summary.Attempts
	return &lastSegment{s.Attempt(), s.Start.T, s.Last, max(s.Last, attempts[len(attempts)-1].End), n.summary.IntervalSec}
}

// compareWithOthers warns of a clock that differs, and of a log that stops, unfinished, while the other nodes go on.
func (n *node) compareWithOthers(job *schema.Merged) (warnings []schema.Warning) {
	if n.log == nil {
		return nil
	}
	warn := func(id conditionID, start, end, peak float64) {
		warnings = append(warnings, id.condition().warning(n.report.line.Hostname, &episode{start: start, end: end, peak: peak}))
	}
	skew := n.report.skew
	if skew != 0 {
		warn(clockDiffers, n.log.start, n.log.end, math.Abs(skew))
	}
	if i := slices.IndexFunc(job.Attempts, func(a schema.Attempt) bool { return a.Attempt == n.log.attempt }); i >= 0 && n.report.line.Partial {
		if end := job.Attempts[i].End + skew; end-n.log.heard > metric.SilentAfter(n.log.intervalSec).Seconds() {
			warn(loggerStopped, n.log.heard, end, end-n.log.heard)
		}
	}
	return warnings
}
