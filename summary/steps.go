package summary

import (
	"cmp"
	"maps"
	"slices"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/base/sorting"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

const (
	// Steps from this number on are added up by name. Going by the number makes all nodes choose alike.
	firstGroupedStep = 100
	// These bound the entries, however many attempts and names there are.
	mostSingleSteps, mostStepNames, mostRunningSteps = 3 * firstGroupedStep, 32, 1024
	otherSteps                                       = "(other steps)"
)

// stepList adds up steps over time, or over nodes.
type stepList struct {
	entries   map[stepKey]stepEntry
	names     int // entries that are added up by name
	unseenSec *float64
	node      int // the one that is being added
}

// stepKey has either a number or a name.
type stepKey struct {
	attempt, id int
	name        string
}

type stepEntry struct {
	schema.Step
	lastNode int
}

// add takes a step, or a sum of steps.
func (l *stepList) add(part schema.Step) {
	node := l.node
	if l.entries == nil {
		l.entries = map[stepKey]stepEntry{}
	}
	key := l.keyOf(&part)
	sum, known := l.entries[key]
	if !known {
		if l.entries[key] = (stepEntry{part, node}); part.ID == nil {
			l.names++
		}
		return
	}
	sum.Start, sum.End = min(sum.Start, part.Start), max(sum.End, part.End)
	if sum.ID == nil {
		sum.Count += part.Count
	}
	if sum.ID == nil || sum.lastNode == node {
		sum.DurationSec = metric.Round(sum.DurationSec+part.DurationSec, 3)
	} else {
		sum.DurationSec = max(sum.DurationSec, part.DurationSec)
	}
	if sum.lastNode != node {
		sum.lastNode, sum.Nodes = node, sum.Nodes+1
	}
	addAmount(&sum.CPUCoreSeconds, part.CPUCoreSeconds)
	raise(&sum.MemWorkingPeakBytesMaxNode, part.MemWorkingPeakBytesMaxNode)
	l.entries[key] = sum
}

// keyOf takes away part's number, and then its name, if there is no room for them.
func (l *stepList) keyOf(part *schema.Step) stepKey {
	fits := func(key stepKey, room bool) bool { _, known := l.entries[key]; return known || room }
	if key := (stepKey{attempt: part.Attempt, id: opt.Value(part.ID)}); part.ID != nil && fits(key, len(l.entries)-l.names < mostSingleSteps) {
		return key
	}
	if part.ID = nil; part.Name == "" || !fits(stepKey{attempt: part.Attempt, name: part.Name}, l.names < mostStepNames) {
		part.Name = otherSteps
	}
	return stepKey{attempt: part.Attempt, name: part.Name}
}

func (l *stepList) addNode(d *schema.Detail) {
	l.node++
	for _, step := range d.Steps {
		l.add(step)
	}
	addAmount(&l.unseenSec, d.UnseenStepsCPUSec)
}

func (l *stepList) fill(d *schema.Detail) {
	d.Steps, d.UnseenStepsCPUSec = nil, l.unseenSec
	for _, entry := range l.entries {
		d.Steps = append(d.Steps, entry.Step)
	}
	sorting.Stable(d.Steps, func(a, b schema.Step) int {
		return cmp.Or(a.Attempt-b.Attempt, cmp.Compare(a.Start, b.Start), opt.Or(a.ID, firstGroupedStep)-opt.Or(b.ID, firstGroupedStep), cmp.Compare(a.Name, b.Name))
	})
}

// stepFold follows one node's job_steps lines.
type stepFold struct {
	ended   stepList
	running map[int]schema.Step
}

// newSegment keeps what the running steps had used: a new segment measures them from zero.
func (f *stepFold) newSegment() {
	f.addRunning(&f.ended)
	f.running = nil
}

func (f *stepFold) addRunning(to *stepList) {
	for _, id := range slices.Sorted(maps.Keys(f.running)) {
		to.add(f.running[id])
	}
}

// add takes the clock's error, which the times within a line still have.
func (f *stepFold) add(event *schema.Steps, start *schema.Start, clockAheadSec float64) {
	if event.UnseenCPUSec > 0 {
		addAmount(&f.ended.unseenSec, &event.UnseenCPUSec)
	}
	for _, reading := range event.Steps {
		step := stepFrom(reading, start, clockAheadSec)
		if delete(f.running, reading.ID); !reading.Running {
			f.ended.add(step)
		} else if len(f.running) < mostRunningSteps {
			if f.running == nil {
				f.running = map[int]schema.Step{}
			}
			f.running[reading.ID] = step
		}
	}
}

func stepFrom(r schema.StepReading, start *schema.Start, clockAheadSec float64) schema.Step {
	step := schema.Step{
		Name: r.Program, Attempt: max(start.Attempt, 1), Count: 1, Nodes: 1,
		Start: metric.Round(r.Start-clockAheadSec, 3), End: metric.Round(max(r.Start, r.End)-clockAheadSec, 3), DurationSec: metric.Round(max(r.End-r.Start, 0), 3),
		CPUCoreSeconds: r.CPUCoreSeconds, MemWorkingPeakBytesMaxNode: r.MemWorkingPeakBytes,
	}
	if r.JobName != "" && r.JobName != start.JobName {
		step.Name = r.JobName
	}
	if r.ID < firstGroupedStep {
		step.ID = new(r.ID)
	} else if r.Secondary {
		step.Count, step.DurationSec = 0, 0
	}
	return step
}

func (f *stepFold) fill(d *schema.Detail) {
	all := f.ended
	all.entries = maps.Clone(all.entries)
	f.addRunning(&all)
	all.fill(d)
}
