// Package schedulertest has the checks that the tests of every scheduler share.
package schedulertest

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/jobmon/jobmon/internal/collect/scheduler"
	"github.com/jobmon/jobmon/schema"
)

// Detect returns the job of a process on the host n1 that has the given variables.
func Detect(t *testing.T, s scheduler.Scheduler, variables string) scheduler.Job {
	t.Helper()
	job, err := s.Detect(scheduler.Process{Env: strings.Fields(variables), Host: "n1"})
	if err != nil {
		t.Fatal(err)
	}
	return job
}

// Same fails the test unless got is want.
func Same[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

// Local returns a local date and time as Unix seconds.
func Local(text string) *float64 {
	at, _ := time.ParseInLocation(time.DateTime, text, time.Local)
	return new(float64(at.Unix()))
}

// Seed adds the files of testdata that match pattern to a fuzz test.
func Seed(f *testing.F, pattern string) {
	names, _ := filepath.Glob(filepath.Join("testdata", pattern))
	if len(names) == 0 {
		f.Fatal("no file is", pattern)
	}
	for _, name := range names {
		text, _ := os.ReadFile(name)
		f.Add(string(text))
	}
}

// WantSound fails for a job that could not be logged.
func WantSound(t *testing.T, j *scheduler.Job) {
	if _, err := json.Marshal(j); err != nil || len(j.Nodes) > schema.MaxNodes {
		t.Errorf("%d nodes, %v", len(j.Nodes), err)
	}
	for _, n := range []*int{j.Booking.NCPUs, j.Booking.NGPUs, j.Lineage.ArrayIndex, j.NodeIndex} {
		if n != nil && *n < 0 {
			t.Errorf("a count is negative in %+v", j)
		}
	}
}
