package finalize

import (
	"strings"
	"testing"

	"github.com/jobmon/jobmon/schema"
)

func TestTheHeadlineTellsOfGPUs(t *testing.T) {
	busy := schema.GPUSummary{MeasuredSec: 10, UtilPctAvg: new(90.0)}
	for want, gpus := range map[string][]schema.GPUSummary{
		"memory not measured":                      nil,
		"; 2 GPUs 45% busy":                        {busy, {MeasuredSec: 10, UtilPctAvg: new(0.0)}},
		"; 2 GPUs 90% busy; a GPU reported errors": {busy, {XIDs: []uint64{79}}},
	} {
		if line := (Job{}).Headline(schema.Merged{GPUs: gpus})[1]; !strings.HasSuffix(line, want) {
			t.Errorf("%q does not end with %q", line, want)
		}
	}
}
