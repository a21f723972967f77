package commands

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/browser"
	"github.com/jobmon/jobmon/tests/synth"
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

func TestWhereAReportGoes(t *testing.T) {
	b := newBench(t)
	synth.Job{Nodes: 20, CPUs: 1, Duration: 2 * time.Second}.Make(t, b.dir)
	page := b.run("jobsum report 1001 -o -").wantStatus(0).wantMessages().stdout
	want(t, "it is a whole page", strings.HasPrefix(page, "<!doctype html>") && strings.HasSuffix(page, "</html>\n"), true)

	b.run("mkdir pages; jobsum report -o pages").wantStatus(0).wantStdout("pages/job-1001.html\n")
	want(t, "the page in a directory", b.text("pages/job-1001.html") == page, true)

	// A reader of the old file, which the hard link stands for, never sees it change.
	b.run("echo old > a.html; ln a.html held; ln -s a.html link; jobsum report -o link && test -L link").wantStatus(0).wantStdout("link\n")
	want(t, "the page behind a link", b.text("a.html") == page, true)
	want(t, "the old file", b.text("held"), "old\n")
	b.run("mkfifo pipe; cat pipe > piped & jobsum report -o pipe; wait; test -p pipe").wantStatus(0).wantStdout("")
	want(t, "the page through a pipe", b.text("piped") == page, true)
	drafts, _ := filepath.Glob(filepath.Join(b.dir, ".jobmon-*"))
	want(t, "drafts left", len(drafts), 0)

	b.run("jobsum report -o - --node n017 --rates nci-gadi | grep -c -e 'n017, CPU' -e 'rates: nci-gadi'").wantStdout("2\n")
	want(t, "n017 is drawn unasked", strings.Contains(page, "n017, CPU"), false)
}

func TestAReportThatCannotBeMadeLosesNothing(t *testing.T) {
	b := newBench(t)
	synth.Job{Duration: 2 * time.Second}.Make(t, b.dir)
	log := b.text("psutil_1001_n001.log")
	b.write(map[string]string{"old.html": "old"})
	b.run("jobsum report -o psutil_1001_n001.log").wantStatus(1).wantMessages("is one of a job's files")
	b.run("jobsum report -o no/such.html").wantStatus(1).wantMessages("cannot write no/such.html")
	b.run("jobsum report 999 -o old.html").wantStatus(1).wantMessages(`no file or job "999"`)
	b.run("jobsum report --node n9 -o old.html").wantStatus(1).wantMessages(`no log of a node "n9"`)
	b.run("jobsum report a b").wantStatus(2).wantMessages("see jobsum report --help")
	if _, err := os.Stat("/dev/full"); err == nil {
		b.run("jobsum report -o - > /dev/full").wantStatus(1).wantMessages("no space left")
	}
	want(t, "the log is whole", b.text("psutil_1001_n001.log") == log, true)
	want(t, "the old page", b.text("old.html"), "old")
}

func TestAReportIsOfOneTaskOfAnArray(t *testing.T) {
	b := newBench(t)
	for i, id := range []string{"41", "40", "7[0].pbs", "7[1].pbs"} {
		lineage := schema.Lineage{ArrayJobID: []string{"40", "7[].pbs"}[i/2], ArrayIndex: new(i % 2)}
		synth.Job{Identity: schema.Identity{JobID: id}, Lineage: lineage, Duration: time.Second}.Make(t, b.dir)
	}
	b.run("jobsum report 41").wantStatus(0).wantStdout("job-41.html\n").wantMessages()
	b.run("jobsum report 40").wantStatus(0).wantStdout("job-40.html\n").wantMessages("also an array of 2 tasks")
	b.run("jobsum report '7[]'").wantStatus(1).wantMessages("name one, such as '7[0].pbs'")
	b.run("jobsum report '7[0].pbs'").wantStatus(0).wantStdout("job-7_0_.pbs.html\n")
}
