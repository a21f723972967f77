package commands

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/klauspost/compress/zstd"

	"github.com/jobmon/jobmon/internal/base/version"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/rig"
)

// withJob has a finished job of two nodes, with the id 1, in the directory job.
func withJob(t *testing.T) *bench {
	b := newBench(t)
	rig.Must(t, os.CopyFS(b.dir+"/job", os.DirFS("../releases/testdata/0.1.0/two-nodes-v2")))
	return b
}

func TestShowMatchesTheREADME(t *testing.T) {
	shown := withJob(t).run(`cd job; before=$(ls -lA); LANG=C.UTF-8 jobsum | head; [ "$before" = "$(ls -lA)" ]`).wantStatus(0).wantMessages().stdout
	if !strings.Contains(rig.Text(rig.Top(), "README.md"), "$ jobsum | head\n"+shown+"```") {
		t.Errorf("the README does not show this:\n%s", shown)
	}
}

func TestEveryWayToNameAJob(t *testing.T) {
	b := withJob(t)
	b.run(`mkdir -p tree/ada pbs; cp -r job tree/ada/2026-01-01
		for f in job/*; do name=${f#job/}; sed 's/psutil_1/&.srv/; s/"job_id": \?"1"/"job_id":"1.srv"/' $f >pbs/${name/_1/_1.srv}; done`).wantStatus(0)
	expected := b.shown("job")
	for _, name := range []string{
		"job/psutil_1.manifest.json", "job/psutil_1_n2.log", "job/psutil_1_n1.log.summary.json", "job/psutil_1.summary.json",
		"1 --dir job", "--dir job", "1 --dir 'tree/{user}/{date}'",
	} {
		if diff := cmp.Diff(expected, b.shown(name)); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
	want(t, "a PBS id without its server", b.shown("1 --dir pbs").JobID, "1.srv")
	b.run(`JOBMON_DIR=job jobsum 1 >a; HPC_DASHBOARD_DIR=job jobsum show >b; cmp a b && grep -c 'Job 1 ' a`).wantStdout("1\n")
	b.run(`jobmon run --quiet --dir job --job-id 0 -- true; sed -i 's/"created": "..../"created": "2999/' job/psutil_0.manifest.json; touch job/psutil_1*`)
	want(t, "the newest", b.shown("job").JobID, "0")
	b.run(`mkdir 0; rm job/psutil_0.manifest.json; touch -d tomorrow job/psutil_0_*.log; sed -i 's/"created": "..../"created": "2000/' job/*.manifest.json`)
	want(t, "the newest, with no manifest", b.shown("job").JobID, "0")
	want(t, "an id that is also a directory here", b.shown("0 --dir job").JobID, "0")
	b.run(`rm job/*.log job/*.manifest.json`)
	summaries := b.shown("job/psutil_1_n2.log.summary.json")
	want(t, "only summaries left", fmt.Sprint(summaries.NumNodesReporting, summaries.MergedFrom), "2summaries")
}

func TestFilesAsPeopleHaveThem(t *testing.T) {
	for name, change := range map[string]string{
		"gzip":            `gzip *.log`,
		"no manifest":     `rm *.manifest.json`,
		"only logs":       `rm *.json`,
		"from Windows":    `sed -i 's/$/\r/; 1s/^/\xef\xbb\xbf/' *`,
		"blank lines":     `sed -i G *`,
		"no last newline": `truncate -s -1 *`,
		"NULs at the end": `truncate -s +5000 *`,
		"spaced JSON":     `sed -i 's/":/": /g' *.log`,
		"unknown things":  `sed -i 's/^{"event":"job_log",/{"new":{"a":[]},"event":"job_log",/; 2i {"event":"job_future"}' *.log`,
	} {
		t.Run(name, func(t *testing.T) {
			b := withJob(t)
			expected := b.shown("job")
			b.run("cd job; " + change + "; jobsum >/dev/null").wantStatus(0).wantMessages()
			if diff := cmp.Diff(expected, b.shown("job")); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestZstd(t *testing.T) {
	b := withJob(t)
	expected := b.shown("job")
	var packed bytes.Buffer
	w, err := zstd.NewWriter(&packed)
	rig.Must(t, err)
	_, err = w.Write([]byte(b.text("job/psutil_1_n2.log")))
	rig.Must(t, err)
	rig.Must(t, w.Close())
	b.write(map[string]string{"job/psutil_1_n2.log.zst": packed.String()})
	b.run(`rm job/psutil_1_n2.log job/*.summary.json`)
	if diff := cmp.Diff(expected, b.shown("job/psutil_1_n2.log.zst")); diff != "" {
		t.Error(diff)
	}
	// A frame that asks for a window of 1 GiB.
	b.write(map[string]string{"job/psutil_1_n2.log.zst": "\x28\xb5\x2f\xfd\x00\xa0\x01\x00\x00"})
	b.run(`jobsum job`).wantStatus(0).wantMessages("psutil_1_n2.log.zst: window size exceeded")
}

func TestWhatCannotBeReadIsNamedWithItsCause(t *testing.T) {
	for _, c := range []struct {
		script  string
		status  int
		message string
	}{
		{`jobsum nowhere/x.log`, 1, "nowhere/x.log: no such file"},
		{`jobsum 2`, 1, `no file or job "2" in the working directory`},
		{`mkdir e; jobsum e`, 1, "no job in e"},
		{`jobsum --dir gone`, 1, "gone: no such file"},
		{`echo hello >slurm.out; jobsum slurm.out`, 1, "slurm.out: not a job's log"},
		{`: >x.log; jobsum x.log`, 1, "x.log: the file is empty"},
		{`mkfifo x.log; jobsum x.log`, 1, "x.log: not an ordinary file"},
		{`iconv -t UTF-16 psutil_1_n1.log >x.log; jobsum x.log`, 1, "x.log: the file is UTF-16"},
		{`truncate -s 100 *.manifest.json; jobsum 1`, 1, "psutil_1.manifest.json: not JSON at line"},
		{`truncate -s 100 *.manifest.json; jobsum psutil_1_n1.log`, 0, "going by the logs"},
		{`sed -i 's|"psutil_1_n2.log"|"../x"|' *.manifest.json; jobsum`, 1, `"../x" is not the name`},
		{`sed -i '12s/.\{9\}$//; 14s/^/x/' psutil_1_n2.log; jobsum ../job`, 0, "../job/psutil_1_n2.log:12: the line is not JSON; skipped it and 1 more"},
		{`head -c 2000000 /dev/zero | tr '\0' x >>psutil_1_n2.log; jobsum`, 0, "longer than the limit of 1 MiB"},
		{`mv psutil_1_n2.log{,.gz}; jobsum`, 0, "psutil_1_n2.log.gz: gzip: invalid header"},
		{`gzip psutil_1_n2.log; truncate -s 900 *.gz; jobsum`, 0, "psutil_1_n2.log.gz: the compressed file is cut short"},
		{`echo '[]' >psutil_1_n1.log.summary.json; jobsum`, 0, "psutil_1_n1.log.summary.json: holds a JSON array"},
		{`rm *.log *.log.summary.json; jobsum merge`, 0, "as it was saved"},
		{`rm *.log *.log.summary.json; : >psutil_1.summary.json; jobsum`, 1, "psutil_1.summary.json: the file is empty"},
		{`rm psutil_1.summary.json; mkdir -p psutil_1.summary.json/x; jobsum merge`, 1, "write psutil_1.summary.json"},
		{`jobsum --jsno`, 2, "unknown flag: --jsno"},
		{`jobsum show a b`, 2, "see jobsum show --help"},
	} {
		t.Run(c.script, func(t *testing.T) { withJob(t).run("cd job; " + c.script).wantStatus(c.status).wantMessages(c.message) })
	}
}

func TestMergeListsAMissingNodeAndCanBeRepeated(t *testing.T) {
	b := withJob(t)
	b.run(`cd job; rm psutil_1_n2*; jobsum merge 1; cp psutil_1.summary.json first; jobsum merge; jobsum show --json | cmp - first; cmp first psutil_1.summary.json`).
		wantStatus(0).wantStdout("psutil_1.summary.json\npsutil_1.summary.json\n").wantMessages("is kept as psutil_1.summary.json.before", "missing, and in no total: n2", "missing")
	want(t, "nodes in the summary that was kept", rig.Decode[schema.Merged](t, b.text("job/psutil_1.summary.json.before")).NumNodesReporting, 2)
	b.run(`jobsum job | grep -c "% of the CPUs measured"`).wantStdout("1\n")
	want(t, "the CPUs charged", *b.shown("job").SUInputs.NCPUs, 4)
}

func TestAUsersTextStaysText(t *testing.T) {
	b := newBench(t)
	s := b.run(`jobmon run --job-id $'a\e[2J' --project $'b\n\e]0;x\a' -- true; jobsum`).wantStatus(0)
	if all := s.stdout + s.stderr; strings.ContainsAny(all, "\x1b\a") || !strings.Contains(all, `project b\n\x1b]0;x\a`) {
		t.Errorf("got %q", all)
	}
}

func TestHelpVersionAndCompletion(t *testing.T) {
	b := newBench(t)
	b.run(`jobmon --version; jobsum --version`).wantStdout("jobmon " + version.Number + "\njobsum " + version.Number + "\n")
	for command := range strings.SplitSeq("jobmon,jobmon run,jobmon start,jobmon stop,jobmon mark,jobmon node,jobmon prolog,jobmon epilog,"+
		"jobmon shell,jobmon check,jobsum,jobsum show,jobsum merge", ",") {
		b.run(command + ` --help | grep -c ^Examples:`).wantStdout("1\n")
	}
	b.run(`jobmon __complete run --inter 2>&- | grep -c ^--interval; jobsum completion bash | bash -n`).wantStatus(0).wantStdout("1\n")
	b.run(`jobmon rnu`).wantStatus(2).wantMessages("unknown command")
}

func TestTheDemo(t *testing.T) {
	b := newBench(t)
	shown := b.run(rig.Top() + "/examples/demo.sh").wantStatus(0).stdout
	job := rig.ReadJob(t, b.dir+"/demo-output")
	want(t, "phases", strings.Join(job.Nodes[0].Marks, " "), "prepare compute report")
	rig.Between(t, "CPU time", job.Whole(t, "completed").CPUCoreSeconds, 7.9, 20)
	for _, part := range []string{"Job demo", "/2GB", "\nCost ", "\nAdvice ", "\ncompute "} {
		if !strings.Contains(shown, part) {
			t.Errorf("%q is not in:\n%s", part, shown)
		}
	}
}
