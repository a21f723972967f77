package array_test

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/jobmon/jobmon/internal/job/array"
	"github.com/jobmon/jobmon/internal/job/billing"
	"github.com/jobmon/jobmon/internal/job/load"
	"github.com/jobmon/jobmon/internal/job/locate"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/rig"
	"github.com/jobmon/jobmon/tests/synth"
)

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(1e-6, 0)); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// summarise writes the jobs as tasks 1, 2 and so on of array 7. Each uses half of its 4 CPUs.
func summarise(t *testing.T, jobs ...synth.Job) array.Summary {
	rates, err := billing.Load(billing.Gadi)
	rig.Must(t, err)
	var tasks []*schema.Merged
	var parts []array.Part
	for i, job := range jobs {
		job.JobID, job.ArrayJobID, job.ArrayIndex = strconv.Itoa(7+i), "7", new(i+1)
		job.CPUs, job.Interval, job.Walltime = 4, 10*time.Minute, 4*time.Hour
		job.Shape = func(_ int, _ time.Duration, l *synth.Load) { l.CPU = 0.5 }
		found, err := locate.Find(job.Make(t, t.TempDir()), "", "")
		rig.Must(t, err)
		task, err := load.Settings{Rates: rates}.Load(found)
		rig.Must(t, err)
		tasks, parts = append(tasks, &task.Merged), append(parts, array.PartOf(&task.Merged))
	}
	return array.Summarise(parts, func(place int) *schema.Merged { return tasks[place] }, nil)
}

func TestSpreadAndTotals(t *testing.T) {
	s := summarise(t, synth.Job{Duration: time.Hour}, synth.Job{Duration: 210 * time.Minute}, synth.Job{Duration: 2 * time.Hour}, synth.Job{Duration: 90 * time.Minute})
	same(t, "time", *s.Spread.DurationSec, array.Spread{Tasks: 4, Min: 3600, Median: 6300, Max: 12600, MaxIndex: 2})
	same(t, "GPU use, with no GPU", s.Spread.GPUUtilPctAvg, nil)
	same(t, "core-hours used and reserved, and SU", []float64{s.CPUCoreHours, *s.ReservedCoreHours, s.Cost.SU}, []float64{16, 32, 64})
	same(t, "the cost is a lower bound", s.Cost.LowerBound, false)
}

func TestTasksAreCountedByOutcomeAndListedByState(t *testing.T) {
	s := summarise(t, synth.Job{}, synth.Job{ExitStatus: 3}, synth.Job{ExitStatus: 143},
		synth.Job{Running: true, Duration: 4 * time.Hour}, synth.Job{Missing: []int{0}})
	var tasks []string
	for _, task := range s.Tasks {
		tasks = append(tasks, task.Outcome+" "+task.State)
	}
	same(t, "tasks", tasks, []string{"completed completed", "failed failed", "cancelled failed", "timeout unfinished", "unknown unmeasured"})
	same(t, "outcomes", s.Outcomes, map[string]int{"completed": 1, "failed": 1, "cancelled": 1, "timeout": 1, "unknown": 1})
	same(t, "failed and unfinished", [][]int{s.FailedIndices, s.UnfinishedIndices}, [][]int{{2, 3}, {4, 5}})
	same(t, "tasks with a time", s.Spread.DurationSec.Tasks, 4)
}

func TestATaskWithNoCostMakesTheSumALowerBound(t *testing.T) {
	unpriced := synth.Job{Queue: "odd", Duration: time.Hour}
	s := summarise(t, synth.Job{Duration: time.Hour}, unpriced)
	same(t, "SU", s.Cost.SU, 8)
	same(t, "the cost is a lower bound", s.Cost.LowerBound, true)

	s = summarise(t, unpriced, unpriced)
	same(t, "the cost", s.Cost, nil)
	same(t, "the reason names the queue", strings.Contains(s.CostUnknown, "odd"), true)
}
