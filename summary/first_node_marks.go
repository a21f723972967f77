package summary

import (
	"math"
	"slices"

	"github.com/jobmon/jobmon/internal/logfile"
	"github.com/jobmon/jobmon/schema"
)

// A site's loggers do not talk to each other, so a job script's mark is only in
// the first node's log. The other nodes' logs are then read a second time, and
// cut at the times of the first node's phases. No other job pays for that.

// nodePhases is what a Reader notes of each node as it merges it.
type nodePhases struct {
	first   []schema.Phase
	running bool // the first node is
	others  []*node
	names   map[markName]bool // of the others' marks
	end     map[int]float64   // the others' last sample, by attempt
}

type markName struct {
	name    string
	attempt int
}

func (p *nodePhases) note(n *node) {
	switch s := n.summary; {
	case s == nil:
	case n.current && n.entry.NodeRank == 0 && p.first == nil:
		p.first, p.running = s.Phases, s.Partial
	default:
		p.others = append(p.others, n)
		for _, phase := range s.Phases {
			p.names[markName{phase.Name, phase.Attempt}] = true
		}
		for _, a := range s.Attempts {
			p.end[a.Attempt] = max(p.end[a.Attempt], a.End)
		}
	}
}

// toShare returns the first node's phases in each attempt where it has a mark
// that no other node has. If another has a mark that it lacks, the nodes are
// marking work of their own, and nothing is shared.
func (p *nodePhases) toShare() []schema.Phase {
	missed, own := map[int]bool{}, map[markName]bool{}
	for _, phase := range p.first {
		mark := markName{phase.Name, phase.Attempt}
		if own[mark] = true; phase.Name != unmarked && !p.names[mark] && phase.Start < p.end[phase.Attempt] {
			missed[phase.Attempt] = true
		}
	}
	for mark := range p.names {
		if mark.name != unmarked && !own[mark] {
			delete(missed, mark.attempt)
		}
	}
	return slices.DeleteFunc(slices.Clone(p.first), func(phase schema.Phase) bool { return !missed[phase.Attempt] })
}

// shareMarks replaces the phases of those attempts with the first node's, over all nodes.
func (r *Reader) shareMarks(noted *nodePhases, job *phaseMerger) {
	shared := noted.toShare()
	if len(shared) == 0 {
		return
	}
	until := math.Inf(1)
	if r.options.Follow && noted.running {
		until = noted.first[len(noted.first)-1].End // a later mark may not be in its log yet
	}
	var phases phaseMerger
	phases.add(shared)
	for log := range forEach(noted.others, func(n *node) *cutLog { return r.cut(n, shared, until) }) {
		for i, p := range phases.all {
			if part := log.parts[startOf(&shared[i])]; part != nil {
				p.join(new(part.result()))
				p.programs.add(part.programs.top(topPrograms))
				p.nodes++
			}
		}
	}
	job.all = append(slices.DeleteFunc(job.all, func(p *phase) bool {
		return slices.ContainsFunc(shared, func(s schema.Phase) bool { return s.Attempt == p.attempt })
	}), phases.all...)
}

// cutLog is one node's usage in another node's phases.
type cutLog struct {
	logfile.Cursor
	parts map[phaseStart]*phase
	next  float64 // about when the next window will end, at the latest
}

// phaseStart identifies a phase as the first node's log grows.
type phaseStart struct {
	name string
	t    float64
}

func startOf(p *schema.Phase) phaseStart { return phaseStart{p.Name, p.Start} }

// cut reads a log up to the time until. A Reader that follows goes on from there next time.
func (r *Reader) cut(n *node, phases []schema.Phase, until float64) *cutLog {
	log := &cutLog{parts: map[phaseStart]*phase{}}
	log.Name, log.JobID, log.Growing, log.Decoders = n.entry.Log, n.jobID, r.options.Follow, &r.decoders
	if r.options.Follow {
		kept, _ := r.cuts.LoadOrStore(n.entry.Log, log)
		log = kept.(*cutLog)
	}
	if log.next <= until {
		log.Read(r.fsys, func(record *logfile.Record) bool { log.add(record, phases); return log.next <= until })
	}
	return log
}

func (c *cutLog) add(r *logfile.Record, phases []schema.Phase) {
	if r.Segment == nil {
		return
	}
	switch event := r.Value.(type) {
	case *schema.Sample:
		s := stepOf(r.Window, len(r.Segment.Start.AllowedCPUs))
		c.next = s.T + 2*s.IntervalSec
		c.overlap(phases, r.Segment.Attempt(), s.start(), s.T, func(part *phase, from, to float64) {
			part.add(&s, (to-from)/(s.T-s.start()), to == s.T)
			part.end = to
		})
	case *schema.Programs:
		// A window of programs cannot be divided, so it counts only if one phase has nearly all of it.
		c.overlap(phases, r.Segment.Attempt(), event.T-event.DtSec, event.T, func(part *phase, from, to float64) {
			if to-from >= 0.9*event.DtSec {
				part.programs.add(event.Programs)
			}
		})
	}
}

// overlap calls do with each piece of a window that lies in one phase.
func (c *cutLog) overlap(phases []schema.Phase, attempt int, start, end float64, do func(part *phase, from, to float64)) {
	for i := range phases {
		p, from, to := &phases[i], max(start, phases[i].Start), end
		if i+1 < len(phases) && phases[i+1].Attempt == p.Attempt {
			to = min(end, phases[i+1].Start)
		}
		if p.Attempt != attempt || from >= to {
			continue
		}
		if c.parts[startOf(p)] == nil {
			c.parts[startOf(p)] = &phase{start: from}
		}
		do(c.parts[startOf(p)], from, to)
	}
}
