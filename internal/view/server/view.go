package server

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/job/index"
	"github.com/jobmon/jobmon/internal/job/load"
	"github.com/jobmon/jobmon/internal/job/sizing"
	"github.com/jobmon/jobmon/internal/view/report"
	"github.com/jobmon/jobmon/schema"
)

// maxOpenNodes is the most that one request may have drawn in full.
const maxOpenNodes = 16

// viewKey changes when a job is packed, which moves its logs.
type viewKey struct {
	dir, id, archive string
}

// view is a job as far as it has been read. Its page and its summary come from one reading.
type view struct {
	turn *semaphore.Weighted
	page *report.Page
	job  load.Job
	// A view that began on an active job follows its logs. Any other is read again
	// whole if they change, so that it is exactly what "jobsum show" would give.
	follows bool
	changed time.Time
}

// findNamed returns the job in a request's path.
func (s *Server) findNamed(r *http.Request) (*index.Job, error) {
	return s.find(r, r.PathValue("id"), r.URL.Query().Get("dir"))
}

// find returns the one job with an id. A request never gives a path, only the id of a job that a scan has found.
func (s *Server) find(r *http.Request, id, dir string) (*index.Job, error) {
	found, err := s.index.Find(r.Context(), id, dir)
	switch {
	case err != nil:
		return nil, err
	case len(found) == 0 && !isAPI(r):
		return nil, requestError{http.StatusNotFound, fmt.Errorf("there is no job %q in %s", id, s.config.Dir.Path())}
	case len(found) == 0:
		return nil, requestError{http.StatusNotFound, fmt.Errorf("no job %q; /api/jobs lists them", id)}
	case len(found) == 1:
		return found[0], nil
	}
	var dirs []string
	for _, j := range found {
		dirs = append(dirs, j.Dir)
	}
	slices.Sort(dirs)
	return nil, requestError{http.StatusConflict, fmt.Errorf("there is a job %q in each of %s; choose one with dir=", id, human.List(dirs))}
}

// withView brings the view of the job that a request names up to date, and calls use.
func (s *Server) withView(r *http.Request, use func(*view, *index.Job) error) error {
	j, err := s.findNamed(r)
	if err != nil {
		return err
	}
	key := viewKey{j.Dir, j.ID, j.Entry.Archive}
	v, kept := s.views.Get(key)
	if !kept {
		v = &view{turn: semaphore.NewWeighted(1)}
		if other, raced, _ := s.views.PeekOrAdd(key, v); raced {
			v = other
		}
	}
	for _, turn := range []*semaphore.Weighted{v.turn, s.readers} {
		if err := turn.Acquire(r.Context(), 1); err != nil {
			return err
		}
		defer turn.Release(1)
	}
	if err := s.update(v, j); err != nil {
		v.page, v.follows = nil, false
		return err
	}
	return use(v, j)
}

func (s *Server) update(v *view, j *index.Job) error {
	found, err := j.Open()
	if err != nil {
		return err
	}
	if !v.follows {
		names := []string{j.Entry.Manifest, j.Entry.Archive, found.Manifest.MergedSummary}
		for _, file := range found.Manifest.Files {
			names = append(names, file.Log)
		}
		changed := j.LatestOf(names...)
		if v.page != nil && j.Live == nil && changed.Equal(v.changed) && v.job.Merged.Outcome != schema.OutcomeRunning {
			return nil
		}
		settings := s.config.Settings
		settings.Reading.Follow, settings.Advise = j.Live != nil, sizing.AdviseAmongOthers
		v.page = report.New(settings, report.Options{Site: s.siteAt("/jobs/").ForJob(j.Dir)})
		v.follows, v.changed = j.Live != nil, changed
	}
	v.job, err = v.page.Update(found)
	return err
}

func (s *Server) jobPage(w http.ResponseWriter, r *http.Request) error {
	part, err := parseView(r.URL.Query())
	if err != nil {
		return requestError{http.StatusBadRequest, err}
	}
	var text bytes.Buffer // so that a slow client does not hold the view
	var live bool
	if err := s.withView(r, func(v *view, j *index.Job) error { live = j.Live != nil; return v.page.Write(&text, part) }); err != nil {
		return err
	}
	return replyHTML(w, http.StatusOK, live, func(page io.Writer) error { _, err := text.WriteTo(page); return err })
}

// parseView takes only Unix seconds, since the page's script reads the same parameters.
func parseView(given url.Values) (view report.View, err error) {
	for name, into := range map[string]*float64{"from": &view.From, "to": &view.To} {
		text := cmp.Or(given.Get(name), "0")
		if *into, err = strconv.ParseFloat(text, 64); err != nil || !(*into >= 0 && *into < 1e11) {
			return view, fmt.Errorf("%s %q: not a time in Unix seconds", name, text)
		}
	}
	if view.Nodes = given["node"]; len(view.Nodes) > maxOpenNodes {
		return view, fmt.Errorf("a page opens up to %d nodes; jobsum report --node takes more", maxOpenNodes)
	}
	return view, nil
}
