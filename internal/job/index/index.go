// Package index keeps up with the jobs below a directory, for a server that is asked about them
// again and again. Once it has seen them, a scan costs file-system calls in proportion to the
// directories and the active jobs.
package index

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/jobmon/jobmon/internal/job/load"
	"github.com/jobmon/jobmon/internal/job/locate"
	"github.com/jobmon/jobmon/manifest"
)

const (
	jobsAtOnce = 8
	maxNotes   = 1000 // errors remembered, so that each is reported once
	// retryAfter is for a job that could not be read. Neither a chmod nor a server that is back changes a file's time.
	retryAfter = time.Minute
)

// An Index is safe for concurrent use.
type Index struct {
	settings load.Settings
	note     func(error)

	scanning     *semaphore.Weighted // guards what follows
	top          *directory
	last         snapshot
	scans        int
	recent, rest rota
	noted        map[string]bool

	reading *semaphore.Weighted // guards what follows, and the jobs' rows
	list    List
	retried time.Time
}

// snapshot lists every job at one moment. It is never changed.
type snapshot struct {
	began         time.Time
	took          time.Duration
	active, ended []*Job
	unreadable    int
}

// New returns an index of top. It calls note once for each file that cannot be read, and those calls do not overlap.
func New(top locate.Folder, settings load.Settings, note func(error)) *Index {
	return &Index{
		settings: settings, note: note, noted: map[string]bool{}, top: &directory{folder: top, path: "."},
		scanning: semaphore.NewWeighted(1), reading: semaphore.NewWeighted(1),
	}
}

// Active returns the jobs that are active now, and how many files could not be read. It reads only the ends of logs.
func (x *Index) Active(ctx context.Context) (jobs []*Job, unreadable int, err error) {
	s, err := x.current(ctx)
	return s.active, s.unreadable, err
}

// Find returns the jobs with an id: all of them, or the one in dir unless that is empty. ID@N is
// the Nth of the jobs that one set of files holds.
func (x *Index) Find(ctx context.Context, id, dir string) ([]*Job, error) {
	id, part, _ := strings.Cut(id, "@")
	number, err := strconv.Atoi(part)
	if err != nil && part != "" { // as in a PBS id with its server
		id += "@" + part
	}
	id = manifest.Safe(id)
	for _, scan := range []func(context.Context) (snapshot, error){x.recentScan, x.current} {
		s, err := scan(ctx)
		if err != nil {
			return nil, err
		}
		var found []*Job
		for _, j := range slices.Concat(s.active, s.ended) {
			if j.ID == id && (dir == "" || j.Dir == dir) {
				found = append(found, j.part(number)...)
			}
		}
		if found != nil {
			return found, nil
		}
	}
	return nil, nil
}

// current returns a snapshot that began no earlier than the call.
func (x *Index) current(ctx context.Context) (snapshot, error) {
	asked := time.Now()
	return x.scanUnless(ctx, func(s snapshot) bool { return s.began.After(asked) })
}

func (x *Index) recentScan(ctx context.Context) (snapshot, error) {
	return x.scanUnless(ctx, func(s snapshot) bool { return isRecent(s.began, s.took) })
}

// isRecent is for pages, which poll often. It lets them keep the file system busy for at most a
// tenth of the time. The first scan takes far longer than the rest, so there is a limit.
func isRecent(began time.Time, took time.Duration) bool {
	return time.Since(began) < took+min(max(time.Second, 9*took), 15*time.Second)
}

func (x *Index) scanUnless(ctx context.Context, isFresh func(snapshot) bool) (snapshot, error) {
	if err := x.scanning.Acquire(ctx, 1); err != nil {
		return snapshot{}, err
	}
	defer x.scanning.Release(1)
	if !isFresh(x.last) {
		x.last = x.scan()
	}
	return x.last, nil
}

func (x *Index) scan() snapshot {
	s := snapshot{began: time.Now(), ended: make([]*Job, 0, len(x.last.ended))}
	x.scans++
	dirs := x.top.refresh(x.scans, nil)

	var checks errgroup.Group
	checks.SetLimit(jobsAtOnce)
	var recent, rest []**Job
	for _, d := range dirs {
		for i, j := range d.jobs {
			switch place := &d.jobs[i]; {
			case j.mustCheck:
				checks.Go(func() error { *place = j.check(); return nil })
			case s.began.Sub(j.changed) < inactiveAfter:
				recent = append(recent, place)
			default:
				rest = append(rest, place)
			}
		}
	}
	for _, place := range append(x.recent.next(recent), x.rest.next(rest)...) {
		checks.Go(func() error { *place = (*place).checkIfChanged(); return nil })
	}
	_ = checks.Wait() // none fails

	for _, d := range dirs {
		s.unreadable += x.report(d.found.Problems)
		for _, j := range d.jobs {
			if s.unreadable += x.report(j.errs); j.Live != nil {
				s.active = append(s.active, j)
			} else {
				s.ended = append(s.ended, j)
			}
		}
	}
	// By id, so that they do not move in a list as their files change.
	slices.SortStableFunc(s.active, func(a, b *Job) int {
		if len(a.ID) != len(b.ID) {
			return len(b.ID) - len(a.ID)
		}
		return strings.Compare(b.ID, a.ID)
	})
	s.took = time.Since(s.began)
	return s
}

// report tells the errors that are new, and counts them all.
func (x *Index) report(errs []error) int {
	for _, err := range errs {
		if text := err.Error(); !x.noted[text] && len(x.noted) < maxNotes {
			x.noted[text] = true
			x.note(err)
		}
	}
	return len(errs)
}

// A rota picks a few ended jobs for each scan, in turn. That finds the rare changes which leave a
// directory as it was: a summary that is edited in place, or the log of a job that was suspended.
type rota struct{ at int }

func (r *rota) next(jobs []**Job) (picked []**Job) {
	const most = 25
	for range min(2+len(jobs)/100, most, len(jobs)) {
		r.at = (r.at + 1) % len(jobs)
		picked = append(picked, jobs[r.at])
	}
	return picked
}
