package commands

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/jobmon/jobmon/tests/nvml"
	"github.com/jobmon/jobmon/tests/rig"
)

func serve(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

func serveMetrics(t *testing.T, text string) *httptest.Server {
	return serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, text) })
}

// servePrivately answers only a request that has both the password and the token.
func servePrivately(t *testing.T) (url, public string) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "hunter2" || r.URL.RawQuery != "token=hunter3" {
			http.Error(w, "", http.StatusForbidden)
			return
		}
		_, _ = io.WriteString(w, "up 1\n")
	})
	return strings.Replace(server.URL, "//", "//ada:hunter2@", 1) + "/m?token=hunter3", server.URL + "/m"
}

// wantNoSecretInPS looks at the arguments of the bench's jobmon processes and their probes.
func (b *bench) wantNoSecretInPS(least int) {
	b.Helper()
	pids := b.ours()
	pids = append(pids, probesOf(pids)...)
	rig.Between(b.T, "processes", len(pids), least, 99)
	for _, pid := range pids {
		if arguments := rig.Text("/proc", strconv.Itoa(pid), "cmdline"); strings.Contains(arguments, "hunter") {
			b.Errorf("ps shows %q", arguments)
		}
	}
}

func TestScrapingAnApplication(t *testing.T) {
	b := newBench(t)
	var tokens atomic.Int64
	server := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		if tokens.Load() == 0 {
			http.Error(w, "loading", http.StatusServiceUnavailable)
			return
		}
		_, _ = fmt.Fprintf(w, "# TYPE engine:tokens_total counter\nengine:tokens_total %d\nother 1\n", tokens.Load())
	})
	s := b.start(`jobmon run --quiet --scrape ` + strings.TrimPrefix(server.URL, "http://") + ` --scrape-match 'engine:*' -- ` + untilDone)
	b.awaitFile("*.log", "not up")
	tokens.Store(100)
	b.awaitFile("*.log", "job_app")
	tokens.Store(350)
	b.done()
	s.wait().wantStatus(0).wantMessages()
	node := b.job().Nodes[0]
	host := strings.TrimPrefix(server.URL, "http://")
	want(t, "the log's account", fmt.Sprint(statesOf(node, "scrape")), "[unavailable "+host+": not up (HTTP 503) ok job]")
	app := b.shown("").App
	want(t, "the rise, up to the last scrape", fmt.Sprintln(len(app), app[0].Name, *app[0].Total), "1 engine:tokens_total 250\n")
}

func TestAnEndpointThatIsOfNoUseIsToldOf(t *testing.T) {
	b := newBench(t)
	s := b.start(`jobmon run --quiet --scrape ` + serve(t, http.NotFound).URL + ` -- ` + untilDone)
	b.awaitFile("*.log", "HTTP 404")
	b.done()
	s.wait().wantStatus(0).wantMessages("--scrape gave nothing")
	r := b.run(`jobmon run --quiet --scrape ftp://ada:hunter2@n1 --scrape-match 'a.*' -- echo ftp://ada:hunter2@n1`).
		wantStdout("ftp://ada:hunter2@n1\n").wantMessages("--scrape: write a URL", "only * is special")
	want(t, "the warning repeats the password", strings.Contains(r.stderr, "hunter"), false)
}

func TestALaterCommandCanAddAScrape(t *testing.T) {
	b := inSlurmJob(t, "n1")
	url, public := servePrivately(t)
	b.env = append(b.env, "URL="+url)
	s := b.start(`jobmon start; jobmon run --quiet --scrape=$URL -- ` + untilDone + `; jobmon stop --quiet`)
	b.awaitFile("*.log", "job_app")
	b.wantNoSecretInPS(3)
	b.done()
	s.wait().wantStatus(0).wantMessages()
	b.run(`grep -l hunter psutil_*; grep -c '"path":"` + public + `"' *.log`).wantStdout("1\n")
}

func TestEveryNodeScrapesALoopbackURL(t *testing.T) {
	b := inPBSJob(t, "tmrsh")
	url, _ := servePrivately(t)
	b.env = append(b.env, "URL="+url)
	s := b.submit(`jobmon run --quiet --scrape $URL -- ` + untilDone)
	b.awaitFile("*_n1.log", "job_app")
	b.awaitFile("*_n2.log", "job_app")
	b.wantNoSecretInPS(6)
	orders, _ := filepath.Glob(b.dir + "/.*.orders")
	info, err := os.Stat(orders[0])
	rig.Must(t, err)
	want(t, "the mode of the file that carries the URL", info.Mode().Perm(), 0o600)
	b.done()
	s.wait().wantStatus(0).wantMessages()
	b.run(`grep -rl -D skip hunter .`).wantStdout("")
	for _, node := range b.job().Nodes {
		want(t, node.Hostname, fmt.Sprint(statesOf(node, "scrape")), "[ok job]")
	}
}

func TestOnlyTheFirstNodeScrapesAnotherHost(t *testing.T) {
	b := inPBSJob(t, "tmrsh")
	// This probe makes no request, and only notes where it ran.
	b.write(map[string]string{"own/jobmon-probe": "#!/bin/sh\nhostname >>" + b.dir + `/scrapers; while read -r _; do echo '{"status":"ok"}'; done`})
	s := b.submit(`cp $(type -p jobmon) own/; own/jobmon run --quiet --scrape engine.invalid:8000 -- ` + untilDone)
	b.awaitFile("*_n1.log", `"name":"scrape","status":"ok"`)
	b.done()
	s.wait().wantStatus(0).wantMessages()
	want(t, "nodes that scraped", b.text("scrapers"), "n1\n")
	wantState(t, b.job().Nodes[1], "scrape", "unavailable only the job's first node")
}

func TestADCGMExporter(t *testing.T) {
	b := newBench(t).withGPUs(nvml.V100(0), nvml.V100(1), nvml.H100(2, "sm_active=12"))
	var text string
	for n, share := range []string{"0.9", "0.25", "0.99"} { // the exporter's numbers are not ours
		text += fmt.Sprintf("DCGM_FI_PROF_SM_ACTIVE{gpu=\"%d\",UUID=\"%s\"} %s\n", 2-n, nvml.UUID(n), share)
	}
	var scrapes atomic.Int32
	exporter := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		if scrapes.Add(1) == 1 { // what the job before left
			_, _ = io.WriteString(w, strings.ReplaceAll(text, "0.25", "0.8"))
			return
		}
		_, _ = io.WriteString(w, text)
	})
	s := b.start(`CUDA_VISIBLE_DEVICES=1,2 JOBMON_DCGM_EXPORTER=` + exporter.URL + ` jobmon run --quiet -- ` + untilDone)
	b.awaitFile("*.log", `"work_source":"dcgm-exporter"`)
	b.awaitFile("*.log", `"work_source":"gpm"`)
	b.done()
	s.wait().wantStatus(0).wantMessages()
	gpus := b.job().Merged.GPUs
	want(t, "work", fmt.Sprintln(*gpus[0].SMActivePctAvg, gpus[0].WorkSource, *gpus[1].SMActivePctAvg, gpus[1].WorkSource), "25 dcgm-exporter 12 gpm\n")
	wantState(t, b.job().Nodes[0], "dcgm-exporter", "ok job")
}
