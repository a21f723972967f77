package main

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/jobmon/jobmon/internal/base/atomicfile"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/summary"
	"github.com/jobmon/jobmon/tests/rig"
	"github.com/jobmon/jobmon/tests/synth"
)

func TestJobsumWritesASummaryAsJobmonDoes(t *testing.T) {
	dir, job := t.TempDir(), synth.Job{Nodes: 3, GPUs: 2, WholeNode: true, App: true, Marks: synth.Phases(time.Minute), Missing: []int{1}}
	job.Make(t, dir)
	full, _ := summary.FromLogs(os.DirFS(dir), job.Manifest())
	full.JobName, full.DurationSec, full.CPUCoreHours = "<é&\x1b\u2028\xff>", 1e21, 1e-7
	for _, merged := range []*schema.Merged{&full, {}} {
		var got, want strings.Builder
		rig.Must(t, streamJSON(&got, merged))
		rig.Must(t, atomicfile.Encode(&want, merged))
		// The two write the replacement for invalid UTF-8 differently.
		if diff := cmp.Diff(strings.ReplaceAll(want.String(), `\ufffd`, "\ufffd"), strings.ReplaceAll(got.String(), `\ufffd`, "\ufffd")); diff != "" {
			t.Error(diff)
		}
	}
}
