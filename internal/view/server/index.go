package server

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/job/locate"
	"github.com/jobmon/jobmon/manifest"
)

const jobsAtOnce = 8

// index scans the directory for jobs, for one request at a time.
type index struct {
	root  *os.Root
	turn  *semaphore.Weighted
	last  snapshot
	note  func(error)
	noted *lru.Cache[string, bool]
}

// snapshot lists every job under the directory at one moment. It is never changed.
type snapshot struct {
	began      time.Time
	took       time.Duration
	jobs       []*job // the active ones first, and then the latest
	unreadable int
}

// current returns a snapshot that began no earlier than the call.
func (x *index) current(ctx context.Context) (snapshot, error) {
	asked := time.Now()
	return x.snapshotUnless(ctx, func(s snapshot) bool { return s.began.After(asked) })
}

// recent is for pages, which poll often. It reuses a snapshot, so that they keep the file system busy
// for at most a tenth of the time.
func (x *index) recent(ctx context.Context) (snapshot, error) {
	return x.snapshotUnless(ctx, func(s snapshot) bool { return time.Since(s.began) < max(time.Second, 10*s.took) })
}

func (x *index) snapshotUnless(ctx context.Context, isFresh func(snapshot) bool) (snapshot, error) {
	if err := x.turn.Acquire(ctx, 1); err != nil {
		return snapshot{}, err
	}
	defer x.turn.Release(1)
	if !isFresh(x.last) {
		x.last = x.snapshot()
	}
	return x.last, nil
}

func (x *index) snapshot() snapshot {
	s := snapshot{began: time.Now()}
	before := make(map[jobKey]*job, len(x.last.jobs))
	for _, j := range x.last.jobs {
		before[j.jobKey] = j
	}
	var errs []error
	var checks errgroup.Group
	checks.SetLimit(jobsAtOnce)
	for entry, err := range locate.WalkRoot(x.root) {
		if err != nil {
			errs = append(errs, err)
			continue
		}
		j := &job{jobKey: jobKey{x.nameOf(entry.Dir), entry.ID}, entry: entry}
		s.jobs = append(s.jobs, j)
		if earlier := before[j.jobKey]; !j.isStillOver(earlier) {
			checks.Go(func() error { j.check(earlier); return nil })
		}
	}
	_ = checks.Wait() // none fails
	for _, j := range s.jobs {
		errs = append(errs, j.errs...)
	}
	for _, err := range errs {
		if reported, _ := x.noted.ContainsOrAdd(err.Error(), true); !reported && x.noted.Len() < maxNotes {
			x.note(err)
		}
	}
	slices.SortStableFunc(s.jobs, listOrder)
	s.unreadable, s.took = len(errs), time.Since(s.began)
	return s
}

// listOrder sorts active jobs by id, so that they do not move in the list as their files change.
func listOrder(a, b *job) int {
	latestID := cmp.Or(cmp.Compare(len(b.id), len(a.id)), strings.Compare(b.id, a.id))
	switch {
	case a.isActive() && b.isActive():
		return latestID
	case a.isActive():
		return -1
	case b.isActive():
		return 1
	}
	return cmp.Or(b.changed.Compare(a.changed), latestID)
}

// nameOf returns a directory's path from the root, as UTF-8 that no other directory has.
func (x *index) nameOf(dir string) string {
	name, _ := filepath.Rel(x.root.Name(), dir) // it is below the root
	if !utf8.ValidString(name) || strings.HasPrefix(name, `"`) {
		return strconv.Quote(name)
	}
	return name
}

// find returns the job that a request names. A request never gives a path, only the id of a job that a scan has found.
func (x *index) find(r *http.Request) (*job, error) {
	id, dir := r.PathValue("id"), r.URL.Query().Get("dir")
	var found []*job
	for _, check := range []func(context.Context) (snapshot, error){x.recent, x.current} {
		s, err := check(r.Context())
		if err != nil {
			return nil, err
		}
		if found = s.named(manifest.Safe(id), dir); found != nil {
			break
		}
	}
	switch len(found) {
	case 0:
		return nil, requestError{http.StatusNotFound, fmt.Errorf("no job %q; /api/jobs lists them", id)}
	case 1:
		return found[0], nil
	}
	var dirs []string
	for _, j := range found {
		dirs = append(dirs, j.dir)
	}
	slices.Sort(dirs)
	return nil, requestError{http.StatusConflict, fmt.Errorf("there is a job %q in each of %s; choose one with dir=", id, human.List(dirs))}
}

func (s snapshot) named(id, dir string) (jobs []*job) {
	for _, j := range s.jobs {
		if j.id == id && (dir == "" || j.dir == dir) {
			jobs = append(jobs, j)
		}
	}
	return jobs
}
