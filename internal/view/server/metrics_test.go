package server

import (
	"fmt"
	"hash/crc32"
	"maps"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/rig"
)

// scrape returns each series' value by its name and labels. promtool must have nothing to say of them.
func (s *site) scrape() map[string]float64 {
	s.Helper()
	text := s.get("/metrics", 200)
	if _, err := exec.LookPath("promtool"); err != nil {
		rig.Unavailable(s.T, "promtool is not on PATH")
	}
	check := exec.Command("promtool", "check", "metrics")
	check.Stdin = strings.NewReader(text)
	if said, err := check.CombinedOutput(); err != nil || len(said) > 0 {
		s.Fatalf("promtool: %v\n%s", err, said)
	}
	values := map[string]float64{}
	for line := range strings.Lines(text) {
		if space := strings.LastIndex(line, " "); line[0] != '#' {
			if _, twice := values[line[:space]]; twice {
				s.Errorf("twice: %s", line)
			}
			values[line[:space]], _ = strconv.ParseFloat(strings.TrimSpace(line[space:]), 64)
		}
	}
	return values
}

// namesWith returns the names of the series that have a label.
func namesWith(values map[string]float64, label string) (names []string) {
	for series := range values {
		if name, labels, _ := strings.Cut(series, "{"); strings.Contains(labels, label) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// numberEach gives each optional value of some records a value that depends on its name alone.
func numberEach(records ...any) {
	for _, record := range records {
		for about, field := range reflect.ValueOf(record).Elem().Fields() {
			number := uint64(crc32.ChecksumIEEE([]byte(about.Name)) % 9973)
			switch field.Interface().(type) {
			case *float64:
				field.Set(reflect.ValueOf(new(float64(number) / 100)))
			case *uint64:
				field.Set(reflect.ValueOf(&number))
			}
		}
	}
}

// The golden file holds the names, labels and units that have been released. They may only be added to.
func TestEveryMetricIsAsPromisedAndDocumented(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t)
		job := running("7")
		job.GPUs, job.WholeNode, job.Duration, job.Start = 1, true, 30*time.Second, time.Now().Add(-30*time.Second)
		job.Sample = func(_ int, _ time.Duration, sample *schema.Sample) { *sample = everyValue(*sample) }
		job.Extra = func(int, time.Duration) []any { return everyEvent() }
		job.Event = func(_ int, _ time.Duration, record any) {
			for _, ours := range everyEvent() {
				if reflect.TypeOf(ours) == reflect.TypeOf(record) {
					reflect.ValueOf(record).Elem().Set(reflect.ValueOf(ours).Elem())
				}
			}
		}
		s.add(".", job)
		values := s.scrape()
		var got strings.Builder
		for _, series := range slices.Sorted(maps.Keys(values)) {
			fmt.Fprintln(&got, series, strconv.FormatFloat(values[series], 'f', -1, 64))
		}
		if diff := cmp.Diff(rig.Text("testdata", "metrics.txt"), got.String()); diff != "" {
			t.Errorf("(-testdata/metrics.txt +now):\n%s", diff)
			rig.Must(t, os.WriteFile(filepath.Join(t.ArtifactDir(), "metrics.txt"), []byte(got.String()), 0o644))
		}

		manual, names := rig.Text(rig.Top(), "docs/reference/metrics.md")+rig.Text(rig.Top(), "docs/reference/api.md"), namesWith(values, "")
		for _, name := range names {
			short := strings.TrimPrefix(strings.TrimPrefix(name, "jobmon_job_"), "jobmon_node_")
			if !strings.Contains(manual, "`"+name+"`") && !strings.Contains(manual, "`"+short+"`") {
				t.Errorf("the reference lacks %s", name)
			}
		}
		for _, name := range regexp.MustCompile(`jobmon_[a-z0-9_]+[a-z0-9]\b`).FindAllString(manual, -1) {
			if !slices.Contains(names, name) {
				t.Errorf("the reference names %s, which is not served", name)
			}
		}
	})
}

func everyValue(was schema.Sample) schema.Sample {
	gpu := schema.GPU{UUID: "MIG-1", Index: 3, Name: "H100", ParentUUID: "GPU-1", ThrottleReasons: []string{"thermal"}}
	s := schema.Sample{Event: was.Event, T: was.T, DtSec: was.DtSec, CPUPctSum: 150, AllowedCPUs: []int{0, 1}, NProcs: 3, NThreads: 4, IOReadBytes: 5, IOWriteBytes: 6}
	numberEach(&gpu, &gpu.GPUWork, &s, &s.NodeState, &s.Counters)
	s.ElapsedSec, s.GPUs = was.ElapsedSec, []schema.GPU{gpu}
	return s
}

func everyEvent() []any {
	now, health := float64(time.Now().Unix()), schema.GPUHealth{UUID: "MIG-1", Lost: true, RemapPending: new(false), RemapFailed: new(true)}
	numberEach(&health)
	return []any{
		&schema.GPUHealthReport{Event: schema.EventGPUHealth, T: now, GPUs: []schema.GPUHealth{health}},
		&schema.XID{Event: schema.EventXID, T: now, UUID: "MIG-1", XID: 79},
		&schema.Disk{Event: schema.EventDisk, T: now, Filesystems: []schema.Filesystem{{Path: "/tmp", TotalBytes: 9, AvailableBytes: 8}}},
		&schema.Fabric{Event: schema.EventFabric, T: now, Ports: []schema.FabricPort{
			{Name: "mlx5_0:1", State: "ACTIVE", RateGbitPerSec: new(200.0), Errors: map[string]uint64{"symbol_error": 7}},
		}},
	}
}

func TestASilentNodeHasOnlyUpAndLastSeen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t)
		job := running("7")
		job.Nodes, job.GPUs, job.WholeNode, job.Missing = 4, 1, true, []int{3}
		job.Killed = map[int]time.Duration{2: 245 * time.Second}
		s.add(".", job)
		const labels = `{job_id="7",dir=".",user="user1"`
		if values := s.scrape(); values["jobmon_job_nodes_reporting"+labels+"}"] != 3 || values["jobmon_job_cpu_seconds_total"+labels+"}"] == 0 {
			t.Fatalf("55 s after its last sample, a node no longer counts: %v", values)
		}

		time.Sleep(10 * time.Second)
		values := s.scrape()
		node := func(name, host string) float64 { return values["jobmon_node_"+name+labels+`,hostname="`+host+`"}`] }
		got := fmt.Sprint(namesWith(values, "n003"), namesWith(values, "n004"), node("up", "n001"), node("up", "n003"),
			node("last_seen_timestamp_seconds", "n003")-float64(job.Start.Unix()), values["jobmon_job_nodes"+labels+`,state="silent"}`])
		if want := "[jobmon_node_last_seen_timestamp_seconds jobmon_node_up] [jobmon_node_up] 1 0 245 1"; got != want {
			t.Errorf("%s\nwant %s", got, want)
		}
		if busy := values["jobmon_job_cpus_busy"+labels+"}"]; busy == 0 || busy != node("cpus_busy", "n001")+node("cpus_busy", "n002") {
			t.Errorf("the job has %v CPUs busy, which is not its two running nodes'", busy)
		}
		if _, has := values["jobmon_job_cpu_seconds_total"+labels+"}"]; has {
			t.Error("the job's counter has fallen by a node")
		}

		time.Sleep(59 * time.Minute)
		if up := namesWith(s.scrape(), "hostname"); len(up) != 2 {
			t.Errorf("a job that is wholly silent has %v", up)
		}
		time.Sleep(2 * time.Minute)
		if left := namesWith(s.scrape(), "job_id"); left != nil {
			t.Errorf("a job that has been silent for an hour has %v", left)
		}
	})
}

func TestAStaleOrUnmeasuredValueIsAbsent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t)
		job := running("7")
		job.Sample = func(_ int, _ time.Duration, sample *schema.Sample) {
			*sample = schema.Sample{Event: sample.Event, T: sample.T, DtSec: sample.DtSec, ElapsedSec: sample.ElapsedSec,
				GPUs: []schema.GPU{{T: sample.T - 61, UtilPct: new(50.0)}}}
		}
		s.add(".", job)
		if got := fmt.Sprint(namesWith(s.scrape(), "hostname")); got != "[jobmon_gpu_info jobmon_node_last_seen_timestamp_seconds jobmon_node_up]" {
			t.Error(got)
		}
		job = running("8")
		job.UserID, job.JobName, job.Queue, job.Project = schema.Unknown, schema.Unknown, schema.Unknown, schema.Unknown
		s.add(".", job)
		wantIn(t, s.get("/metrics", 200), `jobmon_job_info{job_id="8",dir=".",cluster="synth",attempt="1"} 1`)
	})
}

func TestAMergedSummaryEndsOnlyAJobThatIsOver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t)
		done := running("8")
		done.Running, done.Summaries = false, true
		s.add(".", done)
		s.add(".", running("7"))
		rig.WriteFiles(t, s.dir, map[string]string{"psutil_7.summary.json": "{}"}) // as jobsum merge may, at any time
		if values := s.scrape(); namesWith(values, `job_id="7"`) == nil || namesWith(values, `job_id="8"`) != nil {
			t.Errorf("want job 7 and not job 8: %v", values)
		}

		// The files of a job that is over are not read again: this would be told.
		rig.WriteFiles(t, s.dir, map[string]string{"psutil_8.manifest.json": "rubbish"})
		time.Sleep(20 * time.Minute)
		if s.get("/metrics", 200); s.notes != nil {
			t.Errorf("told %q", s.notes)
		}

		rig.Must(t, os.Remove(filepath.Join(s.dir, "psutil_8.summary.json")))
		again := running("8")
		again.Attempt = 2
		s.add(".", again)
		wantIn(t, s.get("/metrics", 200), `attempt="2"} 1`, `jobmon_node_up{job_id="8",dir=".",user="user1",hostname="n001"} 1`)
	})
}

func TestOddNamesAndTwinsDoNotBreakAScrape(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t)
		const odd = "a\"} 1\njobmon_fake{b=\"\\\x1b[31m</script>é"
		job := running("7")
		job.JobName, job.UserID, job.Project, job.Nodes, job.GPUs = odd, odd, strings.Repeat("é", 9999), 2, 2
		job.Sample = func(_ int, _ time.Duration, sample *schema.Sample) { sample.GPUs[1] = sample.GPUs[0] }
		dirs := []string{".", "x\xff", "x\xfe", `"x\xfe"`, odd[:20]}
		for _, dir := range dirs {
			s.add(dir, job)
		}
		twin := strings.Replace(rig.Text(s.dir, "psutil_7.manifest.json"), `"n002"`, `"n001"`, 1)
		rig.WriteFiles(t, s.dir, map[string]string{"psutil_copy.manifest.json": twin, "psutil_bad.manifest.json": "\xff"})

		s.scrape()
		parser := expfmt.NewTextParser(model.LegacyValidation)
		families, err := parser.TextToMetricFamilies(strings.NewReader(s.get("/metrics", 200)))
		rig.Must(t, err)
		jobs := families["jobmon_job_info"].GetMetric()
		if len(jobs) != len(dirs) || families["jobmon_fake"] != nil {
			t.Fatalf("%d jobs, want %d", len(jobs), len(dirs))
		}
		for _, info := range jobs {
			labels := map[string]string{}
			for _, pair := range info.GetLabel() {
				labels[pair.GetName()] = pair.GetValue()
			}
			if shown := strings.ReplaceAll(odd, "\x1b", `\u001b`); labels["job_name"] != shown || labels["user"] != shown || labels["project"] != strings.Repeat("é", 512) {
				t.Errorf("labels %q", labels)
			}
			s.get("/api/jobs/7/summary?dir="+url.QueryEscape(labels["dir"]), 200)
		}
	})
}

func TestLogsThatNobodyHasWrittenForAnHourAreNotRead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t)
		s.add(".", running("7")) // only its files' times say that it is dead
		touch := func(name string, at time.Time) { rig.Must(t, os.Chtimes(filepath.Join(s.dir, name), at, at)) }
		touch("psutil_7.manifest.json", time.Now().Add(-2*time.Hour))
		touch("psutil_7_n001.log", time.Now().Add(-2*time.Hour))
		if names := namesWith(s.scrape(), "job_id"); names != nil {
			t.Errorf("it has %v", names)
		}
		touch("psutil_7_n001.log", time.Now())
		wantIn(t, s.get("/metrics", 200), "jobmon_node_up")
	})
}
