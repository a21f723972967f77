package summary

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/jobmon/jobmon/schema"
)

// These bound the fold's memory. They are several times what one scrape may hold.
const (
	mostAppSeries = 5000
	mostAppBytes  = 2 << 20
)

// appFold turns an application's scrapes into its metrics, without its warm-up.
// A life is the time from one start of the application, or of a segment, to the next.
type appFold struct {
	series  map[string]*appSeries
	bytes   int
	crowded bool // a series was refused

	scrapes  int
	last     float64 // the time of the latest scrape
	watching bool    // this segment has had a scrape
	warmup   warmup
	seconds  float64 // of this life, since its baseline

	restarts  int
	coldLives int // earlier ones, which never warmed up
}

// appReading is a series and what one scrape says of it.
type appReading struct {
	*appSeries
	now *schema.ScrapedSeries
}

func (a *appFold) add(s *schema.Scrape, o *Options) {
	readings := a.match(s)
	restarted := slices.ContainsFunc(readings, appReading.fell)
	if a.watching && (s.T == a.last || s.T < a.last && restarted) {
		return // a repeat, as a careless copy can make
	}
	var dt float64
	if a.watching && !restarted {
		dt = max(s.T-a.last, 0)
	}
	a.warmup.configure(o)
	rise, triggered := a.warmup.rise(readings, a.watching, restarted)
	if restarted {
		a.restarts++
		a.endLife()
	}
	if triggered && !a.warmup.present && a.warmup.skip > 0 {
		a.forgetLife() // the trigger came with the first request, so all before was warm-up
	}
	if a.warmup.over {
		a.seconds += dt
	}
	for _, r := range readings {
		r.take(r.now, dt, a.warmup.over)
	}
	a.warmup.advance(rise, triggered)
	a.last, a.watching = s.T, true
}

// match finds each reading's series, and leaves out what is malformed or said twice.
func (a *appFold) match(s *schema.Scrape) []appReading {
	a.scrapes++
	readings := make([]appReading, 0, len(s.Series))
	var key []byte
	for i := range s.Series {
		now := &s.Series[i]
		if !isWholeSeries(now) {
			continue
		}
		key = appendSeriesKey(key[:0], &now.SeriesIdentity)
		series := a.series[string(key)]
		if series == nil {
			series = a.admit(string(key), now)
		}
		if series != nil && series.scrape != a.scrapes {
			series.scrape = a.scrapes
			readings = append(readings, appReading{series, now})
		}
	}
	return readings
}

func (a *appFold) admit(key string, first *schema.ScrapedSeries) *appSeries {
	size := len(key) + 32*len(first.Bounds)
	if len(a.series) >= mostAppSeries || a.bytes+size > mostAppBytes {
		a.crowded = true
		return nil
	}
	if a.series == nil {
		a.series = map[string]*appSeries{}
	}
	a.bytes += size
	a.series[key] = &appSeries{id: first.SeriesIdentity, bounds: first.Bounds}
	return a.series[key]
}

// newSegment says that a logger has begun anew, and has not seen what happened in between.
func (a *appFold) newSegment() {
	a.endLife()
	a.watching, a.warmup.present = false, false
}

func (a *appFold) endLife() {
	for _, s := range a.series {
		s.kept, s.life, s.alive = s.counted(a.seconds), appTally{}, false
	}
	if a.watching && !a.warmup.over {
		a.coldLives++
	}
	a.seconds, a.warmup.risen, a.warmup.over = 0, 0, false
}

func (a *appFold) forgetLife() {
	for _, s := range a.series {
		s.life = appTally{}
	}
	a.seconds, a.warmup.over = 0, false
}

// result returns the metrics in order of name and labels, and what a reader should know of them.
func (a *appFold) result(hostname string) (metrics []schema.AppMetric, notes []string) {
	var counted, uncounted bool
	for _, key := range slices.Sorted(maps.Keys(a.series)) {
		s := a.series[key]
		if s.dropped {
			notes = append(notes, fmt.Sprintf("histogram %q is left out: its bucket bounds changed", s.id.Name))
		} else if m, known := s.metric(a.seconds); known {
			m.Hostname = hostname
			metrics, counted = append(metrics, m), counted || s.id.Type != schema.MetricGauge
		} else {
			uncounted = true
		}
	}
	notes = slices.Compact(notes)
	if uncounted && !counted && a.warmup.over {
		notes = append(notes, a.baselineNote())
	}
	return metrics, append(notes, a.notes()...)
}

func (a *appFold) baselineNote() string {
	const note = "counters and histograms are left out: no scrape of them came after the baseline"
	if a.warmup.present && a.warmup.skip > 0 {
		return note + ", which ends the warm-up; --warmup-skip 0 counts from the first reading"
	}
	return note
}

func (a *appFold) notes() (notes []string) {
	w := &a.warmup
	if a.restarts > 0 {
		times := cmp.Or(map[int]string{1: "once", 2: "twice"}[a.restarts], fmt.Sprint(a.restarts, " times"))
		notes = append(notes, "the application restarted "+times+" (a counter fell); its metrics add up over the restarts, without each warm-up")
	}
	if a.coldLives > 0 || a.watching && !w.over {
		notes = append(notes, fmt.Sprintf("a warm-up did not end: %q rose by less than %g, so counters and histograms leave out that time; "+
			"--warmup-skip 0 counts from the first reading", w.counter, w.skip))
	}
	if a.scrapes > 0 && w.chosen && !w.everPresent {
		notes = append(notes, fmt.Sprintf("the warm-up counter %q was never scraped, so the first reading is the baseline", w.counter))
	}
	if a.crowded {
		notes = append(notes, fmt.Sprintf("some of the application's series are left out, past the limit of %d or %d MiB", mostAppSeries, mostAppBytes>>20))
	}
	return notes
}
