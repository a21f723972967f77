package stall

import (
	"cmp"
	"maps"
	"slices"

	"github.com/jobmon/jobmon/internal/base/sorting"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

// maxGroups is the most groups of threads that are kept, and as many stacks.
const maxGroups = 32

// A Job finds the time in which all nodes were quiet. It keeps nothing for each node. Its zero value is ready to use.
type Job struct {
	attempts map[int]*jobAttempt
}

type jobAttempt struct {
	attempt
	added int
	// final has what the nodes that ended quiet were waiting in.
	final schema.Stall
}

// Add takes a node whose log has been read. It does not change the node.
func (j *Job) Add(n *Node) {
	if n.attempt.number == 0 {
		return
	}
	for _, a := range n.earlier {
		j.add(a)
	}
	latest := n.attempt
	latest.spans = n.spans()
	final := &j.add(latest).final
	if len(latest.spans) == 0 || n.waits == nil || n.waits.T < latest.spans[len(latest.spans)-1].Start {
		return
	}
	for _, w := range n.waits.Waits {
		final.Waits = AddWait(final.Waits, w)
	}
	if n.stacks != nil {
		for _, s := range n.stacks.Stacks {
			final.Stacks = AddStack(final.Stacks, s)
		}
		final.StacksUnknown = cmp.Or(final.StacksUnknown, n.stacks.Reason)
	}
}

func (j *Job) add(a attempt) *jobAttempt {
	if last := len(a.spans) - 1; last >= 0 && a.spans[last].End >= a.last {
		a.spans = slices.Clone(a.spans)
		a.spans[last].End += slackSec
	}
	all := j.attempts[a.number]
	if all == nil {
		if j.attempts == nil {
			j.attempts = map[int]*jobAttempt{}
		}
		all = &jobAttempt{attempt: a}
		j.attempts[a.number] = all
	}
	all.added++
	all.nodes, all.began, all.last = max(all.nodes, a.nodes), min(all.began, a.began), max(all.last, a.last)
	all.spans = intersection(all.spans, a.spans)
	return all
}

// Stalls returns the stalls of every attempt, in order. If the manifest's attempt is in one at its
// last record, that is also returned as final. An attempt with a node that was not added has none.
func (j *Job) Stalls(m *schema.Manifest) (all []Span, final *schema.Stall) {
	numbers := slices.Sorted(maps.Keys(j.attempts))
	for i, number := range numbers {
		a := j.attempts[number]
		isLatest := number == m.Attempt || m.Attempt == 0 && i == len(numbers)-1
		if a.added < a.nodes || isLatest && a.added < max(m.NodesExpected, len(m.Files)) {
			continue
		}
		for _, s := range a.spans {
			if s.End = min(s.End, a.last); !s.isStallIn(a.last - a.began) {
				continue
			}
			if all = append(all, s); isLatest && s.End == a.last {
				final = new(a.final)
				final.Start, final.End, final.Spinning = metric.Round(s.Start, 3), metric.Round(s.End, 3), s.Spinning
			}
		}
	}
	return all, final
}

// AddWait counts some threads in their group, and keeps the largest groups first.
func AddWait(groups []schema.Wait, w schema.Wait) []schema.Wait {
	return addThreads(groups, w, func(w *schema.Wait) *uint64 { return &w.Threads }, func(other schema.Wait) bool {
		return other.Program == w.Program && other.State == w.State && other.Channel == w.Channel
	})
}

// AddStack does the same for threads that have one stack.
func AddStack(groups []schema.Stack, s schema.Stack) []schema.Stack {
	return addThreads(groups, s, func(s *schema.Stack) *uint64 { return &s.Threads }, func(other schema.Stack) bool {
		return slices.Equal(other.Frames, s.Frames)
	})
}

func addThreads[G any](groups []G, next G, threads func(*G) *uint64, isAlike func(G) bool) []G {
	if i := slices.IndexFunc(groups, isAlike); i >= 0 {
		*threads(&groups[i]) += *threads(&next)
	} else if len(groups) < maxGroups {
		groups = append(groups, next)
	}
	sorting.Stable(groups, func(a, b G) int { return cmp.Compare(*threads(&b), *threads(&a)) })
	return groups
}
