package logfile

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jobmon/jobmon/ndjson"
	"github.com/jobmon/jobmon/schema"
)

func releasedLines(t testing.TB) (lines []string) {
	logs, _ := filepath.Glob("../../tests/releases/testdata/*/*/*.log")
	for _, log := range logs {
		text, _ := os.ReadFile(log)
		lines = append(lines, strings.Split(strings.TrimSpace(string(text)), "\n")...)
	}
	if len(lines) == 0 {
		t.Fatal("found no released log")
	}
	return lines
}

func TestTheFastDecoderAgreesWithTheStandardOne(t *testing.T) {
	for _, text := range releasedLines(t) {
		line := ndjson.Line{Text: []byte(text)}
		want := recordFor(string(likelyEvent(line.Text)))
		got, err := decodeLine(line)
		if err != nil || json.Unmarshal(line.Text, want) != nil || !cmp.Equal(want, got) {
			t.Fatalf("%v\n%s", err, cmp.Diff(want, got))
		}
	}
}

func TestWhatIsNotARecord(t *testing.T) {
	for text, want := range map[string]string{
		`Segmentation fault`: "not JSON", `null`: `no "event"`, `[1]`: "not a record", `{"event":"job_log"}`: "missing or out of range",
		`{"event":"job_log","t":1,"dt_sec":-1}`: "out of range", `{"event":"job_log","t":"now"}`: "wrong type",
		`{"event":"job_log","t":1,"cpu_pct_sum":NaN}`: "not JSON", `{"event":"job_log","t":1}{"event":"job_log","t":2}`: "not JSON",
		`{"event":"job_log","t":1,"n_procs":1.5}`: `"n_procs" has the wrong type`, `{"event":"job_mark","t":1e300}`: "out of range",
		`{"event":"job_log","t":1,"cpu_pct_sum": null}`:                                   `"cpu_pct_sum" is null`,
		`{"event":"job_log","t":1,"n_procs":18446744073709551615}`:                        `"n_procs" is out of range`,
		`{"event":"job_disk","t":1,"filesystems":[{"used_pct":-1e300}]}`:                  `"used_pct" is out of range`,
		`{"event":"job_log","t":1,"gpus":[` + strings.Repeat("{},", longestList) + `{}]}`: "longer than the limit",
	} {
		if _, err := decodeLine(ndjson.Line{Text: []byte(text)}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80s: %v; want %q", text, err, want)
		}
	}
}

func TestWhatALineMeans(t *testing.T) {
	mark := &schema.Mark{Event: "job_mark", T: 5, Name: "a"}
	for text, want := range map[string]any{
		`{"name": "a", "t": 5.0, "event": "job_mark"}`:                    mark,
		`{"new":{"event":"job_log"},"event":"job_mark","t":5,"name":"a"}`: mark,
		`{"new":{"event":"job_log"},"event":"job_future","t":5}`:          nil,
		`{"event":"job_gpu_xid","t":5,"xid":7.9e1}`:                       &schema.XID{Event: "job_gpu_xid", T: 5, XID: 79},
		`{"event":"job_log","t":5,"dt_sec":1e-300,"gpus":[{"power_watts":1e300,"mem_used_bytes":18446744073709551615,"temp_c":50}]}`: &schema.Sample{
			Event: "job_log", T: 5, GPUs: []schema.GPU{{TempC: new(50.0)}},
		},
		`{"event":"job_disk","t":5,"filesystems":[{"total_bytes":18446744073709551615},{"total_bytes":7}]}`: &schema.Disk{
			Event: "job_disk", T: 5, Filesystems: []schema.Filesystem{{TotalBytes: 7}},
		},
		`{"event":"job_app","t":5,"series":[{"value":1e30}]}`: &schema.Scrape{Event: "job_app", T: 5, Series: []schema.ScrapedSeries{{Value: new(1e30)}}},
	} {
		if got, err := decodeLine(ndjson.Line{Text: []byte(text)}); err != nil || !cmp.Equal(want, got) {
			t.Errorf("%s: %v\n%s", text, err, cmp.Diff(want, got))
		}
	}
}

func TestEveryEventIsKnown(t *testing.T) {
	for event := range strings.FieldsSeq(`job_log job_start job_source job_mark job_signal job_disk job_fabric job_programs job_profile
		job_gpu_health job_gpu_xid job_app job_end`) {
		if got, err := decodeLine(ndjson.Line{Text: []byte(`{"event":"` + event + `","t":5}`)}); got == nil || eventOf(got) != event || *timeOf(got) != 5 {
			t.Errorf("%s: %v, %v", event, got, err)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, line := range releasedLines(f)[:20] {
		f.Add([]byte(line))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		if record, err := decodeLine(ndjson.Line{Text: text}); err == nil {
			if _, err := json.Marshal(record); err != nil {
				t.Errorf("what was read cannot be written: %v", err)
			}
		}
	})
}
