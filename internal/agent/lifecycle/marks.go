package lifecycle

import (
	"slices"

	"github.com/jobmon/jobmon/internal/agent/control"
)

// Mark queues a mark, unless it is a repeat. The channel closes when it has been logged.
func (h *Hub) Mark(mark control.Request) <-chan struct{} {
	h.mu.Lock()
	fresh := h.marks.admits(mark)
	h.mu.Unlock()
	if fresh {
		return h.Queue(mark)
	}
	done := make(chan struct{})
	close(done)
	return done
}

const (
	recentMarks = 256
	maxCounts   = 1 << 16
)

// markFilter drops the repeats of a mark that comes from many ranks, or by two routes.
type markFilter struct {
	recent []markKey
	// counts says how often each rank has made each mark; the entry with no rank
	// says how often it was logged. Ranks drift apart, so one may make its
	// first "solve" after another has gone on to "write".
	counts map[countKey]int
}

type markKey struct {
	name string
	t    float64
}

type countKey struct{ launch, name, rank string }

func (f *markFilter) admits(mark control.Request) bool {
	if mark.Rank != "" && !f.isFirstRank(mark) {
		return false
	}
	key := markKey{mark.Name, mark.T}
	if slices.Contains(f.recent, key) || len(f.recent) > 0 && f.recent[len(f.recent)-1].name == key.name {
		return false
	}
	f.recent = append(f.recent[max(len(f.recent)-recentMarks, 0):], key)
	return true
}

func (f *markFilter) isFirstRank(mark control.Request) bool {
	if f.counts == nil || len(f.counts) > maxCounts {
		f.counts = map[countKey]int{}
	}
	own, logged := countKey{mark.Launch, mark.Name, mark.Rank}, countKey{mark.Launch, mark.Name, ""}
	if f.counts[own]++; f.counts[own] <= f.counts[logged] {
		return false
	}
	f.counts[logged] = f.counts[own]
	return true
}
