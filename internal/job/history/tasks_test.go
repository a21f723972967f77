package history

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jobmon/jobmon/internal/job/locate"
	"github.com/jobmon/jobmon/manifest"
	"github.com/jobmon/jobmon/tests/rig"
	"github.com/jobmon/jobmon/tests/synth"
)

func TestEachTaskCountsOnceWhateverIsLeftOfIt(t *testing.T) {
	for _, size := range []int{10, mostTasksFromLogs + 1} {
		for _, scheduler := range []string{"slurm", "pbs"} {
			t.Run(fmt.Sprint(scheduler, size), func(t *testing.T) {
				dir := t.TempDir()
				for i := range size {
					job := synth.Job{JobID: strconv.Itoa(500 + i), ArrayJobID: "500", ArrayIndex: &i, Scheduler: scheduler, Interval: 30 * time.Second, Summaries: true}
					if scheduler == "pbs" {
						job.JobID, job.ArrayJobID = fmt.Sprintf("500[%d].pbs", i), "500[].pbs"
					}
					job.Make(t, dir+"/a")
					m := job.Manifest()
					listed, merged, log := manifest.Name(job.JobID), m.MergedSummary, m.Files[0].Log
					for _, name := range map[int][]string{2: {merged}, 3: {listed, log, m.Files[0].Summary}}[i] {
						rig.Must(t, os.Remove(dir+"/a/"+name))
					}
					for _, name := range map[int][]string{0: {listed}, 1: {listed}, 2: {listed}, 4: {merged}}[i] {
						rig.WriteFiles(t, dir+"/a", map[string]string{name: "damaged"})
					}
					for _, name := range map[int][]string{3: {merged}, 5: {merged}, 6: {log}, 7: {listed, merged, log}}[i] {
						rig.WriteFiles(t, dir+"/copies", map[string]string{name: rig.Text(dir, "a", name)})
					}
				}
				tasks := &TaskReader{Reader: reader(t)}
				named, err := locate.Lookup("500", dir, "", tasks.Peek)
				rig.Must(t, err)
				summary, notes := tasks.Summarise(named)
				same(t, "outcomes", summary.Outcomes, map[string]int{"completed": size})
				same(t, "reserved core-hours", *summary.ReservedCoreHours, float64(size)*0.133333)
				same(t, "a note names the damaged manifest", strings.Contains(fmt.Sprint(notes), ".manifest.json: not JSON"), true)

				for _, task := range summary.Tasks[:8] {
					found, err := locate.Find(fmt.Sprint("500_", task.ArrayIndex), dir+"/a", "")
					rig.Must(t, err)
					same(t, "the task by its index", found.Manifest.JobID, task.JobID)
				}
			})
		}
	}
}
