// Package prom writes the Prometheus metrics of running jobs. Their names,
// units and labels are a contract. It reads no file.
package prom

import (
	"bufio"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/metric"
)

// ContentType is that of what [Exposition.Write] writes.
const ContentType = "text/plain; version=0.0.4; charset=utf-8"

// longestLabel is in bytes. A label is repeated in every series of its job.
const longestLabel = 1024

// An Exposition is the answer to one scrape.
type Exposition struct {
	families map[string]*dto.MetricFamily
	seen     map[seriesKey]bool
}

type seriesKey struct {
	family *dto.MetricFamily
	labels string
}

// New returns an Exposition of no jobs.
func New() *Exposition {
	return &Exposition{families: map[string]*dto.MetricFamily{}, seen: map[seriesKey]bool{}}
}

// Unreadable adds the number of files and directories that could not be read.
func (e *Exposition) Unreadable(files int) {
	e.add("unreadable_files", "Files and directories that this scrape could not read.", labels{}, count(files))
}

// Write writes Prometheus's text format.
func (e *Exposition) Write(w io.Writer) error {
	out := bufio.NewWriter(w)
	for _, name := range slices.Sorted(maps.Keys(e.families)) {
		if _, err := expfmt.MetricFamilyToText(out, e.families[name]); err != nil {
			return err
		}
	}
	return out.Flush()
}

// add adds a series, unless value is nil. A name that ends in _total is a
// counter's. Of two series that are alike, as odd files can give, the first stands.
func (e *Exposition) add(name, help string, l labels, value *float64) {
	if value == nil {
		return
	}
	family := e.families[name]
	if family == nil {
		family = &dto.MetricFamily{Name: new("jobmon_" + name), Help: &help, Type: dto.MetricType_GAUGE.Enum()}
		if strings.HasSuffix(name, "_total") {
			family.Type = dto.MetricType_COUNTER.Enum()
		}
		e.families[name] = family
	}
	key := seriesKey{family, l.key}
	if e.seen[key] {
		return
	}
	e.seen[key] = true
	series := &dto.Metric{Label: l.pairs}
	if family.GetType() == dto.MetricType_COUNTER {
		series.Counter = &dto.Counter{Value: value}
	} else {
		series.Gauge = &dto.Gauge{Value: value}
	}
	family.Metric = append(family.Metric, series)
}

// addMetric adds a metric of the table, in the base units that Prometheus's conventions ask for.
func (e *Exposition) addMetric(prefix string, m *metric.Metric, l labels, value float64) {
	if m.Prometheus == "" || math.IsNaN(value) {
		return
	}
	switch m.Unit {
	case metric.Percent: // rounded, or 33.3 would be 0.33299999999999996
		value, _ = strconv.ParseFloat(strconv.FormatFloat(value/100, 'g', 12, 64), 64)
	case metric.Megahertz:
		value *= 1e6
	}
	e.add(prefix+m.Prometheus, m.Help, l.with("mode", m.Mode), &value)
}

// labels are shared among series, and never changed.
type labels struct {
	pairs []*dto.LabelPair
	key   string
}

// with leaves out an empty value, as Prometheus would.
func (l labels) with(name, value string) labels {
	if value == "" {
		return l
	}
	if value = human.EscapeControls(value); len(value) > longestLabel {
		value = strings.ToValidUTF8(value[:longestLabel], "")
	}
	if !utf8.ValidString(value) {
		value = strings.ToValidUTF8(value, "\ufffd")
	}
	return labels{
		pairs: append(slices.Clip(l.pairs), &dto.LabelPair{Name: &name, Value: &value}),
		key:   l.key + name + strconv.Quote(value),
	}
}

func count[N int | uint64](n N) *float64 { return new(float64(n)) }

func truth(is *bool) *float64 {
	switch {
	case is == nil:
		return nil
	case *is:
		return new(1.0)
	}
	return new(0.0)
}
