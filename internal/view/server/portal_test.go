package server

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jobmon/jobmon/tests/rig"
	"github.com/jobmon/jobmon/tests/synth"
)

func TestJobsThatNeedSomeoneStandOutOnEveryPage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t)
		for id, late := range map[string]synth.Load{"1": *synth.Busy(), "2": {Memory: 0.5}, "3": {CPU: 0.9, Memory: 0.97}} {
			job := running(id)
			job.Start, job.Duration, job.Interval = time.Now().Add(-30*time.Minute), 30*time.Minute, 20*time.Second
			job.Shape = func(_ int, at time.Duration, l *synth.Load) {
				if at > 10*time.Minute {
					*l = late
				}
			}
			s.add(".", job)
		}
		page := s.get("/?sort=id&limit=1", 200)
		wantIn(t, page, "Job 2 has stalled", "Job 3 is about to run out of memory")
		if strings.Contains(page, "⚠ Job 1") || strings.Count(s.get("/", 200), `class="urgent"`) != 2 {
			t.Error("the healthy job stands out, or the others' rows do not")
		}
	})
}

func TestBadParametersAreNamed(t *testing.T) {
	s := newSite(t)
	s.add(".", synth.Job{})
	for path, says := range map[string]string{
		"/api/jobs?sort=size": `sort \"size\": write one of end, start`, "/api/usage?by=colour": "write one of user, project",
		"/api/advise?outcome=fine": "the outcomes are", "/api/jobs?reverse=maybe": "true or false", "/?since=yesterday": "not a time",
		"/jobs/1001?from=NaN": "not a time in Unix seconds", "/jobs/1001?" + strings.Repeat("node=a&", 17): "up to 16 nodes",
		"/compare?job=1001": "pick two or more", "/compare?" + strings.Repeat("job=1001&", 17): "up to 16",
	} {
		wantIn(t, s.get(path, 400), says)
	}
	wantIn(t, s.get("/a/b/c", 404), `href="../../?token=`)
	wantIn(t, s.get("/compare?job=1001&job=5", 404), "there is no job")
	wantIn(t, s.get("/runs?name=other", 200), "No job passes")
	wantIn(t, s.get("/?offset=7&user=&outcome=", 200), `rel="prev"`)
	wantIn(t, s.get("/jobs/1001?from=9e9&node=other", 200), "n001, CPU")
}

func TestOtherAddressesNeedTLSAndOtherHostsABaseURL(t *testing.T) {
	for text, want := range map[string]string{"0.0.0.0:1": "0.0.0.0:1", "[::]:1": "[::]:1", "login.example:1": "login.example:1", "9477": "127.0.0.1:9477"} {
		if got, err := ParseAddress(text, true); got != want {
			t.Errorf("%s with TLS: %s, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "jobmon", "//host/a", "ftp://host/a", "https:///a", "/a?b", "https://me@host/"} {
		if base, err := ParseBaseURL(text); err == nil {
			t.Errorf("%q is taken as %v", text, base)
		}
	}
	s := newSite(t)
	base, err := ParseBaseURL("https://Portal.example:8443/a b//c/")
	rig.Must(t, err)
	s.server.config.BaseURL = base
	s.handler = s.server.Handler()
	wantIn(t, s.server.URL(nil), "https://Portal.example:8443/a%20b/c/?token=")
	for address, status := range map[string]int{"portal.example/a%20b/c": 200, "localhost/a%20b/c/metrics": 200, "localhost/a%20b/cd": 404, "other.example/a%20b/c/": 403} {
		r := httptest.NewRequest(http.MethodGet, "http://"+address, nil) // it goes to the handler, and to no socket
		r.Header.Set("Authorization", "Bearer "+token)
		if got := s.do(r).Code; got != status {
			t.Errorf("%s: status %d, want %d", address, got, status)
		}
	}
}

func TestAJobsPageAdvisesNoLessThanItsOtherRunsNeeded(t *testing.T) {
	s := newSite(t)
	for id, share := range map[string]float64{"1": 0.01, "2": 0.125} {
		s.add("", synth.Job{JobID: id, JobName: "sim", MemBytes: 64 << 30, Duration: 10 * time.Minute, Load: &synth.Load{CPU: 0.9, Memory: share}})
	}
	wantIn(t, s.get("/jobs/1", http.StatusOK), "--mem=11G", "jobsum advise")
}
