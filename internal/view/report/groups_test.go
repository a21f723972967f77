package report_test

import (
	"testing"
	"time"

	"github.com/jobmon/jobmon/internal/view/report"
	"github.com/jobmon/jobmon/tests/browser"
	"github.com/jobmon/jobmon/tests/rig"
	"github.com/jobmon/jobmon/tests/synth"
)

func TestTheLaneHasStagesAndFewBoxesForManySteps(t *testing.T) {
	job := synth.Job{CPUs: 4, Duration: time.Hour, Interval: time.Minute, WholeNode: true}
	job.Shape = func(_ int, at time.Duration, l *synth.Load) {
		if l.Program = "bwa"; at > 40*time.Minute {
			l.Program = "<b>sort"
		}
	}
	tab := browser.Start(t)
	open(t, tab, update(t, report.New(priced(t), report.Options{}), job.WithSteps(10_000, "align", "call").Make(t, t.TempDir())))
	rig.Between(t, "stages in the lane", tab.Count(`.lane [aria-label^="Stages"] rect`), 2, 2)
	rig.Between(t, "steps in the lane", tab.Count(`.lane [aria-label^="Steps"] rect`), 102, 102)
	rig.Between(t, "rows of steps", tab.Count("#steps tbody tr"), 2, 2)
	wantIn(t, tab.Text("#steps"), "5,000")
	wantIn(t, tab.Text("#stages"), "<b>sort")
}
