package record

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jobmon/jobmon/ndjson"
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
		event, _ := eventOf(line)
		want := recordFor(event)
		got, err := Decode(line)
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
	} {
		if _, err := Decode(ndjson.Line{Text: []byte(text)}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v; want %q", text, err, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, line := range releasedLines(f)[:20] {
		f.Add([]byte(line))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		if record, err := Decode(ndjson.Line{Text: text}); err == nil {
			if _, err := json.Marshal(record); err != nil {
				t.Errorf("what was read cannot be written: %v", err)
			}
		}
	})
}
