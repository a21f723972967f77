package logger

import "time"

// MinInterval is the shortest time between samples.
const MinInterval = 100 * time.Millisecond

// The automatic interval gives short jobs detail, and keeps long ones small.
const (
	earlyInterval = time.Second
	earlyPeriod   = 10 * time.Minute
	lateInterval  = 5 * time.Second
)

func (r *recorder) interval(now time.Time) time.Duration {
	return intervalAt(r.Plan.Interval, now.Sub(r.began))
}

func intervalAt(chosen, age time.Duration) time.Duration {
	switch {
	case chosen > 0:
		return chosen
	case age < earlyPeriod:
		return earlyInterval
	}
	return lateInterval
}

func (r *recorder) untilTick(now time.Time) time.Duration { return untilTick(now, r.interval(now)) }

// untilTick aims at the next wall-clock multiple of the interval, so that all
// nodes sample at one instant and an MPI job is disturbed once, not once for
// each node. It skips one that is too near to give a meaningful rate.
func untilTick(now time.Time, interval time.Duration) time.Duration {
	wait := interval - time.Duration(now.UnixNano())%interval
	if wait < MinInterval/2 {
		wait += interval
	}
	return wait
}
