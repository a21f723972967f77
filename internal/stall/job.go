package stall

import (
	"cmp"
	"maps"
	"slices"

	"github.com/jobmon/jobmon/internal/base/opt"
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
	j.add(latest).addWaits(n.final(latest.spans))
}

// AddSaved takes a node's summary in place of its log. That tells only of a stall at the job's end.
func (j *Job) AddSaved(s *schema.NodeSummary) {
	saved := &s.Attempts[len(s.Attempts)-1]
	a := attempt{number: saved.Attempt, nodes: opt.Or(s.NumNodesAllocated, 1), last: saved.End}
	if a.began = min(saved.Start, opt.Or(opt.Value(saved.Booking).JobStart, saved.Start)); s.Quiet != nil {
		a.last, a.spans = s.Quiet.End, []Span{{s.Quiet.Start, s.Quiet.End, s.Quiet.Spinning}}
	}
	j.add(a).addWaits(opt.Value(s.Quiet))
}

func (a *jobAttempt) addWaits(node schema.Stall) {
	for _, w := range node.Waits {
		a.final.Waits = AddWait(a.final.Waits, w)
	}
	for _, s := range node.Stacks {
		a.final.Stacks = AddStack(a.final.Stacks, s)
	}
	a.final.StacksUnknown = cmp.Or(a.final.StacksUnknown, node.StacksUnknown)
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
