package commands

import (
	"encoding/csv"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/rig"
	"github.com/jobmon/jobmon/tests/synth"
)

// ending is a way for a job to end, with its outcome and the words for that.
type ending struct {
	name           string
	job            synth.Job
	outcome, words string
}

func endings() []ending {
	oom := func(_ int, at time.Duration, l *synth.Load) {
		if l.OOMKills = 0; at == 30*time.Second {
			l.OOMKills = 1
		}
	}
	term := func(_ int, at time.Duration) []any {
		if at != 50*time.Second {
			return nil
		}
		return []any{&schema.Signal{Event: schema.EventSignal, T: float64(synth.DefaultStart().Add(at).Unix()), Signal: "SIGTERM"}}
	}
	reason := func(exit schema.Exit) func(int, time.Duration, any) {
		return func(_ int, _ time.Duration, record any) {
			if end, ok := record.(*schema.End); ok {
				end.Exit = exit
			}
		}
	}
	const limit = 55 * time.Second // the jobs take a minute
	return []ending{
		{"exit 0", synth.Job{}, "completed", "completed"},
		{"exit 3", synth.Job{ExitStatus: 3}, "failed", "failed with exit status 3"},
		{"exit 137", synth.Job{ExitStatus: 137}, "failed", "failed with exit status 137 (SIGKILL)"},
		{"TERM", synth.Job{ExitStatus: 143}, "cancelled", "cancelled"},
		{"TERM, then KILL", synth.Job{ExitStatus: 137, Extra: term}, "cancelled", "cancelled"},
		{"TERM, then silence", synth.Job{Running: true, Extra: term}, "cancelled", "cancelled"},
		{"TERM as the script ends", synth.Job{Extra: term, Event: reason(schema.ExitOf(nil))}, "unknown", "outcome unknown (no exit status was recorded)"},
		{"silence", synth.Job{Running: true}, "unknown", "outcome unknown (logging stopped with no exit status)"},
		{"no log", synth.Job{Missing: []int{0}}, "unknown", "outcome unknown (no node has reported)"},
		{"silence past the limit", synth.Job{Running: true, Walltime: limit}, "timeout", "timed out"},
		{"silence a sample short of the limit", synth.Job{Running: true, Walltime: 61 * time.Second}, "timeout", "timed out"},
		{"KILL past the limit", synth.Job{ExitStatus: 137, Walltime: limit}, "timeout", "timed out"},
		{"a trap exits 0 past the limit", synth.Job{Extra: term, Walltime: 50 * time.Second}, "timeout", "timed out"},
		{"done before the limit was enforced", synth.Job{Walltime: limit}, "completed", "completed"},
		{"the logger saw the limit", synth.Job{Event: reason(schema.Exit{ExitStatus: new(143), ExitReason: "terminated: SIGTERM (time limit reached)"})}, "timeout", "timed out"},
		{"OOM kill", synth.Job{ExitStatus: 137, Shape: oom}, "out_of_memory", "out of memory"},
		{"OOM kill, then exit 0", synth.Job{Shape: oom}, "out_of_memory", "out of memory (a process was killed, though the job exited with status 0)"},
		{"still logging", synth.Job{Running: true, Start: time.Now().Add(-10 * time.Minute), Duration: 10 * time.Minute, Interval: 5 * time.Minute}, "running", "running"},
	}
}

func TestEveryViewGivesTheSameOutcome(t *testing.T) {
	type keyed struct {
		JobID   string `json:"job_id"`
		Outcome string `json:"outcome"`
	}
	newKeys := regexp.MustCompile(`(?m)^  "outcome": .*\n|,\n {6}"(signal|oom_kills)": [^,\n]*$`)
	for _, saved := range []string{"logs", "summaries", "summaries of the first release"} {
		t.Run(saved, func(t *testing.T) {
			b, all := newBench(t), endings()
			var wanted []keyed
			for i, e := range all {
				e.job.JobID, e.job.Summaries = strconv.Itoa(100+i), saved != "logs"
				e.job.Make(t, b.dir+"/out")
				wanted = append(wanted, keyed{e.job.JobID, e.outcome})
				if name := "out/psutil_" + e.job.JobID + ".summary.json"; b.text(name) != "" && saved == "summaries" {
					want(t, e.name+", as saved", rig.Decode[keyed](t, b.text(name)).Outcome, e.outcome)
				} else if b.text(name) != "" {
					b.write(map[string]string{name: newKeys.ReplaceAllString(b.text(name), "")})
				}
			}
			agree := func(view string, got []keyed) {
				t.Helper()
				want(t, "jobs in "+view, len(got), len(all))
				for i, e := range all {
					if !slices.Contains(got, wanted[i]) {
						t.Errorf("%s: %s is not %s: %v", view, e.name, e.outcome, got)
					}
				}
			}
			agree("ls --json", rig.Decode[[]keyed](t, b.run("jobsum ls out --json").wantStatus(0).stdout))

			table, err := csv.NewReader(strings.NewReader(b.run("jobsum export out --jobs").wantStatus(0).stdout)).ReadAll()
			rig.Must(t, err)
			var exported []keyed
			for _, row := range table[1:] {
				exported = append(exported, keyed{row[slices.Index(table[0], "job_id")], row[slices.Index(table[0], "outcome")]})
			}
			agree("export --jobs", exported)

			_, address := b.serve("out")
			get := func(path string) string { address.Path = path; _, body := fetch(t, address.String()); return body }
			agree("the API's list", rig.Decode[struct{ Jobs []keyed }](t, get("/api/jobs")).Jobs)

			list := b.run("jobsum ls out").stdout
			for i, e := range all {
				id := wanted[i].JobID
				want(t, e.name+" in show --json", b.shown("--dir out "+id).Outcome, e.outcome)
				title, _, _ := strings.Cut(b.run("COLUMNS=200 jobsum show --dir out "+id).stdout, "\n")
				want(t, e.name+" in show", title, "Job "+id+" (train): "+e.words)
				want(t, e.name+" is so worded on its page", strings.Contains(get("/jobs/"+id), ">"+e.words+"</p>"), true)
				word := regexp.MustCompile(`(?m)^` + id + ` .* normal +([a-z ]+?)  `).FindStringSubmatch(list)[1]
				want(t, e.name+" is so worded in ls", strings.HasPrefix(strings.TrimPrefix(e.words, "outcome "), word), true)
			}
			b.run(`jobsum ls out --outcome timeout,"out of memory" --json | grep -c job_id`).wantStdout("7\n")
			b.run(`jobsum usage out --outcome failed --json | grep '"jobs"'`).wantStdout(`    "jobs": 2,` + "\n")
		})
	}
}
