// Package metric lists what jobmon measures. Each row of its table says what a
// metric is, how it is read from a sample, and what each view calls it. The log
// reader, the summary, the series, the timeline, the export, the comparison and
// the Prometheus output all loop over that table.
package metric

import (
	"math"

	"github.com/jobmon/jobmon/schema"
)

// An ID is a metric's place in the table.
type ID uint8

// A Unit is that of a metric's values in the log.
type Unit string

// The units.
const (
	Number         Unit = "count"
	Percent        Unit = "percent"
	Seconds        Unit = "seconds"
	Bytes          Unit = "bytes"
	BytesPerSecond Unit = "bytes/s"
	Joules         Unit = "joules"
	Watts          Unit = "watts"
	Celsius        Unit = "°C"
	Megahertz      Unit = "MHz"
)

// A Kind says how a metric's values combine over time.
type Kind string

// The kinds.
const (
	Counter Kind = "counter" // its increases add up
	Gauge   Kind = "gauge"   // its mean is weighted by time
	Peak    Kind = "peak"    // a gauge whose highest value matters most
)

// A Scope is what a metric covers. It also says how nodes combine.
type Scope string

// The scopes.
const (
	OfJob   Scope = "job"   // the job's processes on a node; nodes add up
	OfNodes Scope = "nodes" // whole nodes, which add up
	OfHost  Scope = "host"  // one whole node; a sum would mean nothing, so nodes are averaged
	OfGPU   Scope = "GPU"   // one GPU; GPUs are averaged
)

// A Metric is one row of the table.
type Metric struct {
	ID ID
	// Key is the sample's or the GPU's key that it comes from.
	Key   string
	Label string
	Help  string
	Unit  Unit
	Kind  Kind
	Scope Scope
	// Limit, unless zero, is the metric that stands for 100% of it in a chart.
	Limit ID

	// One of these four reads it. The first two point into the totals that a
	// sample and the summaries share, and the summaries then add it up.
	Amount func(*schema.Counters) **float64
	Count  func(*schema.Counters) **uint64
	Read   func(*schema.Sample) float64
	GPU    func(*schema.GPU) float64
	// InWindow gives a counter's increase in a log of logger-rs, which has no running total of it.
	InWindow func(s *schema.Sample, seconds float64) float64

	// The names that views give it are released, so they are written out and not derived.
	// A view leaves out a metric that has no name in it.

	// Series is its key in a bucket of package series, where a counter is a rate.
	Series string
	// Prometheus is its name after "jobmon_", and after "node_" or "job_" if nodes add up.
	Prometheus string
	// Mode is the Prometheus label that tells it from other metrics of that name.
	Mode string
	// Placeholders are the keys of a sample that hold a zero where it was not measured.
	Placeholders string
	// Compare is its key in a comparison of runs.
	Compare string

	// InJob and InStretch give its total, mean or peak in a summary, or nil.
	InJob     func(*schema.Merged) *float64
	InStretch func(*schema.Stretch) *float64
}

// All returns the table. It must not be changed.
func All() []Metric { return table[:] }

// Metric returns the row of an ID.
func (id ID) Metric() *Metric { return &table[id] }

// Of returns a metric's value in a sample, or NaN if it was not measured.
func (m *Metric) Of(s *schema.Sample) float64 {
	switch {
	case m.Read != nil:
		return m.Read(s)
	case m.Count != nil:
		return Value(*m.Count(&s.Counters))
	case m.Amount != nil:
		return Value(*m.Amount(&s.Counters))
	}
	return math.NaN()
}

// AddsUp reports whether the job's value is the sum of its nodes'.
func (m *Metric) AddsUp() bool { return m.Scope == OfJob || m.Scope == OfNodes }

// Value returns NaN for a number that is absent.
func Value[N uint64 | float64](n *N) float64 {
	if n == nil {
		return math.NaN()
	}
	return float64(*n)
}

// Optional is the inverse of [Value].
func Optional(x float64) *float64 {
	if math.IsNaN(x) {
		return nil
	}
	return new(x)
}

// A Mean is a weighted average.
type Mean struct{ Sum, Weight float64 }

// Add leaves out NaN.
func (m *Mean) Add(x, weight float64) {
	if !math.IsNaN(x) {
		m.Sum, m.Weight = m.Sum+x*weight, m.Weight+weight
	}
}

// Value is NaN if nothing has been added.
func (m Mean) Value() float64 {
	if m.Weight <= 0 {
		return math.NaN()
	}
	return m.Sum / m.Weight
}
