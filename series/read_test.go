package series_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jobmon/jobmon/series"
)

const states = "t nodes_reporting nodes_expected nodes_starting nodes_running nodes_silent nodes_finished"

func TestABucketSumsEachNodesTimeWeightedMean(t *testing.T) {
	buckets := read(t, manifestOf("a", "b"), map[string]string{
		"a": start(100, 1) + sample(100, 100, 101, 100) + sample(100, 101, 107, 200) + sample(100, 107, 110, 700) + end(110),
		"b": start(103, 1) + sample(103, 103, 106, 50) + end(106), // a mean over the time that it ran
	}, series.Options{})
	wantTable(t, buckets, "t dt_sec cpu_pct_sum cpu_core_seconds nodes_reporting", "105 5 230 10 2", "110 5 550 25.5 2")
}

func TestNodesStatesAreToldApart(t *testing.T) {
	buckets := read(t, manifestOf("whole", "late", "killed", "early", "missing"), map[string]string{
		"whole":  steady(100, 120, 1, 1) + end(120),
		"late":   steady(110, 120, 10, 1) + end(120),
		"killed": steady(100, 107, 100, 1),
		"early":  steady(100, 107, 1000, 1) + end(107),
	}, series.Options{})
	wantTable(t, buckets, states+" cpu_pct_sum hosts_starting hosts_silent hosts_finished partial",
		`105 3 5 2 3 0 0 1101 ["late","missing"] - - -`,
		`110 3 5 2 2 0 1 1101 ["late","missing"] - ["early"] -`,
		`115 2 5 1 2 1 1 11 ["missing"] ["killed"] ["early"] -`,
		`120 2 5 1 0 1 3 11 ["missing"] ["killed"] ["whole","late","early"] -`)
}

func TestTheLastBucketsOfARunningJobArePartial(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		now := float64(time.Now().Unix())
		buckets := read(t, manifestOf("quick", "slow"), map[string]string{
			"quick": steady(now-15, now-1, 100, 1),
			"slow":  steady(now-15, now-7, 100, 1),
		}, series.Options{})
		wantTable(t, buckets, "partial nodes_reporting nodes_running nodes_silent", "- 2 2 0", "true 2 2 0", "true 1 2 0")
	})
}

func TestAbsentIsNotZero(t *testing.T) {
	const placeholders = `{"event":"job_log","t":105,"dt_sec":5,"elapsed_sec":5,"cpu_pct_sum":0,"rss_bytes_sum":0,"n_procs":0,"io_read_bytes":0,"net_recv_bytes":0}` + "\n"
	const keys = "nodes_reporting cpu_pct_sum cpu_core_seconds mem_bytes n_procs io_read_bytes_per_sec net_recv_bytes_per_sec nodes_by_key"
	logs := map[string]string{"blind": start(100, 1) + placeholders + end(105)}
	wantTable(t, read(t, manifestOf("blind"), logs, series.Options{}), keys, "1 - - - - - - -")

	logs["idle"] = start(100, 1) + sample(100, 100, 105, 0, `"cgroup_mem_bytes":0`) + end(105)
	wantTable(t, read(t, manifestOf("blind", "idle"), logs, series.Options{}), keys, `2 0 0 0 - - - {"cpu_pct_sum":1,"mem_bytes":1}`)
}

func TestRatesSurviveLostLinesResetsAndSegments(t *testing.T) {
	counter := func(n int) string { return fmt.Sprintf(`"ib_recv_bytes_total":%d`, n) }
	log := start(100, 1) + sample(100, 100, 101, 1, counter(10)) +
		sample(100, 103, 104, 1, counter(70)) + // two lines are lost
		sample(100, 104, 105, 1, counter(5)) + sample(100, 105, 106, 1, counter(8)) + end(106) +
		start(1e6, 1) + sample(1e6, 1e6, 1e6+1, 1, counter(40)) + end(1e6+1)
	wantTable(t, read(t, manifestOf("a"), map[string]string{"a": log}, series.Options{Bucket: time.Second}),
		"t ib_recv_bytes_per_sec", "101 10", "104 20", "105 -", "106 3", "1000001 40")
}

func TestARepeatedLineCountsOnce(t *testing.T) {
	log := steady(100, 103, 100, 1) + sample(100, 102, 103, 100) + sample(100, 100, 101, 100) + sample(100, 103, 105, 100) + end(105)
	for _, text := range []string{log, log + log} {
		wantTable(t, read(t, manifestOf("a"), map[string]string{"a": text}, series.Options{}), "t cpu_pct_sum cpu_core_seconds", "105 100 5")
	}
}

func TestAClockThatIsSetBackLosesNothing(t *testing.T) {
	log := steady(100, 103, 100, 1) + sample(40, 43, 45, 600) + sample(40, 45, 50, 200) + end(50)
	var told error
	buckets := read(t, manifestOf("a"), map[string]string{"a": log}, series.Options{Trouble: func(err error) { told = err }})
	wantTable(t, buckets, "t cpu_pct_sum cpu_core_seconds", "105 300 15", "110 200 10")
	if want := "psutil_7_a.log:5: the node's clock was stepped; later times leave the step out"; fmt.Sprint(told) != want {
		t.Errorf("told %q, want %q", told, want)
	}
}

func TestTheCPUTimeOfLostLinesIsNotLost(t *testing.T) {
	log := start(100, 1) + sample(100, 100, 101, 100) + sample(100, 103, 104, 100) +
		`{"event":"job_end","t":106,"duration_sec":6,"cpu_core_seconds":6}` + "\n"
	wantTable(t, read(t, manifestOf("a"), map[string]string{"a": log}, series.Options{Bucket: time.Second}),
		"t cpu_pct_sum cpu_core_seconds", "101 100 1", "104 100 5")
}

func TestALastLineNeedsNoNewline(t *testing.T) {
	log := strings.TrimSpace(steady(100, 102, 100, 1))
	wantTable(t, read(t, manifestOf("a"), map[string]string{"a": log}, series.Options{}), "cpu_core_seconds", "2")
}

func TestAttemptsAreNotAddedTogether(t *testing.T) {
	m := manifestOf("both", "second")
	m.Attempt, m.EarlierFiles = 2, manifestOf("first").Files
	buckets := read(t, m, map[string]string{
		"both":   steady(100, 106, 100, 1) + steady(108, 115, 10, 2) + end(115),
		"first":  steady(100, 106, 100, 1),
		"second": steady(111, 115, 10, 2) + end(115),
	}, series.Options{})
	wantTable(t, buckets, states+" attempt cpu_pct_sum cpu_core_seconds hosts_starting",
		"105 2 2 0 2 0 0 1 200 10 -", `110 1 2 1 1 0 0 2 10 2.2 ["second"]`, "115 2 2 0 0 0 2 2 20 0.9 -")
}

func TestGPUsAreKeyedByHostAndUUID(t *testing.T) {
	buckets := read(t, manifestOf("a", "b"), map[string]string{
		"a": start(100, 1) + sample(100, 100, 101, 1, `"gpus":[{"uuid":"GPU-x","index":0,"util_pct":50,"power_watts":100},{"uuid":"MIG-y","index":1}]`) +
			sample(100, 101, 105, 1, `"gpus":[{"uuid":"MIG-y","index":1,"sm_active_pct":7},{"uuid":"GPU-x","index":0,"util_pct":100,"power_watts":200}]`),
		"b": start(100, 1) + sample(100, 100, 105, 1, `"gpus":[{"uuid":"GPU-z","index":0,"util_pct":0,"power_watts":20}]`),
	}, series.Options{})
	wantTable(t, buckets, "gpu_power_watts gpus", `200 [{"hostname":"a","uuid":"GPU-x","index":0,"util_pct":90,"power_watts":180},`+
		`{"hostname":"a","uuid":"MIG-y","index":1,"sm_active_pct":7},{"hostname":"b","uuid":"GPU-z","index":0,"util_pct":0,"power_watts":20}]`)
}

func TestALogOfLoggerRS(t *testing.T) {
	const gpus = `"gpu_utilization":[40],"gpu_power":[0],"gpu_power_available":[false],"gpu_indices":[3]`
	log := `{"event":"job_start","t":100}` + "\n" +
		`{"event":"job_log","t":105,"dt_sec":5,"cpu_pct_sum":300,"rss_bytes_sum":9,"net_recv_bytes":50,"cgroup_io_read_bytes":7000,` + gpus + "}\n" +
		`{"event":"job_log","t":110,"cpu_pct_sum":100,"rss_bytes_sum":9,"cgroup_mem_bytes":4,"net_recv_bytes":5,"cgroup_io_read_bytes":7100}` + "\n" + end(110)
	wantTable(t, read(t, manifestOf("a"), map[string]string{"a": log}, series.Options{}),
		"t cpu_pct_sum mem_bytes mem_working_bytes net_recv_bytes_per_sec io_read_bytes_per_sec gpu_power_watts gpus",
		`105 300 9 - 10 - - [{"hostname":"a","index":3,"util_pct":40}]`, "110 100 4 - 1 20 - -")
}

func TestBadLinesAreToldOnceAndHalfALineIsNotTaken(t *testing.T) {
	log := steady(100, 102, 100, 1) + "rubbish\n" + `{"event":"job_future"}` + "\n{\n" + sample(100, 102, 103, 400) +
		strings.TrimSuffix(sample(100, 103, 104, 9000), "}\n")
	var told []string
	buckets := read(t, manifestOf("a"), map[string]string{"a": log}, series.Options{Trouble: func(err error) { told = append(told, err.Error()) }})
	wantTable(t, buckets, "cpu_pct_sum", "200")
	want := "psutil_7_a.log:4: the line is not JSON; skipped it, and any more like it\npsutil_7_a.log:8: the last line is cut short; skipped it"
	if got := strings.Join(told, "\n"); got != want {
		t.Errorf("told:\n%s\nwant:\n%s", got, want)
	}
}

func TestAfterAndBeforeCutTheSeriesInTwo(t *testing.T) {
	logs := map[string]string{"a": steady(100, 120, 100, 1) + end(120)}
	for _, cut := range []int64{110, 112} {
		wantTable(t, read(t, manifestOf("a"), logs, series.Options{Before: time.Unix(cut, 0)}), "t cpu_core_seconds", "105 5", "110 5")
		wantTable(t, read(t, manifestOf("a"), logs, series.Options{After: time.Unix(cut, 0)}), "t cpu_core_seconds", "115 5", "120 5")
	}
}

func FuzzRead(f *testing.F) {
	f.Add(steady(100, 103, 1, 1)+end(103), steady(101, 102, 1, 2), 101)
	f.Add(sample(0, 1, 9e10, 1, `"gpus":[{"util_pct":1e308}]`, `"cpu_energy_joules":-1e308`), `{"event":"job_log","t":1}`+"\n", 0)
	f.Fuzz(func(t *testing.T, a, b string, after int) {
		options := series.Options{Bucket: time.Minute, After: time.Unix(int64(after%1000), 0), Trouble: func(error) {}}
		last := 0.0
		for _, bucket := range read(t, manifestOf("a", "b"), map[string]string{"a": a, "b": b}, options) {
			_, err := json.Marshal(bucket)
			if err != nil || bucket.T <= last || bucket.NodesReporting < 1 || bucket.NodesReporting > 2 {
				t.Fatalf("after t=%v: %+v, %v", last, bucket, err)
			}
			last = bucket.T
		}
	})
}
