package server

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/jobmon/jobmon/internal/base/human"
)

// route is a handler that returns an error only if it has written nothing.
type route func(http.ResponseWriter, *http.Request) error

// requestError is an error that the request caused.
type requestError struct {
	status int
	error
}

func isAPI(r *http.Request) bool { return strings.HasPrefix(r.URL.Path, "/api/") }

// withErrors answers a route's error as JSON, as text, or as a page with a way back.
func (s *Server) withErrors(handle route) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		err := handle(w, r)
		if err == nil {
			return
		}
		status := http.StatusInternalServerError
		if refused, ok := errors.AsType[requestError](err); ok {
			status = refused.status
		}
		page := func(w io.Writer) error {
			return s.site(r).WriteError(w, http.StatusText(status), err, r.PathValue("id"))
		}
		if isAPI(r) {
			replyJSON(w, status, struct {
				Error string `json:"error"`
			}{err.Error()})
		} else if r.URL.Path == "/metrics" || replyHTML(w, status, false, page) != nil {
			http.Error(w, human.Text(err.Error()), status)
		}
	}
}

func replyJSON(w http.ResponseWriter, status int, value any) {
	text, err := json.Marshal(value)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = human.JSONWriter(w).Write(append(text, '\n')) // a client that has gone cannot be told
}

// replyHTML sends nothing if write fails. It also tells the page's script whether to look again soon.
func replyHTML(w http.ResponseWriter, status int, live bool, write func(io.Writer) error) error {
	var page bytes.Buffer
	if err := write(&page); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	if live {
		w.Header().Set("Jobsum-Live", "true")
	}
	w.WriteHeader(status)
	_, _ = page.WriteTo(w) // as above
	return nil
}

// withWriteDeadlines gives each write its own deadline, so that a slow read of the logs does not use
// up the client's time to receive the answer.
func withWriteDeadlines(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		writer := deadlineWriter{w}
		next.ServeHTTP(writer, r)
		writer.renew() // for what is still in the server's buffer
	})
}

type deadlineWriter struct{ http.ResponseWriter }

func (w deadlineWriter) Write(text []byte) (int, error) {
	w.renew()
	return w.ResponseWriter.Write(text)
}

func (w deadlineWriter) renew() {
	_ = http.NewResponseController(w.ResponseWriter).SetWriteDeadline(time.Now().Add(clientTimeout)) // a recorder has none
}
