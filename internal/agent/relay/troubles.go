package relay

import (
	"slices"
	"strings"
	"sync"

	"github.com/jobmon/jobmon/internal/base/human"
)

// mostTroubles keeps a thousand nodes from filling a job's output.
const mostTroubles = 8

// troubles gathers what the loggers print, which under Slurm reaches only the relay.
type troubles struct {
	mu     sync.Mutex
	kinds  []string
	hosts  map[string][]string
	untold int
}

func (t *troubles) note(line string) {
	_, complaint, _ := strings.Cut(line, ComplaintPrefix)
	host, problem, found := strings.Cut(complaint, ": ")
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case !found:
	case t.hosts[problem] != nil:
		t.hosts[problem] = append(t.hosts[problem], host)
	case len(t.kinds) == mostTroubles:
		t.untold++
	default:
		if t.hosts == nil {
			t.hosts = map[string][]string{}
		}
		t.kinds, t.hosts[problem] = append(t.kinds, problem), []string{host}
	}
}

// all tells each problem once, with the nodes that had it.
func (t *troubles) all() (problems []string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, problem := range t.kinds {
		problems = append(problems, "on "+human.List(slices.Sorted(slices.Values(t.hosts[problem])))+": "+problem)
	}
	if t.untold > 0 {
		problems = append(problems, "and "+human.Count(t.untold, "more warning")+" from the nodes")
	}
	return problems
}
