package commands

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jobmon/jobmon/internal/base/atomicfile"
	"github.com/jobmon/jobmon/internal/job/history"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/summary"
	"github.com/jobmon/jobmon/tests/rig"
	"github.com/jobmon/jobmon/tests/synth"
)

// lastMonthsJob ran for a minute on n1, with this bench's id.
func (b *bench) lastMonthsJob() synth.Job {
	return synth.Job{
		JobID: b.jobID(), UserID: "ada", JobName: "old", Project: "old-project", CPUs: 4,
		Start: time.Now().AddDate(0, -1, 0).Truncate(time.Minute), Summaries: true, Hostname: func(int) string { return "n1" },
	}
}

// onCluster makes the bench a Slurm job that began at start, on a Slurm that has only scontrol to say so.
func (b *bench) onCluster(cluster, name string, start time.Time) {
	b.env = append(b.env, "SLURM_JOB_ID="+b.jobID(), "SLURM_JOB_NODELIST=n1", "SLURMD_NODENAME=n1", "SLURM_CLUSTER_NAME="+cluster)
	b.write(map[string]string{"bin/scontrol": fmt.Sprintf(`#!/bin/sh
echo asked >>$HOME/questions
echo "JobId=$3 JobName=%s"; echo '   UserId=ada(1) Account=%[1]s-project TimeLimit=01:00:00 NumCPUs=2 StartTime=%d'`, name, start.Unix())})
}

// jobsListed returns the name, project and rounded core-minutes reserved of each job in out, the newest first.
func (b *bench) jobsListed() string {
	var all []string
	for _, row := range rig.Decode[[]history.Row](b.T, b.run("jobsum ls out --json").wantStatus(0).stdout) {
		all = append(all, fmt.Sprintf("%s %s %.0f", row.JobName, row.Project, *row.ReservedCoreHours*60))
		want(b.T, "the job at "+row.Path, b.shown(row.Path).TStart, row.TStart)
	}
	return strings.Join(all, ", ")
}

func TestAnIDThatComesRoundAgain(t *testing.T) {
	for name, then := range map[string]string{
		"finished": "true", "packed": "jobsum pack out", "killed": "rm out/*.summary.json; sed -i '$d' out/*.log; touch -d '1 month ago' out/*",
		"with no manifest": "rm out/*.manifest.json",
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t)
			b.lastMonthsJob().Make(t, b.dir+"/out")
			b.run(then + "; cp -r out was").wantStatus(0)
			b.onCluster("synth", "new", time.Now())
			b.run("jobmon run --quiet --dir out -- true").wantStatus(0).wantMessages("an earlier job had the id")
			b.run("jobmon run --quiet --dir out -- true; cat questions").wantStatus(0).wantMessages().wantStdout("asked\n")
			b.wantNothingLeft()
			b.run("diff -r was out/job_*").wantStatus(0)
			m := rig.ReadJob(t, b.dir+"/out").Merged
			want(t, "the new job", m.JobName+" "+m.Project, "new new-project")
			rig.Between(t, "its core-hours", *m.ReservedCoreHours, 0, 0.1)
			want(t, "the directory's newest", b.shown("out").JobName, "new")
			want(t, "the id's job", b.shown("--dir out "+b.jobID()).JobName, "new")
			_, older, _ := strings.Cut(b.jobsListed(), ", ")
			want(t, "the older job", older, "old old-project 4")
		})
	}
}

func TestTwoClustersRunOneIDAtOnce(t *testing.T) {
	b := newBench(t)
	other := b.lastMonthsJob()
	other.Start, other.Running = time.Now().Add(-2*time.Minute).Truncate(time.Second), true
	other.Make(t, b.dir+"/out")
	b.run("cp -r out was")
	b.onCluster("second", "new", time.Now())
	b.run("jobmon run --quiet --dir out -- true").wantStatus(0).wantMessages("this one's files are in")
	b.run("jobmon run --quiet --dir out -- sleep 0.3").wantStatus(0).wantMessages()
	b.wantNothingLeft()
	b.run("diff -r -x 'job_*' was out").wantStatus(0)
	spare := "out/job_" + b.jobID() + ".2"
	want(t, "regions in its log", strings.Count(b.run("cat "+spare+"/*.log").stdout, "job_start\","), 2)
	want(t, "the directory's newest", b.shown("out").Cluster, "second")
	b.run("jobsum tail --dir out " + b.jobID()).wantStatus(0).wantMessages("another is out/psutil_")
	_, older, _ := strings.Cut(b.jobsListed(), ", ")
	want(t, "the other job", older, "old old-project 4")

	_, address := b.serve("out")
	for dir, name := range map[string]string{".": "old", filepath.Base(spare): "new"} {
		_, body := fetch(t, "http://"+address.Host+"/api/jobs/"+b.jobID()+"/summary?dir="+dir+"&"+address.RawQuery)
		want(t, "the job served from "+dir, rig.Decode[schema.Merged](t, body).JobName, name)
	}
	b.run("jobsum pack out --older-than 0").wantStatus(0).wantStdout(spare + "/psutil_" + b.jobID() + ".zip\n")
	want(t, "the id's job, packed", b.shown("--dir out "+b.jobID()).JobName, "new")
}

// The first release appended to the old log. On Slurm it also copied the old manifest's booking.
func TestLogsThatHoldTwoJobs(t *testing.T) {
	for scheduler, newer := range map[string]string{"pbs": "new new-project 8", "slurm": "unknown unknown 8"} {
		t.Run(scheduler, func(t *testing.T) {
			b := newBench(t)
			old := b.lastMonthsJob()
			old.Make(t, b.dir+"/out")
			next := old
			next.Start, next.Duration, next.ExitStatus = time.Now().Add(-time.Hour).Truncate(time.Minute), 2*time.Minute, 3
			if scheduler == "pbs" {
				next.JobName, next.Project = "new", "new-project"
			} else {
				next.Event = func(_ int, _ time.Duration, record any) {
					if start, ok := record.(*schema.Start); ok {
						start.Booking.JobStart = new(float64(old.Start.Unix()))
					}
				}
			}
			next.Make(t, b.dir+"/next")
			b.run("cat next/*.log >>out/*.log").wantStatus(0)
			fsys := os.DirFS(b.dir + "/out")
			mixed, _ := summary.FromLogs(fsys, old.Manifest())
			rig.Must(t, atomicfile.WriteJSON(b.dir+"/out/"+old.Manifest().MergedSummary, mixed))
			rig.Between(t, "core-hours, read as one job", *mixed.ReservedCoreHours, 2500, 3000)

			b.run("jobsum merge out").wantStatus(1)
			for range 2 {
				want(t, "the jobs", b.jobsListed(), newer+", old old-project 4")
				want(t, "the newest", b.shown("out").Outcome, "failed")
				want(t, "the oldest", b.shown("--dir out "+b.jobID()+"@1").Outcome, "completed")
				b.run("jobsum tail out@1 --bucket 1m | wc -l; jobsum tail out --bucket 1m | wc -l").wantStdout("1\n2\n")
				b.run("jobsum export out | wc -l").wantStdout("181\n")
				b.run("jobsum show out@3").wantStatus(1).wantMessages("holds 2 jobs")
				b.run("jobsum pack out").wantStatus(0)
			}
			_, address := b.serve("out")
			summary := "/api/jobs/" + b.jobID()
			for path, has := range map[string][3]bool{"/api/jobs": {true, true, true}, summary + "/summary": {true}, summary + "@1/summary": {false, true}} {
				address.Path = path
				_, body := fetch(t, address.String())
				got := [3]bool{strings.Contains(body, `"outcome":"failed"`), strings.Contains(body, "old-project"), strings.Contains(body, `"part":"@1"`)}
				want(t, path+" has the newest, the oldest, and its number", got, has)
			}
		})
	}
}

func TestTwoArraysWithOneID(t *testing.T) {
	b := newBench(t)
	write := func(dir, name string, daysLater, index int) {
		synth.Job{
			JobID: strconv.Itoa(70 + index), JobName: name, ArrayJobID: "70", ArrayIndex: &index,
			Start: synth.DefaultStart().AddDate(0, 0, daysLater), Duration: time.Second, Summaries: true,
		}.Make(t, filepath.Join(b.dir, dir))
	}
	// The new array has taken the place of the old one's first two tasks. Its last was held for a month.
	write("job_70_a", "old", 0, 0)
	write("job_71_a", "old", 0, 1)
	write(".", "old", 0, 3)
	write(".", "old", 0, 4)
	write(".", "new", 30, 0)
	write(".", "new", 30, 1)
	write(".", "new", 60, 2)
	b.run("jobsum ls | awk '/^70/ { print $2, $3 }'").wantStdout("3 new\n4 old\n")
	b.run("jobsum show 70 --json | grep num_tasks").wantStdout(`  "num_tasks": 3,` + "\n").wantMessages("left out 2 tasks of an earlier array")
}
