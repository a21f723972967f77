package tables

import (
	"strings"
	"testing"

	"github.com/jobmon/jobmon/internal/job/array"
	"github.com/jobmon/jobmon/internal/view/text"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/rig"
)

func TestAnArrayListsTasksByHowTheyEnded(t *testing.T) {
	var tasks []*schema.Merged
	var parts []array.Part
	for i, end := range []struct {
		outcome string
		status  int
	}{{"completed", 0}, {"failed", 3}, {"failed", 3}, {"failed", 3}, {"timeout", 143}, {"failed", 3}, {"out_of_memory", 137}, {"running", 0}} {
		m := &schema.Merged{Outcome: end.outcome, Exit: schema.ExitOf(&end.status)}
		m.ArrayJobID, m.ArrayIndex, m.JobName = "7", new(i), "sweep"
		tasks, parts = append(tasks, m), append(parts, array.PartOf(m))
	}
	var out strings.Builder
	page := text.NewPage(text.Screen{Width: 200})
	Array(page, array.Summarise(parts, func(place int) *schema.Merged { return tasks[place] }, nil))
	rig.Must(t, page.Print(&out))
	for _, want := range []string{
		"Array 7 (sweep): 8 tasks found, 1 completed, 4 failed, 1 timed out, 1 out of memory, 1 running",
		"Failed 1-6 1-3,5: failed with exit status 3 4: timed out 6: out of memory Running 7", "jobsum show 7_0",
	} {
		if !strings.Contains(strings.Join(strings.Fields(out.String()), " "), want) {
			t.Errorf("%q is not in:\n%s", want, &out)
		}
	}
}
