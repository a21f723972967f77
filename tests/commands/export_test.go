package commands

import (
	"encoding/csv"
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/jobmon/jobmon/internal/job/history"
	"github.com/jobmon/jobmon/tests/rig"
	"github.com/jobmon/jobmon/tests/synth"
)

func (b *bench) duckdb(format, query string) string {
	b.Helper()
	b.write(map[string]string{"query.sql": query})
	return b.run("duckdb -bail " + format + " <query.sql").wantStatus(0).wantMessages().stdout
}

func TestExportPandasGetsJobsumsTotalsByTheGuidesScript(t *testing.T) {
	const python = "/usr/bin/python3"
	if exec.Command(python, "-c", "import pandas").Run() != nil {
		rig.Unavailable(t, "install python3-pandas")
	}
	b := newBench(t)
	b.writeHistory()
	rig.WriteFiles(t, b.dir, map[string]string{"script.py": documented("python")[0]})
	printed, err := csv.NewReader(strings.NewReader(b.run("jobsum export jobs -o samples.csv >&2; " + python + " script.py").wantStatus(0).stdout)).ReadAll()
	rig.Must(t, err)
	theirs := map[string]float64{}
	for _, row := range printed[1:] {
		theirs[row[0]] = rig.Decode[float64](t, row[1])
	}
	rows := rig.Decode[[]history.Row](t, b.run("jobsum ls jobs --tasks --json").stdout)
	want(t, "jobs", len(theirs), len(rows))
	for _, row := range rows {
		closeTo(t, "job "+row.JobID+"'s core-hours", theirs[row.JobID], *row.CPUCoreHours)
	}
}

func TestExportDuckDBGetsJobsumsTotalsByTheManualsQueries(t *testing.T) {
	b := newBench(t)
	b.need("duckdb")
	b.writeHistory()
	synth.Job{Project: "ab12", Queue: "odd", Nodes: 2, Missing: []int{1}, Duration: 5 * time.Second}.Make(t, b.dir+"/jobs")
	b.run("jobsum pack 98 --dir jobs/user1").wantStatus(0)
	exports, queries := documentedScript("jobsum export"), documented("sql")
	b.run("set -e\n" + exports + exports).wantStatus(0) // the second time must not double the rows
	want(t, "queries", len(queries), 3)

	totals := rig.Decode[[]history.Total](t, b.run("jobsum usage jobs --by project --rates nci-gadi --json").stdout)
	theirs := rig.Decode[[]history.Total](t, b.duckdb("-json", queries[0]))
	want(t, "projects", len(theirs), len(totals))
	for i, got := range theirs {
		ours := totals[i]
		want(t, "the project and its jobs", fmt.Sprint(got.Project, got.Jobs), fmt.Sprint(ours.Project, ours.Jobs))
		for name, pair := range map[string][2]*float64{
			"used": {got.CPUCoreHours, ours.CPUCoreHours}, "reserved": {got.ReservedCoreHours, ours.ReservedCoreHours}, "GPU-hours": {got.GPUHours, ours.GPUHours},
			"efficiency": {got.CPUEfficiencyPct, ours.CPUEfficiencyPct}, "SU": {got.SU, ours.SU}, "idle SU": {got.IdleSU, ours.IdleSU},
		} {
			closeTo(t, got.Project+": "+name, *pair[0], *pair[1])
		}
	}

	rows := map[string]history.Row{}
	for _, row := range rig.Decode[[]history.Row](t, b.run("jobsum ls jobs --tasks --json").stdout) {
		rows[row.JobID] = row
	}
	fromSamples := rig.Decode[[]history.Row](t, b.duckdb("-json", queries[1]))
	want(t, "jobs with samples", len(fromSamples), len(rows))
	for _, got := range fromSamples {
		ours := *rows[got.JobID].CPUCoreHours
		rig.Between(t, "job "+got.JobID+"'s core-hours", *got.CPUCoreHours, ours*0.9999, ours*1.0001) // cpu_pct_sum is rounded
	}
	gpus := rig.Decode[[]history.Row](t, b.duckdb("-json", queries[2]))
	want(t, "jobs with GPUs", len(gpus), 1)
	closeTo(t, "their use", *gpus[0].GPUUtilPctAvg, *rows["102"].GPUUtilPctAvg)
}

func TestExportAndPackNeedFewDescriptors(t *testing.T) {
	b := newBench(t)
	synth.Job{Nodes: 60, Duration: time.Second, Summaries: true}.Make(t, b.dir)
	for i := range 60 {
		synth.Job{JobID: fmt.Sprint(i), Project: fmt.Sprint("p", i), Duration: time.Second}.Make(t, b.dir)
	}
	b.run(`set -e; ulimit -n 40; export GOMAXPROCS=2
		jobsum pack . --older-than 1d | wc -l; jobsum export . --format parquet -o lake; ls -d lake/*/ | wc -l; jobsum export 1001 | wc -l`).
		wantStatus(0).wantStdout("61\n61\n61\n")
}
