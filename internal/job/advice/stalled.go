package advice

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/job/billing"
	"github.com/jobmon/jobmon/internal/stall"
	"github.com/jobmon/jobmon/schema"
)

const (
	codeStalled = "stalled"
	// This many groups of threads are named, and this many stacks with this many calls each.
	waitsShown, stacksShown, framesShown = 3, 2, 4
)

func stalledSize(j *job) float64 {
	if j.Stall == nil {
		return -1
	}
	return j.Stall.End - j.Stall.Start
}

// stalled: the job ended in a stall, or is in one now.
func stalled(p *plan, j *job) *finding {
	s := j.Stall
	if s == nil || j.outside != nil {
		return nil
	}
	seconds, running := s.End-s.Start, j.Outcome == schema.OutcomeRunning
	spent := human.Seconds(seconds)
	if su, known := p.costOf(j, seconds); known {
		spent += " and " + billing.SU(su)
	}
	when := fmt.Sprintf("The job stopped making progress at %s, %s after its start", j.clockTime(s.Start), human.Seconds(max(j.elapsed-seconds, 0)))
	what, next := fmt.Sprintf("%s, and spent %s after that.", when, spent), "Unless it was meant to wait, "+whatToCheck(s)+"."
	switch {
	case running:
		what, next = fmt.Sprintf("%s, and has spent %s since.", when, spent), "Unless it is meant to wait, cancel it and "+whatToCheck(s)+"."
	case j.timedOut() || j.nearTimeLimit():
		next = "A longer time limit would not have helped. " + next
	}
	return &finding{urgent: true, message: sentences(what, next), evidence: human.Join("; ", stall.Describe(s.Spinning), waitsOf(s, j.program().Name), stacksOf(s))}
}

// costOf prices some seconds of the last attempt.
func (p *plan) costOf(j *job, seconds float64) (su float64, known bool) {
	if p.rates == nil || len(j.Attempts) == 0 {
		return 0, false
	}
	part, last := *j.Merged, j.Attempts[len(j.Attempts)-1]
	last.SUInputs.WalltimeUsedSec = seconds
	part.Attempts = []schema.Attempt{last}
	cost, err := p.rates.Cost(&part)
	if err != nil {
		return 0, false
	}
	return cost.SU, true
}

// clockTime spells a time in the job's own zone.
func (j *job) clockTime(unixSec float64) string {
	end, _ := time.Parse(schema.TimeLayout, j.TEnd) // if it is unknown, the zone is UTC
	return time.Unix(int64(unixSec), 0).In(end.Location()).Format(time.DateTime + " -0700")
}

func whatToCheck(s *schema.Stall) string {
	inState := func(states string) bool {
		return slices.ContainsFunc(s.Waits, func(w schema.Wait) bool { return w.State != "" && strings.Contains(states, w.State) })
	}
	switch {
	case s.Spinning:
		return "look for a message that is never sent, or a collective call or barrier that some rank or thread never reaches"
	case inState("D"):
		return "check the file systems and devices that it uses, because some threads were in uninterruptible sleep"
	case inState("Tt"):
		return "find out what stopped its processes: a signal, a debugger or the scheduler"
	}
	return "look for a deadlock, or for input or a server that never came"
}

// channelMeaning says in plain words what a kernel function waits for. The names differ between kernels.
func channelMeaning(channel string) string {
	for _, known := range [][2]string{
		{"futex", "a lock"}, {"pipe", "a pipe"}, {"fifo", "a pipe"}, {"wait_for_partner", "a pipe"}, {"nanosleep", "a timer"},
		{"poll", "input"}, {"select", "input"}, {"sk_wait", "a socket"}, {"unix_stream", "a socket"}, {"inet_csk", "a socket"},
		{"flock", "a file lock"}, {"locks_", "a file lock"}, {"setlk", "a file lock"}, {"ptlrpc", "Lustre"}, {"rpc_wait", "NFS"}, {"nfs", "NFS"},
	} {
		if strings.Contains(channel, known[0]) {
			return known[1]
		}
	}
	return ""
}

func waitsOf(s *schema.Stall, mainProgram string) string {
	// A shell that waits for its child says nothing about the cause, and a thread in uninterruptible sleep says most.
	interest := func(w schema.Wait) int {
		switch {
		case w.Channel == "do_wait", strings.Contains(w.Channel, "sigsuspend"):
			return 0
		case w.State != "S":
			return 3
		case w.Program == mainProgram || strings.HasPrefix(mainProgram, w.Program+" "): // an interpreter has its script after it
			return 2
		}
		return 1
	}
	waits := slices.SortedStableFunc(slices.Values(s.Waits), func(a, b schema.Wait) int { return interest(b) - interest(a) })
	var parts []string
	for i, w := range waits[:min(len(waits), waitsShown)] {
		if i > 0 && interest(w) == 0 {
			break
		}
		where := cmp.Or(map[string]string{"R": "running", "S": "sleeping", "D": "in uninterruptible sleep", "T": "stopped", "t": "stopped"}[w.State], "in state "+w.State)
		if w.Channel != "" {
			where += " in " + w.Channel
		}
		if meaning := channelMeaning(w.Channel); meaning != "" {
			where += " (for " + meaning + ")"
		}
		parts = append(parts, fmt.Sprintf("%s of %s %s", human.Count(w.Threads, "thread"), w.Program, where))
	}
	return strings.Join(parts, ", ")
}

func stacksOf(s *schema.Stall) string {
	var parts []string
	for _, stack := range s.Stacks[:min(len(s.Stacks), stacksShown)] {
		parts = append(parts, human.Count(stack.Threads, "Python thread")+" in "+strings.Join(stack.Frames[:min(len(stack.Frames), framesShown)], " < "))
	}
	if parts == nil && s.StacksUnknown != "" {
		return "no Python stacks: " + s.StacksUnknown
	}
	return strings.Join(parts, "; ")
}
