package commands

import (
	"encoding/csv"
	"html"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/series"
	"github.com/jobmon/jobmon/tests/rig"
)

// damagedJobs is the number of seeds. Each job's id is its seed.
const damagedJobs = 40

// TestEveryViewAgreesOnDamagedLogs also holds the views to the clean job's CPU
// time, unless the damage is of a kind that loses some.
func TestEveryViewAgreesOnDamagedLogs(t *testing.T) {
	b := newBench(t)
	jobs := map[string]*damagedJob{}
	for seed := 1; seed <= damagedJobs; seed++ {
		j := newDamagedJob(t, seed)
		jobs[j.id] = j
		b.write(j.files)
	}
	_, address := b.serve("jobs")
	listed := rig.Decode[[]listedJob](t, b.run("jobsum ls --json jobs").wantStatus(0).stdout)
	used := rig.Decode[[]listedJob](t, b.run("jobsum usage --json --by name jobs").wantStatus(0).stdout)
	samples, summaries := b.exported("jobs"), b.exported("--jobs jobs")
	want(t, "the jobs listed", len(listed), damagedJobs)

	for _, row := range listed {
		j := jobs[row.JobID]
		t.Run(j.id+"/"+strings.Join(j.damage, ","), func(t *testing.T) {
			shown := rig.Decode[schema.Merged](t, b.run("jobsum show --json jobs/"+j.id).wantStatus(0).stdout)
			served := rig.Decode[schema.Merged](t, get(t, address, "/api/jobs/"+j.id+"/summary"))
			servedBuckets := rig.Decode[struct{ Buckets []series.Bucket }](t, get(t, address, "/api/jobs/"+j.id+"/series")).Buckets
			var buckets []series.Bucket
			for line := range strings.Lines(b.run("jobsum tail --bucket 0.7s jobs/" + j.id).wantStatus(0).stdout) {
				buckets = append(buckets, rig.Decode[series.Bucket](t, line))
			}
			usage := used[slices.IndexFunc(used, func(u listedJob) bool { return u.Name == j.id })]
			sample, summary := samples[j.id], summaries[j.id]

			agree(t, "CPU time", shown.CPUCoreSeconds, map[string]float64{
				"tail": cpuIn(buckets), "the API's series": cpuIn(servedBuckets), "the API's summary": served.CPUCoreSeconds,
				"export": sample.sum("cpu_core_seconds"), "export --jobs": summary.sum("cpu_core_seconds"),
				"ls": row.CPUCoreHours * 3600, "usage": usage.CPUCoreHours * 3600,
			})
			agree(t, "samples", float64(shown.SamplesTotal), map[string]float64{
				"export": float64(len(sample["t"])), "export --jobs": summary.sum("samples_total"), "the API": float64(served.SamplesTotal),
			})
			agree(t, "duration", shown.DurationSec, map[string]float64{
				"ls": row.DurationSec, "export --jobs": summary.sum("duration_sec"), "the API": served.DurationSec,
			})
			agree(t, "reserved time", *shown.ReservedCoreHours, map[string]float64{
				"ls": row.ReservedCoreHours, "usage": usage.ReservedCoreHours, "the API": *served.ReservedCoreHours,
			})
			if peak := shown.MemWorkingPeakBytesMaxNode; peak != nil {
				agree(t, "memory", float64(*peak), map[string]float64{"export": slices.Max(sample["mem_working_bytes"]), "ls": row.MemPeak})
			}
			want(t, "the outcome in ls", row.Outcome, shown.Outcome)
			want(t, "the outcome in the API", served.Outcome, shown.Outcome)
			if !j.losesTotals {
				agree(t, "CPU time", j.cpuSec, map[string]float64{"show": shown.CPUCoreSeconds})
			}
			if !j.losesTotals && !j.losesLines {
				agree(t, "samples", j.samples, map[string]float64{"show": float64(shown.SamplesTotal)})
				agree(t, "programs' CPU time", j.programSec, map[string]float64{"show": shown.Programs[0].CPUSec})
			}
			for name, page := range map[string]string{
				"report": b.run("jobsum report -o - jobs/" + j.id).wantStatus(0).stdout, "served page": get(t, address, "/jobs/"+j.id),
			} {
				read := human.Bytes(shown.IOReadBytesTotal) + " read"
				if missing := missingParts(html.UnescapeString(page), []string{human.CoreTime(shown.CPUCoreSeconds), read}); missing != nil {
					t.Errorf("the %s does not say %q", name, missing)
				}
			}
		})
	}
}

type listedJob struct {
	JobID             string  `json:"job_id"`
	Name              string  `json:"name"`
	Outcome           string  `json:"outcome"`
	DurationSec       float64 `json:"duration_sec"`
	CPUCoreHours      float64 `json:"cpu_core_hours"`
	ReservedCoreHours float64 `json:"reserved_core_hours"`
	MemPeak           float64 `json:"mem_working_peak_bytes_max_node"`
}

func agree(t *testing.T, what string, wanted float64, views map[string]float64) {
	t.Helper()
	for view, got := range views {
		if math.Abs(got-wanted) > 1e-3 { // each bucket and row is rounded to a microsecond
			t.Errorf("%s: %s gives %v, want %v", what, view, got, wanted)
		}
	}
}

func get(t *testing.T, address *url.URL, path string) string {
	t.Helper()
	status, body := fetch(t, address.JoinPath(path).String())
	want(t, path, status, http.StatusOK)
	return body
}

func cpuIn(buckets []series.Bucket) (seconds float64) {
	for _, bucket := range buckets {
		seconds += opt.Value(bucket.CPUCoreSeconds)
	}
	return seconds
}

// columns are one job's cells in an export, as numbers.
type columns map[string][]float64

func (c columns) sum(name string) (sum float64) {
	for _, x := range c[name] {
		sum += x
	}
	return sum
}

func (b *bench) exported(args string) map[string]columns {
	b.Helper()
	rows, err := csv.NewReader(strings.NewReader(b.run("jobsum export " + args).wantStatus(0).stdout)).ReadAll()
	rig.Must(b.T, err)
	jobs := map[string]columns{}
	for _, row := range rows[1:] {
		id := row[slices.Index(rows[0], "job_id")]
		if jobs[id] == nil {
			jobs[id] = columns{}
		}
		for i, cell := range row {
			if x, err := strconv.ParseFloat(cell, 64); err == nil {
				jobs[id][rows[0][i]] = append(jobs[id][rows[0][i]], x)
			}
		}
	}
	return jobs
}
