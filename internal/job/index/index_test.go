package index

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/jobmon/jobmon/internal/base/atomicfile"
	"github.com/jobmon/jobmon/internal/job/history"
	"github.com/jobmon/jobmon/internal/job/load"
	"github.com/jobmon/jobmon/internal/job/locate"
	"github.com/jobmon/jobmon/tests/rig"
	"github.com/jobmon/jobmon/tests/synth"
)

func newIndex(t *testing.T) (x *Index, dir string) {
	dir = t.TempDir()
	root, err := os.OpenRoot(dir)
	rig.Must(t, err)
	t.Cleanup(func() { _ = root.Close() })
	return New(locate.Confined(root), load.Settings{}, func(err error) { t.Error(err) }), dir
}

func rowsOf(t *testing.T, x *Index) map[string]*history.Row {
	t.Helper()
	list, err := x.List(t.Context())
	rig.Must(t, err)
	rows := map[string]*history.Row{}
	for _, row := range list.Rows {
		rows[row.JobID] = row
	}
	return rows
}

// age makes everything below dir a day old.
func age(t *testing.T, dir string) {
	then := time.Now().Add(-24 * time.Hour)
	rig.Must(t, filepath.WalkDir(dir, func(path string, _ os.DirEntry, _ error) error { return os.Chtimes(path, then, then) }))
}

func running(id string, load *synth.Load) synth.Job {
	return synth.Job{JobID: id, Running: true, Start: time.Now().Truncate(5 * time.Second).Add(-5 * time.Minute), Duration: 5 * time.Minute, Interval: 5 * time.Second, Load: load}
}

func TestTheRowsAreThoseOfLs(t *testing.T) {
	x, dir := newIndex(t)
	synth.Job{JobID: "1", Summaries: true, GPUs: 1}.Make(t, dir)
	synth.Job{JobID: "2", Nodes: 2, Killed: map[int]time.Duration{0: 30 * time.Second, 1: 30 * time.Second}}.Make(t, dir+"/a")
	running("3", &synth.Load{CPU: 0.9, Memory: 0.97}).Make(t, dir)
	running("4", &synth.Load{}).Make(t, dir)
	got := rowsOf(t, x)
	for want := range history.Scan(history.Reader{Now: time.Now()}, []string{dir}, history.Filter{}, history.RowOf, func(err error) { t.Error(err) }) {
		if diff := cmp.Diff(want, got[want.JobID], cmpopts.IgnoreUnexported(history.Row{}), cmpopts.IgnoreFields(history.Row{}, "Path", "Advice", "Source")); diff != "" {
			t.Errorf("(-ls +index):\n%s", diff)
		}
	}
	if killed := got["2"]; *killed.DurationSec != 30 || killed.Source.Dir != "a" || killed.Source.State != "silent" {
		t.Errorf("the killed job: %+v", killed)
	}
	if full, idle := got["3"], got["4"]; !full.NearMemoryLimit || full.Stalled || full.Advice.Code != "memory_tight" || !idle.Stalled || idle.NearMemoryLimit {
		t.Errorf("the full job: %+v\nthe stalled one: %+v", full, idle)
	}
}

func TestAChangeAmongManyOldJobsIsSeenAtOnce(t *testing.T) {
	x, dir := newIndex(t)
	for i := range 30 {
		synth.Job{JobID: strconv.Itoa(i), Summaries: true, Interval: time.Minute}.Make(t, dir+"/a")
	}
	age(t, dir)
	before := rowsOf(t, x)
	listed := x.top.below[0].listed
	if rowsOf(t, x); x.top.below[0].listed != listed {
		t.Error("a directory that had not changed was listed again")
	}

	merged := dir + "/a/psutil_20.summary.json"
	rig.Must(t, atomicfile.Write(merged, []byte(strings.ReplaceAll(rig.Text(merged), `"train"`, `"renamed"`))))
	rig.Must(t, os.Remove(dir+"/a/psutil_21.summary.json"))
	again := running("21", nil)
	again.Attempt = 2
	again.Make(t, dir+"/a")
	running("30", nil).Make(t, dir+"/a/new")
	after := rowsOf(t, x)
	if got := []string{after["20"].JobName, after["21"].Outcome, after["30"].Outcome}; !slices.Equal(got, []string{"renamed", "running", "running"}) {
		t.Errorf("got %q", got)
	}
	if after["5"] != before["5"] {
		t.Error("a job that had not changed was read again")
	}

	rig.Must(t, os.RemoveAll(dir+"/a/new"))
	if rowsOf(t, x)["30"] != nil {
		t.Error("a job that was removed is still listed")
	}
}

func TestAChangeThatLeavesTheDirectoryAsItWasIsSeenInTurn(t *testing.T) {
	x, dir := newIndex(t)
	for i := range 10 {
		synth.Job{JobID: strconv.Itoa(i), Summaries: true, Interval: time.Minute}.Make(t, dir+"/"+strconv.Itoa(i))
	}
	age(t, dir)
	rowsOf(t, x)
	merged := dir + "/7/psutil_7.summary.json"
	rig.Must(t, os.WriteFile(merged, []byte(strings.ReplaceAll(rig.Text(merged), `"train"`, `"edited"`)), 0o644))
	rig.Must(t, os.Remove(dir+"/8/psutil_8.summary.json"))
	running("8", nil).Make(t, dir+"/8")
	for range quietScans {
		rowsOf(t, x)
	}
	if rows := rowsOf(t, x); rows["7"].JobName != "edited" || rows["8"].Outcome != "running" {
		t.Errorf("job 7 is called %s, and job 8 is %s", rows["7"].JobName, rows["8"].Outcome)
	}
}

func TestARunningJobsRowFollowsIt(t *testing.T) {
	x, dir := newIndex(t)
	job := running("1", nil)
	job.Walltime, job.Duration = time.Hour, 290*time.Second
	for _, want := range []float64{290, 295, 300} {
		job.Make(t, dir)
		if got := *rowsOf(t, x)["1"].DurationSec; got != want {
			t.Errorf("%v s, want %v", got, want)
		}
		job.Duration += 5 * time.Second
	}
}

func TestTheListGivesNoRequest(t *testing.T) {
	x, dir := newIndex(t)
	synth.Job{Summaries: true, Duration: 40 * time.Minute, Interval: time.Minute, Load: &synth.Load{CPU: 0.9, Memory: 0.1}}.Make(t, dir)
	if got, want := *rowsOf(t, x)["1001"].Advice, (history.Hint{Code: "memory_overbooked", Message: "Most of the memory booked went unused."}); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAJobThatCouldNotBeReadIsTriedAgain(t *testing.T) {
	x, dir := newIndex(t)
	synth.Job{Summaries: true}.Make(t, dir+"/.made")
	merged := dir + "/psutil_1001.summary.json"
	rig.Must(t, os.WriteFile(merged, nil, 0o644))
	then := time.Now().Add(-24 * time.Hour)
	rig.Must(t, os.Chtimes(merged, then, then))
	if rowsOf(t, x)["1001"].Source.Err == nil {
		t.Fatal("an empty summary was read")
	}
	rig.Must(t, os.WriteFile(merged, []byte(rig.Text(dir, ".made/psutil_1001.summary.json")), 0o644))
	rig.Must(t, os.Chtimes(merged, then, then))
	x.retried = x.retried.Add(-retryAfter)
	if got := rowsOf(t, x)["1001"].Outcome; got != "completed" {
		t.Errorf("it is %s", got)
	}
}
