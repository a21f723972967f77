// Package work counts how much of a long read is done, for a progress bar to show.
package work

import "sync/atomic"

// JobSize is how many units of work one job is, so that a part of one can be counted.
const JobSize = 1000

// A Counter is safe for concurrent use. A nil Counter counts nothing.
type Counter struct{ done, total atomic.Int64 }

// Expect adds to the work that there is to do.
func (c *Counter) Expect(n int64) {
	if c != nil {
		c.total.Add(n)
	}
}

// Done adds to the work that is done.
func (c *Counter) Done(n int64) {
	if c != nil {
		c.done.Add(n)
	}
}

// Reset starts again from nothing.
func (c *Counter) Reset() {
	c.done.Store(0)
	c.total.Store(0)
}

// Share returns the share of the work that is done. It reports false if none is expected.
func (c *Counter) Share() (share float64, known bool) {
	total := c.total.Load()
	return min(float64(c.done.Load())/float64(max(total, 1)), 1), total > 0
}
