package summary

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/jobmon/jobmon/schema"
)

// appSeries is what is remembered of one series.
type appSeries struct {
	id      schema.SeriesIdentity
	bounds  []float64
	dropped bool // its bounds changed
	scrape  int  // the number of the last that had it

	// Its last reading, if it has had one in this life.
	alive   bool
	level   float64 // a value, or a histogram's count
	sum     *float64
	buckets []float64

	kept, life appTally // earlier lives, and this one
	gauge      appGauge
}

// appTally is a counter's or a histogram's rise after warm-up.
type appTally struct {
	counted bool // it has been read after a baseline
	seconds float64
	rise    float64
	// A sum that was NaN is missing, so the mean has its own count.
	sum, summed float64
	buckets     []float64
}

type appGauge struct {
	read                bool
	peak, area, seconds float64
}

func isWholeSeries(s *schema.ScrapedSeries) bool {
	if s.Type == schema.MetricHistogram {
		return s.Count != nil && len(s.Bounds) == len(s.Buckets) && slices.IsSorted(s.Bounds)
	}
	return s.Value != nil && (s.Type == schema.MetricCounter || s.Type == schema.MetricGauge)
}

// appendSeriesKey gives keys that sort by name, and then by labels.
func appendSeriesKey(key []byte, id *schema.SeriesIdentity) []byte {
	key = append(append(key, id.Name...), 0)
	for _, label := range slices.Sorted(maps.Keys(id.Labels)) {
		key = append(append(key, label...), 0)
		key = append(append(key, id.Labels[label]...), 0)
	}
	return append(append(key, 0), id.Type...)
}

func levelOf(s *schema.ScrapedSeries) float64 {
	if s.Type == schema.MetricHistogram {
		return *s.Count
	}
	return *s.Value
}

// fell reports a sign of a restart. A sum is none, since observations can be
// negative; nor is anything that a histogram with other bounds says.
func (r appReading) fell() bool {
	if !r.alive || r.dropped || r.id.Type == schema.MetricGauge || !slices.Equal(r.bounds, r.now.Bounds) {
		return false
	}
	for i := range min(len(r.buckets), len(r.now.Buckets)) {
		if r.now.Buckets[i] < r.buckets[i] {
			return true
		}
	}
	return levelOf(r.now) < r.level
}

// take makes now the last reading. dt is the time since the scrape before.
func (s *appSeries) take(now *schema.ScrapedSeries, dt float64, warm bool) {
	level := levelOf(now)
	switch {
	case s.id.Type == schema.MetricGauge:
		s.gauge.add(level, s.level, dt, s.alive)
	case !slices.Equal(s.bounds, now.Bounds):
		s.dropped = true
	case warm && !s.dropped:
		s.count(now)
	}
	s.alive, s.level, s.sum, s.buckets = true, level, now.Sum, nil
	if !s.dropped && s.id.Type == schema.MetricHistogram {
		s.buckets = now.Buckets
	}
}

func (g *appGauge) add(level, before, dt float64, hasBefore bool) {
	if !g.read || level > g.peak {
		g.read, g.peak = true, level
	}
	if hasBefore {
		g.area, g.seconds = g.area+(before+level)/2*dt, g.seconds+dt
	}
}

// count adds the rise since the last reading, or since zero for a series that is new.
func (s *appSeries) count(now *schema.ScrapedSeries) {
	if !s.alive {
		s.level, s.sum, s.buckets = 0, new(0.0), make([]float64, len(now.Buckets))
	}
	t, rise := &s.life, levelOf(now)-s.level
	t.counted, t.rise = true, t.rise+rise
	if s.id.Type != schema.MetricHistogram {
		return
	}
	if s.sum != nil && now.Sum != nil {
		t.sum, t.summed = t.sum+(*now.Sum-*s.sum), t.summed+rise
	}
	t.buckets = grow(t.buckets, len(s.bounds))
	for i, count := range now.Buckets {
		t.buckets[i] += count - s.buckets[i]
	}
}

// counted adds up all lives. This one has been counted for so many seconds.
func (s *appSeries) counted(seconds float64) appTally {
	all := s.kept
	if !s.life.counted {
		return all
	}
	all.counted, all.seconds, all.rise = true, all.seconds+seconds, all.rise+s.life.rise
	all.sum, all.summed = all.sum+s.life.sum, all.summed+s.life.summed
	all.buckets = grow(slices.Clone(all.buckets), len(s.life.buckets))
	for i, count := range s.life.buckets {
		all.buckets[i] += count
	}
	return all
}

func (s *appSeries) metric(seconds float64) (m schema.AppMetric, known bool) {
	m.SeriesIdentity = s.id
	if g := s.gauge; s.id.Type == schema.MetricGauge {
		m.Last, m.Peak = new(s.level), new(g.peak)
		m.Mean = cmp.Or(tidy(g.area/g.seconds), new(s.level))
		return m, g.read
	}
	t := s.counted(seconds)
	m.RatePerSec = tidy(t.rise / t.seconds)
	if s.id.Type == schema.MetricCounter {
		m.Total = tidy(t.rise)
		return m, t.counted
	}
	m.Count, m.Mean = tidy(t.rise), tidy(t.sum/t.summed)
	m.P50, m.P95, m.P99 = t.quantile(0.5, s.bounds), t.quantile(0.95, s.bounds), t.quantile(0.99, s.bounds)
	return m, t.counted
}

// quantile interpolates as PromQL's histogram_quantile does: the first bucket
// begins at zero, and what lies past the last bound is put at that bound.
func (t *appTally) quantile(q float64, bounds []float64) *float64 {
	if t.rise <= 0 || len(t.buckets) == 0 {
		return nil
	}
	rank, lower, below := q*t.rise, min(bounds[0], 0), 0.0
	for i, count := range t.buckets {
		if count >= rank {
			return tidy(lower + (bounds[i]-lower)*(rank-below)/(count-below))
		}
		lower, below = bounds[i], count
	}
	return &lower
}

// tidy drops the noise of adding floats, whatever their scale, and what is not a number.
func tidy(x float64) *float64 {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return nil
	}
	if x != math.Trunc(x) {
		x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'e', 11, 64), 64)
	}
	return &x
}
