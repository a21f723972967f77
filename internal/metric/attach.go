package metric

import (
	"fmt"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/schema"
)

// WasAttached reports whether "jobmon attach" measured a part of the last attempt.
func WasAttached(m *schema.Merged) bool {
	return len(m.Attempts) > 0 && m.Attempts[len(m.Attempts)-1].SinceJobStart != nil
}

// DescribeAttach says which part of a job was measured, and what the whole of it
// has used. It returns "" unless the job was attached to.
func DescribeAttach(m *schema.Merged) string {
	if !WasAttached(m) {
		return ""
	}
	a := &m.Attempts[len(m.Attempts)-1]
	text := fmt.Sprintf("Attached while it ran: the values are for the %s measured", human.Seconds(a.DurationSec))
	if start := opt.Value(a.Booking).JobStart; start != nil {
		text += fmt.Sprintf(", from %s to %s into the job", human.Seconds(max(a.Start-*start, 0)), human.Seconds(max(a.End-*start, 0)))
	}
	var used []string
	if cpu := a.SinceJobStart.CPUCoreSeconds; cpu != nil {
		used = append(used, "CPU "+human.CoreTime(*cpu))
	}
	for _, total := range []struct {
		format string
		bytes  *uint64
	}{
		{"memory peak %s with page cache", a.SinceJobStart.MemPeakBytes},
		{"%s read", a.SinceJobStart.CgroupIOReadBytes}, {"%s written", a.SinceJobStart.CgroupIOWriteBytes},
	} {
		if opt.Value(total.bytes) > 0 {
			used = append(used, fmt.Sprintf(total.format, human.Bytes(*total.bytes)))
		}
	}
	return human.Join(". Since the job began, by its cgroups: ", text, human.Join(", ", used...))
}
