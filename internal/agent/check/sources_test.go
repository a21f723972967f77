package check

import (
	"slices"
	"testing"

	"github.com/jobmon/jobmon/internal/collect/sampler"
	"github.com/jobmon/jobmon/schema"
)

func TestHardwareThatANodeLacksIsNoCauseForAWarning(t *testing.T) {
	checks := checkSources(sampler.Config{Sysroot: t.TempDir()})
	for name, wantOK := range map[string]bool{
		schema.SourceInfiniBand: true, schema.SourceEnergy: true, schema.SourceTemperature: true, schema.SourceNodeMemory: false,
	} {
		if c := checks[slices.IndexFunc(checks, func(c Check) bool { return c.Name == name })]; (c.Status == OK) != wantOK {
			t.Errorf("got %+v", c)
		}
	}
}
