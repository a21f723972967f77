package relay

import (
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/jobmon/jobmon/internal/base/human"
)

// Notice is a problem that a launched logger reports on its standard error.
type Notice struct {
	Host    string `json:"jobmon_host"`
	Problem string `json:"problem"`
	// Failed is true if the logger will measure nothing.
	Failed bool `json:"failed,omitempty"`
}

// String returns the notice as a user reads it.
func (n Notice) String() string { return "jobmon on " + n.Host + ": " + n.Problem }

// Encode returns the notice as a line for a relay to read.
func (n Notice) Encode() string {
	line, _ := json.Marshal(n) // strings cannot fail
	return string(line)
}

// decodeNotice reports false for a line of the launcher's own. A launcher may put a task's number first.
func decodeNotice(line string) (n Notice, ok bool) {
	start := strings.IndexByte(line, '{')
	return n, start >= 0 && json.Unmarshal([]byte(line[start:]), &n) == nil && n.Host != ""
}

// maxWarnings keeps a thousand nodes from filling a job's output.
const maxWarnings = 8

// warnings groups the loggers' notices by problem.
type warnings struct {
	mu       sync.Mutex
	problems []string // in the order that they came
	hosts    map[string][]string
	omitted  int
}

func (w *warnings) add(n Notice) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.hosts[n.Problem] == nil {
		if len(w.problems) == maxWarnings {
			w.omitted++
			return
		}
		w.problems = append(w.problems, n.Problem)
	}
	if w.hosts == nil {
		w.hosts = map[string][]string{}
	}
	w.hosts[n.Problem] = append(w.hosts[n.Problem], n.Host)
}

// lines gives each problem once, with the nodes that had it.
func (w *warnings) lines() (lines []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, problem := range w.problems {
		lines = append(lines, "on "+human.List(slices.Sorted(slices.Values(w.hosts[problem])))+": "+problem)
	}
	if w.omitted > 0 {
		lines = append(lines, "and "+human.Count(w.omitted, "more warning")+" from the nodes")
	}
	return lines
}
