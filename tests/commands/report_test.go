package commands

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/jobmon/jobmon/tests/browser"
)

func TestReportOfARealRun(t *testing.T) {
	b := newBench(t)
	id := b.jobID()
	b.run("jobmon run --quiet --job-id " + id + " --interval 0.1 -- sh -c 'jobmon mark compute; workload spin 1'").wantStatus(0)
	b.run("jobsum report").wantStatus(0).wantStdout("job-" + id + ".html\n").wantMessages()

	tab := browser.Start(t)
	tab.DisableScripts()
	tab.Open("file://" + filepath.Join(b.dir, "job-"+id+".html"))
	want(t, "the heading", tab.Text("h1"), "Job "+id+" sh")
	want(t, "the state", tab.Text(".state"), "completed")
	want(t, "requests", len(tab.Requests()), 1)
	want(t, "problems", strings.Join(tab.Problems(), "\n"), "")
	want(t, "the phase is listed", strings.Contains(tab.Text("#phases"), "compute"), true)
	want(t, "CPU charts", tab.Count("svg[aria-label*=', CPU, '] path.user:not(.peak)"), 1)
}
