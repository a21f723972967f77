// Package history reads many jobs, from their saved summaries where it can. It
// filters them, and makes the rows and totals of ls and usage.
package history

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/jobmon/jobmon/internal/job/load"
	"github.com/jobmon/jobmon/internal/job/locate"
	"github.com/jobmon/jobmon/internal/job/work"
	"github.com/jobmon/jobmon/internal/jobid"
	"github.com/jobmon/jobmon/internal/logfile"
	"github.com/jobmon/jobmon/internal/outcome"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/summary"
)

// A Reader reads jobs. It is safe for concurrent use.
type Reader struct {
	Settings load.Settings
	Now      time.Time
	Work     *work.Counter
}

// Job is a job's merged summary, priced.
type Job struct {
	*schema.Merged
	Entry      locate.Entry
	State      string
	Start, End time.Time
	// LogsGone is true if [Reader.Load] found only the merged summary.
	LogsGone bool
	// Notes are for the user.
	Notes []error
}

// ReadAll is [Reader.Read], but gives each of several jobs whose logs were mixed.
func (r Reader) ReadAll(entry locate.Entry) ([]Job, error) {
	whole, err := r.Read(entry)
	if err != nil || !jobid.MayBeMixed(whole.Merged) {
		return []Job{whole}, err
	}
	var jobs []Job
	r.Work = nil // the entry has been counted
	for _, part := range entry.Parts() {
		job, err := r.Read(part)
		if err != nil {
			return nil, err
		}
		jobs = append(jobs, job)
	}
	if jobs == nil {
		jobs = []Job{whole}
	}
	return jobs, nil
}

// Read takes a job's merged summary if that is up to date, and else its logs.
func (r Reader) Read(entry locate.Entry) (Job, error) {
	task := r.Work.Task(work.JobSize)
	defer task.Finish()
	job := Job{Entry: entry}
	if entry.Merged != "" {
		switch saved, err := readMerged(entry.FS(), entry.Merged); {
		case err == nil:
			job.Merged = saved
		case !entry.IsLoose() && entry.Archive == "":
			return job, locate.In(entry.Dir, err)
		case !errors.Is(err, fs.ErrNotExist):
			job.Notes = append(job.Notes, fmt.Errorf("%w; going by the logs", locate.In(entry.Dir, err)))
		}
	}
	if job.Merged == nil || mayBeStale(entry, job.Merged) || outcome.NeedsLogs(job.Merged) && (entry.IsLoose() || entry.Archive != "") {
		if err := r.rebuild(&job, task); err != nil && job.Merged == nil {
			return job, err
		} else if err != nil {
			job.Notes = append(job.Notes, err)
		}
	}
	if job.SUInputs == nil && job.NumNodesReporting > 0 && (entry.IsLoose() || entry.Archive != "") {
		r.findBooking(&job)
	}
	r.finish(&job)
	return job, nil
}

func readMerged(fsys fs.FS, name string) (*schema.Merged, error) {
	m, err := summary.ReadMerged(fsys, name)
	if err == nil && !load.IsPlausible(&m) {
		err = logfile.FileError(name, errors.New(`it has no "job_id", or a time or a total is out of range`))
	}
	return &m, err
}

// Load reads a job from its logs, as show does.
func (r Reader) Load(found locate.Job) (Job, error) {
	task := r.Work.Task(work.JobSize)
	defer task.Finish()
	return r.jobOf(r.Settings.Load(task.Job(found)))
}

// Follow is [Reader.Load] for a job that runs, through a reader that is kept so that only new lines are read.
func (r Reader) Follow(found locate.Job, logs *summary.Reader) (Job, error) {
	return r.jobOf(r.Settings.Reload(logs, found))
}

func (r Reader) jobOf(loaded load.Job, err error) (Job, error) {
	job := Job{Merged: &loaded.Merged, LogsGone: loaded.Saved, Notes: loaded.Notes}
	if err == nil {
		err = checkTotals(loaded.Job, job.Merged)
	}
	if err == nil {
		r.finish(&job)
	}
	return job, err
}

// Expect tells the counter of jobs that are to be read.
func (r Reader) Expect(jobs int) { r.Work.Expect(int64(jobs) * work.JobSize) }

// Skip tells it of one that will not be, after all.
func (r Reader) Skip() { r.Work.Done(work.JobSize) }

func (r Reader) finish(job *Job) {
	load.Complete(job.Merged)
	r.Settings.Price(job.Merged)
	job.Lineage = locate.WithArray(job.JobID, job.Lineage)
	job.Start, _ = time.Parse(schema.TimeLayout, job.TStart) // zero if the job has not begun
	job.End, _ = time.Parse(schema.TimeLayout, job.TEnd)
	job.Outcome = outcome.Of(job.Merged, r.Now)
	job.State = stateOf(job.Merged)
}

// mayBeStale is true of a summary that was made before the job's end and has a
// newer file beside it, and of one whose job has run again since it was packed.
func mayBeStale(entry locate.Entry, m *schema.Merged) bool {
	if entry.Archive != "" || !entry.IsLoose() {
		return entry.IsLoose()
	}
	if len(m.NodesPartial)+len(m.NodesMissing) == 0 {
		return false
	}
	merged, err := fs.Stat(entry.FS(), entry.Merged)
	return err != nil || len(entry.NodeFiles) == 0 || slices.ContainsFunc(entry.NodeFiles, func(name string) bool {
		info, err := fs.Stat(entry.FS(), name)
		return err == nil && !info.ModTime().Before(merged.ModTime())
	})
}

// rebuild keeps a summary that knows more than the logs that are left.
func (r Reader) rebuild(job *Job, task *work.Task) error {
	found, err := job.Entry.Open()
	if err != nil {
		return err
	}
	loaded, err := r.Settings.Load(task.Job(found))
	if err != nil && len(loaded.Notes) > 0 {
		return loaded.Notes[0]
	} else if err != nil {
		return err
	}
	if err := checkTotals(found, &loaded.Merged); err != nil {
		return err
	}
	if job.Merged == nil || !loaded.Saved && loaded.Merged.SamplesTotal >= job.SamplesTotal {
		job.Merged, job.Notes = &loaded.Merged, append(job.Notes, loaded.Notes...)
	}
	return nil
}

func checkTotals(found locate.Job, m *schema.Merged) error {
	if !load.IsPlausible(m) {
		return fmt.Errorf("%s: a time or a total of this job is out of range", found.Path())
	}
	return nil
}
