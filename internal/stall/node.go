package stall

import (
	"cmp"
	"slices"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/cpukind"
	"github.com/jobmon/jobmon/internal/logfile"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

// teardownSec is how long before its end a job may use CPU time just to exit.
const teardownSec = 10

// A Node finds the stretches in which one node did no work. Its zero value is ready to use.
type Node struct {
	// Skimmed says that the records are a few from the end of a log. The node then seems quiet
	// whenever all of them would show that it is, and sometimes when they would not.
	Skimmed bool

	earlier []attempt
	attempt attempt
	meter   activityMeter
	// A node is quiet while any of these holds: it uses almost no CPU time, it uses a
	// little and none of that is its programs', or it only spins.
	idle, low, spinning explanation

	profile       profileState
	intervalSec   float64
	byProcessTree bool    // that is how CPU time is measured
	closing       float64 // when the segment was signalled or ended
	waits         *schema.Waits
	stacks        *schema.Stacks
}

// profileState is what is kept from one profile window to the next.
type profileState struct {
	samples, threads uint64 // in the windows that only spun; each of those samples other threads, if there are more
	// Of the last window that did more: the share that waited, its end, and how long before that it may have begun to spin.
	share, end, leadSec float64
}

// attempt is one run of the job, on one node or on several.
type attempt struct {
	number, nodes int
	began, last   float64
	spans         []Span
}

// explanation is one reason to say that the CPUs did no work. It needs evidence, which comes
// in windows of its own after the samples, and a sample can rule it out.
type explanation struct {
	ruledOut     float64 // until this time
	from, until  float64 // the evidence
	validSec     float64 // how long the evidence holds without more
	spinning     bool
	lacksSamples bool
}

func (e *explanation) span(now float64) Span {
	if e.lacksSamples {
		return Span{}
	}
	s := Span{max(e.ruledOut, e.from), e.until, e.spinning}
	if now-e.until <= e.validSec {
		s.End = now
	}
	return s
}

// Add takes the log's next record.
func (n *Node) Add(r *logfile.Record) {
	if r.Segment == nil {
		return
	}
	if r.Begins {
		n.begin(r.Segment)
	}
	switch event := r.Value.(type) {
	case *schema.Sample:
		if !n.Skimmed || r.Segment.Samples > 1 { // else its increases are the segment's totals
			n.addWindow(r.Window, r.Segment)
		}
		n.attempt.last = event.T
	case *schema.Programs:
		n.addPrograms(event)
	case *schema.SourceChange:
		if event.Name == schema.SourceCPU {
			n.byProcessTree = event.Scope == schema.ScopeProcessTree
		}
	case *schema.ProfileWindow:
		n.addProfile(event)
	case *schema.Waits:
		n.waits, n.stacks = event, nil
		n.meter.excuse(event)
	case *schema.Stacks:
		n.stacks = event
	case *schema.Signal:
		n.closing = n.attempt.last
	case *schema.End:
		if n.attempt.last-n.closing > slackSec {
			n.closing = n.attempt.last
		}
	}
}

func (n *Node) begin(s *logfile.Segment) {
	start := s.Start.T
	switch n.attempt.spans = n.spans(); {
	case n.attempt.number == s.Attempt():
	case n.attempt.number != 0:
		n.earlier = append(n.earlier, n.attempt)
		fallthrough
	default:
		n.attempt = attempt{number: s.Attempt(), began: min(start, opt.Or(opt.Value(s.Start.Booking).JobStart, start))}
	}
	n.attempt.nodes, n.attempt.last = opt.Or(s.Start.NumNodes, 1), start
	*n = Node{Skimmed: n.Skimmed, earlier: n.earlier, attempt: n.attempt, spinning: explanation{spinning: true}}
	n.byProcessTree = s.Start.CgroupVersion == "none"
	n.ruleOutAll(start, start)
}

func (n *Node) addWindow(w *logfile.Window, segment *logfile.Segment) {
	from, to := n.attempt.last, w.Sample.T
	n.intervalSec = segment.IntervalSec
	a := n.meter.measure(w, &segment.Start)
	paused := w.GapSec > metric.SilentAfter(n.intervalSec).Seconds()
	if n.Skimmed && w.GapSec > shortSec { // a stall may have begun within it, so only its end counts
		busy := w.Sample.CPUPctSum > 200*lowCPUs
		a, paused = activity{cpu: busy, highCPU: busy}, false
	}
	if a.other || paused {
		n.ruleOutAll(from, to)
		return
	}
	if a.cpu {
		n.ruleOut(&n.idle, from, to)
	} else {
		n.confirm(&n.idle, from, to, 0)
	}
	if a.highCPU || a.traffic {
		n.ruleOut(&n.low, from, to)
	}
	if a.traffic {
		n.ruleOut(&n.spinning, from, to)
	}
}

func (n *Node) addPrograms(window *schema.Programs) {
	switch from := window.T - window.DtSec; {
	case hideWork(window, n.byProcessTree):
		n.ruleOutAll(from, window.T)
	case areIdle(window):
		n.confirm(&n.low, from, window.T, window.DtSec)
	default:
		n.deny(&n.low, from)
	}
}

func (n *Node) addProfile(window *schema.ProfileWindow) {
	e, from, before := &n.spinning, window.T-window.DtSec, n.profile
	kinds := cpukind.Split(window)
	only, share := n.meter.onlySpins(window, kinds)
	if !only {
		// If spinning begins within this window, the share that waits rises from its usual level.
		lead := window.DtSec * max(share-before.share, 0) / max(1-before.share, 0.01)
		if e.until > 0 { // it must not join the spinning before it to the spinning after it
			lead = 0
		}
		n.deny(e, from+share*window.DtSec)
		n.profile = profileState{share: share, end: window.T, leadSec: min(lead, window.DtSec)}
		return
	}
	if from > e.until+1 {
		if n.profile.samples, n.profile.threads = 0, 0; from < before.end+1 {
			from -= before.leadSec
		}
	}
	n.confirm(e, from, window.T, max(window.DtSec, 10*n.intervalSec))
	n.profile.samples, n.profile.threads = n.profile.samples+window.Samples, n.profile.threads+cpukind.SampledThreads
	// Until every busy thread has had its turn, the rest may be waiting for one that works.
	e.lacksSamples = (n.profile.samples < leastSpinSamples || float64(n.profile.threads)*window.DtSec < kinds.Total()) && !n.Skimmed
}

// confirm adds a window of evidence. The next one is expected within about everySec.
func (n *Node) confirm(e *explanation, from, to, everySec float64) {
	if from > e.until+1 {
		n.deny(e, e.until)
		e.from = from
	}
	e.until, e.validSec = to, 2*everySec
}

// deny ends the evidence at a time.
func (n *Node) deny(e *explanation, at float64) {
	n.keep(e.span(at))
	e.from, e.until, e.validSec = 0, 0, 0
}

func (n *Node) ruleOut(e *explanation, from, to float64) {
	s := e.span(from)
	s.End = min(s.End, from)
	n.keep(s)
	e.ruledOut = to
}

func (n *Node) ruleOutAll(from, to float64) {
	n.ruleOut(&n.idle, from, to)
	n.ruleOut(&n.low, from, to)
	n.ruleOut(&n.spinning, from, to)
}

// keep adds a span that is over, and drops those that can no longer be part of a stall.
func (n *Node) keep(s Span) {
	if s.Seconds() <= 0 {
		return
	}
	a := &n.attempt
	settled := min(a.last-slackSec, n.current().Start, s.Start)
	a.spans = slices.DeleteFunc(union(a.spans, s), func(s Span) bool { return s.End < settled && !s.isStallIn(s.End-a.began) })
	if len(a.spans) > maxSpans {
		shortest := slices.MinFunc(a.spans[:maxSpans], func(a, b Span) int { return cmp.Compare(a.Seconds(), b.Seconds()) })
		a.spans = slices.DeleteFunc(a.spans, func(s Span) bool { return s == shortest })
	}
}

// current returns the span that the node is in, which is empty if it works.
func (n *Node) current() Span {
	now := n.attempt.last
	longest := Span{Start: now, End: now}
	for _, e := range [...]*explanation{&n.idle, &n.low, &n.spinning} {
		if s := e.span(now); s.End >= now && s.Start < longest.Start {
			longest = s
		}
	}
	return longest
}

// QuietSec returns how long the node has been quiet, as of its latest sample.
func (n *Node) QuietSec() float64 { return n.current().Seconds() }

// spans returns those of the latest attempt.
func (n *Node) spans() []Span {
	spans := slices.Clone(n.attempt.spans)
	for _, e := range [...]*explanation{&n.idle, &n.low, &n.spinning} {
		spans = union(spans, e.span(n.attempt.last))
	}
	if n.closing > 0 && n.attempt.last-n.closing <= slackSec {
		if i := slices.IndexFunc(spans, func(s Span) bool {
			return s.Seconds() >= shortSec && s.End >= n.closing-teardownSec-n.intervalSec
		}); i >= 0 {
			spans[i].End = n.attempt.last
			return spans[:i+1]
		}
	}
	return spans
}

// final returns the last of spans, with what the threads then waited in.
func (n *Node) final(spans []Span) (s schema.Stall) {
	if len(spans) == 0 {
		return s
	}
	last := spans[len(spans)-1]
	s = schema.Stall{Start: metric.Round(last.Start, 3), End: metric.Round(last.End, 3), Spinning: last.Spinning}
	if n.waits != nil && n.waits.T >= last.Start {
		stacks := opt.Value(n.stacks)
		s.Waits, s.Stacks, s.StacksUnknown = n.waits.Waits, stacks.Stacks, stacks.Reason
	}
	return s
}

// Final returns the quiet stretch that the node is in or has ended in; nil if that is too short to be part of a stall.
func (n *Node) Final() *schema.Stall {
	if s := n.final(n.spans()); s.End >= metric.Round(n.attempt.last, 3) && s.End-s.Start >= shortSec {
		return &s
	}
	return nil
}

// MayStall reports whether the node has been quiet for about half as long as a stall takes. Shorter pauses are common.
func (n *Node) MayStall() bool {
	return n.QuietSec() >= min(max(shortSec/2, (n.attempt.last-n.attempt.began)/3), longSec/2)
}
