package server

import (
	"bytes"
	_ "embed"
	"fmt"
	"html/template"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/base/version"
	"github.com/jobmon/jobmon/internal/job/history"
	"github.com/jobmon/jobmon/internal/job/index"
	"github.com/jobmon/jobmon/internal/view/report"
)

//go:embed list.html
var listLayout string

const rowsOnAPage = 100

// listing is one page of the list of jobs.
type listing struct {
	Jobs  []row `json:"jobs"`
	Total int   `json:"total"`

	offset, limit, active, unreadable int
}

func (s *Server) list(r *http.Request, of index.List) (l listing, err error) {
	l = listing{Jobs: []row{}, Total: len(of.Rows), active: of.Active, unreadable: of.Unreadable}
	if l.offset, err = number(r, "offset", 0); err != nil {
		return l, err
	}
	if l.limit, err = number(r, "limit", rowsOnAPage); err != nil {
		return l, err
	}
	end := l.Total
	if l.limit > 0 {
		end = min(l.offset+l.limit, end)
	}
	rows := slices.Concat(of.Rows[:l.active], history.Orders()[0].First(of.Rows[l.active:], false, end))
	for _, job := range rows[min(l.offset, end):end] {
		l.Jobs = append(l.Jobs, rowOf(job))
	}
	return l, nil
}

func number(r *http.Request, name string, otherwise int) (int, error) {
	text := r.URL.Query().Get(name)
	if text == "" {
		return otherwise, nil
	}
	n, err := strconv.ParseUint(text, 10, 31)
	if err != nil {
		return 0, requestError{http.StatusBadRequest, fmt.Errorf("%s %q: not a number of jobs", name, text)}
	}
	return int(n), nil
}

func (s *Server) listJSON(w http.ResponseWriter, r *http.Request) error {
	jobs, err := s.index.List(r.Context())
	if err != nil {
		return err
	}
	l, err := s.list(r, jobs)
	if err == nil {
		replyJSON(w, http.StatusOK, l)
	}
	return err
}

// listDocument is what list.html is given.
type listDocument struct {
	Policy, Version, Dir string
	Style                template.CSS
	Script               template.JS
	Counts, Unreadable   string
	Active, Ended        []line
	Priced               bool
	Newer, Older         string
	Metrics, API         string
}

func (s *Server) listPage(w http.ResponseWriter, r *http.Request) error {
	jobs, err := s.index.RecentList(r.Context())
	if err != nil {
		return err
	}
	l, err := s.list(r, jobs)
	if err != nil {
		return err
	}
	layout, err := template.New("list").Parse(listLayout)
	if err != nil {
		return err
	}
	var text bytes.Buffer
	if err = layout.Execute(&text, s.document(l)); err == nil {
		replyHTML(w, text.Bytes(), true)
	}
	return err
}

func (s *Server) document(l listing) listDocument {
	d := listDocument{
		Policy: report.Policy(liveScript), Style: template.CSS(report.Style()), Script: template.JS(liveScript),
		Version: version.Number, Dir: human.Text(s.config.Dir.Path()), Priced: s.config.Settings.Rates != nil,
		Counts:  fmt.Sprintf("%d active, %d ended", l.active, l.Total-l.active),
		Metrics: "metrics" + s.query(url.Values{}), API: "api/jobs" + s.query(url.Values{}),
	}
	if l.unreadable > 0 {
		d.Unreadable = human.Count(l.unreadable, "file") + " could not be read. jobsum serve says why where it was started."
	}
	for i, r := range l.Jobs {
		if l.offset+i < l.active {
			d.Active = append(d.Active, s.lineOf(r))
		} else {
			d.Ended = append(d.Ended, s.lineOf(r))
		}
	}
	from := func(offset int) string {
		return s.query(url.Values{"offset": {strconv.Itoa(max(offset, 0))}, "limit": {strconv.Itoa(l.limit)}})
	}
	if l.offset > 0 {
		d.Newer = from(l.offset - l.limit)
	}
	if next := l.offset + len(l.Jobs); next < l.Total {
		d.Older = from(next)
	}
	return d
}
