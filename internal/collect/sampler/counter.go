package sampler

import (
	"github.com/jobmon/jobmon/cgroup"
	"github.com/jobmon/jobmon/internal/metric"
)

// counter is a cgroup's counter minus its baseline, summed over every cgroup that the job has had.
type counter struct {
	total, last uint64
	cgroupID    uint64 // the cgroup from which last was read
	known       bool
}

// observe takes a new reading, and returns the increase in the total.
func (c *counter) observe(v cgroup.Value, cgroupID uint64, baseline bool) (increase uint64) {
	if baseline {
		c.cgroupID = cgroupID
	}
	switch {
	case !v.OK:
		return 0
	case cgroupID != c.cgroupID:
		increase = v.N // a cgroup made since the baseline counts from zero
	case c.known && v.N > c.last:
		increase = v.N - c.last
	}
	// After a decrease, counting continues from the new value. Adding that value would cause a spike
	// unless the counter had really restarted from zero.
	c.total, c.last, c.cgroupID, c.known = c.total+increase, v.N, cgroupID, true
	return increase
}

func (c *counter) count() *uint64 { return optional(cgroup.Value{N: c.total, OK: c.known}) }

func (c *counter) seconds(perSecond float64) *float64 {
	if !c.known {
		return nil
	}
	return new(metric.Round(float64(c.total)/perSecond, 6))
}
