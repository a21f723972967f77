package history

import (
	"math"

	"github.com/jobmon/jobmon/internal/job/load"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/summary"
)

// findBooking makes up for a merged summary of logger-rs's, which has none. Its
// node summaries do, and so do its logs, which only a cost is worth reading for.
func (r Reader) findBooking(job *Job) {
	found, err := job.Entry.Open()
	if err != nil {
		return
	}
	m, _ := summary.FromSummaries(found.FS(), found.Manifest) // what cannot be read is not needed
	if len(m.Attempts) == 0 && r.Settings.Rates != nil {
		m, _ = summary.NewReader(found.FS(), r.Settings.Reading).Read(found.Manifest)
	}
	if len(m.Attempts) > 0 && load.IsPlausible(&m) && m.SamplesTotal == job.SamplesTotal && math.Abs(m.CPUCoreSeconds-job.CPUCoreSeconds) < 0.01 {
		job.Merged = &m
	}
}

// CoversBooking reports whether every node that reserved core-hours are counted for has reported.
func CoversBooking(m *schema.Merged) bool { return m.NumNodesReporting >= load.BookedNodes(m) }
