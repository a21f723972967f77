package manifest

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func FuzzRead(f *testing.F) {
	f.Add([]byte(`{"event":"job_manifest","schema":"manifest-v1","job_id":"1","nodes_expected":1.0,"merged_summary":"m.summary.json",
		"files":[{"log":"a.log","summary":"a.json"}],"earlier_files":[{"log":"b..log","summary":"b"}]}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		m, err := Read(fstest.MapFS{"x": {Data: text}}, "x")
		if err != nil {
			if !strings.HasPrefix(err.Error(), "x: ") {
				t.Errorf("%v does not name the file", err)
			}
			return
		}
		names := []string{m.MergedSummary}
		for _, entry := range slices.Concat(m.Files, m.EarlierFiles) {
			names = append(names, entry.Log, entry.Summary)
		}
		for _, name := range names {
			if filepath.Dir(filepath.Join("/job", name)) != "/job" {
				t.Errorf("%q is not in the manifest's directory", name)
			}
		}
	})
}

func FuzzRebuild(f *testing.F) {
	log, _ := os.ReadFile("../tests/releases/testdata/0.1.0/killed/psutil_3_n1.log")
	start, _, _ := strings.Cut(string(log), "\n")
	f.Add(start, `{"event":"job_start","job_id":"3","t":1,"hostname":"n2","attempt":2}`)
	f.Add(`{"event":"job_log","job_id":"3","t":1,"hostname":"n1"}`, `{"event":"job_start","job_id":"4","t":1}`)
	f.Fuzz(func(t *testing.T, a, b string) {
		m, err := Rebuild(fstest.MapFS{"psutil_3_a.log": {Data: []byte(a)}, "psutil_3_b.log": {Data: []byte(b)}}, "3")
		if err == nil && (check(m) != nil || m.NodesExpected == 0) {
			t.Errorf("rebuilt %+v: %v", m, check(m))
		}
	})
}
