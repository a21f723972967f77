package history

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/jobmon/jobmon/internal/base/parallel"
	"github.com/jobmon/jobmon/internal/job/advice"
	"github.com/jobmon/jobmon/internal/job/array"
	"github.com/jobmon/jobmon/internal/job/locate"
	"github.com/jobmon/jobmon/internal/job/sizing"
	"github.com/jobmon/jobmon/internal/job/work"
	"github.com/jobmon/jobmon/schema"
)

// mostTasksFromLogs is the size of the largest array whose every task is read from its logs. A larger one is
// read from merged summaries. Those tell of no pause, and old ones of no stall or leak, so the tasks that advice examines are read again.
const mostTasksFromLogs = 100

// A TaskReader reads one array. It keeps little of each task.
type TaskReader struct {
	Reader

	mu      sync.Mutex
	peeked  map[*locate.Entry]*keptTask
	ballast []byte // held during the lookup
}

type keptTask struct {
	part    array.Part
	advice  advice.Task
	samples uint64
	notes   []error
	whole   *schema.Merged // or nil
}

func (r *TaskReader) keep(m *schema.Merged, notes []error) *keptTask {
	return &keptTask{part: array.PartOf(m), advice: advice.TaskOf(m, r.Settings.Rates), samples: m.SamplesTotal, notes: notes}
}

// Peek is a [locate.Peek].
func (r *TaskReader) Peek(entry *locate.Entry) *schema.Merged {
	bare := r.Reader
	bare.Settings.BareCost = true
	job, err := bare.Read(*entry)
	if err != nil {
		return nil
	}
	kept := r.keep(job.Merged, job.Notes)
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.peeked == nil {
		r.peeked, r.ballast = map[*locate.Entry]*keptTask{}, make([]byte, ballast/2)
	}
	r.peeked[entry] = kept
	return job.Merged
}

// Summarise takes the tasks that a lookup with [TaskReader.Peek] found. The notes are for the user.
func (r *TaskReader) Summarise(named locate.Named) (summary array.Summary, notes []error) {
	found := named.Jobs
	r.ballast = nil
	isLarge := len(found) > mostTasksFromLogs
	kept := slices.Collect(parallel.MapOn(locate.Readers(found[0].Dir), slices.Values(found), 32, func(task locate.Job) *keptTask {
		reading := r.Work.Task(work.JobSize)
		defer reading.Finish()
		if saved := r.peeked[task.Entry]; saved != nil && isLarge {
			return saved
		}
		m, notes := r.fromLogs(task, reading)
		kept := r.keep(m, notes)
		if !isLarge {
			kept.whole = m
		}
		return kept
	}))
	parts, tasks := make([]array.Part, len(kept)), make([]advice.Task, len(kept))
	for i, k := range kept {
		parts[i], tasks[i], notes = k.part, k.advice, append(append(notes, found[i].Notes...), k.notes...)
	}
	r.Work = nil // every task has been counted
	whole := func(place int) *schema.Merged {
		k := kept[place]
		if k.whole == nil {
			k.whole = r.readAgain(found[place], k.samples)
		}
		return k.whole
	}
	return array.Summarise(parts, whole, sizing.AdviseArrayAmongOthers(named, tasks, whole, r.Settings.Rates)), notes
}

// readAgain prefers a task's logs, unless they have lost some of its samples.
func (r *TaskReader) readAgain(task locate.Job, samples uint64) *schema.Merged {
	m, _ := r.fromLogs(task, r.Work.Task(0)) // the notes are of the first reading, whichever tasks are examined
	if m.SamplesTotal < samples {
		if saved, err := r.Read(*task.Entry); err == nil {
			return saved.Merged
		}
	}
	return m
}

// fromLogs keeps a task that cannot be read, as one that was not measured.
func (r *TaskReader) fromLogs(task locate.Job, reading *work.Task) (*schema.Merged, []error) {
	task, openErr := task.WithManifest()
	loaded, err := r.Settings.Load(reading.Job(task))
	if err = cmp.Or(openErr, err); err != nil {
		loaded.Notes = append(loaded.Notes, fmt.Errorf("job %s: %w", task.Manifest.JobID, err))
	}
	return &loaded.Merged, loaded.Notes
}
