package text

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/jobmon/jobmon/manifest"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/rig"
)

func TestALogWithFewKeys(t *testing.T) {
	const (
		start  = `{"event":"job_start","hostname":"a","t":1772442000,"allowed_cpus":[0],"booked_mem_bytes":4096,"booked_mem_is_per_node":true,"booking":{"scheduler":"none"}}`
		sample = `{"event":"job_log","hostname":"a","t":1772442001,"dt_sec":1,"allowed_cpus":[0],"cpu_pct_sum":100,"n_procs":1,"n_threads":1,"cgroup_mem_bytes":1024,` +
			`"gpus":[{"uuid":"GPU-1","util_pct":92,"mem_used_bytes":1073741824}]`
		end = `{"event":"job_end","t":1772442001,"exit_status":0}`
	)
	m := schema.Manifest{NodesExpected: 1, Files: []schema.NodeFiles{manifest.Entry("7", "a")}}
	for more, want := range map[string][]string{
		`,"gpu_memory_total":[2147483648]`: {"1 GiB/2 GiB", "GPU       1 GPU\n", "1 core-second used", "peak 1 CPU busy", "up to 1 thread per CPU", "Reserved  at least 1 core-second:"},
		"":                                 {"a GPU's memory size is unknown"},
	} {
		dir := t.TempDir()
		rig.WriteFiles(t, dir, map[string]string{m.Files[0].Log: start + "\n" + sample + more + "}\n" + end + "\n"})
		page := read(t, dir, m, "", time.Hour).on(utf8At80())
		for _, text := range want {
			if !strings.Contains(page, text) || strings.Contains(page, "no memory was booked") {
				t.Errorf("want %q, and the memory booked:\n%s", text, page)
			}
		}
	}
}

func TestAWordThatMustBeSplitBeginsWhereItStands(t *testing.T) {
	if diff := cmp.Diff([]string{"Job 7 (abc", "defghijkl)", "completed"}, wrap("Job 7 (abcdefghijkl) completed", 10)); diff != "" {
		t.Error(diff)
	}
}
