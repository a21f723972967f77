package commands

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jobmon/jobmon/internal/job/history"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/rig"
	"github.com/jobmon/jobmon/tests/synth"
)

func (b *bench) duckdb(format, query string) string {
	b.Helper()
	b.write(map[string]string{"query.sql": query})
	return b.run("duckdb -bail " + format + " <query.sql").wantStatus(0).wantMessages().stdout
}

func TestExportDuckDBGetsJobsumsTotalsByTheManualsQueries(t *testing.T) {
	b := newBench(t)
	b.need("duckdb")
	b.writeHistory()
	synth.Job{Identity: schema.Identity{Project: "ab12", Queue: "odd"}, Nodes: 2, Missing: []int{1}, Duration: 5 * time.Second}.Make(t, b.dir+"/jobs")
	b.run("jobsum pack 98 --dir jobs/user1").wantStatus(0)
	exports, queries := documented("sh")[0], documented("sql")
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

func TestExportCSVAndParquetHoldTheSameTypedValues(t *testing.T) {
	b := newBench(t)
	b.need("duckdb")
	synth.Job{Nodes: 2, GPUs: 2, Duration: 5 * time.Second, WholeNode: true, Summaries: true}.Make(t, b.dir)
	for table, rows := range map[string]int{"": 10, "--gpus": 20, "--jobs": 1} {
		b.run(fmt.Sprintf("jobsum export 1001 %[1]s -o t.parquet && jobsum export 1001 %[1]s >t.csv", table)).wantStatus(0)
		want(t, "rows of "+table+", and those that differ", b.duckdb("-csv -noheader", `
			CREATE TABLE text AS FROM 't.parquet' LIMIT 0; COPY text FROM 't.csv' (HEADER);
			SELECT count(*), (SELECT count(*) FROM (FROM text EXCEPT FROM 't.parquet')) FROM text`), fmt.Sprint(rows, ",0\n"))
	}
	b.run("jobsum export 1001 -o t.parquet").wantMessages("export again with --gpus")
	want(t, "types, and a null", b.duckdb("-list -noheader", `SELECT typeof(time), typeof(job_id), typeof(n_procs), typeof(cpu_pct_sum), typeof(allowed_cpus),
		typeof(net_is_node_scoped), typeof(array_index), array_index IS NULL FROM 't.parquet' LIMIT 1`), "TIMESTAMP WITH TIME ZONE|VARCHAR|BIGINT|DOUBLE|BIGINT[]|BOOLEAN|BIGINT|true\n")
}

func TestExportKeepsUsersTextAsText(t *testing.T) {
	b := newBench(t)
	b.need("duckdb")
	for i, project := range []string{"../up", "a=b/%41 é*", "007", "NULL", "unknown"} {
		synth.Job{Identity: schema.Identity{JobID: fmt.Sprint(i), Project: project, JobName: "=HYPERLINK(\"x\"),\n"}, Duration: time.Second}.Make(t, b.dir+"/jobs")
	}
	b.run("jobsum export jobs --jobs --format parquet -o lake/jobs && ls lake").wantStatus(0).wantStdout("jobs\n")
	want(t, "projects", b.duckdb("-list -noheader", `SELECT string_agg(coalesce(project, '(none)'), '|' ORDER BY job_id)
		FROM read_parquet('lake/jobs/*/*/*.parquet', hive_types = {project: VARCHAR})`), "../up|a=b/%41 é*|007|NULL|(none)\n")
	want(t, "defused names", strings.Count(b.run("jobsum export --jobs jobs").wantStatus(0).stdout, `,"'=HYPERLINK(""x""),`+"\n\","), 5)
}

func TestExportReplacesOnlyItsOwn(t *testing.T) {
	b := newBench(t)
	b.writeHistory()
	const export = "jobsum export jobs --jobs --format parquet -o "
	b.run(export + "lake && " + export + "lake --project cd34 && find lake .jobsum* -type f 2>/dev/null | sort").
		wantStdout("lake/_jobsum_export\nlake/project=cd34/month=2026-04/part-0.parquet\n")
	b.run(export + "lake --project none").wantStatus(1).wantMessages("no job in jobs passes the filters")
	b.run("jobsum export jobs --format parquet -o lake").wantStatus(1).wantMessages("no export of samples")
	b.run(export + "jobs").wantStatus(1).wantMessages("jobs is not empty")
	b.run("echo mine >lake/project=cd34/notes; " + export + "lake").wantStatus(1).wantMessages("lake/project=cd34/notes is not part of the export")
	b.run("jobsum export jobs -o jobs/user1/psutil_98_n001.log").wantStatus(1).wantMessages("a job's own files")
	b.run("jobsum export jobs -o absent/t.csv").wantStatus(1).wantMessages("absent/t.csv: no such file")
	b.run("jobsum export jobs -o /dev/full").wantStatus(1).wantMessages("no space left")
	want(t, "the other's file", b.text("lake/project=cd34/notes"), "mine\n")

	b.run("jobsum export 110 --dir jobs/user2 --jobs | wc -l").wantStdout("4\n")
	b.run("cd jobs/user1; sed -i '$i rubbish' psutil_98_n001.log; rm psutil_101_n001.log; jobsum export . | wc -l").wantStdout("41\n").
		wantMessages("the logs of job 101 are gone", "not JSON; skipped it")
}

func TestExportAndPackNeedFewDescriptors(t *testing.T) {
	b := newBench(t)
	synth.Job{Nodes: 60, Duration: time.Second, Summaries: true}.Make(t, b.dir)
	for i := range 60 {
		synth.Job{Identity: schema.Identity{JobID: fmt.Sprint(i), Project: fmt.Sprint("p", i)}, Duration: time.Second}.Make(t, b.dir)
	}
	b.run(`set -e; ulimit -n 40; export GOMAXPROCS=2
		jobsum pack . --older-than 1d | wc -l; jobsum export . --format parquet -o lake; ls -d lake/*/ | wc -l; jobsum export 1001 | wc -l`).
		wantStatus(0).wantStdout("61\n61\n61\n")
}

func TestExportKeepsAnEarlierTableWhenTheLogsAreGone(t *testing.T) {
	b := newBench(t)
	synth.Job{Duration: 3 * time.Second, Summaries: true}.Make(t, b.dir)
	before := b.run("jobsum export 1001 -o samples.csv && cat samples.csv").wantStatus(0).stdout
	b.run("rm *.log*; jobsum export 1001 -o samples.csv").wantStatus(1).wantMessages("no node's files", "--jobs exports its summary")
	b.run("cat samples.csv").wantStdout(before)
	for _, form := range []string{"1001 --jobs", "--jobs .", "--jobs=."} {
		b.run("jobsum export " + form + " | wc -l").wantStdout("2\n")
	}
	b.run("jobsum export --jobs=. 1001").wantStatus(2)
}
