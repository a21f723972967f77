package server

import (
	"encoding/json"
	"io"
	"net/http"
	"time"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/job/index"
	"github.com/jobmon/jobmon/internal/job/query"
	"github.com/jobmon/jobmon/internal/view/prom"
	"github.com/jobmon/jobmon/series"
)

const maxSeriesNotes = 10

func (s *Server) summaryJSON(w http.ResponseWriter, r *http.Request) error {
	var text json.RawMessage // so that a slow client does not hold the view
	err := s.withView(r, func(v *view, _ *index.Job) (err error) { text, err = json.Marshal(v.job.Merged); return err })
	if err == nil {
		replyJSON(w, http.StatusOK, text)
	}
	return err
}

// seriesJSON writes each bucket as it comes, so a long series takes no more memory than a short one.
func (s *Server) seriesJSON(w http.ResponseWriter, r *http.Request) error {
	given := r.URL.Query()
	q, err := query.Text{Bucket: given.Get("bucket"), After: given.Get("after"), Before: given.Get("before"), Limit: given.Get("limit")}.Parse(time.Now())
	if err != nil {
		return requestError{http.StatusBadRequest, err}
	}
	j, err := s.findNamed(r)
	if err != nil {
		return err
	}
	if err := s.readers.Acquire(r.Context(), 1); err != nil {
		return err
	}
	defer s.readers.Release(1)
	found, err := j.Open()
	if err != nil {
		return err
	}
	notes := []string{}
	q.Trouble = func(err error) {
		if len(notes) < maxSeriesNotes {
			notes = append(notes, err.Error())
		}
	}
	w.Header().Set("Content-Type", "application/json")
	send := func(before string, value any, after string) {
		text, err := json.Marshal(value)
		if err == nil {
			_, err = io.WriteString(w, before+human.EscapeControls(string(text))+after)
		}
		if err != nil || r.Context().Err() != nil {
			panic(http.ErrAbortHandler) // a series that is cut short must not look whole
		}
	}
	opening, separator := `{"buckets":[`, "\n"
	for bucket := range q.Limited(series.Read(r.Context(), found.FS(), found.Manifest, q.Options)) {
		send(opening+separator, bucket, "")
		opening, separator = "", ",\n"
	}
	send(opening+"\n],\"notes\":", notes, "}\n")
	return nil
}

func (s *Server) metrics(w http.ResponseWriter, r *http.Request) error {
	active, unreadable, err := s.index.Active(r.Context())
	if err != nil {
		return err
	}
	all := prom.New()
	all.Unreadable(unreadable)
	for _, j := range active {
		all.Add(j.Dir, *j.Live)
	}
	w.Header().Set("Content-Type", prom.ContentType)
	_ = all.Write(w) // a client that has gone cannot be told
	return nil
}
