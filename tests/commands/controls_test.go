package commands

import (
	"encoding/csv"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jobmon/jobmon/tests/rig"
	"github.com/jobmon/jobmon/tests/synth"
)

func TestNoOutputHasAControlCharacterOfAUsers(t *testing.T) {
	const text = "a\x1b[2J\a\b\r\x00\x7f\u0085\u009b\u202e\u2066\u2028z"
	b := newBench(t)
	for i, id := range []string{"7", "8", "9" + text} {
		job := synth.Job{
			JobID: id, JobName: text, UserID: text, Project: text, Queue: text, Cluster: text,
			GPUs: 1, WholeNode: true, App: true, Summaries: true, Marks: []synth.Mark{{At: time.Second, Name: text}},
			Hostname: func(int) string { return text }, Shape: func(_ int, _ time.Duration, l *synth.Load) { l.Program = text },
		}
		if i < 2 {
			job.ArrayJobID, job.ArrayIndex = "7", &i
		} else {
			job.Running, job.Start = true, time.Now().Add(-time.Minute)
		}
		job.Make(t, b.dir+"/out")
	}
	check := func(what, output string) {
		t.Helper()
		if at := strings.IndexAny(output, strings.Trim(strings.ReplaceAll(text, "[2J", ""), "az")); at >= 0 || output == "" {
			t.Errorf("%s printed %q", what, output[max(at-40, 0):min(at+40, len(output))])
		}
	}
	b.env = append(b.env, "JOBMON_DIR=out")
	for _, command := range []string{
		"show", "show --json", "show 7", "show 7 --json", "show --node x", "show --watch 8", "tail", "compare 7_0 8", "compare --json 7_0 8",
		"compare 7_0 8 8", "compare 7_0 8 -o -", "advise", "advise --json", "advise --format sbatch", "advise --format nextflow",
		"ls --tasks --rates nci-gadi", "ls --json", "usage --rates nci-gadi", "usage --json", "report 8 -o -", "export out", "export --gpus out", "export --jobs out",
		"merge 8 && cat out/psutil_8.summary.json", "pack out --older-than 0 --dry-run",
	} {
		s := b.run("jobsum " + command)
		check(command, s.stdout+s.stderr)
	}
	_, address := b.serve("out")
	for _, address.Path = range []string{"/", "/jobs/8", "/api/jobs", "/api/jobs/8/summary", "/api/jobs/8/series", "/metrics"} {
		_, body := fetch(t, address.String())
		check(address.Path, body)
	}

	want(t, "the name in JSON", b.shown("8").JobName, text)
	table, err := csv.NewReader(strings.NewReader(b.run("jobsum export 8 --jobs").stdout)).ReadAll()
	rig.Must(t, err)
	want(t, "the name in CSV", table[1][slices.Index(table[0], "job_name")], `a\u001b[2J\u0007\u0008\u000d\u0000\u007f\u0085\u009b\u202e\u2066\u2028z`)
}
