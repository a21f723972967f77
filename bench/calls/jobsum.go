package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/jobmon/jobmon/tests/synth"
)

const firstID, runningJobs = 100_000, 10

// jobsum puts all the jobs in one directory, which is the most to list again.
func (b *bench) jobsum() error {
	for i := range b.jobs + runningJobs {
		job := synth.Job{JobID: strconv.Itoa(firstID + i), Interval: time.Minute, Summaries: true}
		if i >= b.jobs { // logs that reach past now stay fresh
			job.Running, job.Start, job.Duration = true, time.Now(), 30*time.Minute
		} else if i%100 < 10 {
			job.ArrayJobID, job.ArrayIndex = strconv.Itoa(firstID+i/100*100), new(i%100)
		}
		if _, err := job.Write(b.dir); err != nil {
			return err
		}
	}
	// The target leaves out the listing, and the reading of the tasks and of the runs that advice compares them with.
	const listing, tasksAndRuns = 100, 1500
	for _, c := range []struct {
		name  string
		id    int
		extra int
	}{{"a mistyped id above all", 10 * firstID, 0}, {"a mistyped id below all", firstID / 10, listing}, {"an array of ten", firstID + b.jobs/200*100, listing + tasksAndRuns}} {
		t := b.trace(metadataCalls, "jobsum", "--dir", b.dir, strconv.Itoa(c.id))
		if out, _ := t.CombinedOutput(); !strings.Contains(string(out), "no file or job") && !strings.Contains(string(out), "10 tasks") {
			return fmt.Errorf("%s: %s", c.name, out)
		}
		calls, _ := t.count("")
		b.report(fmt.Sprintf("calls for %s, among %d jobs", c.name, b.jobs), calls, b.jobs+runningJobs+c.extra)
	}
	return b.server()
}

func (b *bench) server() error {
	t := b.trace(metadataCalls, "jobsum", "serve", b.dir)
	out, err := t.StdoutPipe()
	if err = errors.Join(err, t.Start()); err != nil {
		return err
	}
	defer t.stop()
	printed, _ := bufio.NewReader(out).ReadString('\n')
	address, err := url.Parse(strings.TrimSpace(printed))
	if err != nil {
		return err
	}
	get := func(path string) (calls int, err error) {
		before, _ := t.count("")
		response, err := http.Get(address.JoinPath(path).String())
		if err != nil {
			return 0, err
		}
		defer response.Body.Close()
		if text, _ := io.ReadAll(response.Body); !strings.Contains(string(text), strconv.Itoa(firstID+b.jobs)) {
			return 0, fmt.Errorf("%s lacks a running job: %s", path, response.Status)
		}
		after, _ := t.count("")
		return after - before, nil
	}
	for _, path := range []string{"/api/jobs", "/metrics"} { // the first reads every job
		if _, err := get(path); err != nil {
			return err
		}
	}
	for _, c := range []struct {
		path  string
		newID string
	}{{"/metrics", ""}, {"/api/jobs", ""}, {"/metrics", "1"}, {"/api/jobs", "2"}} {
		what := "calls for a warm " + c.path
		if c.newID != "" {
			what += ", after a job has come"
			_, err = synth.Job{JobID: c.newID, Summaries: true}.Write(b.dir)
		}
		calls, failed := get(c.path)
		if err = errors.Join(err, failed); err != nil {
			return err
		}
		b.report(what, calls, b.jobs/10)
	}
	return nil
}
