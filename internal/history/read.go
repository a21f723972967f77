// Package history owns the view of many jobs: reading each as cheaply as is
// right, choosing among them, and the rows and totals of ls and usage.
package history

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"time"

	"github.com/jobmon/jobmon/internal/explain"
	"github.com/jobmon/jobmon/internal/locate"
	"github.com/jobmon/jobmon/internal/progress"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/summary"
)

// A Reader reads jobs. It is safe for concurrent use.
type Reader struct {
	Settings explain.Settings
	Now      time.Time
	// Brief may leave out of a summary the lists that no [Row] and no cost goes by.
	Brief bool
	Bar   *progress.Bar
}

// Job is a job's merged summary, priced.
type Job struct {
	*schema.Merged
	Entry      locate.Entry
	State      string
	Start, End time.Time
	// Notes are for the user.
	Notes []error
}

// Read takes a job's merged summary if that is up to date, and else its logs.
func (r Reader) Read(entry locate.Entry) (Job, error) {
	task := r.Bar.Task(progress.JobSize)
	defer task.Finish()
	job := Job{Entry: entry}
	if entry.Merged != "" {
		switch saved, err := readMerged(entry.FS(), entry.Merged, r.Brief); {
		case err == nil:
			job.Merged = saved
		case !entry.IsLoose() && entry.Archive == "":
			return job, locate.In(entry.Dir, err)
		case !errors.Is(err, fs.ErrNotExist):
			job.Notes = append(job.Notes, fmt.Errorf("%w; going by the logs", locate.In(entry.Dir, err)))
		}
	}
	if job.Merged == nil || mayBeStale(entry, job.Merged) {
		if err := r.rebuild(&job, task); err != nil && job.Merged == nil {
			return job, err
		} else if err != nil {
			job.Notes = append(job.Notes, err)
		}
	}
	if len(job.Attempts) == 0 && job.NumNodesReporting > 0 {
		addBooking(&job)
	}
	r.finish(&job)
	return job, nil
}

// Load reads a job from its logs, as show does.
func (r Reader) Load(found locate.Job) (Job, error) {
	task := r.Bar.Task(progress.JobSize)
	defer task.Finish()
	loaded, err := r.Settings.Load(task.Job(found))
	job := Job{Merged: &loaded.Merged, Notes: loaded.Notes}
	r.finish(&job)
	return job, err
}

// Expect tells the bar of jobs that are to be read.
func (r Reader) Expect(jobs int) { r.Bar.Expect(int64(jobs) * progress.JobSize) }

// Skip tells it of one that will not be, after all.
func (r Reader) Skip() { r.Bar.Done(progress.JobSize) }

func (r Reader) finish(job *Job) {
	r.Settings.Price(job.Merged)
	job.Lineage = locate.WithArray(job.JobID, job.Lineage)
	job.Start, _ = time.Parse(schema.TimeLayout, job.TStart) // zero if the job has not begun
	job.End, _ = time.Parse(schema.TimeLayout, job.TEnd)
	job.State = stateOf(job.Merged, r.Now.Sub(job.End))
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
func (r Reader) rebuild(job *Job, task *progress.Task) error {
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
	if !loaded.Saved && (job.Merged == nil || loaded.Merged.SamplesTotal >= job.SamplesTotal) {
		job.Merged, job.Notes = &loaded.Merged, append(job.Notes, loaded.Notes...)
	}
	return nil
}

// addBooking makes up for a merged summary of logger-rs's, which has none. Its
// node summaries do; without them, its CPUs stand for those booked.
func addBooking(job *Job) {
	if found, err := job.Entry.Open(); err == nil {
		m, _ := summary.FromSummaries(found.FS(), found.Manifest) // what cannot be read is not needed
		if len(m.Attempts) > 0 && m.SamplesTotal == job.SamplesTotal && math.Abs(m.CPUCoreSeconds-job.CPUCoreSeconds) < 0.01 {
			job.Merged = &m
			return
		}
	}
	if job.ReservedCoreHours == nil && job.TotalCPUs > 0 && job.NumNodesReporting > 0 {
		cpus := job.TotalCPUs * (job.NumNodesReporting + len(job.NodesMissing)) / job.NumNodesReporting
		job.SUInputs = &schema.SUInputs{Queue: job.Queue, NCPUs: &cpus, NCPUsSource: "cpusets", WalltimeUsedSec: job.DurationSec, WalltimeSource: "measured"}
		job.ReservedCoreHours, job.CPUBookingUsedPct = new(float64(cpus)*job.DurationSec/3600), &job.CPUEfficiencyPctAvg
	}
}

// bookedNodes are those that the reserved core-hours are of. Without a booking, they are the ones that a manifest lists.
func bookedNodes(m *schema.Merged) int {
	if m.SUInputs != nil && m.SUInputs.NCPUsSource == "cpusets" {
		return m.NumNodesReporting + len(m.NodesMissing)
	}
	return nodesOf(m)
}

// CoversBooking reports whether every node that reserved core-hours are counted for has reported.
func CoversBooking(m *schema.Merged) bool { return m.NumNodesReporting >= bookedNodes(m) }

func nodesOf(m *schema.Merged) int {
	if m.NumNodesAllocated == nil {
		return m.NumNodesReporting
	}
	return max(*m.NumNodesAllocated, m.NumNodesReporting)
}
