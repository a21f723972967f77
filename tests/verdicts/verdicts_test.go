// Package verdicts checks what jobsum concludes about stalls, stragglers, memory that grows and what to change:
// on logs of real programs, which testdata/record makes, and on made-up jobs for what is too large or long to run.
package verdicts

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/jobmon/jobmon/internal/base/atomicfile"
	"github.com/jobmon/jobmon/internal/job/billing"
	"github.com/jobmon/jobmon/internal/job/load"
	"github.com/jobmon/jobmon/internal/job/locate"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/summary"
	"github.com/jobmon/jobmon/tests/rig"
	"github.com/jobmon/jobmon/tests/synth"
)

func find(t *testing.T, dir string) locate.Job {
	t.Helper()
	found, err := locate.Find(dir, dir, "")
	rig.Must(t, err)
	return found
}

func read(t *testing.T, dir string) *schema.Merged {
	t.Helper()
	rates, err := billing.Load("nci-gadi")
	rig.Must(t, err)
	job, err := load.Settings{Rates: rates}.Load(find(t, dir))
	rig.Must(t, err)
	return &job.Merged
}

func write(t *testing.T, j synth.Job) (dir string) {
	dir = t.TempDir()
	j.Make(t, dir)
	return dir
}

// warningsOf lists those of one kind, with their times in whole minutes from the job's start.
func warningsOf(m *schema.Merged, kind string) string {
	var lines []string
	for _, w := range m.Warnings {
		if start := m.Attempts[0].Start; w.Kind == kind {
			lines = append(lines, strings.Join(strings.Fields(fmt.Sprintf("%s %s %.0f-%.0f", w.Hostname, w.Subject, (w.Start-start)/60, (w.End-start)/60)), " "))
		}
	}
	return strings.Join(lines, ", ")
}

// adviceOf returns the message, evidence and directives of one code, or "".
func adviceOf(m *schema.Merged, code string) string {
	i := slices.IndexFunc(m.Advice, func(a schema.Advice) bool { return a.Code == code })
	if i < 0 {
		return ""
	}
	return strings.Join(append([]string{m.Advice[i].Message, m.Advice[i].Evidence}, m.Advice[i].Directives...), "\n")
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in %q", part, text)
		}
	}
}

// wantSameFromSummaries checks that jobmon's own merge, which advise and the lists read, finds the stall and the climb that the logs show.
func wantSameFromSummaries(t *testing.T, dir string) {
	t.Helper()
	found, saved := find(t, dir), t.TempDir()
	for _, node := range found.Manifest.Files {
		if fold, err := summary.Replay(found.FS(), node.Log); err == nil {
			s, _ := fold.Summary()
			rig.Must(t, atomicfile.WriteJSON(filepath.Join(saved, node.Summary), s))
		}
	}
	want, _ := summary.FromLogs(found.FS(), found.Manifest)
	got, _ := summary.FromSummaries(os.DirFS(saved), found.Manifest)
	if diff := cmp.Diff([]any{want.Stall, want.MemoryGrowth}, []any{got.Stall, got.MemoryGrowth}); diff != "" {
		t.Errorf("(-from logs +from summaries):\n%s", diff)
	}
}

// during reports whether the window that ends at a time lies between two others, in minutes.
func during(at time.Duration, from, to float64) bool {
	return at.Minutes() > from && at.Minutes() <= to
}

// idle leaves only a background.
func idle(l *synth.Load) {
	*l = synth.Load{CPU: 0.001, Memory: 0.5, Read: 3000, Write: 1500, Net: 2000, GPUMem: l.GPUMem}
}
