// Package outcome decides how a job ended, and words that for every view.
package outcome

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

// A logger that knows why the scheduler ended a job puts one of these at the
// end of its exit_reason. They are part of the file format, and cannot be reworded.
const (
	TimeLimit   = "(time limit reached)"
	OutOfMemory = "(out of memory)"
	Cancelled   = "(cancelled)"
	Requeued    = metric.Requeued
)

// CauseOf returns which of those causes an exit records, or "".
func CauseOf(exit schema.Exit) string {
	for _, cause := range []string{TimeLimit, OutOfMemory, Cancelled, Requeued} {
		if strings.HasSuffix(exit.ExitReason, cause) {
			return cause
		}
	}
	return ""
}

// A shell reports these statuses for a process that a signal ended.
const (
	statusSIGINT  = 130
	statusSIGKILL = 137
	statusSIGTERM = 143
)

// longestStart is far beyond what a launcher waits for its loggers.
const longestStart = 5 * time.Minute

// All returns every outcome, in the order that they need attention.
func All() []string {
	return []string{
		schema.OutcomeRunning, schema.OutcomeOutOfMemory, schema.OutcomeTimeout, schema.OutcomeFailed,
		schema.OutcomeCancelled, schema.OutcomeUnknown, schema.OutcomeCompleted,
	}
}

// Of returns a job's outcome at the time now. Take now before reading the job:
// a slow read would make a running job seem silent.
func Of(m *schema.Merged, now time.Time) string {
	last := lastAttempt(m)
	exit, told := exitOf(m), m.SchedulerEnd != nil
	status, signalled := opt.Value(exit.ExitStatus), last.Signal != "" && !told
	says := func(cause string) bool { return CauseOf(exit) == cause }
	// A job that exits by itself after its limit got there before the scheduler did.
	stopped := signalled || exit.ExitStatus == nil || status == statusSIGTERM || status == statusSIGKILL
	switch {
	case !told && isRunning(m, now):
		return schema.OutcomeRunning
	case m.NumNodesReporting == 0:
		return schema.OutcomeUnknown
	case says(TimeLimit), stopped && reachedLimit(m, last) && !says(Cancelled) && !says(OutOfMemory):
		return schema.OutcomeTimeout
	case says(OutOfMemory), oomKills(m) > 0:
		return schema.OutcomeOutOfMemory
	case says(Cancelled), says(Requeued), status == statusSIGTERM, status == statusSIGINT,
		// Slurm also signals a step when the script simply ends. That leaves a closed log with no status.
		signalled && (status == statusSIGKILL || exit.ExitStatus == nil && len(m.NodesPartial) > 0):
		return schema.OutcomeCancelled
	case exit.ExitStatus == nil:
		return schema.OutcomeUnknown
	case status != 0:
		return schema.OutcomeFailed
	}
	return schema.OutcomeCompleted
}

// exitOf prefers the scheduler's word to the loggers'.
func exitOf(m *schema.Merged) schema.Exit { return opt.Or(m.SchedulerEnd, m.Exit) }

// IsOpen reports whether the scheduler may know better than m.Outcome. A logger
// that is killed with its job leaves a log that looks alive for a minute, and a
// SIGKILL does not say who sent it.
func IsOpen(m *schema.Merged) bool {
	killed := m.Outcome == schema.OutcomeFailed && opt.Value(m.ExitStatus) == statusSIGKILL
	return m.SchedulerEnd == nil && (m.Outcome == schema.OutcomeRunning || m.Outcome == schema.OutcomeUnknown || killed)
}

// NeedsLogs reports whether a saved summary may lack a fact that could change
// [Of]'s answer. The first release kept no signal or OOM kills for an attempt.
func NeedsLogs(saved *schema.Merged) bool {
	last := lastAttempt(saved)
	if len(saved.Attempts) == 0 || saved.SchedulerEnd != nil || last.Signal != "" || countsKillsByAttempt(saved) {
		return false
	}
	if kills := opt.Value(saved.OOMKills); kills > 0 && len(saved.Attempts) > 1 {
		return true
	}
	status := opt.Value(saved.ExitStatus)
	return status == statusSIGKILL && opt.Value(saved.OOMKills) == 0 || saved.ExitStatus != nil && status != statusSIGTERM && reachedLimit(saved, last)
}

// SilentAfter returns how long after the job's last record all its nodes count as silent.
func SilentAfter(m *schema.Merged) time.Duration { return metric.SilentAfter(longestInterval(m)) }

func isRunning(m *schema.Merged, now time.Time) bool {
	if m.NumNodesReporting > 0 && len(m.NodesPartial) == 0 {
		return false
	}
	end, _ := time.Parse(schema.TimeLayout, m.TEnd) // if it is unknown, it is long ago
	if m.NumNodesReporting == 0 {
		return now.Sub(end) < longestStart // t_end is then the manifest's time
	}
	if end.After(now) { // a node's clock may be ahead of ours
		now = end
	}
	if !slices.ContainsFunc(m.PerNode, func(n schema.MergedNode) bool { return n.LastSeen > 0 }) {
		return now.Sub(end) <= SilentAfter(m)
	}
	return slices.ContainsFunc(m.PerNode, func(n schema.MergedNode) bool {
		return n.Partial && float64(now.UnixMilli())/1000-n.LastSeen <= metric.SilentAfter(interval(&n)).Seconds()
	})
}

// interval is a partial node's time between samples. An older summary gives only the mean.
func interval(n *schema.MergedNode) float64 {
	return cmp.Or(n.IntervalSec, n.DurationSec/float64(max(n.Samples, 2)-1)) // the first window is a part of one
}

func longestInterval(m *schema.Merged) (seconds float64) {
	for i := range m.PerNode {
		if n := &m.PerNode[i]; n.Partial && n.Samples > 0 {
			seconds = max(seconds, interval(n))
		}
	}
	return seconds
}

// lastAttempt is empty for a summary of logger-rs's, which lists none.
func lastAttempt(m *schema.Merged) *schema.Attempt {
	if len(m.Attempts) == 0 {
		return &schema.Attempt{}
	}
	return &m.Attempts[len(m.Attempts)-1]
}

// reachedLimit allows for the sample that a killed logger had yet to take.
func reachedLimit(m *schema.Merged, last *schema.Attempt) bool {
	const mostUnseen = 0.05 // of the limit
	limit := float64(cmp.Or(m.BookedWalltimeSec, opt.Value(opt.Value(last.Booking).WalltimeSec)))
	used := cmp.Or(last.SUInputs.WalltimeUsedSec, m.DurationSec)
	return limit > 0 && used+min(longestInterval(m), mostUnseen*limit) >= limit
}

// oomKills are the last attempt's. An older summary has only the total, which
// is held against the last of several attempts only if that was killed.
func oomKills(m *schema.Merged) uint64 {
	if countsKillsByAttempt(m) {
		return lastAttempt(m).OOMKills
	}
	if len(m.Attempts) > 1 && opt.Value(m.ExitStatus) != statusSIGKILL {
		return 0
	}
	return opt.Value(m.OOMKills)
}

func countsKillsByAttempt(m *schema.Merged) bool {
	return slices.ContainsFunc(m.Attempts, func(a schema.Attempt) bool { return a.OOMKills > 0 })
}
