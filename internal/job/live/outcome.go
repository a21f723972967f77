package live

import (
	"time"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/internal/outcome"
	"github.com/jobmon/jobmon/schema"
)

// Outcome returns how the job ended, as far as the ends of its logs tell. They
// do not tell of an OOM kill in an earlier region.
func (j Job) Outcome() string {
	m := schema.Merged{Exit: schema.ExitOf(nil), TEnd: time.Unix(int64(j.LastSeen()), 0).Format(schema.TimeLayout)}
	last := schema.Attempt{Booking: j.Manifest.Booking}
	var ends []outcome.NodeEnd
	for _, n := range j.Nodes {
		if n.State == Starting {
			continue
		}
		ends = append(ends, n.end)
		line := schema.MergedNode{Partial: n.State != Finished, LastSeen: n.LastSeen}
		if s := n.Last; s != nil {
			line.Samples, line.IntervalSec = 1, metric.Interval(s)
			m.BookedWalltimeSec = max(m.BookedWalltimeSec, s.BookedWalltimeSec)
			m.DurationSec = max(m.DurationSec, opt.Value(s.ElapsedSec))
			last.OOMKills += opt.Value(s.OOMKills)
		}
		if m.PerNode = append(m.PerNode, line); line.Partial {
			m.NodesPartial = append(m.NodesPartial, n.Hostname)
		}
	}
	if m.NumNodesReporting = len(ends); len(ends) > 0 {
		worst := outcome.Worst(ends)
		m.Exit, last.Signal = worst.Exit, worst.Signal
	}
	if start := opt.Value(last.Booking).JobStart; start != nil {
		last.SUInputs.WalltimeUsedSec = j.LastSeen() - *start
	}
	m.Attempts = []schema.Attempt{last}
	return outcome.Of(&m, time.UnixMilli(int64(j.At*1000)))
}
