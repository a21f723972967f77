package pack

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/jobmon/jobmon/internal/job/archive"
	"github.com/jobmon/jobmon/internal/job/history"
	"github.com/jobmon/jobmon/internal/job/load"
	"github.com/jobmon/jobmon/internal/job/locate"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/summary"
	"github.com/jobmon/jobmon/tests/rig"
	"github.com/jobmon/jobmon/tests/synth"
)

const (
	zipName    = "psutil_1001.zip"
	mergedName = "psutil_1001.summary.json"
	firstLog   = "psutil_1001_n001.log"
)

func finished() synth.Job { return synth.Job{Nodes: 2, Duration: 10 * time.Second, Summaries: true} }

// requeued runs on the first attempt's first node, and not on its second.
func requeued() synth.Job {
	return synth.Job{Attempt: 2, Start: synth.DefaultStart().Add(time.Hour), Duration: 5 * time.Second, Summaries: true}
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func find(t *testing.T, dir string) locate.Job {
	t.Helper()
	job, err := locate.Find("1001", dir, "")
	rig.Must(t, err)
	return job
}

func packAt(t *testing.T, dir string, now time.Time, before func(step string)) error {
	t.Helper()
	p, err := New(load.Settings{}, now)
	if rig.Must(t, err); before != nil {
		p.before = before
	}
	_, err = p.Pack(find(t, dir))
	return err
}

func names(t *testing.T, dir string) (all []string) {
	entries, err := os.ReadDir(dir)
	rig.Must(t, err)
	for _, entry := range entries {
		all = append(all, entry.Name())
	}
	return all
}

// view is all that commands see of the one job in a directory.
type view struct {
	Shown     schema.Merged
	Logs      map[string]string
	Listed    []uint64 // the samples of each job that ls finds
	CoreHours float64
}

func viewOf(t *testing.T, dir string) view {
	t.Helper()
	job, err := load.Settings{}.Load(find(t, dir))
	rig.Must(t, errors.Join(append(job.Notes, err)...))
	v := view{Shown: job.Merged, Logs: map[string]string{}}
	for _, entry := range slices.Concat(job.Manifest.Files, job.Manifest.EarlierFiles) {
		text, err := fs.ReadFile(job.FS(), entry.Log)
		rig.Must(t, err)
		v.Logs[entry.Log] = string(text)
	}
	for job := range history.Scan(history.Reader{}, []string{dir}, history.Filter{}, func(j history.Job) history.Job { return j }, func(err error) { t.Error(err) }) {
		v.Listed, v.CoreHours = append(v.Listed, job.SamplesTotal), job.CPUCoreHours
	}
	return v
}

// A copy of the directory before each step is what a crash there would leave.
func TestAnInterruptionAtAnyStepLosesNothing(t *testing.T) {
	dir := t.TempDir()
	for _, attempt := range []struct {
		job   synth.Job
		steps int
	}{{finished(), 18}, {requeued(), 13}} {
		attempt.job.Make(t, dir)
		whole := viewOf(t, dir)
		var crashes []string
		rig.Must(t, packAt(t, dir, time.Now(), func(step string) {
			crashes = append(crashes, filepath.Join(t.TempDir(), step))
			rig.Must(t, os.CopyFS(crashes[len(crashes)-1], os.DirFS(dir)))
		}))
		same(t, "steps", len(crashes), attempt.steps)
		for _, crash := range append(crashes, dir) {
			same(t, crash, viewOf(t, crash), whole)
			rig.Must(t, packAt(t, crash, time.Now(), nil))
			same(t, crash+", packed again", viewOf(t, crash), whole)
			same(t, crash+", its files", names(t, crash), []string{mergedName, zipName})
		}
	}
}

func TestAJobThatRunsAgainAfterPackingKeepsBothRuns(t *testing.T) {
	dir, alone := t.TempDir(), t.TempDir()
	finished().Make(t, dir)
	first, firstSummary := viewOf(t, dir), rig.Text(dir, firstLog+".summary.json")
	rig.Must(t, packAt(t, dir, time.Now(), nil))

	rig.Must(t, os.Remove(filepath.Join(dir, mergedName))) // as a logger does
	running := requeued()
	running.Running = true
	running.Make(t, dir)
	if _, err := fs.Stat(find(t, dir).FS(), mergedName); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the packed summary says that the job is over: %v", err)
	}
	if err := packAt(t, dir, time.Now(), nil); !errors.Is(err, ErrRunning) {
		t.Errorf("packing it again: %v", err)
	}

	requeued().Make(t, dir)
	requeued().Make(t, alone)
	second, both := viewOf(t, alone), viewOf(t, dir)
	same(t, "the first log", both.Logs[firstLog], first.Logs[firstLog]+second.Logs[firstLog])
	same(t, "attempts", len(both.Shown.Attempts), 2)
	same(t, "samples in ls", both.Listed, []uint64{first.Listed[0] + second.Listed[0]})

	rig.Must(t, packAt(t, dir, time.Now(), nil))
	saved, err := summary.ReadMerged(os.DirFS(dir), mergedName)
	rig.Must(t, err)
	same(t, "samples in the merged summary", saved.SamplesTotal, both.Listed[0])
	earlier, err := archive.Over(os.DirFS(dir), zipName).Document("earlier/1/" + firstLog + ".summary.json")
	rig.Must(t, err)
	same(t, "the first run's node summary", string(earlier), firstSummary)
}

func TestOriginalsStayUnlessTheArchiveHoldsThem(t *testing.T) {
	appendTo := func(path string) {
		rig.Must(t, os.WriteFile(path, []byte(rig.Text(path)+`{"event":"later"}`+"\n"), 0o666))
	}
	for step, c := range map[string]struct {
		meddle func(dir string)
		want   string
	}{
		"verify the archive": {func(dir string) {
			drafts, _ := filepath.Glob(dir + "/.psutil*")
			text := []byte(rig.Text(drafts[0]))
			text[strings.Index(string(text), firstLog+".zst")+200] ^= 1
			rig.Must(t, os.WriteFile(drafts[0], text, 0o666))
		}, "damaged"},
		"publish the archive": {func(dir string) { appendTo(filepath.Join(dir, firstLog)) }, "it changed"},
		"remove " + firstLog:  {func(dir string) { appendTo(filepath.Join(dir, firstLog)) }, "it changed"},
		// This comes after the last look that the file gets under its own name.
		"hide " + firstLog: {func(dir string) { appendTo(filepath.Join(dir, firstLog)) }, "it changed"},
	} {
		dir := t.TempDir()
		finished().Make(t, dir)
		before := names(t, dir)
		var log string
		err := packAt(t, dir, time.Now(), func(now string) {
			if now == step {
				c.meddle(dir)
				log = rig.Text(dir, firstLog)
			}
		})
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: %v, want %q", step, err, c.want)
		}
		same(t, step, slices.DeleteFunc(names(t, dir), func(name string) bool { return name == zipName && strings.HasSuffix(step, firstLog) }), before)
		same(t, step+": the log", viewOf(t, dir).Logs[firstLog], log)
	}
}

func TestALogThatALoggerHasJustOpenedStays(t *testing.T) {
	dir := t.TempDir()
	finished().Make(t, dir)
	before := rig.Text(dir, firstLog)
	var log *os.File
	err := packAt(t, dir, time.Now(), func(step string) {
		if step == "hide "+firstLog { // as a logger begins a second region
			rig.WriteFiles(t, dir, map[string]string{firstLog + ".summary.json": "{}"})
			log, _ = os.OpenFile(filepath.Join(dir, firstLog), os.O_WRONLY|os.O_APPEND, 0)
		}
	})
	if !errors.Is(err, errChanged) {
		t.Errorf("got %v", err)
	}
	_, err = log.WriteString("more\n")
	rig.Must(t, errors.Join(err, log.Close()))
	same(t, "the log", rig.Text(dir, firstLog), before+"more\n")
}

// A run's first line may be all that its log has for a long time.
func TestAJobThatHasOnlyJustBegunAgainIsRefused(t *testing.T) {
	for name, attempt := range map[string]int{"a second region": 1, "a requeue": 2} {
		for _, lines := range []int{0, 1} {
			dir, again, job := t.TempDir(), t.TempDir(), synth.Job{Summaries: true}
			job.Make(t, dir)
			rig.Must(t, packAt(t, dir, time.Now(), nil))
			job.Attempt, job.Start = attempt, time.Now()
			manifestName := filepath.Base(job.Make(t, again))
			rig.WriteFiles(t, dir, map[string]string{
				manifestName: rig.Text(again, manifestName), firstLog: strings.Join(strings.SplitAfter(rig.Text(again, firstLog), "\n")[:lines], ""),
			})
			before := names(t, dir)
			if err := packAt(t, dir, time.Now(), nil); !errors.Is(err, ErrRunning) {
				t.Errorf("%s with %d lines: %v", name, lines, err)
			}
			if same(t, name, names(t, dir), before); lines > 0 {
				same(t, name+": its outcome", viewOf(t, dir).Shown.Outcome, schema.OutcomeRunning)
			}
		}
	}
}

func TestAJobWithNoEndIsPackedOnlyAfterAnHourOfSilence(t *testing.T) {
	dir, job := t.TempDir(), finished()
	job.Killed = map[int]time.Duration{1: 5 * time.Second} // and the first node has merged
	job.Make(t, dir)
	before := names(t, dir)
	if err := packAt(t, dir, time.Now().Add(50*time.Minute), nil); !errors.Is(err, ErrRunning) {
		t.Errorf("after 50 minutes: %v", err)
	}
	same(t, "files", names(t, dir), before)
	rig.Must(t, packAt(t, dir, time.Now().Add(70*time.Minute), nil))
	same(t, "files", names(t, dir), []string{mergedName, zipName})
}

func TestAStaleOrAbsentSummaryIsMadeAndAGoodOneKept(t *testing.T) {
	early, dir := t.TempDir(), t.TempDir()
	synth.Job{Nodes: 2, Duration: 3 * time.Second, Summaries: true}.Make(t, early)
	finished().Make(t, dir)
	good, samples := rig.Text(dir, mergedName), viewOf(t, dir).Shown.SamplesTotal
	for _, saved := range []string{good, rig.Text(early, mergedName), "{", ""} {
		dir := t.TempDir()
		finished().Make(t, dir)
		if rig.WriteFiles(t, dir, map[string]string{mergedName: saved}); saved == "" {
			rig.Must(t, os.Remove(filepath.Join(dir, mergedName)))
		}
		rig.Must(t, packAt(t, dir, time.Now(), nil))
		now := rig.Text(dir, mergedName)
		same(t, "it is as it was", now == saved, saved == good)
		same(t, "samples", rig.Decode[schema.Merged](t, now).SamplesTotal, samples)
	}
}

func TestTheArchiveIsNoMoreOpenThanItsFiles(t *testing.T) {
	dir, job := t.TempDir(), finished()
	job.Summaries = false
	job.Make(t, dir)
	uid, gid := os.Getuid(), os.Getgid()
	if uid == 0 {
		uid, gid = 4242, 4343
	}
	for _, name := range names(t, dir) {
		rig.Must(t, errors.Join(os.Chmod(filepath.Join(dir, name), 0o664), os.Chown(filepath.Join(dir, name), uid, gid)))
	}
	rig.Must(t, os.Chmod(filepath.Join(dir, firstLog), 0o640))
	rig.Must(t, packAt(t, dir, time.Now(), nil))
	for _, name := range []string{zipName, mergedName} {
		info, err := os.Stat(filepath.Join(dir, name))
		rig.Must(t, err)
		stat := info.Sys().(*syscall.Stat_t)
		same(t, name, []int{int(info.Mode()), int(stat.Uid), int(stat.Gid)}, []int{0o640, uid, gid})
	}
}

func TestALinkIsNotPacked(t *testing.T) {
	dir := t.TempDir()
	finished().Make(t, dir)
	rig.Must(t, errors.Join(os.Rename(dir+"/"+firstLog, dir+"/elsewhere"), os.Symlink("elsewhere", dir+"/"+firstLog)))
	before := names(t, dir)
	if err := packAt(t, dir, time.Now(), nil); err == nil || !strings.Contains(err.Error(), firstLog+": a link") {
		t.Errorf("got %v", err)
	}
	same(t, "files", names(t, dir), before)
}
