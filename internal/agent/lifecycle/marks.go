package lifecycle

import (
	"slices"

	"github.com/jobmon/jobmon/internal/agent/control"
)

// Mark passes a mark on, unless it has been seen. The channel closes when it
// has been logged.
func (h *Hub) Mark(mark control.Request) <-chan struct{} {
	h.mu.Lock()
	fresh := h.marks.admits(mark)
	h.mu.Unlock()
	if fresh {
		return h.order(mark)
	}
	done := make(chan struct{})
	close(done)
	return done
}

const (
	recentMarks = 256
	mostTallies = 1 << 16
)

// markFilter makes one mark of the same mark from many ranks, or by two routes.
type markFilter struct {
	recent []markKey
	// tallies counts how often each rank has made each mark, and with no rank
	// how often it has been logged. Ranks drift apart, so one may make its
	// first "solve" after another has gone on to "write".
	tallies map[tallyKey]int
}

type markKey struct {
	name string
	t    float64
}

type tallyKey struct{ launch, name, rank string }

func (f *markFilter) admits(mark control.Request) bool {
	if mark.Rank != "" && !f.leadsItsRanks(mark) {
		return false
	}
	key := markKey{mark.Name, mark.T}
	if slices.Contains(f.recent, key) || len(f.recent) > 0 && f.recent[len(f.recent)-1].name == key.name {
		return false
	}
	f.recent = append(f.recent[max(len(f.recent)-recentMarks, 0):], key)
	return true
}

func (f *markFilter) leadsItsRanks(mark control.Request) bool {
	if f.tallies == nil || len(f.tallies) > mostTallies {
		f.tallies = map[tallyKey]int{}
	}
	own, logged := tallyKey{mark.Launch, mark.Name, mark.Rank}, tallyKey{mark.Launch, mark.Name, ""}
	if f.tallies[own]++; f.tallies[own] <= f.tallies[logged] {
		return false
	}
	f.tallies[logged] = f.tallies[own]
	return true
}
