// Package dashboard follows a running job for the terminal view. It reads what is new in the logs and
// the manifest, and decides when the job is over.
package dashboard

import (
	"io/fs"
	"slices"
	"time"

	"github.com/jobmon/jobmon/internal/base/dircache"
	"github.com/jobmon/jobmon/internal/job/load"
	"github.com/jobmon/jobmon/internal/job/locate"
	"github.com/jobmon/jobmon/internal/job/timeline"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/internal/view/text"
	"github.com/jobmon/jobmon/manifest"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/summary"
)

// lateNodeTimeout is how long to wait for the missing nodes of a job that has no merged summary.
const lateNodeTimeout = time.Minute

// A Job is a job that is being followed.
type Job struct {
	settings     load.Settings
	found        locate.Job
	reader       *summary.Reader
	view         *text.View
	manifestInfo fs.FileInfo // the manifest's, when it was last read

	last load.Job
	now  time.Time     // by the job's clock
	skew time.Duration // how far the job's clock is ahead of ours
	took time.Duration
	read bool
}

// New returns a job of which nothing has been read. It is drawn whole, or only node if that is not empty.
func New(settings load.Settings, found locate.Job, node string) *Job {
	view := text.NewView(timeline.Dated(found.FS(), found.Manifest), node)
	settings.Reading.Follow, settings.Reading.Observe = true, view.Observe
	return &Job{settings: settings, found: found, view: view, reader: summary.NewReader(found.FS(), settings.Reading)}
}

// Read takes in what the job's files have gained by the time now.
func (j *Job) Read(now time.Time) (err error) {
	began, before := time.Now(), j.view.Newest()
	dircache.RefreshFS(j.found.FS())
	j.readManifest()
	if j.last, err = j.settings.Reload(j.reader, j.found); err != nil {
		return err
	}
	// Silence is timed from when a record was seen to arrive, so the two clocks need not agree.
	newest := j.newest()
	if j.view.Newest() != before && (j.read || newest.After(now)) {
		j.skew = newest.Sub(now)
	}
	if j.now = now.Add(j.skew); j.read {
		j.took = time.Since(began)
	}
	j.read = true
	return j.view.CheckNode(j.last.Merged)
}

func (j *Job) newest() time.Time { return time.UnixMilli(int64(j.view.Newest() * 1000)) }

// readManifest reads the manifest again if it has changed. It keeps the old one if the new one is
// unreadable or lists other logs.
func (j *Job) readManifest() {
	name := manifest.Name(j.found.Manifest.JobID)
	info, err := fs.Stat(j.found.FS(), name)
	if err != nil || j.manifestInfo != nil && info.Size() == j.manifestInfo.Size() && info.ModTime().Equal(j.manifestInfo.ModTime()) {
		return
	}
	m, err := manifest.Read(j.found.FS(), name)
	if err != nil {
		return
	}
	j.manifestInfo = info
	known := map[string]bool{}
	for _, entry := range j.found.Manifest.Files {
		known[entry.Log] = true
	}
	if len(known) == 0 || j.last.Merged.NumNodesReporting == 0 && j.read ||
		slices.ContainsFunc(slices.Concat(m.Files, m.EarlierFiles), func(entry schema.NodeFiles) bool { return known[entry.Log] }) {
		j.found.Manifest = m
		j.view.Expect(timeline.Dated(j.found.FS(), m))
	}
}

// Rest returns how long to wait before reading again: one second, or longer if reading would take over
// a tenth of the time.
func (j *Job) Rest() time.Duration { return min(max(time.Second, 9*j.took), 30*time.Second) }

// State is where the job stood when it was last read.
func (j *Job) State() timeline.State { return j.view.State(j.last.Merged, j.now) }

// Over reports whether there is nothing more to wait for.
func (j *Job) Over() bool {
	silence := j.now.Sub(j.newest())
	switch j.State() {
	case timeline.Starting, timeline.Running:
		return false
	case timeline.Ended:
		if len(j.last.Merged.NodesMissing) > 0 && silence <= lateNodeTimeout {
			if _, unmerged := fs.Stat(j.found.FS(), j.found.Manifest.MergedSummary); unmerged != nil {
				return false
			}
		}
	}
	return silence >= metric.SequelWithin(j.last.Merged.Exit)
}

// Draw returns the job as it was last read.
func (j *Job) Draw(s text.Screen) *text.Page { return j.view.Draw(s, j.last.Merged, j.now) }

// Notes say what could not be read.
func (j *Job) Notes() []error { return j.last.Notes }
