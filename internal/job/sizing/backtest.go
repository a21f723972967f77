package sizing

import (
	"cmp"
	"slices"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/job/billing"
)

// Backtest is how the request would have served the runs that it came from.
type Backtest struct {
	Score
	// EarlierOnly gives each run the request of those that had ended when it began.
	EarlierOnly Score `json:"earlier_only"`
}

// Score is how some runs would have done.
type Score struct {
	Runs int `json:"runs"`
	// WouldFail counts those that needed more memory or time than they would have got.
	WouldFail int `json:"would_fail"`
	// SUSaved is negative if they would have cost more. It is absent if none has a cost.
	SUSaved *float64 `json:"su_saved,omitempty"`
}

// Add adds another's runs.
func (s *Score) Add(other Score) {
	s.Runs, s.WouldFail, s.SUSaved = s.Runs+other.Runs, s.WouldFail+other.WouldFail, opt.Sum(s.SUSaved, other.SUSaved)
}

// try counts a run that fails as charged twice: it is then run again as it was.
func (s *Score) try(r *Run, request amounts) {
	fails := r.wouldFail(request)
	if s.Runs++; fails {
		s.WouldFail++
	}
	if r.charge == nil {
		return
	}
	nodes := float64(r.nodes)
	before, after := r.charge.With(0, 0), r.charge.With(nodes*request[cpus], nodes*request[memory])*r.longerWith(request[cpus])
	if fails && !r.killedAtALimit() && !r.need[memory].Endless && !r.need[walltime].Endless {
		after += before
	}
	s.SUSaved = new(opt.Value(s.SUSaved) + before - after)
}

// backtest takes runs in the order of their ends.
func backtest(runs []*Run, request amounts) (b Backtest) {
	var earlier rule
	var next amounts
	ended := 0
	for _, r := range slices.SortedStableFunc(slices.Values(runs), func(a, b *Run) int { return cmp.Compare(a.start, b.start) }) {
		b.try(r, request)
		known := ended
		for ; ended < len(runs) && runs[ended].end <= r.start && runs[ended].start < r.start; ended++ {
			earlier.add(runs[ended])
		}
		if ended > known {
			next = earlier.request()
		}
		if ended > 0 {
			b.EarlierOnly.try(r, next)
		}
	}
	for _, su := range []*float64{b.SUSaved, b.EarlierOnly.SUSaved} {
		if su != nil {
			*su = billing.Tidy(*su)
		}
	}
	return b
}
