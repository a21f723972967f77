package summary

import (
	"bytes"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/jobmon/jobmon/manifest"
	"github.com/jobmon/jobmon/schema"
)

// expect takes names, values and wanted values in threes. Pointers are followed.
func expect(t *testing.T, threes ...any) {
	t.Helper()
	for three := range slices.Chunk(threes, 3) {
		got := reflect.Indirect(reflect.ValueOf(three[1]))
		if text := fmt.Sprint(got); !got.IsValid() && three[2] != nil || got.IsValid() && text != fmt.Sprint(three[2]) {
			t.Errorf("%s = %s, want %v", three[0], text, three[2])
		}
	}
}

func TestPeaksAreSimultaneous(t *testing.T) {
	j := newJob("a", "b")
	j.start("a", 0).busy(1, 400, 100, 300, 0).end(0)
	j.start("b", 0).busy(1, 0, 400, 300, 0).end(0)
	m := j.merge()
	expect(t, "peak", m.CPUPctSumPeak, 600, "lower bound", m.CPUPctSumPeakMaxNode, 400, "upper bound", m.CPUPctSumPeakSumOfNodes, 800,
		"memory", m.MemPeakBytes, 600*mib, "working", m.MemWorkingPeakBytes, 300*mib, "fullest", m.MemWorkingPeakBytesMaxNode, 200*mib,
		"CPU time", m.CPUCoreSeconds, 15, "efficiency", m.CPUEfficiencyPctAvg, 46.875, "exit", m.ExitReason, "completed",
		"start", m.TStart, "2023-11-15T09:13:20+1100", "end", m.TEnd, "2023-11-15T09:13:24+1100")
}

func TestALateTickIsNoOverlap(t *testing.T) {
	j := newJob("a", "b")
	j.start("a", 0.004).busy(1, 400, 0).end(0)
	j.start("b", 0).busy(1, 0, 400).end(0)
	m := j.merge()
	if *m.CPUPctSumPeak > 402 || *m.MemPeakBytes != 400*mib {
		t.Errorf("peaks of %v%% and %d MiB from nodes that took turns", *m.CPUPctSumPeak, *m.MemPeakBytes/mib)
	}
}

func TestSamplesBetweenTicksCountTowardsThePeak(t *testing.T) {
	for name, end := range map[string]func(*testLog){
		"the last sample":       func(l *testLog) { l.busy(0.4, 300) },
		"the tick after a mark": func(l *testLog) { l.busy(0.6, 1).busy(0.4, 300).busy(1, 1) },
		"the tick before one":   func(l *testLog) { l.busy(1, 300).busy(0.2, 1).busy(0.8, 1) },
	} {
		j := newJob("a", "b")
		end(j.start("a", 0).busy(1, 1))
		end(j.start("b", 0).busy(1, 1))
		expect(t, name, j.merge().MemPeakBytes, 600*mib)
	}
}

func TestARepeatedLineCountsOnce(t *testing.T) {
	j := newJob("a")
	l := j.start("a", 0).busy(1, 100, 100, 100)
	lines := bytes.SplitAfter(l.file.Data, []byte("\n"))
	l.file.Data = slices.Concat(l.file.Data, lines[2], lines[3])
	m := j.merge()
	expect(t, "CPU time", m.CPUCoreSeconds, 3, "samples", m.SamplesTotal, 3)
}

func TestNodesWithDifferentIntervals(t *testing.T) {
	j := newJob("a", "b")
	j.start("a", 0, func(s *schema.Start) { s.IntervalSec = 5 }).busy(5, 100, 200).end(0)
	j.start("b", 6, func(s *schema.Start) { s.IntervalSec = 0.5 }).busy(0.5, 0, 400, 0).end(0)
	expect(t, "peak", j.merge().CPUPctSumPeak, 600)
}

func TestAClockSteppedBackCountsNothingTwice(t *testing.T) {
	j := newJob("a", "b")
	l := j.start("a", 0).busy(1, 100, 100, 100)
	l.start.T -= 3
	l.busy(1, 100, 100, 100, 100).end(0)
	j.start("b", 50).busy(1, 150).end(0)
	m := j.merge()
	expect(t, "peak", m.CPUPctSumPeak, 150, "CPU time", m.CPUCoreSeconds, 8.5, "duration", m.DurationSec, 7)
}

func TestMissingAndKilledNodes(t *testing.T) {
	j := newJob("a", "b", "c")
	j.start("a", 0, booked(1, 12, -6)).busy(1, 400, 400, 400, 400).end(0)
	killed := j.start("b", 0).busy(1, 200)
	j.save() // its checkpoint is older than its log
	killed.busy(1, 200)
	killed.file.Data = append(killed.file.Data, `{"event":"job_log","t":17`...)
	m, problems := FromLogs(j.files, j.Manifest)
	expect(t, "missing", m.NodesMissing, "[c]", "partial", m.NodesPartial, "[b]", "reporting", m.NumNodesReporting, 2,
		"allocated", m.NumNodesAllocated, 3, "CPU time", m.CPUCoreSeconds, 20, "status", m.ExitStatus, nil, "skipped", m.LinesSkipped, 1,
		"CPUs", m.SUInputs.NCPUs, 12, "walltime", m.SUInputs.WalltimeUsedSec, 10, "source", m.SUInputs.WalltimeSource, "scheduler",
		"reserved", m.ReservedCoreHours, 12*10/3600.0, "share used", m.CPUBookingUsedPct, 83.3333,
		"problems", errorText(problems), "psutil_1_b.log:4: the last line is cut short; skipped it")
}

func errorText(errs []error) string { return strings.Trim(fmt.Sprint(errs), "[]") }

func TestRegionsAddUpWithoutTheGap(t *testing.T) {
	j := newJob("a")
	j.start("a", 0).busy(1, 100, 100).end(1)
	j.start("a", 100).busy(1, 300).end(0)
	m := j.merge()
	expect(t, "CPU time", m.CPUCoreSeconds, 5, "duration", m.DurationSec, 3, "status", m.ExitStatus, 0, "attempts", len(m.Attempts), 1,
		"walltime", m.SUInputs.WalltimeUsedSec, 101, "source", m.SUInputs.WalltimeSource, "measured", "CPUs from", m.SUInputs.NCPUsSource, "cpusets")
}

func TestARequeueOntoOtherNodes(t *testing.T) {
	j := newJob("b", "c", "d")
	j.Attempt, j.EarlierFiles = 2, []schema.NodeFiles{manifest.Entry("1", "a")}
	for _, host := range []string{"a", "b", "d"} {
		j.start(host, 0, booked(1, 12, 0)).busy(1, 100, 100).end(143)
	}
	for _, host := range []string{"b", "c"} {
		j.start(host, 500, booked(2, 6, 499)).busy(1, 400).end(0)
	}
	m := j.merge()
	expect(t, "CPU time", m.CPUCoreSeconds, 14, "status", m.ExitStatus, 0, "reporting", m.NumNodesReporting, 2, "missing", m.NodesMissing, "[d]",
		"CPUs", m.SUInputs.NCPUs, 6, "total CPUs", m.TotalCPUs, 8, "walltime", m.SUInputs.WalltimeUsedSec, 4, "duration", m.DurationSec, 3,
		"reserved", math.Round(*m.ReservedCoreHours*3600), 12*2+6*2, "efficiency", m.CPUEfficiencyPctAvg, 43.75,
		"first hosts", m.Attempts[0].Hosts, "[a b d]", "first exit", m.Attempts[0].ExitStatus, 143, "last hosts", m.Attempts[1].Hosts, "[b c]")
}

func TestTheFirstFailureIsTheJobs(t *testing.T) {
	j := newJob("a", "b", "c")
	j.start("a", 0).busy(1, 1)
	j.start("b", 0).busy(1, 1).end(7)
	j.start("c", 0).busy(1, 1).end(137)
	expect(t, "reason", j.merge().ExitReason, "failed with exit status 7")
}

func TestALostLineLosesNoTotal(t *testing.T) {
	for lost := range 10 {
		j := newJob("a")
		j.start("a", 0).busy(1, 100, 200, 300).end(0)
		l := j.start("a", 10).busy(1, 50, 50, 50)
		l.end(0)
		lines := bytes.SplitAfter(l.file.Data, []byte("\n"))
		lines[lost] = []byte("\x00\x00{\"event\":\n")
		l.file.Data = bytes.Join(lines, nil)
		m := j.merge()
		expect(t, fmt.Sprint("without line ", lost, ": CPU time"), m.CPUCoreSeconds, 7.5, "duration", m.DurationSec, 6, "skipped", m.LinesSkipped, 1)
	}
}

func TestASummaryStandsInForALostLog(t *testing.T) {
	j := newJob("a", "b")
	j.start("a", 0).busy(1, 100).end(0)
	j.start("b", 0).busy(1, 300).end(0)
	j.save()
	delete(j.files, "psutil_1_b.log")
	m := j.merge()
	expect(t, "CPU time", m.CPUCoreSeconds, 4, "missing", m.NodesMissing, "[]", "a peak that cannot be known", m.CPUPctSumPeak, nil)
}

func TestNoNodeYet(t *testing.T) {
	m := newJob("a").merge()
	expect(t, "missing", m.NodesMissing, "[a]", "CPU scope", m.CPUScope, "", "reserved", m.ReservedCoreHours, nil, "peak", m.MemPeakBytes, nil)
	j := newJob("a")
	j.start("a", 0)
	expect(t, "the scopes before any sample", j.merge().Scopes, "{ }")
}

// These logs are in logger-rs's form: no cumulative CPU time, counters that
// fall when a process ends, and ticks at no particular time.
func TestLoggerRS(t *testing.T) {
	for perNode, wantMemory := range map[bool]int{true: 3000, false: 1000} {
		j := newJob("a", "b", "c")
		for _, host := range []string{"a", "b"} {
			j.files["psutil_1_"+host+".log"] = &fstest.MapFile{Data: fmt.Appendf(nil, `{"event":"job_start","job_id":"1","hostname":%q,"t":1700000000.3,`+
				`"allowed_cpus":[4,5],"cgroup_version":"cgroup-v1","booked_mem_bytes":1000,"booked_mem_is_per_node":%v,"node_rank":null}
{"event":"job_log","t":1700000000.8,"dt_sec":0.5,"cpu_pct_sum":200,"io_read_bytes":900,"net_recv_bytes":10,"rss_bytes_sum":5,"gpu_utilization":[80.5]}
{"event":"gpu_hiccup","t":"soon"}
{"t":1700000001.3,"cpu_pct_sum":50,"io_read_bytes":100,"net_recv_bytes":20,"rss_bytes_sum":7,"gpu_utilization":[3],"event":"job_log"}
{"event":"job_end","job_id":"1","t":1700000001.4,"exit_status":0,"duration_sec":1.1,"cpu_core_seconds":1.26}`, host, perNode)}
		}
		m := j.merge()
		fold, _ := Replay(j.files, "psutil_1_a.log")
		node, _ := fold.Summary()
		expect(t, "CPU time", m.CPUCoreSeconds, 2.5, "peak", m.CPUPctSumPeak, 400, "read", m.IOReadBytesTotal, 1800, "received", m.NetRecvBytesTotal, 60,
			"memory", m.MemPeakBytes, 14, "working", m.MemWorkingPeakBytesMaxNode, nil, "CPUs", m.SUInputs.NCPUs, 6, "booked", m.SUInputs.MemBytes, wantMemory,
			"duration", m.DurationSec, 1.1, "skipped", m.LinesSkipped, 0, "partial", m.NodesPartial, "[]", "reason", m.ExitReason, "completed",
			"GPU peak", node.GPUUtilizationPeak, "[80.5]", "interval", node.IntervalSec, 0.5)
	}
}

// A total that is added to the schema and not to the fold would be lost without a word.
func TestEveryTotalIsAdded(t *testing.T) {
	var part, sum schema.Totals
	fields := slices.DeleteFunc(reflect.VisibleFields(reflect.TypeOf(part)), func(f reflect.StructField) bool { return f.Anonymous })
	for _, f := range fields {
		field := reflect.ValueOf(&part).Elem().FieldByIndex(f.Index)
		if field.Kind() == reflect.Pointer {
			field.Set(reflect.New(f.Type.Elem()))
		}
		field = reflect.Indirect(field)
		field.Set(reflect.ValueOf(1800).Convert(field.Type()))
	}
	addTotals(&sum, &part)
	addTotals(&sum, &part)
	for _, f := range fields {
		want := 3600
		if f.Name == "CPUCoreHours" {
			want = 1
		}
		expect(t, f.Name, reflect.ValueOf(sum).FieldByIndex(f.Index).Interface(), want)
	}
}

func TestMergeProperties(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		hosts := []string{"a", "b", "c", "d"}[:rapid.IntRange(1, 4).Draw(t, "nodes")]
		j := newJob(hosts...)
		sums := map[int]float64{}
		var cpu, peak float64
		for _, host := range hosts {
			at := rapid.IntRange(0, 20).Draw(t, "start")
			l := j.start(host, float64(at))
			for i, load := range rapid.SliceOfN(rapid.IntRange(0, 400), 1, 20).Draw(t, "loads") {
				l.busy(1, float64(load))
				sums[at+i] += float64(load)
				cpu, peak = cpu+float64(load)/100, max(peak, sums[at+i])
			}
			l.end(0)
		}
		m := j.merge()
		if math.Abs(m.CPUCoreSeconds-cpu) > 1e-6 || *m.CPUPctSumPeak != peak || *m.MemPeakBytes != uint64(peak)*mib {
			t.Fatalf("CPU time %v and peaks %v, %v; want %v and %v", m.CPUCoreSeconds, *m.CPUPctSumPeak, *m.MemPeakBytes/mib, cpu, peak)
		}
		j.Files = rapid.Permutation(j.Files).Draw(t, "order")
		reader := NewReader(j.files, Options{})
		reader.peaks.buckets = rapid.Int64Range(1, 7).Draw(t, "buckets")
		if inRounds, _ := reader.Read(j.Manifest); !cmp.Equal(m, inRounds) {
			t.Fatalf("the order of nodes or the size of a round matters:\n%s", cmp.Diff(m, inRounds))
		}
		j.save()
		fromSummaries, _ := FromSummaries(j.files, j.Manifest)
		needLogs := cmpopts.IgnoreFields(m, "MergedFrom", "CPUPctSumPeak", "MemPeakBytes", "MemWorkingPeakBytes")
		if diff := cmp.Diff(m, fromSummaries, needLogs); diff != "" {
			t.Fatalf("logs (-) and summaries (+) differ:\n%s", diff)
		}
	})
}
