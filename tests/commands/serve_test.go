package commands

import (
	"io"
	"net/http"
	"net/url"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/jobmon/jobmon/tests/browser"
	"github.com/jobmon/jobmon/tests/rig"
	"github.com/jobmon/jobmon/tests/synth"
)

// untilStop is a job that keeps a little of one CPU busy, and begins a phase when it is told to.
const untilStop = `bash -c 'until [ -e stop ]; do sleep 0.05; if [ -e phase ]; then rm phase; jobmon mark second-phase; fi; done'`

// serve starts jobsum serve on any free port, and returns the URL that it prints.
func (b *bench) serve(flags string) (*script, *url.URL) {
	b.Helper()
	server := b.start("exec jobsum serve " + flags + " >url")
	b.awaitFile("url", "\n")
	address, err := url.Parse(strings.TrimSpace(b.text("url")))
	rig.Must(b.T, err)
	return server, address
}

func fetch(t *testing.T, address string) (status int, body string) {
	t.Helper()
	response, err := http.Get(address)
	rig.Must(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	rig.Must(t, err)
	return response.StatusCode, string(text)
}

func TestServeStartsAndStops(t *testing.T) {
	b := newBench(t)
	b.run("mkdir -p out/ada; echo rubbish >out/ada/psutil_1.manifest.json; echo word >open; chmod 644 open; : >empty")
	server, address := b.serve("--dir 'out/{user}/{date}'")
	if address.Hostname() != "127.0.0.1" || len(address.Query().Get("token")) < 26 {
		t.Errorf("the URL is %s", address)
	}
	status, _ := fetch(t, address.String())
	want(t, "the status with the token", status, http.StatusOK)
	status, _ = fetch(t, "http://"+address.Host)
	want(t, "the status without it", status, http.StatusUnauthorized)

	b.run("jobsum serve --token-file open --listen "+address.Host).wantStatus(1).wantMessages("every user can read the token", "choose another port")
	b.run("jobsum serve --token-file empty").wantStatus(1).wantMessages("empty: the file is empty")
	b.run("jobsum serve --token-file ''").wantStatus(1).wantMessages("no such file")
	b.run("jobsum serve --listen 0.0.0.0:0").wantStatus(2).wantMessages("only a loopback address")
	b.run("jobsum serve nowhere").wantStatus(1).wantMessages("nowhere: no such file")

	rig.Must(t, server.cmd.Process.Signal(syscall.SIGTERM))
	server.wait().wantStatus(0).wantMessages("serving "+b.dir+"/out/ada until", "psutil_1.manifest.json: not JSON")
}

func TestAJobIsServedAndTailedAlikeOncePacked(t *testing.T) {
	b := newBench(t)
	synth.Job{Nodes: 2, GPUs: 1, Duration: 5 * time.Minute, Summaries: true}.Make(t, b.dir+"/out")
	_, address := b.serve("out")
	all := func() string {
		text := b.run("jobsum tail out --follow --after 1772442200").wantStatus(0).wantMessages().stdout
		for _, path := range []string{"/api/jobs", "/api/jobs/1001/summary", "/api/jobs/1001/series", "/jobs/1001", "/metrics"} {
			status, body := fetch(t, address.JoinPath(path).String())
			want(t, path, status, http.StatusOK)
			text += body
		}
		return text
	}
	loose := all()
	b.run("jobsum pack out && test -e out/psutil_1001.zip && ! ls out/*.log").wantStatus(0)
	if diff := cmp.Diff(loose, all()); diff != "" {
		t.Errorf("(-loose +packed):\n%.3000s", diff)
	}
}

func TestThePagesUpdateInABrowser(t *testing.T) {
	b := newBench(t)
	tab := browser.Start(t)
	b.run("mkdir out")
	server, address := b.serve("out")
	shows := func(selector, text string) {
		t.Helper()
		rig.Eventually(t, selector+" to show "+text, func() bool { return strings.Contains(tab.Text(selector), text) })
	}
	tab.Open(address.String())
	shows("main", "No jobs here")

	const odd = "<img src=x>"
	job := b.start(`USER='` + odd + `' jobmon run --dir out --interval 0.1 -- ` + untilStop)
	shows("#jobs .outcome .state", "running")
	shows("#jobs", odd)
	tab.Open(browser.Eval[string](tab, `document.querySelector("#jobs td.job a").href`))
	shows(".state", "running")
	shows(".facts", odd)
	shows("#timeline details", "CPU")

	// What the reader has closed stays closed, in the same document.
	browser.Eval[bool](tab, `window.kept = true; document.querySelector("#timeline details").open = false`)
	b.write(map[string]string{"phase": ""})
	shows("main", "second-phase")
	b.write(map[string]string{"stop": ""})
	job.wait().wantStatus(0)
	shows(".state", "completed")
	want(t, "kept", browser.Eval[bool](tab, `window.kept && !document.querySelector("#timeline details").open`), true)
	want(t, "images and cookies", tab.Count("img")+len(browser.Eval[string](tab, "document.cookie")), 0)
	if problems := tab.Problems(); problems != nil {
		t.Errorf("the browser says %q", problems)
	}

	tab.Open(browser.Eval[string](tab, `document.querySelector(".back a").href`))
	shows("#jobs", "completed")
	rig.Must(t, server.cmd.Process.Signal(syscall.SIGINT))
	server.wait().wantStatus(0)
	shows("#notice", "jobsum serve does not answer")
}
