package series_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/jobmon/jobmon/manifest"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/series"
)

// These logs are short enough to work out on paper.

func start(t float64, attempt int) string {
	return fmt.Sprintf(`{"event":"job_start","job_id":"7","t":%v,"attempt":%d,"interval_sec":1}`+"\n", t, attempt)
}

// sample is the window from one time to another, in a segment that began at began.
func sample(began, from, to, cpuPct float64, more ...string) string {
	return fmt.Sprintf(`{"event":"job_log","job_id":"7","t":%v,"dt_sec":%v,"elapsed_sec":%v,"interval_sec":1,"cpu_usage_sec":1,"cpu_pct_sum":%v%s}`+"\n",
		to, to-from, to-began, cpuPct, strings.Join(append([]string{""}, more...), ","))
}

// steady is a job_start, and a sample for each second.
func steady(from, to, cpuPct float64, attempt int) string {
	text := start(from, attempt)
	for t := from; t < to; t++ {
		text += sample(from, t, t+1, cpuPct)
	}
	return text
}

func end(t float64) string { return fmt.Sprintf(`{"event":"job_end","job_id":"7","t":%v}`+"\n", t) }

func manifestOf(hosts ...string) schema.Manifest {
	m := manifest.New(schema.Identity{JobID: "7"})
	for _, host := range hosts {
		m.Files = append(m.Files, manifest.Entry("7", host))
	}
	m.NodesExpected = len(hosts)
	return m
}

// withCPUTotals makes each sample's cpu_usage_sec agree with the cpu_pct_sum of its segment so far.
func withCPUTotals(log string) string {
	var out strings.Builder
	var total, elapsed float64
	for line := range strings.Lines(log) {
		var s schema.Sample
		if _ = json.Unmarshal([]byte(line), &s); s.Event == schema.EventStart {
			total, elapsed = 0, 0
		} else if s.ElapsedSec != nil && *s.ElapsedSec > elapsed && s.JobID == "7" {
			total, elapsed = total+s.CPUPctSum*(*s.ElapsedSec-elapsed)/100, *s.ElapsedSec
		}
		out.WriteString(strings.Replace(line, `"cpu_usage_sec":1,`, fmt.Sprintf(`"cpu_usage_sec":%v,`, total), 1))
	}
	return out.String()
}

// files holds a log for each host.
func files(logs map[string]string) fstest.MapFS {
	fsys := fstest.MapFS{}
	for host, text := range logs {
		fsys[manifest.Entry("7", host).Log] = &fstest.MapFile{Data: []byte(withCPUTotals(text))}
	}
	return fsys
}

func read(t *testing.T, m schema.Manifest, logs map[string]string, options series.Options) []series.Bucket {
	t.Helper()
	if options.Trouble == nil {
		options.Trouble = func(err error) { t.Errorf("problem: %v", err) }
	}
	return slices.Collect(series.Read(t.Context(), files(logs), m, options))
}

// table gives a line for each bucket: the JSON of some keys, with "-" for one that is absent.
func table(t *testing.T, buckets []series.Bucket, keys string) (lines []string) {
	t.Helper()
	for _, bucket := range buckets {
		var object map[string]json.RawMessage
		text, err := json.Marshal(bucket)
		if err != nil || json.Unmarshal(text, &object) != nil {
			t.Fatal(err)
		}
		var cells []string
		for key := range strings.FieldsSeq(keys) {
			if object[key] == nil {
				object[key] = []byte("-")
			}
			cells = append(cells, string(object[key]))
		}
		lines = append(lines, strings.Join(cells, " "))
	}
	return lines
}

func wantTable(t *testing.T, buckets []series.Bucket, keys string, lines ...string) {
	t.Helper()
	if diff := cmp.Diff(lines, table(t, buckets, keys)); diff != "" {
		t.Errorf("%s (-want +got):\n%s", keys, diff)
	}
}
