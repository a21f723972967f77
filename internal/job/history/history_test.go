package history

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/jobmon/jobmon/internal/base/atomicfile"
	"github.com/jobmon/jobmon/internal/job/billing"
	"github.com/jobmon/jobmon/internal/job/load"
	"github.com/jobmon/jobmon/internal/job/locate"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/rig"
	"github.com/jobmon/jobmon/tests/synth"
)

const mergedName = "psutil_1001.summary.json"

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(1e-6, 0), cmpopts.IgnoreUnexported(Row{}, Total{})); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func reader(t *testing.T) Reader {
	rates, err := billing.Load(billing.Gadi)
	rig.Must(t, err)
	return Reader{Settings: load.Settings{Rates: rates}, Now: time.Now()}
}

func rowsIn(t *testing.T, r Reader, dir string) []*Row {
	return slices.Collect(Scan(r, []string{dir}, Filter{}, RowOf, func(err error) { t.Error(err) }))
}

func normal() schema.Identity { return schema.Identity{Queue: "normal"} }

func TestARowIsTheSameFromTheSummaryAndFromTheLogs(t *testing.T) {
	dir := t.TempDir()
	synth.Job{
		Queue: "gpuvolta", Nodes: 2, CPUs: 24, GPUs: 2, WholeNode: true, App: true, Marks: synth.Phases(time.Minute), Summaries: true,
	}.Make(t, dir)
	saved := rowsIn(t, reader(t), dir)
	same(t, "it has a cost", saved[0].SU != nil, true)
	rig.Must(t, os.Remove(filepath.Join(dir, mergedName)))
	same(t, "from the logs", rowsIn(t, reader(t), dir), saved)
}

func TestAFinishedJobsLogsAreNotRead(t *testing.T) {
	dir := t.TempDir()
	synth.Job{Summaries: true}.Make(t, dir)
	want := rowsIn(t, reader(t), dir)
	rig.WriteFiles(t, dir, map[string]string{"psutil_1001_n001.log": "rubbish\n", "psutil_1001.manifest.json": "{"})
	same(t, "rows", rowsIn(t, reader(t), dir), want)
}

func TestADamagedSummaryGivesWayToTheLogs(t *testing.T) {
	dir := t.TempDir()
	synth.Job{Summaries: true}.Make(t, dir)
	want := rowsIn(t, reader(t), dir)
	rig.WriteFiles(t, dir, map[string]string{mergedName: strings.Replace(rig.Text(dir, mergedName), `"cpu_core_hours": `, `"cpu_core_hours": 1e308, "was": `, 1)})
	var notes []error
	same(t, "rows", slices.Collect(Scan(reader(t), []string{dir}, Filter{}, RowOf, func(err error) { notes = append(notes, err) })), want)
	if len(notes) != 1 || !strings.Contains(notes[0].Error(), "out of range; going by the logs") {
		t.Errorf("notes: %v", notes)
	}
}

func TestASummaryMadeBeforeTheEndGivesWayToTheLogs(t *testing.T) {
	dir := t.TempDir()
	job := synth.Job{Duration: 10 * time.Second, Running: true}
	found, err := locate.Find(job.Make(t, dir), "", "")
	rig.Must(t, err)
	early, err := load.Settings{}.Load(found)
	rig.Must(t, err)
	rig.Must(t, atomicfile.WriteJSON(filepath.Join(dir, mergedName), early.Merged))
	job.Duration, job.Running = time.Minute, false
	job.Make(t, dir)
	row := rowsIn(t, reader(t), dir)[0]
	same(t, "state", row.State, "completed")
	same(t, "time", *row.DurationSec, 60)

	rig.Must(t, os.Remove(filepath.Join(dir, "psutil_1001_n001.log")))
	same(t, "time, with the log purged", *rowsIn(t, reader(t), dir)[0].DurationSec, early.Merged.DurationSec)
}

func TestStates(t *testing.T) {
	for _, c := range []struct {
		job        synth.Job
		soon, late string
	}{
		{synth.Job{}, "completed", "completed"},
		{synth.Job{ExitStatus: 137}, "failed", "failed"},
		{synth.Job{Running: true}, "running", "killed"},
		{synth.Job{Missing: []int{0}}, "running", "unmeasured"},
		{synth.Job{Running: true, Duration: time.Hour, Interval: 10 * time.Minute}, "running", "running"},
	} {
		dir := t.TempDir()
		c.job.Make(t, dir)
		end := synth.DefaultStart().Add(c.job.Duration)
		for after, want := range map[time.Duration]string{50 * time.Second: c.soon, 5 * time.Minute: c.late} {
			same(t, after.String(), rowsIn(t, Reader{Now: end.Add(after)}, dir)[0].State, want)
		}
	}
}

func TestTotalsLeaveOutWhatIsUnknown(t *testing.T) {
	dir := t.TempDir()
	steady := func(share float64) func(int, time.Duration, *synth.Load) {
		return func(_ int, _ time.Duration, l *synth.Load) { l.CPU, l.Memory = share, 0.01 }
	}
	for name, job := range map[string]synth.Job{
		"small":    {Identity: normal(), CPUs: 1, Shape: steady(1)},
		"large":    {Identity: normal(), CPUs: 9, Shape: steady(1.0 / 9)},
		"unpriced": {Identity: schema.Identity{Queue: "odd"}, Nodes: 2, Missing: []int{1}, CPUs: 4, Shape: steady(0.5)},
	} {
		job.Duration, job.Interval, job.Summaries = time.Hour, 10*time.Minute, true
		job.Make(t, filepath.Join(dir, name))
	}
	usage := Usage{By: "queue"}
	for _, row := range rowsIn(t, reader(t), dir) {
		usage.Add(row)
	}
	same(t, "totals", usage.Totals(), []*Total{
		{Queue: "normal", Jobs: 2, JobsWithoutEnergy: 2, CPUEfficiencyPct: new(20.0), Amounts: Amounts{new(2.0), new(10.0), new(10.0), new(8.0), new(0.0), new(20.0), new(16.0), schema.Energy{}}},
		{Queue: "odd", Jobs: 1, JobsWithoutCost: 1, JobsWithoutEnergy: 1, CPUEfficiencyPct: new(50.0), Amounts: Amounts{new(2.0), new(8.0), new(4.0), new(2.0), new(0.0), nil, nil, schema.Energy{}}},
	})
	same(t, "efficiency in all", *usage.All.CPUEfficiencyPct, 100*4.0/14)
}

func TestAPartlyMeasuredJobHasOneEfficiency(t *testing.T) {
	dir := t.TempDir()
	busy := func(_ int, _ time.Duration, l *synth.Load) { l.CPU = 1 }
	synth.Job{CPUs: 6, Late: map[int]time.Duration{0: 40 * time.Second}, Shape: busy}.Make(t, dir)
	row, usage := rowsIn(t, Reader{}, dir)[0], Usage{}
	usage.Add(row)
	same(t, "in ls", *row.CPUBookingUsedPct, 100)
	same(t, "in usage", *usage.All.CPUEfficiencyPct, 100)
	same(t, "core-seconds reserved and measured", []float64{*row.ReservedCoreHours * 3600, *row.MeasuredCoreHours * 3600}, []float64{360, 120})
}

func TestASummaryOfLoggerRSCounts(t *testing.T) {
	dir := t.TempDir()
	rig.WriteFiles(t, dir, map[string]string{"psutil_7_2_.pbs.summary.json": `{"event":"job_summary","schema":"merged-v1","job_id":"7[2].pbs",
		"queue":"normal","t_start":"2024-02-28T18:00:00+1100","t_end":"2024-02-28T20:00:00+1100","duration_sec":7200,"exit_status":0,
		"num_nodes_reporting":2,"num_nodes_allocated":2,"total_cpus":8,"cpu_core_seconds":14400,"cpu_core_hours":4,"cpu_efficiency_pct_avg":25}`})
	row := rowsIn(t, reader(t), dir)[0]
	same(t, "amounts", row.Amounts, Amounts{CPUCoreHours: new(4.0), ReservedCoreHours: new(16.0), MeasuredCoreHours: new(16.0), IdleCoreHours: new(12.0)})
	same(t, "array, user, state", []string{row.ArrayJobID, row.UserID, row.State}, []string{"7[].pbs", "unknown", "completed"})
}

func FuzzFilters(f *testing.F) {
	for _, seed := range []string{"a[1]*.(x)?", "\xff\\"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var p Patterns
		if p.Add(text) == nil && !p.match(text) {
			t.Errorf("%q does not match itself", text)
		}
	})
}
