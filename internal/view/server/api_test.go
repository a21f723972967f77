package server

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/jobmon/jobmon/internal/job/load"
	"github.com/jobmon/jobmon/internal/job/locate"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/series"
	"github.com/jobmon/jobmon/tests/rig"
	"github.com/jobmon/jobmon/tests/synth"
)

func TestTheListOfJobs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t)
		wantIn(t, s.get("/", 200), "No jobs here")
		live, failed, killed := running("12[3].pbs"), running("8"), running("9")
		live.Nodes, live.Missing, live.JobName = 2, []int{1}, "<i>\u202e"
		failed.Running, failed.Summaries, failed.ExitStatus = false, true, 3
		killed.Start = killed.Start.Add(-2 * time.Hour)
		s.add("a/b", live)
		s.add(".", failed)
		s.add(".", killed)
		type released struct {
			schema.Identity
			Dir            string  `json:"dir"`
			Outcome        string  `json:"outcome"`
			State          string  `json:"state"`
			ExitStatus     *int    `json:"exit_status,omitempty"`
			NodesExpected  int     `json:"nodes_expected"`
			NodesReporting int     `json:"nodes_reporting"`
			LastSeen       float64 `json:"last_seen"`
		}
		const identity = `{"user_id":"user1","job_id":"%s","queue":"normal","job_name":"%s","project":"ab12",`
		want := `{"jobs":[` +
			fmt.Sprintf(identity, "12[3].pbs", `\u003ci\u003e\u202e`) + `"dir":"a/b","outcome":"running","state":"running","nodes_expected":2,"nodes_reporting":1,"last_seen":946684800},` +
			fmt.Sprintf(identity, "8", "train") + `"dir":".","outcome":"failed","state":"finished","exit_status":3,"nodes_expected":1,"nodes_reporting":1,"last_seen":946684800},` +
			fmt.Sprintf(identity, "9", "train") + `"dir":".","outcome":"unknown","state":"silent","nodes_expected":1,"nodes_reporting":1,"last_seen":946677600}],"total":3}`
		type answer struct {
			Jobs  []released `json:"jobs"`
			Total int        `json:"total"`
		}
		if diff := cmp.Diff(rig.Decode[answer](t, want), rig.Decode[answer](t, s.get("/api/jobs", 200))); diff != "" {
			t.Error(diff)
		}
		wantIn(t, s.get("/api/jobs", 200), `"job_name":"\u003ci\u003e\u202e"`)
		wantIn(t, s.get("/", 200), "1 active, 1 ended badly", `&lt;i&gt;\u202e`, "1 of 2", ">failed<", ">unknown<", "5m00s", `href="./jobs/12_3_.pbs?dir=a%2Fb&amp;token=`)
		wantIn(t, s.get("/?offset=1&limit=1", 200), "limit=1&amp;offset=0", "limit=1&amp;offset=2")
		if page := rig.Decode[listing](t, s.get("/api/jobs?offset=1&limit=1", 200)); len(page.Jobs) != 1 || page.Jobs[0].State == "running" {
			t.Errorf("the second page is %+v", page)
		}
		wantIn(t, s.get("/api/jobs?offset=99", 200), `{"jobs":[],"total":3}`)
		wantIn(t, s.get("/api/jobs?limit=-1", 400), `{"error":"limit \"-1\"`)
		wantIn(t, s.get("/jobs/"+url.PathEscape("12[3].pbs"), 200), "Job 12[3].pbs")
	})
}

func TestTheSummaryFollowsAJobAndIsWhatShowGives(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t)
		same := func(id string, seconds float64) {
			t.Helper()
			found, err := locate.Find(id, s.dir, "")
			rig.Must(t, err)
			shown, err := load.Settings{}.Load(found)
			rig.Must(t, err)
			text := s.get("/api/jobs/"+id+"/summary", 200)
			rig.Validator(t, "merged")("the summary", text)
			if diff := cmp.Diff(shown.Merged, rig.Decode[schema.Merged](t, text)); diff != "" || shown.Merged.DurationSec != seconds {
				t.Errorf("job %s after %v s (-shown +served):\n%s", id, shown.Merged.DurationSec, diff)
			}
		}
		job, done := running("7"), running("8")
		job.Nodes, done.Running = 2, false
		s.add(".", job)
		s.add(".", done)
		same("7", 300)
		same("8", 300)

		time.Sleep(time.Minute)
		job.Duration, done.Duration = 6*time.Minute, 6*time.Minute
		s.add(".", job)
		s.add(".", done)
		rig.Must(t, os.Chtimes(filepath.Join(s.dir, "psutil_8_n001.log"), time.Time{}, time.Unix(4e9, 0))) // whatever the kernel's tick
		same("7", 360)
		same("8", 360)
	})
}

func TestTheSeries(t *testing.T) {
	s := newSite(t)
	s.add("a", synth.Job{})
	times := func(query string) (seconds []float64) {
		reply := rig.Decode[struct{ Buckets []series.Bucket }](t, s.get("/api/jobs/1001/series?"+query, 200))
		for _, bucket := range reply.Buckets {
			seconds = append(seconds, bucket.T-1772442000)
		}
		return seconds
	}
	for query, want := range map[string][]float64{
		"bucket=20s": {20, 40, 60}, "after=1772442010&limit=2": {15, 20}, "after=1772442045&before=2026-03-02T09:00:55Z": {50, 55}, "after=-1": nil,
	} {
		if got := times(query); !slices.Equal(got, want) {
			t.Errorf("%s: %v, want %v", query, got, want)
		}
	}
	wantIn(t, s.get("/api/jobs/1001/series?after=soon", 400), `{"error":"after \"soon\": not a time`)
	wantIn(t, s.get("/api/jobs/5/series", 404), `no job \"5\"`)

	s.add("b", synth.Job{Duration: 5 * time.Second})
	s.get("/api/jobs", 200)
	wantIn(t, s.get("/api/jobs/1001/series", 409), "a, b; choose one with dir=")
	if got := times("dir=b"); !slices.Equal(got, []float64{5}) {
		t.Errorf("the job in b has %v", got)
	}
}

func TestAJobWithNoManifest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t)
		rig.WriteFiles(t, s.dir, map[string]string{"psutil_5_a.log": `{"event":"job_start","job_id":"5","user_id":"u","hostname":"a","t":946684790}
{"event":"job_log","job_id":"5","t":946684795,"dt_sec":5,"cpu_pct_sum":250,"rss_bytes_sum":7,"gpu_utilization":[40],"gpu_indices":[2],"gpu_is_node_scoped":true}
`})
		const labels = `{job_id="5",dir=".",user="u"`
		wantIn(t, s.get("/metrics", 200), "jobmon_job_cpus_busy"+labels+"} 2.5\n", "jobmon_job_memory_bytes"+labels+"} 7\n",
			"jobmon_gpu_busy_ratio"+labels+`,hostname="a",index="2"} 0.4`, `index="2",scope="node"} 1`)
		wantIn(t, s.get("/api/jobs/5/summary", 200), `"cpu_core_seconds":12.5`)
	})
}

func TestManyRequestsAtOnceKeepFewJobs(t *testing.T) {
	s := newSite(t)
	for i := range maxViews + 3 {
		job := running(strconv.Itoa(i))
		job.Interval = time.Minute
		s.add(".", job)
	}
	var clients sync.WaitGroup
	for i := range 2 * (maxViews + 3) {
		clients.Go(func() {
			id := strconv.Itoa(i / 2)
			if text := s.get("/jobs/"+id, 200) + s.get("/", 200) + s.get("/metrics", 200); !strings.Contains(text, "<title>Job "+id+" ") {
				t.Errorf("the page of job %s is another's", id)
			}
		})
	}
	clients.Wait()
	rig.Between(t, "jobs kept", s.server.views.Len(), maxViews, maxViews)
}
