package advice

import (
	"fmt"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

const (
	// A heap is this many times what its process held: a collector may keep a third for young objects.
	heapFactor = 1.5
	// A process may have grown by this much, or by as much again, after the last scan that saw it.
	unseenGrowth = 2 * gib
)

// selfSizing is the job's programs that size themselves from the memory limit, so that less memory leaves them a smaller heap.
type selfSizing struct {
	runtime string // of the largest; "" if there is none
	largest schema.Program
	several bool // runtimes, or processes at once
}

func (j *job) selfSizing() (s selfSizing) {
	for _, p := range j.Programs {
		runtime := metric.SelfSizing(p.Name, p.Runtime)
		if runtime == "" {
			continue
		}
		s.several = s.several || p.ProcsPeak > 1 || s.runtime != "" && s.runtime != runtime
		if p.RSSPeakBytes >= s.largest.RSSPeakBytes {
			s.runtime, s.largest = runtime, p
		}
	}
	return s
}

func (s selfSizing) reason() string { return s.runtime + " sizes itself from the memory limit" }

// fix returns the line that fixes the heap's size, and what the job needs if the heap then fills.
// The line is "" if no one setting would be safe.
func (s selfSizing) fix(jobBytes float64) (line, how string, needed float64) {
	seen := float64(s.largest.RSSPeakBytes)
	held := min(seen+max(seen, unseenGrowth), jobBytes)
	heap := roundUp(heapFactor*held, 64*mib)
	var option string
	switch {
	case s.several:
		return "", "", 0
	case s.runtime == "java":
		line, option = fmt.Sprintf(`export JAVA_TOOL_OPTIONS="${JAVA_TOOL_OPTIONS-} -Xmx%dm"`, heap/mib), "-Xmx or -Xms"
	case s.runtime == "node":
		line, option = fmt.Sprintf(`export NODE_OPTIONS="${NODE_OPTIONS-} --max-old-space-size=%d"`, heap/mib), "--max-old-space-size"
	default:
		return "", "", 0
	}
	how = fmt.Sprintf("Also give %s a heap of %s, or it takes only a share of the new limit and may run out. If its command line has %s, make the change there.",
		s.runtime, human.Bytes(heap), option)
	return line, how, jobBytes - held + float64(heap)
}
