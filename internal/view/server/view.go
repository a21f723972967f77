package server

import (
	"bytes"
	_ "embed"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/job/index"
	"github.com/jobmon/jobmon/internal/job/load"
	"github.com/jobmon/jobmon/internal/view/report"
	"github.com/jobmon/jobmon/schema"
)

//go:embed live.js
var liveScript string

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

// find returns the job that a request names. A request never gives a path, only the id of a job that a scan has found.
func (s *Server) find(r *http.Request) (*index.Job, error) {
	id := r.PathValue("id")
	found, err := s.index.Find(r.Context(), id, r.URL.Query().Get("dir"))
	switch {
	case err != nil:
		return nil, err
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
	j, err := s.find(r)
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
		settings.Reading.Follow = j.Live != nil
		v.page = report.New(settings, report.Options{ListURL: "../" + s.query(url.Values{}), Script: liveScript})
		v.follows, v.changed = j.Live != nil, changed
	}
	v.job, err = v.page.Update(found)
	return err
}

func (s *Server) jobPage(w http.ResponseWriter, r *http.Request) error {
	var text bytes.Buffer
	var live bool
	err := s.withView(r, func(v *view, j *index.Job) error { live = j.Live != nil; return v.page.Write(&text) })
	if err == nil {
		replyHTML(w, text.Bytes(), live)
	}
	return err
}
