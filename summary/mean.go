package summary

import "github.com/jobmon/jobmon/internal/metric"

// mean is an average that is weighted by time.
type mean struct{ sum, seconds float64 }

func (m *mean) add(value *float64, seconds float64) {
	if value != nil {
		m.sum += *value * seconds
		m.seconds += seconds
	}
}

// value is nil if nothing was measured.
func (m mean) value() *float64 {
	if m.seconds <= 0 {
		return nil
	}
	return new(metric.Round(m.sum/m.seconds, 2))
}
