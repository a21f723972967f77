package synth_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jobmon/jobmon/tests/rig"
	"github.com/jobmon/jobmon/tests/synth"
)

func TestAJobMeetsTheSchemasAndAddsUp(t *testing.T) {
	dir := t.TempDir()
	synth.Job{
		Nodes: 4, CPUs: 3, GPUs: 2, Interval: 5 * time.Second, Marks: synth.Phases(time.Minute), WholeNode: true, App: true, Summaries: true,
		Missing: []int{3}, Killed: map[int]time.Duration{2: 30 * time.Second}, Late: map[int]time.Duration{1: 20 * time.Second},
		Shape: func(_ int, _ time.Duration, l *synth.Load) { l.CPU = 0.5 },
	}.Make(t, dir)
	job := rig.ReadJob(t, dir)
	m := job.FromLogs(t)
	if job.Merged == nil || !slices.Equal(m.NodesMissing, []string{"n004"}) || !slices.Equal(m.NodesPartial, []string{"n003"}) {
		t.Errorf("merged %v, missing %v, partial %v", job.Merged != nil, m.NodesMissing, m.NodesPartial)
	}
	rig.Between(t, "CPU time", m.CPUCoreSeconds, 194.999, 195.001) // 1.5 CPUs for 60, 40 and 30 s
	if got := job.Nodes[0].Marks; !slices.Equal(got, []string{"stage-in", "train", "checkpoint", "train"}) {
		t.Errorf("marks %q", got)
	}
}

func TestARunningJobOnlyGrows(t *testing.T) {
	dir := t.TempDir()
	job := synth.Job{GPUs: 1, Running: true, WholeNode: true, App: true, Marks: synth.Phases(time.Minute), Duration: 40500 * time.Millisecond}
	job.Make(t, dir)
	before := rig.Text(dir, "psutil_1001_n001.log")
	job.Duration, job.Running = 2*time.Minute, false
	job.Make(t, dir)
	if after := rig.Text(dir, "psutil_1001_n001.log"); before == "" || len(after) <= len(before) || !strings.HasPrefix(after, before) {
		t.Errorf("a log of %d bytes is not the start of the later one, of %d", len(before), len(after))
	}
}
