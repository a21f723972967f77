package report_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/jobmon/jobmon/internal/job/load"
	"github.com/jobmon/jobmon/internal/job/locate"
	"github.com/jobmon/jobmon/internal/view/report"
	"github.com/jobmon/jobmon/internal/view/text"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/summary"
	"github.com/jobmon/jobmon/tests/rig"
	"github.com/jobmon/jobmon/tests/synth"
)

func at(sinceStart time.Duration) report.Options {
	return report.Options{Now: func() time.Time { return synth.DefaultStart().Add(sinceStart) }}
}

func TestWhatThePageSaysOfEachKindOfJob(t *testing.T) {
	india := time.FixedZone("", 5*3600+1800)
	for name, test := range map[string]struct {
		job       synth.Job
		now       time.Duration
		want, not []string
	}{
		"no node yet": {
			synth.Job{Nodes: 2, GPUs: 4, Missing: []int{0, 1}}, time.Second,
			[]string{"running (no node has reported yet)", "0 of 2 reporting", "8 GPUs booked, not measured", "1h00m booked", "No node has logged a sample yet"}, []string{"0%", "0 B"},
		},
		"no node ever": {synth.Job{Missing: []int{0}}, time.Hour, []string{"no node has reported", "Missing, and in no total: n001"}, nil},
		"no sample yet": {
			synth.Job{Running: true, Duration: time.Millisecond}, time.Second,
			[]string{"running", "CPU efficiency n/a", "No node has logged a sample yet"}, []string{"0 B"},
		},
		"running":         {synth.Job{Running: true}, 62 * time.Second, []string{"running", "As of 2026-03-02 09:01:00 UTC", "Cost so far"}, []string{"Partial"}},
		"killed":          {synth.Job{Running: true}, 61 * time.Minute, []string{"outcome unknown (logging stopped with no exit status)", "Partial, counted up to the last sample: n001"}, nil},
		"one node killed": {synth.Job{Nodes: 2, Killed: map[int]time.Duration{1: time.Second}}, time.Hour, []string{"outcome unknown (no exit status from 1 node)"}, nil},
		"failed":          {synth.Job{ExitStatus: 3}, time.Hour, []string{"failed with exit status 3"}, nil},
		"no rate":         {synth.Job{Queue: "odd"}, time.Hour, []string{"core-hours reserved", "The charge is unknown: ", `"odd"`}, []string{" SU"}},
		"an attempt that was not measured": {
			synth.Job{Queue: "odd", Attempt: 2}, time.Hour, []string{"Cost ≥"}, nil,
		},
		"energy": {synth.Job{GPUs: 1}, time.Hour, []string{"Wh at least measured as the job's share", "Energy: measured as", "leaves out CPUs"}, []string{"CO2e"}},
		"a task": {synth.Job{ArrayJobID: "990", ArrayIndex: new(11)}, time.Hour, []string{"Array 990, task 11"}, nil},
		"the node's zone, past midnight": {
			synth.Job{Start: time.Date(2026, 3, 2, 22, 10, 0, 0, india), Duration: 4 * time.Hour, Interval: 10 * time.Minute}, 0,
			[]string{"2 Mar 2026, UTC+05:30 22:30 23:00 23:30 3 Mar 00:30"}, nil,
		},
		"more CPUs than booked": {
			synth.Job{Shape: func(_ int, _ time.Duration, l *synth.Load) { l.CPU = 2.8 }}, time.Hour, []string{"280% of 8 CPUs", "CPU of 8 booked 300%"}, nil,
		},
		"no CPU values": {
			synth.Job{
				Sample: func(_ int, _ time.Duration, s *schema.Sample) {
					s.CPUUsageSec, s.CPUUserSec, s.CPUSystemSec, s.CPUPctSum, s.SystemPerCPUPct = nil, nil, nil, 0, nil
				},
				Event: func(_ int, _ time.Duration, record any) {
					if s, ok := record.(*schema.SourceChange); ok && s.Name == schema.SourceCPU {
						s.Status, s.Scope, s.Reason = schema.StatusUnavailable, "", "no cpu.stat"
					}
				},
			}, time.Hour, []string{"CPU efficiency n/a not measured", "no cpu.stat"}, []string{"used 0%", "CPUs busy", "Each core"},
		},
		"MIG, which has no busy value": {
			synth.Job{GPUs: 1, Sample: func(_ int, _ time.Duration, s *schema.Sample) {
				s.GPUs[0].UtilPct, s.GPUs[0].UUID, s.GPUs[0].ParentUUID = nil, "MIG-41b3-0", "GPU-1"
			}}, time.Hour, []string{"% work", "GPU 0 MIG-41b3"}, []string{"busy 0%", "% busy"},
		},
		"a gauge below zero": {
			synth.Job{App: true, Event: func(_ int, _ time.Duration, record any) {
				if s, ok := record.(*schema.Scrape); ok {
					s.Series[2].Value = new(-2.4)
				}
			}}, time.Hour, []string{"-2.5 value -2.4"}, nil,
		},
	} {
		t.Run(name, func(t *testing.T) {
			text := words(render(t, test.job, at(test.now)))
			wantIn(t, text, test.want...)
			wantNotIn(t, text, append(test.not, "NaN", "Inf ", "%!")...)
		})
	}
}

func TestThePageAndTheTerminalAgreeOnTheState(t *testing.T) {
	for _, job := range []synth.Job{{}, {ExitStatus: 137}, {Running: true}, {Missing: []int{0}}, {Nodes: 2, Killed: map[int]time.Duration{1: 0}}} {
		job.Duration = 3 * time.Second
		path := job.Make(t, t.TempDir())
		found, err := locate.Find(path, ".", "")
		rig.Must(t, err)
		view := text.NewView(found.Manifest, "")
		read, err := load.Settings{Reading: summary.Options{Observe: view.Observe}}.Load(found)
		rig.Must(t, err)
		for _, now := range []report.Options{at(5 * time.Second), at(time.Hour)} {
			title, _, _ := strings.Cut(view.Draw(text.Screen{Width: 200}, read.Merged, now.Now()).String(), "\n")
			_, state, _ := strings.Cut(title, ": ")
			wantIn(t, words(update(t, report.New(load.Settings{}, now), path)), "Job 1001 train "+state+" User")
		}
	}
}

func TestAJobWhoseLogsAreGone(t *testing.T) {
	dir := t.TempDir()
	path := synth.Job{Summaries: true, Shape: func(_ int, _ time.Duration, l *synth.Load) { l.CPU = 0.5 }}.Make(t, dir)
	for _, file := range []string{"psutil_1001_n001.log", "psutil_1001_n001.log.summary.json"} {
		rig.Must(t, os.Remove(filepath.Join(dir, file)))
		wantIn(t, words(update(t, report.New(priced(t), report.Options{}), path)), "50% of 8 CPUs", "logs are gone", "Peaks")
	}
}

func TestTheFilesOfEveryRelease(t *testing.T) {
	dirs, _ := filepath.Glob(filepath.Join(rig.Top(), "tests/releases/testdata/*/*"))
	rig.Between(t, "jobs", len(dirs), 5, 1000)
	for _, dir := range dirs {
		text := update(t, report.New(load.Settings{}, report.Options{}), dir)
		host := rig.Decode[schema.Merged](t, rig.Text(dir, "shown.json")).Attempts[0].Hosts[0]
		wantIn(t, text, `aria-label="`+host+`, CPU`, `aria-label="`+host+`, Memory`)
		wantNotIn(t, text, "NaN")
		if strings.HasSuffix(dir, "requeued") {
			wantIn(t, words(text), "Attempts 2", "in the last of 2 attempts")
		}
	}
}

// inherited is a log in the form of logger-rs's, with none of our keys.
func inherited() string {
	log := `{"event":"job_start","job_id":"7.pbs","job_name":"old","t":1700000000,"hostname":"h1","allowed_cpus":[0,1],"booked_mem_bytes":4294967296}` + "\n"
	for i := 1; i <= 4; i++ {
		log += fmt.Sprintf(`{"event":"job_log","job_id":"7.pbs","hostname":"h1","t":170000000%d,"dt_sec":1,"allowed_cpus":[0,1],"cpu_pct_sum":150,`+
			`"system_percpu_pct":[100,50],"cgroup_mem_bytes":1073741824,"gpu_utilization":[80],"gpu_memory_used":[1073741824],`+
			`"gpu_memory_total":[17179869184],"gpu_power":[0],"gpu_power_available":[false],"gpu_indices":[2]}`+"\n", i)
	}
	return log
}

func TestALogOfLoggerRS(t *testing.T) {
	dir := t.TempDir()
	rig.WriteFiles(t, dir, map[string]string{"psutil_7.pbs_h1.log": inherited()})
	text := words(update(t, report.New(load.Settings{}, report.Options{}), dir))
	wantIn(t, text, "Job 7.pbs old", "used 75%", "Peak memory 1 GiB of 4 GiB", "with cache peak 1 GiB", "GPU 2", "busy 80%", "of 16 GiB", "work is not measured", "Each core")
	wantNotIn(t, text, "0 W", "working", "user 0%", "work 0%")
}

// What was read is then spoiled, so a page that read it again would differ from that of the true logs.
func TestAnUpdateReadsOnlyNewBytes(t *testing.T) {
	for _, nodes := range []int{2, 70} {
		job := synth.Job{
			Nodes: nodes, CPUs: 2, GPUs: 1, Interval: 10 * time.Second, Running: true, Marks: synth.Phases(2 * time.Minute),
			Outliers: map[int]float64{1: 0.1},
		}
		settings := priced(t)
		settings.Reading.Follow = true
		dir, p := t.TempDir(), report.New(settings, at(2*time.Minute))
		path := job.Make(t, dir)
		wantIn(t, words(update(t, p, path)), "running", "1m00s of 1h00m")

		job.Duration = 2 * time.Minute
		job.Make(t, dir)
		want := update(t, report.New(settings, at(2*time.Minute)), path)
		logs, _ := filepath.Glob(filepath.Join(dir, "*.log"))
		for _, log := range logs {
			rig.Must(t, os.WriteFile(log, bytes.Replace([]byte(rig.Text(log)), []byte("job_log"), []byte("job_nil"), 3), 0o644))
		}
		if got := update(t, p, path); got != want {
			t.Errorf("%d nodes: after an update the page says\n%s\nand a new one\n%s", nodes, words(got), words(want))
		}
		if spoiled := update(t, report.New(settings, at(2*time.Minute)), path); spoiled == want {
			t.Errorf("%d nodes: spoiling the logs changed nothing", nodes)
		}
	}
}

func TestTheManifestMayGrow(t *testing.T) {
	settings := priced(t)
	settings.Reading.Follow = true
	dir, p := t.TempDir(), report.New(settings, at(time.Minute))
	job := synth.Job{CPUs: 1, GPUs: 1, Interval: 20 * time.Second, Running: true, Outliers: map[int]float64{0: 0.1, 80: 0.1}}
	for _, job.Nodes = range []int{1, 70, 90} {
		// A log that is there stays as it is, though it would now name more nodes.
		next := t.TempDir()
		path := filepath.Join(dir, filepath.Base(job.Make(t, next)))
		files, _ := os.ReadDir(next)
		for _, file := range files {
			if name := filepath.Join(dir, file.Name()); name == path || rig.Text(name) == "" {
				rig.Must(t, os.Rename(filepath.Join(next, file.Name()), name))
			}
		}
		text := update(t, p, path)
		wantIn(t, text, `aria-label="n001, GPU 0`)
		if drawn := strings.Contains(text, `aria-label="n081, GPU 0`); drawn != (job.Nodes == 90) {
			t.Errorf("with %d nodes, n081 is drawn: %v", job.Nodes, drawn)
		}
	}
}

func FuzzAnyLogMakesAPage(f *testing.F) {
	dir := f.TempDir()
	synth.Job{CPUs: 2, GPUs: 1, Duration: 2 * time.Second, WholeNode: true, App: true, Marks: []synth.Mark{{At: time.Second, Name: "a"}}}.Make(f, dir)
	ours := rig.Text(dir, "psutil_1001_n001.log")
	seeds := []string{
		ours, strings.NewReplacer("7.pbs", "1001", "h1", "n001").Replace(inherited()),
		strings.Replace(ours, `"t":1772442001`, `"t":99999999999`, 1),
		strings.NewReplacer(`"power_watts":`, `"power_watts":1e20,"x":`, `"value":`, `"value":-1e300,"x":`, `"used_pct":`, `"used_pct":-`).Replace(ours),
		strings.ReplaceAll(ours, `"name":"a"`, `"name":"<script>\u001b[2J\u202e"`),
	}
	for _, log := range seeds {
		f.Add(log)
	}
	// A number that is not finite in a shape's geometry, a script, or a character that controls the display.
	forbidden := regexp.MustCompile(` (d|x|y|x1|x2|width|height|viewBox)="[^"]*(NaN|Inf|\d{10})|<script|[\x00-\x08\x0b-\x1f\x{202a}-\x{202e}]`)
	f.Fuzz(func(t *testing.T, log string) {
		dir := t.TempDir()
		rig.WriteFiles(t, dir, map[string]string{"psutil_1001_n001.log": log})
		p := report.New(priced(t), report.Options{})
		job, err := p.Update(locate.Job{Dir: dir, Manifest: synth.Job{}.Manifest()})
		if slices.Contains(seeds, log) && (err != nil || job.Merged.SamplesTotal == 0) {
			t.Fatalf("no sample was read from a log that has some: %v", err)
		} else if err != nil {
			return
		}
		var page strings.Builder
		rig.Must(t, p.Write(&page, report.View{}))
		text := page.String()
		if !strings.HasSuffix(strings.TrimSpace(text), "</html>") || !utf8.ValidString(text) || len(text) >= 2_000_000 {
			t.Errorf("the page of %d bytes is cut short, too large, or not UTF-8", len(text))
		}
		if found := forbidden.FindString(withoutScript(text)); found != "" {
			t.Errorf("the page has %q", found)
		}
		if slices.Contains(seeds, log) {
			wantIn(t, text, `aria-label="n001, CPU`)
		}
	})
}
