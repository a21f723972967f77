package scrape

import (
	"cmp"
	"math"
	"slices"
	"strings"

	dto "github.com/prometheus/client_model/go"

	"github.com/jobmon/jobmon/schema"
)

// seriesOf returns the series of each family that f matches.
func seriesOf(families map[string]*dto.MetricFamily, f filter) (all [][]schema.ScrapedSeries) {
	for name, family := range families {
		kind := typeOf(family)
		matched := f.matches(name) || kind == schema.MetricHistogram && f.matchesHistogram(name)
		if kind == "" || !matched || isCreationTime(family, families) {
			continue
		}
		var series []schema.ScrapedSeries
		for _, metric := range family.GetMetric() {
			if s := readingOf(metric); s.Value != nil || s.Count != nil {
				s.SeriesIdentity = schema.SeriesIdentity{Name: name, Type: kind, Labels: labelsOf(metric)}
				series = append(series, s)
			}
		}
		if len(series) > 0 {
			all = append(all, series)
		}
	}
	return all
}

// typeOf makes a summary a histogram with no buckets: no baseline can be taken
// from its quantiles, but its count and sum give a mean.
func typeOf(family *dto.MetricFamily) string {
	switch kind := family.GetType(); {
	case kind == dto.MetricType_COUNTER, kind == dto.MetricType_UNTYPED && strings.HasSuffix(family.GetName(), "_total"):
		return schema.MetricCounter
	case kind == dto.MetricType_GAUGE, kind == dto.MetricType_UNTYPED:
		return schema.MetricGauge
	case kind == dto.MetricType_HISTOGRAM, kind == dto.MetricType_SUMMARY:
		return schema.MetricHistogram
	}
	return ""
}

// isCreationTime recognises the gauge that Python's client adds for each counter and histogram.
func isCreationTime(family *dto.MetricFamily, families map[string]*dto.MetricFamily) bool {
	of, found := strings.CutSuffix(family.GetName(), "_created")
	return found && typeOf(family) == schema.MetricGauge && (families[of] != nil || families[of+"_total"] != nil)
}

func labelsOf(metric *dto.Metric) map[string]string {
	if len(metric.GetLabel()) == 0 {
		return nil
	}
	labels := map[string]string{}
	for _, label := range metric.GetLabel() {
		labels[label.GetName()] = label.GetValue()
	}
	return labels
}

func readingOf(metric *dto.Metric) (s schema.ScrapedSeries) {
	switch {
	case metric.Histogram != nil:
		return histogramOf(metric.Histogram)
	case metric.Summary != nil:
		// expfmt turns a count that is NaN or negative into a huge one.
		if count := metric.Summary.SampleCount; count != nil && *count < 1<<63 {
			s.Count, s.Sum = new(float64(*count)), finite(metric.Summary.SampleSum)
		}
	case metric.Counter != nil:
		s.Value = finite(metric.Counter.Value)
	case metric.Gauge != nil:
		s.Value = finite(metric.Gauge.Value)
	case metric.Untyped != nil:
		s.Value = finite(metric.Untyped.Value)
	}
	return s
}

func histogramOf(h *dto.Histogram) (s schema.ScrapedSeries) {
	s.Sum, s.Count = finite(h.SampleSum), finite(h.SampleCountFloat)
	if h.SampleCount != nil {
		s.Count = new(float64(*h.SampleCount))
	}
	buckets := h.GetBucket()
	slices.SortStableFunc(buckets, func(a, b *dto.Bucket) int { return cmp.Compare(a.GetUpperBound(), b.GetUpperBound()) })
	for _, b := range slices.CompactFunc(buckets, func(a, b *dto.Bucket) bool { return a.GetUpperBound() == b.GetUpperBound() }) {
		count := finite(new(b.GetCumulativeCountFloat() + float64(b.GetCumulativeCount())))
		switch {
		case count == nil:
			return schema.ScrapedSeries{}
		case math.IsInf(b.GetUpperBound(), 1):
			s.Count = cmp.Or(s.Count, count)
		case !math.IsInf(b.GetUpperBound(), -1):
			s.Bounds, s.Buckets = append(s.Bounds, b.GetUpperBound()), append(s.Buckets, *count)
		}
	}
	return s
}

// finite leaves out what JSON cannot hold.
func finite(x *float64) *float64 {
	if x == nil || math.IsNaN(*x) || math.IsInf(*x, 0) {
		return nil
	}
	return x
}
