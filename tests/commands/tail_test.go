package commands

import (
	"math"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jobmon/jobmon/series"
	"github.com/jobmon/jobmon/tests/rig"
	"github.com/jobmon/jobmon/tests/synth"
)

func bucketsIn(t *testing.T, text string) (buckets []series.Bucket) {
	t.Helper()
	for line := range strings.Lines(text) {
		buckets = append(buckets, rig.Decode[series.Bucket](t, line))
	}
	return buckets
}

func TestTailFollowsARealJobToItsEnd(t *testing.T) {
	b := newBench(t)
	job := b.start(`jobmon run --interval 0.1 -- bash -c 'workload spin 0.5; until [ -e stop ]; do sleep 0.05; done'`)
	b.awaitFile("*.log", "job_start")
	tail := b.start("jobsum tail --follow --bucket 0.2 >followed")
	b.awaitFile("followed", "\n")
	b.write(map[string]string{"stop": ""})
	job.wait().wantStatus(0)
	tail.wait().wantStatus(0).wantMessages()

	followed, seconds := bucketsIn(t, b.text("followed")), 0.0
	for i, bucket := range followed {
		seconds += *bucket.CPUCoreSeconds
		rig.Between(t, "a bucket's place", bucket.T-followed[0].T, 0.2*float64(i)-0.01, 0.2*float64(i)+0.01)
	}
	used := b.job().Merged.CPUCoreSeconds
	rig.Between(t, "core-seconds in the buckets", seconds, max(0.4, used*0.9-0.02), used*1.1+0.02)
	want(t, "buckets followed", len(followed), len(bucketsIn(t, b.run("jobsum tail --bucket 0.2").stdout)))
}

func TestThePythonExampleAgreesWithTail(t *testing.T) {
	b := newBench(t)
	python, err := exec.Command("python3", "-c", "import sys; print(sys.executable, end='')").Output()
	if err != nil {
		rig.Unavailable(t, "python3 is not installed")
	}
	manifest := synth.Job{
		Nodes: 4, Start: synth.DefaultStart().Add(1300 * time.Millisecond), Duration: 2 * time.Minute, Interval: 2 * time.Second, WholeNode: true,
		Late: map[int]time.Duration{1: 14 * time.Second}, Killed: map[int]time.Duration{2: 32 * time.Second}, Missing: []int{3},
	}.Make(t, b.dir)
	b.run(`printf '{"event":"job_log","t":17' >>psutil_1001_n003.log; sed -i '9i []\n{}\n{"event":"job_future"}' psutil_1001_n001.log`)
	theirs := bucketsIn(t, b.run(string(python)+" "+filepath.Join(rig.Top(), "examples", "follow.py")+" "+manifest).wantStatus(0).stdout)
	ours := bucketsIn(t, b.run("jobsum tail").wantStatus(0).stdout)
	if len(theirs) != 25 || len(ours) != 25 {
		t.Fatalf("%d and %d buckets, want 25", len(theirs), len(ours))
	}
	for i, our := range ours {
		their := theirs[i]
		if their.T != our.T || math.Abs(*their.CPUPctSum-*our.CPUPctSum) > 0.03 ||
			their.NodesReporting != our.NodesReporting || their.NodesExpected != our.NodesExpected {
			t.Errorf("bucket %d: %v of %d nodes, and jobsum has %v of %d",
				i, *their.CPUPctSum, their.NodesReporting, *our.CPUPctSum, our.NodesReporting)
		}
	}
}
