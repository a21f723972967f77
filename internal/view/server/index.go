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

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/job/locate"
	"github.com/jobmon/jobmon/manifest"
)

const jobsAtOnce = 8

// index looks over the directory for one request at a time.
type index struct {
	root  *os.Root
	turn  turns
	last  survey
	note  func(error)
	noted *lru.Cache[string, bool]
}

// survey is every job under the directory at one moment. It is never changed.
type survey struct {
	began      time.Time
	took       time.Duration
	jobs       []*job // the active ones first, and then the latest
	unreadable int
}

// current returns a survey that began no earlier than the call.
func (x *index) current(ctx context.Context) (survey, error) {
	asked := time.Now()
	return x.surveyUnless(ctx, func(s survey) bool { return s.began.After(asked) })
}

// recent is for pages, which ask often: they keep the file system busy for a tenth of the time at most.
func (x *index) recent(ctx context.Context) (survey, error) {
	return x.surveyUnless(ctx, func(s survey) bool { return time.Since(s.began) < max(time.Second, 10*s.took) })
}

func (x *index) surveyUnless(ctx context.Context, willDo func(survey) bool) (survey, error) {
	if err := x.turn.take(ctx); err != nil {
		return survey{}, err
	}
	defer x.turn.give()
	if !willDo(x.last) {
		x.last = x.survey()
	}
	return x.last, nil
}

func (x *index) survey() survey {
	s := survey{began: time.Now()}
	before := make(map[jobKey]*job, len(x.last.jobs))
	for _, j := range x.last.jobs {
		before[j.jobKey] = j
	}
	var trouble []error
	var lookers errgroup.Group
	lookers.SetLimit(jobsAtOnce)
	for entry, err := range locate.WalkRoot(x.root) {
		if err != nil {
			trouble = append(trouble, err)
			continue
		}
		j := &job{jobKey: jobKey{x.nameOf(entry.Dir), entry.ID}, entry: entry}
		s.jobs = append(s.jobs, j)
		if earlier := before[j.jobKey]; !j.isStillOver(earlier) {
			lookers.Go(func() error { j.look(earlier); return nil })
		}
	}
	_ = lookers.Wait() // none fails
	for _, j := range s.jobs {
		trouble = append(trouble, j.trouble...)
	}
	for _, err := range trouble {
		if told, _ := x.noted.ContainsOrAdd(err.Error(), true); !told && x.noted.Len() < mostNotes {
			x.note(err)
		}
	}
	slices.SortStableFunc(s.jobs, listOrder)
	s.unreadable, s.took = len(trouble), time.Since(s.began)
	return s
}

// listOrder keeps the active jobs still, though their files change all the time.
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

// find returns the job that a request names. Requests name no path, only a job that a survey has found.
func (x *index) find(r *http.Request) (*job, error) {
	id, dir := r.PathValue("id"), r.URL.Query().Get("dir")
	var found []*job
	for _, look := range []func(context.Context) (survey, error){x.recent, x.current} {
		s, err := look(r.Context())
		if err != nil {
			return nil, err
		}
		if found = s.named(manifest.Safe(id), dir); found != nil {
			break
		}
	}
	switch len(found) {
	case 0:
		return nil, refusal{http.StatusNotFound, fmt.Errorf("no job %q; /api/jobs lists them", id)}
	case 1:
		return found[0], nil
	}
	var dirs []string
	for _, j := range found {
		dirs = append(dirs, j.dir)
	}
	slices.Sort(dirs)
	return nil, refusal{http.StatusConflict, fmt.Errorf("there is a job %q in each of %s; choose one with dir=", id, human.List(dirs))}
}

func (s survey) named(id, dir string) (jobs []*job) {
	for _, j := range s.jobs {
		if j.id == id && (dir == "" || j.dir == dir) {
			jobs = append(jobs, j)
		}
	}
	return jobs
}
