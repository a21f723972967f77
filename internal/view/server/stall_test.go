package server

import (
	"net/http"
	"strings"
	"testing"

	"github.com/jobmon/jobmon/tests/synth"
)

func TestAStalledJobShowsInTheListsAndTheMetrics(t *testing.T) {
	s, stuck := newSite(t), running("2")
	stuck.Load = &synth.Load{}
	s.add("a", running("1"))
	s.add("b", stuck)
	wantIn(t, s.get("/metrics", http.StatusOK), `jobmon_job_stalled{job_id="1",dir="a",user="user1"} 0`, `jobmon_job_stalled{job_id="2",dir="b",user="user1"} 1`)
	for path, word := range map[string]string{"/": ">stalled<", "/api/jobs": `"stalled":true`, "/jobs/2": "running, but stalled for"} {
		if text := s.get(path, http.StatusOK); strings.Count(text, word) != 1 {
			t.Errorf("%s does not have %s once:\n%s", path, word, text)
		}
	}
}
