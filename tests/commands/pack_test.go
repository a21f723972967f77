package commands

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/jobmon/jobmon/internal/job/history"
	"github.com/jobmon/jobmon/tests/rig"
	"github.com/jobmon/jobmon/tests/synth"
)

func TestPackEveryCommandReadsAPackedJob(t *testing.T) {
	b := newBench(t)
	synth.Job{Nodes: 2, GPUs: 1, Duration: 20 * time.Second, WholeNode: true, Marks: synth.Phases(20 * time.Second), Summaries: true}.Make(t, b.dir+"/out")
	for i, id := range []string{"7[0].pbs", "7[1].pbs"} {
		synth.Job{JobID: id, ArrayJobID: "7[].pbs", ArrayIndex: &i,
			Start: synth.DefaultStart().Add(-time.Hour), Duration: 3 * time.Second, Summaries: true}.Make(t, b.dir+"/out")
	}
	commands := []string{
		"show", "show --watch 1001", "show --json 1001", "show out", "show out/psutil_1001.manifest.json", "show out/psutil_1001_n002.log", "show out/psutil_1001.summary.json",
		"show 7", "show '7[1]'", "merge 1001 && cat out/psutil_1001.summary.json", "tail 1001", "tail 1001 --follow", "report 1001 -o page.html && cat page.html",
		"compare 1001 '7[0]'", "ls", "usage --json", "export 1001", "export --gpus out", "export --jobs | sed 's/,[^,]*$//'",
	}
	b.env = append(b.env, "JOBMON_DIR=out")
	_, address := b.serve("out")
	outputs := func() map[string]string {
		all := map[string]string{}
		for _, command := range commands {
			all[command] = b.run("jobsum " + command).wantStatus(0).stdout
		}
		b.run("rm url")
		_, fresh := b.serve("out")
		for _, server := range []string{address.Host + " " + address.RawQuery, fresh.Host + " " + fresh.RawQuery} {
			host, token, _ := strings.Cut(server, " ")
			for _, route := range []string{"summary", "series"} {
				status, body := fetch(t, "http://"+host+"/api/jobs/1001/"+route+"?"+token)
				want(t, route, status, http.StatusOK)
				all[route] += body
			}
		}
		return all
	}
	before := outputs()
	b.run("jobsum pack 1001").wantStatus(0).wantStdout("out/psutil_1001.zip\n").wantMessages("packed 1 job: 5 files of")
	b.run("jobsum pack '7[]' >/dev/null; ls -A out").wantStdout("psutil_1001.summary.json\npsutil_1001.zip\n" +
		"psutil_7_0_.pbs.summary.json\npsutil_7_0_.pbs.zip\npsutil_7_1_.pbs.summary.json\npsutil_7_1_.pbs.zip\n")
	for command, output := range outputs() {
		if output == "" || output != before[command] {
			t.Errorf("%s printed:\n%.2000s\nand before packing:\n%.2000s", command, output, before[command])
		}
	}
	b.run("jobsum pack 1001").wantStatus(0).wantMessages("packed already")
	b.run("mkdir away; cp out/psutil_1001.zip away/kept.zip; jobsum tail away/kept.zip").wantStdout(before["tail 1001"])
	b.run("truncate -s 900 out/psutil_1001.zip; jobsum show 1001").wantStatus(1).wantMessages("psutil_1001.zip: not a zip archive, or cut short")
}

func TestPackStandardToolsGiveTheFilesBack(t *testing.T) {
	b := newBench(t)
	b.need("unzip", "bsdtar", "zstd")
	synth.Job{Nodes: 2, CPUs: 128, Duration: 15 * time.Minute, Missing: []int{1}, Summaries: true}.Make(t, b.dir+"/out")
	b.run("cp -r out was; test $(cat out/*.log | wc -c) -gt 2200000 && gzip -1 out/*.log && jobsum pack out && unzip -tq out/*.zip").wantStatus(0) // over one frame
	for _, unpack := range []string{documentedScript("unzip"), "bsdtar -xf psutil_1001.zip && zstd -dq --rm *.zst"} {
		b.run("set -e; rm -rf here; cp -r out here; cd here\n" + unpack + "\ndiff -r -x '*.zip' . ../was; jobsum tail . >../got; jobsum tail ../was >../want; test -s ../got; cmp ../got ../want").wantStatus(0)
	}
}

func TestPackRefusesARunningJobAndFollowsOneThatResumes(t *testing.T) {
	b := newBench(t)
	run := "jobmon run --quiet --job-id " + b.jobID() + " -- "
	job := b.start(run + "sh -c 'until [ -e go ]; do sleep 0.05; done'")
	b.awaitFile("*.manifest.json", "files")
	b.run("jobsum pack").wantStatus(1).wantMessages("is still running")
	b.run("jobsum merge").wantStatus(0) // a merged summary does not mean that the job has ended
	b.run("jobsum pack").wantStatus(1).wantMessages("is still running")
	b.run("jobsum pack . --older-than 0").wantStatus(0).wantStdout("").wantMessages("is still running")
	want(t, "running jobs", b.listed("--state running"), b.jobID())
	b.run("touch go")
	job.wait().wantStatus(0)
	b.wantNothingLeft()
	first := *b.job().Merged
	b.run("jobsum pack").wantStatus(0)

	// Its log has no sample yet, and the archive has a summary that says that the node has finished.
	job = b.start(strings.Replace(run, "--quiet", "--quiet --interval 60", 1) + "sh -c 'until [ -e again ]; do sleep 0.05; done; workload spin 0.1'")
	b.awaitFile("*.log", "job_source")
	b.run("jobsum pack").wantStatus(1).wantMessages("is still running")
	b.run("touch again")
	job.wait().wantStatus(0)
	b.wantNothingLeft()
	second := *b.job().Merged
	for range 2 {
		want(t, "samples", b.shown(".").SamplesTotal, first.SamplesTotal+second.SamplesTotal)
		total := rig.Decode[[]history.Total](t, b.run("jobsum usage --json").stdout)[0]
		closeTo(t, "core-hours", *total.CPUCoreHours, first.CPUCoreHours+second.CPUCoreHours)
		b.run("jobsum pack >/dev/null; ls psutil_* | wc -l").wantStdout("2\n")
	}
}
