package commands

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jobmon/jobmon/tests/synth"
)

// stoppedJob is a one-node job whose log stopped a moment ago, as after scancel. It returns its start.
func (b *bench) stoppedJob(id, scheduler string) int64 {
	start := time.Now().Add(-time.Minute).Truncate(time.Second)
	synth.Job{JobID: id, Scheduler: scheduler, Start: start, Running: true}.Make(b.T, b.dir)
	return start.Unix()
}

func (b *bench) schedulerSays(program, text string) {
	b.write(map[string]string{"bin/" + program: "#!/bin/sh\necho " + program + " >>$HOME/questions\nprintf '" + text + "'"})
}

func TestShowAsksSlurmHowAJobEnded(t *testing.T) {
	b := newBench(t)
	start := b.stoppedJob("7", "slurm")
	scontrol := func(state, code string, start int64) {
		b.schedulerSays("scontrol", fmt.Sprintf(`JobId=7 JobName=x\n   UserId=a(1) JobState=%s ExitCode=%s StartTime=%d EndTime=%d\n`, state, code, start, start+61))
	}
	want(t, "with no scheduler here", b.shown("7").Outcome, "running")
	for state, words := range map[string]string{
		"RUNNING": "running", "CANCELLED": "cancelled", "TIMEOUT": "timed out", "OUT_OF_MEMORY": "out of memory", "COMPLETED": "completed", "FAILED": "failed with exit status 3",
	} {
		scontrol(state, "3:0", start)
		b.run(": >questions; jobsum show 7 | head -1; cat questions").wantStdout("Job 7 (train): " + words + "\nscontrol\n")
	}
	scontrol("CANCELLED", "0:15", start+86400)
	want(t, "with a later job of its id", b.shown("7").Outcome, "running")

	b.schedulerSays("scontrol", "")
	b.schedulerSays("sacct", fmt.Sprintf(`8|FAILED|1:0|%[1]d|%[2]d\n7|CANCELLED by 1000|0:0|%[1]d|%[2]d\n`, start, start+61))
	want(t, "from sacct", b.shown("7").Outcome, "cancelled")
	b.run(": >questions; jobsum ls; jobsum usage; jobsum export --jobs; JOBMON_DISABLE=gpu,scheduler jobsum show 7").wantStatus(0)
	want(t, "what the lists asked", b.text("questions"), "")

	b.run("jobsum merge 7; rm bin/s*").wantStatus(0)
	want(t, "once it is saved", b.shown("7").Outcome, "cancelled")
	want(t, "in the list", b.listed("--outcome cancelled"), "7")
	_, address := b.serve(".")
	_, body := fetch(t, "http://"+address.Host+"/api/jobs?"+address.RawQuery)
	want(t, "in the server's list", strings.Contains(body, `"outcome":"cancelled"`), true)
}

func TestShowAsksPBSHowAJobEnded(t *testing.T) {
	b := newBench(t)
	start := time.Unix(b.stoppedJob("7.head", "pbs"), 0).UTC().Format(time.ANSIC)
	for status, outcome := range map[string]string{"-29": "timeout", "271": "cancelled", "-27": "out_of_memory", "2": "failed"} {
		b.schedulerSays("qstat", `Job Id: 7.head\n    job_state = F\n    stime = `+start+`\n    Exit_status = `+status+`\n`)
		want(t, "Exit_status "+status, b.shown("7").Outcome, outcome)
	}
}

func TestShowNeitherWaitsLongForTheSchedulerNorAsksNeedlessly(t *testing.T) {
	b := newBench(t)
	b.stoppedJob("7", "slurm")
	synth.Job{}.Make(t, b.dir)
	b.write(map[string]string{"bin/scontrol": "#!/bin/sh\nsleep 600"})
	b.run("jobsum show 7").wantStatus(0).wantMessages("the scheduler did not say in 3s")
	b.run("jobsum show 1001").wantStatus(0).wantMessages()
}
