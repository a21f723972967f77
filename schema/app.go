package schema

// The types of an application's metric.
const (
	MetricCounter   = "counter"
	MetricGauge     = "gauge"
	MetricHistogram = "histogram"
)

// Scrape is one reading of an application's Prometheus endpoint, as the application gave it.
type Scrape struct {
	// "job_app".
	Event string `json:"event"`
	// When it was read, in Unix seconds.
	T float64 `json:"t"`
	// The series that passed the filter and the limits.
	Series []ScrapedSeries `json:"series"`
}

// SeriesIdentity names one series of an application's.
type SeriesIdentity struct {
	// The metric's name; a histogram's has no _bucket, _sum or _count.
	Name string `json:"name"`
	// "counter", "gauge" or "histogram".
	Type string `json:"type"`
	// Its labels.
	Labels map[string]string `json:"labels,omitempty"`
}

// ScrapedSeries is one series at one moment. Nothing is subtracted from it.
type ScrapedSeries struct {
	SeriesIdentity
	// A counter's or a gauge's value.
	Value *float64 `json:"value,omitempty"`
	// A histogram's number of observations.
	Count *float64 `json:"count,omitempty"`
	// Their sum.
	Sum *float64 `json:"sum,omitempty"`
	// The finite upper bounds of its buckets, rising.
	Bounds []float64 `json:"bounds,omitempty"`
	// The observations at or below each bound.
	Buckets []float64 `json:"buckets,omitempty"`
}

// AppMetric is one series of an application's, after warm-up.
type AppMetric struct {
	// The node that scraped it.
	Hostname string `json:"hostname"`
	SeriesIdentity
	// A counter's increase.
	Total *float64 `json:"total,omitempty"`
	// The increase of a counter, or of a histogram's count, over the time that it was watched.
	RatePerSec *float64 `json:"rate_per_sec,omitempty"`
	// A histogram's observations.
	Count *float64 `json:"count,omitempty"`
	// The mean of a histogram's observations, or of a gauge over time.
	Mean *float64 `json:"mean,omitempty"`
	// A histogram's median, interpolated within its bucket.
	P50 *float64 `json:"p50,omitempty"`
	// Its 95th percentile.
	P95 *float64 `json:"p95,omitempty"`
	// Its 99th percentile.
	P99 *float64 `json:"p99,omitempty"`
	// A gauge's last value.
	Last *float64 `json:"last,omitempty"`
	// A gauge's highest value.
	Peak *float64 `json:"peak,omitempty"`
}
