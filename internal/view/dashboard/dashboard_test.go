package dashboard

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/jobmon/jobmon/internal/job/load"
	"github.com/jobmon/jobmon/internal/job/locate"
	"github.com/jobmon/jobmon/internal/job/timeline"
	"github.com/jobmon/jobmon/internal/view/text"
	"github.com/jobmon/jobmon/manifest"
	"github.com/jobmon/jobmon/tests/rig"
	"github.com/jobmon/jobmon/tests/synth"
)

type watched struct {
	*testing.T
	*Job
	dir string
}

func watch(t *testing.T, dir string) watched {
	found, err := locate.Find(dir, ".", "")
	rig.Must(t, err)
	return watched{t, New(load.Settings{}, found, ""), dir}
}

func begin(t *testing.T, job synth.Job) watched {
	dir := t.TempDir()
	job.Make(t, dir)
	return watch(t, dir)
}

// at reads the job so many seconds after its start, and returns the page.
func (w watched) at(seconds int, state timeline.State, over bool) string {
	w.Helper()
	rig.Must(w.T, w.Read(synth.DefaultStart().Add(time.Duration(seconds)*time.Second)))
	page := w.Draw(text.Screen{Width: 80, Unicode: true}).String()
	if w.State() != state || w.Over() != over || w.Notes() != nil {
		w.Fatalf("at %d s the state is %d and over is %v, with notes %v:\n%s", seconds, w.State(), w.Over(), w.Notes(), page)
	}
	return page
}

func TestOnlyNewBytesAreReadAndTheEndIsAsIfReadAtOnce(t *testing.T) {
	job := synth.Job{Nodes: 2, GPUs: 1, Duration: 30 * time.Second, Running: true}
	w := begin(t, job)
	log := job.Manifest().Files[1].Log
	w.at(30, timeline.Running, false)
	old := len(rig.Text(w.dir, log))

	job.Duration, job.Running = 50*time.Second, false
	job.Make(t, w.dir)
	whole, want := rig.Text(w.dir, log), watch(t, w.dir).at(55, timeline.Ended, true)
	spoilt := strings.Repeat("x", old-1) + whole[old-1:]
	rig.WriteFiles(t, w.dir, map[string]string{log: spoilt[:old+100]}) // half a line is no fault
	w.at(31, timeline.Running, false)
	rig.WriteFiles(t, w.dir, map[string]string{log: spoilt})
	if diff := cmp.Diff(want, w.at(50, timeline.Ended, true)); diff != "" {
		t.Error(diff)
	}
}

func TestAManifestThatGrows(t *testing.T) {
	job := synth.Job{Nodes: 3, Running: true}
	dir, first := t.TempDir(), job.Manifest()
	job.Make(t, dir)
	first.Files, first.NodesExpected = first.Files[:1], 1
	rig.Must(t, os.Remove(filepath.Join(dir, manifest.Name(first.JobID))))
	rig.Must(t, manifest.Publish(dir, first))
	w := watch(t, dir)
	before := w.at(60, timeline.Running, false)
	job.Make(t, dir)
	if after := w.at(61, timeline.Running, false); strings.Contains(before, "n003") || !strings.Contains(after, "n003 CPU ▆") {
		t.Error(before, after)
	}
}

func TestItEndsWhenTheLoggersFallSilentWhateverTheClocks(t *testing.T) {
	for _, skew := range []int{0, 50, -3600} {
		job := synth.Job{Duration: 10 * time.Second, Running: true}
		w := begin(t, job)
		w.at(skew+10, timeline.Running, false)
		job.Duration = 20 * time.Second
		job.Make(t, w.dir)
		w.at(skew+20, timeline.Running, false)
		w.at(skew+80, timeline.Running, false)
		w.at(skew+81, timeline.Silent, true)
	}
}

func TestItWaitsForNodesButNotForEver(t *testing.T) {
	none := begin(t, synth.Job{Missing: []int{0}})
	none.at(10, timeline.Starting, false)
	none.at(301, timeline.Unreported, true)

	unmerged := begin(t, synth.Job{Nodes: 2, Missing: []int{1}})
	unmerged.at(61, timeline.Ended, false)
	unmerged.at(121, timeline.Ended, true)

	begin(t, synth.Job{Nodes: 2, Missing: []int{1}, Summaries: true}).at(65, timeline.Ended, true)
}

func TestItGoesOnIntoARegionThatBeginsAtOnce(t *testing.T) {
	job := synth.Job{Duration: 10 * time.Second, Summaries: true}
	w, log := begin(t, job), job.Manifest().Files[0].Log
	w.at(14, timeline.Ended, false)
	first := rig.Text(w.dir, log)
	job.Start = synth.DefaultStart().Add(14 * time.Second)
	job.Make(t, w.dir)
	rig.WriteFiles(t, w.dir, map[string]string{log: first + rig.Text(w.dir, log)})
	w.at(24, timeline.Ended, false)
	if page := w.at(29, timeline.Ended, true); !strings.Contains(page, "20s measured") {
		t.Error(page)
	}
}

// The job is one that Slurm requeued, with its second attempt held back.
func TestItWaitsAnHourForAJobThatSaysItWasRequeued(t *testing.T) {
	const kept, name = "../../../tests/releases/testdata/0.1.0/requeued", "psutil_2.manifest.json"
	second, err := manifest.Read(os.DirFS(kept), name)
	rig.Must(t, err)
	first, dir := second, t.TempDir()
	first.Attempt, first.Files, first.EarlierFiles = 1, second.EarlierFiles, nil
	rig.Must(t, manifest.Publish(dir, first))
	bring := func(name string) { rig.WriteFiles(t, dir, map[string]string{name: rig.Text(kept, name)}) }
	bring("psutil_2_n1.log")
	ended := int(1798199198 - synth.DefaultStart().Unix())
	watch(t, dir).at(ended+3590, timeline.Ended, false)
	watch(t, dir).at(ended+3610, timeline.Ended, true)

	w := watch(t, dir)
	w.at(ended+120, timeline.Ended, false)
	bring(name)
	w.at(ended+121, timeline.Starting, false)
	bring("psutil_2_n2.log")
	w.at(ended+125, timeline.Ended, false)
	if page := w.at(ended+131, timeline.Ended, true); !strings.Contains(page, "2 attempts") {
		t.Error(page)
	}
}

func TestAManifestWithNoDateIsAsOldAsItsFile(t *testing.T) {
	dir := t.TempDir()
	rig.WriteFiles(t, dir, map[string]string{manifest.Name("7"): `{"event":"job_manifest","schema":"manifest-v1","job_id":"7","nodes_expected":1,
		"files":[{"hostname":"a","log":"a.log","summary":"a.json"}],"merged_summary":"psutil_7.summary.json"}`})
	rig.Must(t, os.Chtimes(filepath.Join(dir, manifest.Name("7")), time.Time{}, synth.DefaultStart()))
	w := watch(t, dir)
	w.at(10, timeline.Starting, false)
	w.at(600, timeline.Unreported, true)
}
