package sampler

import (
	"github.com/jobmon/jobmon/cgroup"
	"github.com/jobmon/jobmon/internal/metric"
)

// counter is a cgroup's counter, less its baseline, added up over every cgroup
// that the job has had.
type counter struct {
	total, last uint64
	life        uint64 // the ID of the cgroup that last came from
	known       bool
}

// observe returns how far the total has risen. life is the cgroup's ID.
func (c *counter) observe(v cgroup.Value, life uint64, baseline bool) (rise uint64) {
	if baseline {
		c.life = life
	}
	switch {
	case !v.OK:
		return 0
	case life != c.life:
		rise = v.N // a cgroup made since the baseline counts from zero
	case c.known && v.N > c.last:
		rise = v.N - c.last
	}
	// After a fall, counting goes on from the new value: adding that value
	// would be a spike unless the counter truly began again from zero.
	c.total, c.last, c.life, c.known = c.total+rise, v.N, life, true
	return rise
}

func (c *counter) count() *uint64 { return optional(cgroup.Value{N: c.total, OK: c.known}) }

func (c *counter) seconds(perSecond float64) *float64 {
	if !c.known {
		return nil
	}
	return new(metric.Round(float64(c.total)/perSecond, 6))
}
