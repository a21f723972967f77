package index

import (
	"context"
	"slices"
	"time"

	"github.com/jobmon/jobmon/internal/base/parallel"
	"github.com/jobmon/jobmon/internal/job/history"
	"github.com/jobmon/jobmon/internal/job/live"
	"github.com/jobmon/jobmon/internal/job/load"
	"github.com/jobmon/jobmon/internal/job/locate"
	"github.com/jobmon/jobmon/internal/job/sizing"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/summary"
)

// A List has the row that "jobsum ls --tasks" gives for each job. It is shared, and must not be changed.
type List struct {
	// Rows has the Active jobs first, the highest id first. The rest are in the order of their paths.
	Rows   []*history.Row
	Active int
	// Unreadable counts the files and directories that could not be read.
	Unreadable int

	began time.Time
	took  time.Duration
	ended []*Job // nil if time alone will change one of their rows
}

// reading is what has been read of a job. Only a list reads it: a scrape needs no row.
type reading struct {
	rows []*history.Row
	// These are of an active job.
	logs *summary.Reader
	of   *live.Job
}

// List returns the jobs as they are now. The first call reads every summary, and the logs of each job that has none.
func (x *Index) List(ctx context.Context) (List, error) {
	asked := time.Now()
	return x.listUnless(ctx, func(l List) bool { return l.began.After(asked) })
}

// RecentList is List for a page that polls. It may be some seconds old.
func (x *Index) RecentList(ctx context.Context) (List, error) {
	return x.listUnless(ctx, func(l List) bool { return isRecent(l.began, l.took) })
}

func (x *Index) listUnless(ctx context.Context, isFresh func(List) bool) (List, error) {
	if err := x.reading.Acquire(ctx, 1); err != nil {
		return List{}, err
	}
	defer x.reading.Release(1)
	if isFresh(x.list) {
		return x.list, nil
	}
	began := time.Now()
	s, err := x.current(ctx)
	if err != nil {
		return List{}, err
	}
	// Most pages find the same ended jobs as the last, and going through them would take a seventh of their time.
	jobs, endedRows := s.active, x.list.Rows[x.list.Active:]
	retries := began.Sub(x.retried) > retryAfter
	if retries || x.list.ended == nil || !slices.Equal(s.ended, x.list.ended) {
		jobs, endedRows = slices.Concat(s.active, s.ended), nil
	}
	unread := slices.DeleteFunc(slices.Clone(jobs), func(j *Job) bool { return j.isRead() && (!retries || j.read.rows[0].Source.Err == nil) })
	reader := history.Reader{Settings: x.settings, Now: s.began}
	for range parallel.MapOn(locate.Readers(x.top.folder.Path()), slices.Values(unread), 64, func(j *Job) bool { j.readRows(reader); return true }) {
		if ctx.Err() != nil { // what has been read is kept for the next request
			return List{}, ctx.Err()
		}
	}
	l := List{Rows: make([]*history.Row, 0, len(jobs)+len(endedRows)), Active: len(s.active), Unreadable: s.unreadable, began: began, ended: s.ended}
	for _, j := range jobs {
		l.Rows = append(l.Rows, j.read.rows...)
	}
	if l.Rows = append(l.Rows, endedRows...); slices.ContainsFunc(unread, func(j *Job) bool { return j.Live == nil && !j.isRead() }) {
		l.ended = nil
	}
	if l.took = time.Since(began); retries {
		x.retried = time.Now()
	}
	x.list = l
	return l, nil
}

// isRead is false of a row that time alone will change, as it does that of a job that seems to run.
func (j *Job) isRead() bool {
	rows := j.read.rows
	return rows != nil && j.Live == nil && rows[len(rows)-1].Outcome != schema.OutcomeRunning
}

func (j *Job) readRows(r history.Reader) {
	if j.Live != nil {
		j.read.rows = []*history.Row{j.follow(r)}
		return
	}
	jobs, err := r.ReadAll(*j.Entry)
	if j.read.rows = nil; err != nil {
		j.read.rows = []*history.Row{j.unreadable(err)}
		return
	}
	for i, job := range jobs {
		row := j.rowOf(job, r.Settings)
		if i < len(jobs)-1 {
			row.Source.ID = partID(j.ID, i+1)
		}
		j.read.rows = append(j.read.rows, row)
	}
}

// follow reads what an active job has logged since the last list.
func (j *Job) follow(r history.Reader) *history.Row {
	before := j.read.of
	if j.read.of = j.Live; before != nil && j.read.rows[0].Source.Err == nil && before.LastSeen() == j.Live.LastSeen() &&
		before.Outcome() == j.Live.Outcome() && before.Reporting() == j.Live.Reporting() {
		row := *j.read.rows[0]
		row.Source = j.source(j.Live.State())
		row.Source.Run = j.read.rows[0].Source.Run
		return &row
	}
	found, err := j.Open()
	if err != nil {
		return j.unreadable(err)
	}
	if r.Settings.Reading.Follow = true; j.read.logs == nil {
		j.read.logs = summary.NewReader(found.FS(), r.Settings.Reading)
	}
	job, err := r.Follow(found, j.read.logs)
	if err != nil {
		return j.unreadable(err)
	}
	return j.rowOf(job, r.Settings)
}

func (j *Job) rowOf(job history.Job, settings load.Settings) *history.Row {
	state := live.Finished
	switch {
	case j.Live != nil:
		state = j.Live.State()
	case job.NumNodesReporting == 0 && j.Entry.Merged == "":
		state = schema.Unknown
	case len(job.NodesPartial) > 0 && (job.ExitStatus == nil || j.Entry.Merged == ""):
		state = live.Silent
	}
	row := history.RowOf(job)
	row.Advice, row.Source, row.Path = history.HintOf(job, settings.Rates), j.source(state), ""
	row.Source.Run = sizing.RunOf(job.Merged, settings.Rates)
	return row
}

func (j *Job) unreadable(err error) *history.Row {
	row := &history.Row{JobID: j.ID, Outcome: schema.OutcomeUnknown, State: load.Unmeasured, Source: j.source(schema.Unknown)}
	if row.Source.Err = err; j.Live != nil {
		row.Identity, row.Outcome, row.Source.State = j.Live.Manifest.Identity, j.Live.Outcome(), j.Live.State()
	}
	return row
}

func (j *Job) source(state live.State) *history.Source {
	return &history.Source{Dir: j.Dir, ID: j.ID, State: state, Live: j.Live}
}
