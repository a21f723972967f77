package index

import (
	"cmp"
	"io/fs"
	"strconv"
	"time"

	"github.com/jobmon/jobmon/internal/job/live"
	"github.com/jobmon/jobmon/internal/job/locate"
	"github.com/jobmon/jobmon/summary"
)

// inactiveAfter is how long a job stays active while its files do not change. A killed job leaves no
// other sign that it has ended.
const inactiveAfter = time.Hour

// Job is what a scan found out about one job. A later scan makes another, and leaves this one as it is.
type Job struct {
	// Dir is the job's directory from the top, and ID its id as it stands in file names.
	Dir, ID string
	Entry   *locate.Entry
	// Live is nil unless the job is active: it runs, or has been starting or silent for under an hour.
	Live *live.Job

	mustCheck bool      // at the next scan
	changed   time.Time // see lastChange
	errs      []error
	rebuilt   *locate.Job
	read      *reading
}

// Open returns the job's files, with its manifest as it is now.
func (j *Job) Open() (locate.Job, error) {
	if j.rebuilt != nil {
		return *j.rebuilt, nil
	}
	found, err := j.Entry.Open()
	if err != nil || j.Live != nil {
		return found, err
	}
	return found.Newest(), nil
}

// LatestOf returns the latest time at which any of the job's files of those names changed.
func (j *Job) LatestOf(names ...string) (latest time.Time) {
	for _, name := range names {
		if name == "" {
			continue
		}
		if info, err := fs.Stat(j.Entry.FS(), name); err == nil && info.ModTime().After(latest) {
			latest = info.ModTime()
		}
	}
	return latest
}

// part returns the job itself for 0, and else that one of several in its files, if there is one.
func (j *Job) part(number int) []*Job {
	if number == 0 {
		return []*Job{j}
	}
	if parts := j.Entry.Parts(); number > 0 && number <= len(parts) {
		return []*Job{{Dir: j.Dir, ID: partID(j.ID, number), Entry: &parts[number-1]}}
	}
	return nil
}

func partID(id string, number int) string { return id + "@" + strconv.Itoa(number) }

// lastChange looks at no more than three files, however many nodes the job had.
func (j *Job) lastChange() time.Time {
	e, logs := j.Entry, j.Entry.Logs()
	names := []string{cmp.Or(e.Merged, e.Manifest, e.Archive)}
	if len(logs) > 0 {
		names = append(names, logs[0])
	}
	if len(logs) > 1 && e.Merged == "" {
		names = append(names, logs[len(logs)-1])
	}
	return j.LatestOf(names...)
}

func (j *Job) checkIfChanged() *Job {
	if j.errs == nil && j.lastChange().Equal(j.changed) {
		return j
	}
	return j.check()
}

// check finds out whether the job is active. A merged summary does not prove that it has ended,
// because "jobsum merge" may be run at any time.
func (j *Job) check() *Job {
	e, now := j.Entry, time.Now()
	next := &Job{Dir: j.Dir, ID: j.ID, Entry: e, changed: j.lastChange(), rebuilt: j.rebuilt, read: &reading{}}
	if !e.IsLoose() {
		return next
	}
	found, isRecent, err := next.openIfRecent(now)
	if err != nil {
		next.errs, next.mustCheck = []error{err}, now.Sub(next.changed) <= inactiveAfter
	}
	if err != nil || !isRecent {
		return next
	}
	p := live.Read(found.FS(), found.Manifest, now)
	for _, n := range p.Nodes {
		if n.Err != nil {
			next.errs = append(next.errs, locate.In(found.Dir, n.Err))
		}
	}
	switch state := p.State(); {
	case state == live.Finished, state == live.Running && next.schedulerSaidOver(p):
	case state == live.Running, e.Merged == "" && (p.LastSeen() == 0 || p.At-p.LastSeen() <= inactiveAfter.Seconds()):
		if next.Live, next.mustCheck = &p, true; j.Live != nil {
			next.read = j.read
		}
	}
	return next
}

// schedulerSaidOver is for the minute in which a killed job's log still looks alive.
func (j *Job) schedulerSaidOver(p live.Job) bool {
	if j.Entry.Merged == "" {
		return false
	}
	m, err := summary.ReadMerged(j.Entry.FS(), j.Entry.Merged)
	return err == nil && m.SchedulerEnd != nil && m.Attempt == p.Manifest.Attempt
}

// openIfRecent opens the job if it wrote in the last hour.
func (j *Job) openIfRecent(now time.Time) (found locate.Job, isRecent bool, err error) {
	isRecentAmong := func(names ...string) bool { return now.Sub(j.LatestOf(names...)) <= inactiveAfter }
	logs := j.Entry.Logs()
	if len(logs) > 0 && now.Sub(j.changed) > inactiveAfter && !isRecentAmong(append(logs[1:], j.Entry.Manifest)...) {
		return found, false, nil
	}
	if j.Entry.Manifest == "" { // rebuilding one reads every log, so it is kept
		if found, err = j.Open(); err == nil {
			j.rebuilt = &found
		}
		return found, true, err
	}
	if found, err = j.Entry.Open(); err != nil || len(logs) > 0 {
		return found, true, err
	}
	for _, file := range found.Manifest.Files { // their names may be unusual
		logs = append(logs, file.Log)
	}
	return found, isRecentAmong(append(logs, j.Entry.Manifest)...), nil
}
