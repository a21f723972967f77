package server

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jobmon/jobmon/internal/job/locate"
	"github.com/jobmon/jobmon/tests/rig"
	"github.com/jobmon/jobmon/tests/synth"
)

const token = "s3cret+/="

// site is a Server on a directory of its own. Its tests run by synctest's
// clock, so that no value grows stale on a slow machine.
type site struct {
	*testing.T
	dir     string
	server  *Server
	handler http.Handler
	notes   []string
}

func newSite(t *testing.T) *site {
	t.Helper()
	s := &site{T: t, dir: filepath.Join(t.TempDir(), "jobs")}
	rig.Must(t, os.Mkdir(s.dir, 0o755))
	root, err := os.OpenRoot(s.dir)
	rig.Must(t, err)
	t.Cleanup(func() { _ = root.Close() })
	s.server = New(Config{Dir: locate.Confined(root), Token: token, Note: func(err error) { s.notes = append(s.notes, err.Error()) }})
	s.handler = s.server.Handler()
	return s
}

// running returns a job that has run for five minutes up to now.
func running(id string) synth.Job {
	return synth.Job{
		JobID: id, Running: true, Start: time.Now().Add(-5 * time.Minute),
		Duration: 5 * time.Minute, Interval: 5 * time.Second, Walltime: time.Hour,
	}
}

func (s *site) add(dir string, job synth.Job) { job.Make(s.T, filepath.Join(s.dir, dir)) }

func (s *site) do(r *http.Request) *httptest.ResponseRecorder {
	time.Sleep(time.Millisecond) // requests of one instant share a survey
	w := httptest.NewRecorder()
	s.handler.ServeHTTP(w, r)
	return w
}

func (s *site) get(path string, status int) string {
	s.Helper()
	r := httptest.NewRequest(http.MethodGet, "http://127.0.0.1:9477"+path, nil)
	r.Header.Set("Authorization", "Bearer "+token)
	w := s.do(r)
	if w.Code != status {
		s.Fatalf("%s: status %d, want %d: %s", path, w.Code, status, w.Body)
	}
	return w.Body.String()
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%.3000s", part, text)
		}
	}
}
