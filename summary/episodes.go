package summary

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

const (
	// An episode is over once its figure has been clearly lower for calmSec, or
	// has not crossed the threshold for hoverSec. Flapping is then one episode.
	calmSec  = 30
	hoverSec = 600
	// Past mostEpisodes of one trouble on one node, the last one grows instead.
	mostEpisodes = 16
	mostWarnings = 1000
)

// trouble is one thing that can go wrong.
type trouble struct {
	kind, unit string
	// sums is true if an episode's figure is the sum of its readings, and not the highest.
	sums bool
	// leastSec is how long an episode must be in trouble to be told.
	leastSec float64
	say      func(e *episode) string
}

// episode is one stretch of one trouble.
type episode struct {
	subject          string
	start, end, peak float64
	troubledSec      float64
	near             float64 // when the figure was last close to the threshold, or over it
	details          []string
}

type episodeKey struct {
	trouble troubleID
	subject string
}

// episodes are one node's, in order for each key.
type episodes map[episodeKey][]*episode

// hit notes trouble from one time to another.
func (all episodes) hit(id troubleID, subject string, from, to, figure float64, details ...string) {
	key, t := episodeKey{id, subject}, id.trouble()
	list := all[key]
	if list == nil && len(all) >= mostListed {
		return
	}
	if n := len(list); n == 0 || list[n-1].overBy(from) {
		if n > 0 && list[n-1].troubledSec < t.leastSec {
			list = list[:n-1]
		}
		if len(list) < mostEpisodes {
			list = append(list, &episode{subject: subject, start: from})
		}
		all[key] = list
	}
	e := list[len(list)-1]
	e.end, e.near, e.troubledSec = max(to, e.start), to, e.troubledSec+to-from
	if e.details = including(e.details, details...); t.sums {
		e.peak += figure
	} else {
		e.peak = max(e.peak, figure)
	}
}

func (e *episode) overBy(t float64) bool { return t-e.near >= calmSec || t-e.end >= hoverSec }

// level notes a percentage that is trouble over a threshold.
func (all episodes) level(id troubleID, subject string, from, to, pct, threshold float64) {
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
			if t := key.trouble.trouble(); e.troubledSec >= t.leastSec {
				warnings = append(warnings, t.warning(hostname, e))
			}
		}
	}
	return warnings
}

func (t trouble) warning(hostname string, e *episode) schema.Warning {
	return schema.Warning{
		Kind: t.kind, Hostname: hostname, Subject: e.subject, Start: metric.Round(e.start, 3), End: metric.Round(e.end, 3),
		Peak: metric.Round(e.peak, 2), Unit: t.unit, Message: t.say(e),
	}
}

// chooseWarnings puts warnings in order. If there are too many, the commonest kinds give way.
func chooseWarnings(all []schema.Warning) (chosen []schema.Warning, omitted int) {
	slices.SortFunc(all, func(a, b schema.Warning) int {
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
	s, attempts := n.track.fold.segment, n.summary.Attempts
	return &lastSegment{max(s.start.Attempt, 1), s.start.T, s.last, max(s.last, attempts[len(attempts)-1].End), n.summary.IntervalSec}
}

// againstTheOthers warns of a clock that differs, and of a log that stops, unfinished, while the other nodes go on.
func (n *node) againstTheOthers(job *schema.Merged) (warnings []schema.Warning) {
	if n.log == nil {
		return nil
	}
	warn := func(id troubleID, start, end, peak float64) {
		warnings = append(warnings, id.trouble().warning(n.report.line.Hostname, &episode{start: start, end: end, peak: peak}))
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
