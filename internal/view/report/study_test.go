package report_test

import (
	"strings"
	"testing"

	"github.com/jobmon/jobmon/internal/job/compare"
	"github.com/jobmon/jobmon/internal/view/report"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/browser"
	"github.com/jobmon/jobmon/tests/rig"
)

func TestAScalingStudyIsDrawn(t *testing.T) {
	var runs []*schema.Merged
	for cpus, sec := range map[int]float64{2: 1000, 4: 500, 8: 330, 16: 1100} {
		runs = append(runs, &schema.Merged{
			JobID: "<i>1</i>", JobName: "<script>x</script>", Outcome: schema.OutcomeCompleted, NumNodesReporting: 1, DurationSec: sec,
			SUInputs: &schema.SUInputs{NCPUs: &cpus}, ReservedCoreHours: new(float64(cpus) * sec / 3600),
		})
	}
	var page strings.Builder
	rig.Must(t, report.WriteStudy(&page, compare.StudyOf(runs)))
	wantNotIn(t, page.String(), "<script>", "<i>", "NaN")

	tab := browser.Start(t)
	open(t, tab, page.String())
	wantIn(t, tab.Text("main"), "4 runs of <script>x</script>", "Use 8 CPUs", "With 16 CPUs the work is no faster")
	// The speed-up rises, and ends below where it began. The recommended size is shaded.
	const points = `[...document.querySelector('.scaling svg').querySelectorAll('circle')].map(c => c.getBoundingClientRect())`
	if y := browser.Eval[[]float64](tab, points+`.map(r => r.y)`); len(y) != 4 || y[1] >= y[0] || y[2] >= y[1] || y[3] <= y[0] {
		t.Errorf("the points are at %v from the top", y)
	}
	if !browser.Eval[bool](tab, `document.querySelector('.best').getAttribute('x1') == document.querySelectorAll('circle')[2].getAttribute('cx')`) {
		t.Error("another size is shaded")
	}
}
