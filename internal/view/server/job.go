package server

import (
	"io/fs"
	"slices"
	"time"

	"github.com/jobmon/jobmon/internal/job/live"
	"github.com/jobmon/jobmon/internal/job/locate"
	"github.com/jobmon/jobmon/summary"
)

const (
	// inactiveAfter is how long a job stays active while its files do not change. A killed job leaves no
	// other sign that it has ended.
	inactiveAfter = time.Hour
	// recheckEndedAfter is how long an ended job is not checked again, unless its merged summary
	// disappears, as it does when the job restarts.
	recheckEndedAfter = 5 * time.Minute
)

type jobKey struct{ dir, id string }

// job is what a scan found out about one job.
type job struct {
	jobKey
	entry   locate.Entry
	changed time.Time // the time of its merged summary, else of its latest file
	latest  *live.Job // nil unless it is active
	overAt  time.Time // when it was last seen to be over and merged
	rebuilt *locate.Job
	errs    []error
}

// isActive is true of a job that is running, or has been starting or silent for under an hour.
func (j *job) isActive() bool { return j.latest != nil }

// isStillOver touches no file: a directory may hold years of finished jobs.
func (j *job) isStillOver(earlier *job) bool {
	if earlier == nil || j.entry.Merged == "" || time.Since(earlier.overAt) > recheckEndedAfter {
		return false
	}
	j.changed, j.overAt = earlier.changed, earlier.overAt
	return true
}

// check finds out whether the job is active. A merged summary does not prove that it has ended,
// because "jobsum merge" may be run at any time.
func (j *job) check(earlier *job) {
	e, now := j.entry, time.Now()
	j.changed = j.latestOf(e.Merged)
	wasOver := earlier != nil && !earlier.overAt.IsZero() && e.Merged != "" && earlier.changed.Equal(j.changed)
	if wasOver || e.Manifest == "" && len(e.NodeFiles) == 0 {
		j.overAt = now
		return
	}
	found, touched, err := j.openIfRecent(earlier, now)
	if e.Merged == "" {
		j.changed = touched
	}
	if err != nil {
		j.errs = append(j.errs, err)
		return
	}
	if now.Sub(touched) > inactiveAfter {
		j.markOver(now)
		return
	}
	p := live.Read(found.FS(), found.Manifest, now)
	for _, n := range p.Nodes {
		if n.Err != nil {
			j.errs = append(j.errs, locate.In(found.Dir, n.Err))
		}
	}
	switch state := p.State(); {
	case state == live.Finished, state == live.Running && j.schedulerSaidOver(p):
		j.markOver(now)
	case state == live.Running, e.Merged == "" && (p.LastSeen() == 0 || p.At-p.LastSeen() <= inactiveAfter.Seconds()):
		j.latest = &p
	}
}

// schedulerSaidOver is for the minute in which a killed job's log still looks alive.
func (j *job) schedulerSaidOver(p live.Job) bool {
	if j.entry.Merged == "" {
		return false
	}
	m, err := summary.ReadMerged(j.entry.FS(), j.entry.Merged)
	return err == nil && m.SchedulerEnd != nil && m.Attempt == p.Manifest.Attempt
}

func (j *job) markOver(now time.Time) {
	if j.entry.Merged != "" {
		j.overAt = now
	}
}

// openIfRecent opens the job, and returns when it last wrote. For a job with no manifest it checks the
// time first, because rebuilding a manifest reads every log.
func (j *job) openIfRecent(earlier *job, now time.Time) (found locate.Job, touched time.Time, err error) {
	if j.entry.Manifest != "" {
		found, err = j.entry.Open()
		names := []string{j.entry.Manifest}
		for _, file := range found.Manifest.Files {
			names = append(names, file.Log)
		}
		return found, j.latestOf(names...), err
	}
	if earlier != nil && slices.Equal(earlier.entry.NodeFiles, j.entry.NodeFiles) {
		j.rebuilt = earlier.rebuilt
	}
	if touched = j.latestOf(j.entry.NodeFiles...); now.Sub(touched) > inactiveAfter {
		return found, touched, nil
	}
	if found, err = j.open(); err == nil {
		j.rebuilt = &found
	}
	return found, touched, err
}

// open returns the job's files, with its manifest as it is now.
func (j *job) open() (locate.Job, error) {
	if j.rebuilt != nil {
		return *j.rebuilt, nil
	}
	found, err := j.entry.Open()
	if err != nil || j.isActive() {
		return found, err
	}
	return found.Newest(), nil
}

// latestOf returns the latest time at which any of the job's files of those names changed.
func (j *job) latestOf(names ...string) (latest time.Time) {
	for _, name := range names {
		if name == "" {
			continue
		}
		if info, err := fs.Stat(j.entry.FS(), name); err == nil && info.ModTime().After(latest) {
			latest = info.ModTime()
		}
	}
	return latest
}
