package server

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/jobmon/jobmon/internal/job/history"
	"github.com/jobmon/jobmon/internal/job/index"
	"github.com/jobmon/jobmon/internal/job/sizing"
	"github.com/jobmon/jobmon/internal/view/portal"
)

const maxCompared = 16

// listing is one page of the list of jobs.
type listing struct {
	Jobs  []row `json:"jobs"`
	Total int   `json:"total"`
}

// selection returns what a request asks for, and all the jobs. A page folds arrays, and may be some seconds old.
func (s *Server) selection(r *http.Request) (portal.Selection, index.List, error) {
	sel, err := portal.Select(r.URL.Query(), !isAPI(r), time.Now())
	if err != nil {
		return sel, index.List{}, requestError{http.StatusBadRequest, err}
	}
	list := s.index.RecentList
	if isAPI(r) {
		list = s.index.List
	}
	all, err := list(r.Context())
	return sel, all, err
}

func (s *Server) listJSON(w http.ResponseWriter, r *http.Request) error {
	sel, all, err := s.selection(r)
	if err != nil {
		return err
	}
	page, total := sel.Page(sel.Rows(all.Rows))
	reply := listing{make([]row, len(page)), total}
	for i, job := range page {
		reply.Jobs[i] = rowOf(job)
	}
	replyJSON(w, http.StatusOK, reply)
	return nil
}

func (s *Server) usageJSON(w http.ResponseWriter, r *http.Request) error {
	sel, all, err := s.selection(r)
	if err != nil {
		return err
	}
	rows := sel.Rows(all.Rows)
	usage, periods := sel.Usage(rows), history.PeriodsOf(rows, time.Local, portal.MostPeriods)
	for _, r := range rows {
		periods.Add(r)
	}
	replyJSON(w, http.StatusOK, struct {
		Total   history.Total    `json:"total"`
		Groups  []*history.Total `json:"groups"`
		Periods []history.Period `json:"periods"`
	}{usage.All, usage.Totals(), append([]history.Period{}, periods.All...)})
	return nil
}

func (s *Server) adviseJSON(w http.ResponseWriter, r *http.Request) error {
	sel, all, err := s.selection(r)
	if err != nil {
		return err
	}
	_, kinds := sel.Runs(all.Rows)
	replyJSON(w, http.StatusOK, struct {
		Requests []*sizing.Kind `json:"requests"`
	}{kinds})
	return nil
}

func (s *Server) listPage(w http.ResponseWriter, r *http.Request) error {
	sel, all, err := s.selection(r)
	if err != nil {
		return err
	}
	return replyHTML(w, http.StatusOK, true, func(page io.Writer) error { return s.site(r).WriteList(page, sel, all) })
}

func (s *Server) runsPage(w http.ResponseWriter, r *http.Request) error {
	sel, all, err := s.selection(r)
	if err != nil {
		return err
	}
	if !sel.Query.Has("name") {
		return s.listPage(w, r)
	}
	directives := func(kind *sizing.Kind, model *history.Source) ([]string, string) {
		job, err := s.find(r, model.ID, model.Dir)
		if err != nil {
			return nil, err.Error()
		}
		read, err := history.Reader{Settings: s.config.Settings, Now: time.Now()}.Read(*job.Entry)
		if err != nil {
			return nil, err.Error()
		}
		return kind.Directives(read.Merged, s.config.Settings.Rates, "")
	}
	return replyHTML(w, http.StatusOK, false, func(page io.Writer) error { return s.site(r).WriteRuns(page, sel, all, directives) })
}

// comparePage takes each job as its directory, a slash and its id, or as only its id.
func (s *Server) comparePage(w http.ResponseWriter, r *http.Request) error {
	picks := r.URL.Query()["job"]
	if len(picks) < 2 {
		return requestError{http.StatusBadRequest, errors.New("pick two or more jobs in the list to compare them")}
	} else if len(picks) > maxCompared {
		return requestError{http.StatusBadRequest, fmt.Errorf("%d jobs are picked; a page compares up to %d, and jobsum compare any number", len(picks), maxCompared)}
	}
	if err := s.readers.Acquire(r.Context(), 1); err != nil {
		return err
	}
	defer s.readers.Release(1)
	var jobs []portal.Picked
	for _, pick := range picks {
		dir, id, hasDir := strings.CutLast(pick, "/")
		if !hasDir {
			dir, id = "", pick
		}
		j, err := s.find(r, id, dir)
		if err != nil {
			return err
		}
		found, err := j.Open()
		if err != nil {
			return err
		}
		loaded, err := s.config.Settings.Load(found)
		if err != nil {
			return fmt.Errorf("job %q: %w", id, err)
		}
		jobs = append(jobs, portal.Picked{Dir: j.Dir, ID: j.ID, Merged: &loaded.Merged})
	}
	return replyHTML(w, http.StatusOK, false, func(page io.Writer) error { return s.site(r).WriteComparison(page, jobs) })
}
