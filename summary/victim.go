package summary

import (
	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/schema"
)

// victimFinder names the program that an OOM kill ended. The kernel kills the largest process, and
// tells only root which that was. So the name comes from the process scans, where they leave little doubt.
type victimFinder struct {
	programs *schema.Programs // the latest
	before   float64          // working memory in the latest sample
	// A kill waits for the programs of its own window.
	pending        *episode
	atKill, filled float64
}

func (v *victimFinder) addSample(s *schema.Sample) { v.before = float64(opt.Value(s.MemWorkingBytes)) }

// addKill is called before addSample. The job may end before its programs are logged again, so it goes by the last ones for now.
func (v *victimFinder) addKill(e *episode, limit float64) {
	if e == nil || e.subject != "" {
		return
	}
	v.pending, v.atKill, v.filled = e, v.before, max(limit, v.before)
	if v.programs != nil {
		e.subject = v.victimIn(v.programs)
	}
}

func (v *victimFinder) addPrograms(window *schema.Programs) {
	if v.programs = window; v.pending != nil {
		v.pending.subject, v.pending = v.victimIn(window), nil
	}
}

// victimIn returns the program whose processes were each far larger than any other's, if it held nearly half the memory.
func (v *victimFinder) victimIn(window *schema.Programs) string {
	var victim schema.Program
	var largest, second float64
	for _, p := range window.Programs {
		if each := float64(p.RSSPeakBytes) / float64(max(p.ProcsPeak, 1)); each > largest {
			victim, largest, second = p, each, largest
		} else {
			second = max(second, each)
		}
	}
	total := float64(victim.RSSPeakBytes)
	// The scans may have missed a process that grew fast, which had at most the rest of the memory.
	unseen := v.filled - total
	ended := v.atKill < 0.75*largest // before the kill
	if ended || largest < 1.5*second || largest < 0.8*unseen {
		return ""
	}
	return victim.Label()
}
