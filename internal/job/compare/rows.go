package compare

import (
	"slices"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/metric"
)

// Row is one metric of both runs, with what a table needs to show it.
type Row struct {
	Change
	Label        string
	Format       func(float64) string
	IsPercentage bool
}

// Changes returns a row for each metric that either run has.
func (p Part) Changes() []Row { return p.rows(nil) }

// MainChanges returns the few rows that are shown for a phase or the steady state.
func (c Comparison) MainChanges(p Part) []Row {
	keys := []string{keyTime, keyEfficiency, keyOf(metric.MemWorking), keyOf(metric.GPUBusy)}
	if working := c.Metrics[keyOf(metric.MemWorking)]; working.A == nil || working.B == nil {
		keys = append(keys, keyOf(metric.MemTotal))
	}
	return p.rows(keys)
}

func (p Part) rows(keys []string) (rows []Row) {
	booking := p.Metrics[keyBookingPct]
	for _, m := range measures() {
		change, has := p.Metrics[m.key]
		if !has || keys != nil && !slices.Contains(keys, m.key) {
			continue
		}
		spell := m.spell(max(opt.Value(change.A), opt.Value(change.B)))
		// Where a job may use just the CPUs that it booked, its efficiency repeats the row before.
		alike := func(x, y *float64) bool { return x == y || x != nil && y != nil && spell(*x) == spell(*y) }
		if m.key != keyEfficiency || !alike(change.A, booking.A) || !alike(change.B, booking.B) {
			rows = append(rows, Row{change, m.label, spell, m.percentage})
		}
	}
	return rows
}
