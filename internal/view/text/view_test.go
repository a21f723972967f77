package text

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/summary"
	"github.com/jobmon/jobmon/tests/rig"
	"github.com/jobmon/jobmon/tests/synth"
)

var update = flag.Bool("update", false, "rewrite the golden files") //nolint:gochecknoglobals // Flags are declared before the tests run.

func utf8At80() Screen { return Screen{Width: 80, Unicode: true} }

// scene is a job that has been read, and the time at which it is looked at.
type scene struct {
	view   *View
	merged schema.Merged
	now    time.Time
}

func (s scene) on(screen Screen) string { return s.view.Draw(screen, s.merged, s.now).String() }

func read(t *testing.T, dir string, m schema.Manifest, node string, after time.Duration) scene {
	t.Helper()
	view := NewView(m, node)
	merged, errs := summary.NewReader(os.DirFS(dir), summary.Options{Observe: view.Observe, SteadyAfter: 15 * time.Minute}).Read(m)
	if errs != nil {
		t.Fatal(errs)
	}
	return scene{view, merged, synth.DefaultStart().Add(after)}
}

func sceneOf(t *testing.T, job synth.Job, node string) scene {
	t.Helper()
	dir := t.TempDir()
	job.Make(t, dir)
	return read(t, dir, job.Manifest(), node, job.Duration+time.Second)
}

func gpuJob() synth.Job {
	return synth.Job{
		Nodes: 2, CPUs: 104, GPUs: 8, Duration: 2 * time.Hour, Interval: time.Minute, Marks: synth.Phases(2 * time.Hour), WholeNode: true, App: true,
		Outliers: map[int]float64{1: 0.6},
	}
}

// judged gives a scene a cost, warnings and advice, whose wording is not this package's.
func judged(s scene) scene {
	at := func(minutes float64) float64 { return float64(synth.DefaultStart().Unix()) + 60*minutes }
	s.merged.Cost = &schema.Cost{SU: 1248, SetBy: "gpu", IdleSU: new(312.5), Arithmetic: "3 SU x 208 CPUs x 2 h = 1248 SU", Rates: "example", RatesDate: "2026-01-31"}
	s.merged.Advice = []schema.Advice{{
		Message: "Ask for less memory.", Evidence: "the peak was 290 GiB", Directives: []string{"#SBATCH --mem=340G"}, SavingSU: new(96.0),
	}}
	s.merged.Warnings = []schema.Warning{
		{Kind: "disk", Hostname: "n001", Start: at(70), End: at(84), Peak: 91, Message: "the file system of /scratch was 91% full"},
		{Kind: "disk", Hostname: "n002", Start: at(72), End: at(84), Peak: 97, Message: "the file system of /scratch was 97% full"},
		{Kind: "gpu", Hostname: "n002", Subject: synth.GPUUUID(1, 3), Start: at(80), End: at(80), Peak: 1, Message: "the GPU driver reported XID 63"},
		{Kind: "oom", Hostname: "n001", Start: at(90), End: at(91), Peak: 1, Message: "1 OOM kill: the job ran out of memory"},
	}
	return s
}

func TestGolden(t *testing.T) {
	gpus := judged(sceneOf(t, gpuJob(), ""))
	one := sceneOf(t, synth.Job{CPUs: 48, Duration: time.Hour, Interval: 30 * time.Second, Marks: synth.Phases(time.Hour), ExitStatus: 3}, "")
	one.merged.CostUnknown = "the rates have no queue normal"
	big := synth.Job{
		Nodes: 500, GPUs: 1, Duration: time.Hour, Interval: 5 * time.Minute, Missing: []int{5},
		Outliers: map[int]float64{16: 0.2, 300: 0.5, 301: 0.6, 302: 0.7}, Killed: map[int]time.Duration{77: 30 * time.Minute},
		Hostname: func(rank int) string { return fmt.Sprintf("hpc-gpu-h100-%04d", rank+1) },
	}
	many := sceneOf(t, big, "")
	many.merged.Warnings = nil
	running := sceneOf(t, synth.Job{
		Nodes: 4, GPUs: 1, Duration: 10 * time.Minute, Interval: 5 * time.Second, Running: true, Missing: []int{3},
		Killed: map[int]time.Duration{1: 5 * time.Minute}, Late: map[int]time.Duration{2: 3 * time.Minute},
		Marks: []synth.Mark{{Name: "warm", Load: synth.Reading()}, {At: 8 * time.Minute, Name: "solve", Load: synth.Busy()}},
	}, "")
	running.merged.Warnings = []schema.Warning{{Kind: "steal", Hostname: "n001", Start: running.merged.Attempts[0].Start, End: running.merged.Attempts[0].End, Message: "steal"}}
	running.merged.Cost = &schema.Cost{SU: 10.67, SetBy: "cpu", LowerBound: true, Rates: "example"}

	for name, drawn := range map[string]string{
		"one-node":        one.on(utf8At80()),
		"one-node-colour": strings.ReplaceAll(one.on(Screen{Width: 80, Unicode: true, Colour: true}), "\x1b", "␛"),
		"gpus":            gpus.on(utf8At80()),
		"gpus-200":        gpus.on(Screen{Width: 200, Unicode: true}),
		"gpus-40-ascii":   gpus.on(Screen{Width: 40}),
		"gpus-node":       judged(sceneOf(t, gpuJob(), "n002")).on(utf8At80()),
		"500-nodes":       many.on(utf8At80()),
		"running":         running.on(utf8At80()),
		"starting":        read(t, t.TempDir(), synth.Job{Nodes: 2, CPUs: 104, GPUs: 2}.Manifest(), "", time.Second).on(utf8At80()),
		"requeued":        requeued(t).on(utf8At80()),
	} {
		path := filepath.Join("testdata", name+".txt")
		if *update {
			rig.WriteFiles(t, ".", map[string]string{path: drawn})
		}
		if diff := cmp.Diff(rig.Text(path), drawn); diff != "" {
			t.Errorf("%s differs; if that is meant, run the test with -update:\n%s", path, diff)
		}
	}
}

// requeued was killed on two nodes, and ran again on the first.
func requeued(t *testing.T) scene {
	dir, again := t.TempDir(), t.TempDir()
	first := synth.Job{Nodes: 2, Duration: 10 * time.Minute, Interval: 10 * time.Second, ExitStatus: 143}
	second := synth.Job{Attempt: 2, Start: synth.DefaultStart().Add(20 * time.Minute), Duration: 20 * time.Minute, Interval: 10 * time.Second}
	first.Make(t, dir)
	second.Make(t, again)
	m := second.Manifest()
	m.EarlierFiles = first.Manifest().Files[1:]
	log := m.Files[0].Log
	rig.WriteFiles(t, dir, map[string]string{log: rig.Text(dir, log) + rig.Text(again, log)})
	return read(t, dir, m, "", time.Hour)
}

var sparklines = regexp.MustCompile(`[▁-█]+`)

func TestEveryWidthIsKeptWhateverTheNames(t *testing.T) {
	const hostile = "気候\x1b[2J\ne\u0301\u202e👍🏽-and-a-name-that-is-much-longer-than-any-column"
	job := synth.Job{
		JobName: hostile, Project: hostile, Nodes: 2, GPUs: 1, WholeNode: true, App: true,
		Duration: time.Hour, Interval: time.Minute, Load: &synth.Load{CPU: 1, Memory: 1, GPUBusy: 1, GPUMem: 1, Program: hostile},
		Marks:    []synth.Mark{{Name: hostile}, {At: time.Minute, Name: hostile}, {At: 30 * time.Minute, Name: hostile}},
		Hostname: func(rank int) string { return fmt.Sprint(hostile, rank, "気") },
	}
	for _, s := range []scene{judged(sceneOf(t, job, "")), sceneOf(t, job, job.Host(0))} {
		for width := minWidth; width <= 220; width += 1 + width/50 {
			wantFit(t, Screen{Width: width}, s.on(Screen{Width: width}))
			screen := Screen{Width: width, Unicode: true}
			drawn := s.on(screen)
			wantFit(t, screen, drawn)
			lines := sparklines.FindAllString(drawn, 2)
			if cells := utf8.RuneCountInString(lines[0]); cells < 10 || cells > 80 || strings.Contains(drawn, "█") || !strings.Contains(drawn, "▇") {
				t.Fatalf("at %d columns:\n%s", width, drawn)
			}
			// Colour adds to the words and values, and takes none away.
			screen.Colour = true
			isKey := func(line string) bool { return strings.Contains(line, "height: ") }
			plain, painted := strings.Split(drawn, "\n"), strings.Split(unpainted(s.on(screen)), "\n")
			wantFit(t, screen, strings.Join(painted, "\n"))
			for i := range painted {
				painted[i] = strings.TrimRight(painted[i], " ")
			}
			if diff := cmp.Diff(slices.DeleteFunc(plain, isKey), slices.DeleteFunc(painted, isKey)); diff != "" {
				t.Fatalf("at %d columns, colour changes the text:\n%s", width, diff)
			}
		}
	}
}

func rowOf(t *testing.T, drawn, label string) string {
	t.Helper()
	for line := range strings.Lines(drawn) {
		if strings.HasPrefix(strings.TrimSpace(unpainted(line)), label+" ") {
			return line
		}
	}
	t.Fatalf("there is no row %q in:\n%s", label, drawn)
	return ""
}

func TestASpikeIsAsHighAsAPlateauInAnotherColourAndAGapIsBlank(t *testing.T) {
	s := sceneOf(t, synth.Job{Duration: 80 * time.Minute, Interval: 5 * time.Second, Shape: func(_ int, at time.Duration, l *synth.Load) {
		if l.CPU = 0; at == 10*time.Minute+30*time.Second || at > 40*time.Minute {
			l.CPU = 1
		}
	}}, "")
	row := rowOf(t, s.on(Screen{Width: 200, Unicode: true, Colour: true}), "CPU")
	low, high := "\x1b["+string(shades()[0])+"m", "\x1b["+string(shades()[4])+"m"
	want := low + strings.Repeat("▁", 10) + "▇" + strings.Repeat("▁", 29) + "\x1b[0m" + high + strings.Repeat("▇", 40) + "\x1b[0m  50% of 8 "
	if !strings.Contains(row, want) {
		t.Errorf("got %q", row)
	}
	late := sceneOf(t, synth.Job{Nodes: 2, Duration: 80 * time.Second, Late: map[int]time.Duration{1: 40 * time.Second}, Load: &synth.Load{}}, "")
	if row := rowOf(t, late.on(Screen{Width: 200, Unicode: true}), "n002"); !strings.HasPrefix(row, "n002 CPU "+spaces(40)+strings.Repeat("▁", 40)+"   0% of 8") {
		t.Errorf("got %q", row)
	}
}

func TestTheValueIsTheLatestUntilTheJobFallsSilent(t *testing.T) {
	s := sceneOf(t, synth.Job{CPUs: 208, GPUs: 1, Duration: 100 * time.Second, Running: true, Shape: func(_ int, at time.Duration, l *synth.Load) {
		if l.CPU, l.GPUMem = 0.9, 1; at == 100*time.Second {
			l.CPU, l.GPUMem = 0.34, 0.925
		}
	}}, "")
	for after, want := range map[time.Duration][]string{
		59 * time.Second: {": running\n", " 34% of 208 ", " 74 GiB/80 GiB\n"},
		time.Hour:        {": outcome unknown (logging stopped with no exit status)\n", " 89% of 208 ", " 80 GiB/80 GiB\n"},
	} {
		later := s
		later.now = s.now.Add(after)
		for _, part := range want {
			if drawn := later.on(utf8At80()); !strings.Contains(drawn, part) {
				t.Errorf("%q is not in:\n%s", part, drawn)
			}
		}
	}
}

func TestWhatIsLeftOutOfALog(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*schema.Sample)
		label  string
		want   string
	}{
		"logger-rs": {func(s *schema.Sample) {
			s.ElapsedSec, s.CPUUsageSec, s.MemWorkingBytes, s.GPUs = nil, nil, nil, nil
		}, "GPU 0", `^GPU 0 [▆▇]+ +90% busy +▄+ 40 GiB/80 GiB`},
		"MIG": {func(s *schema.Sample) {
			s.GPUs[0].UtilPct, s.GPUs[0].UUID, s.GPUs[0].ParentUUID = nil, "MIG-a1", "GPU-a"
		}, "MIG 0.0", `^MIG 0.0 ▂+ +20% work `},
		"GPUs":   {func(s *schema.Sample) { s.GPUs, s.GPUUtilization, s.GPUMemoryUsed = nil, nil, nil }, "GPU 0", `^GPU 0 +n/a +n/a\n`},
		"CPU":    {func(s *schema.Sample) { s.CPUUsageSec, s.CPUPctSum = nil, 0 }, "CPU", `^CPU +[^▁-▇]* of 8 +▄+ 16 GiB/32 GiB`},
		"memory": {func(s *schema.Sample) { s.MemWorkingBytes = nil }, "CPU", `▆+ 24 GiB/32 GiB`},
	} {
		s := sceneOf(t, synth.Job{
			GPUs: 1, Sample: func(_ int, _ time.Duration, s *schema.Sample) { c.change(s) },
			Shape: func(_ int, _ time.Duration, l *synth.Load) {
				*l = synth.Load{CPU: 1, Memory: 0.5, Cache: 0.25, GPUBusy: 0.9, GPUWork: 0.2, GPUMem: 0.5}
			},
		}, "")
		if row := rowOf(t, s.on(utf8At80()), c.label); !regexp.MustCompile(c.want).MatchString(row) {
			t.Errorf("%s: got %q", name, row)
		}
	}
}

func TestWithoutLogsTheValuesRemain(t *testing.T) {
	dir, job := t.TempDir(), synth.Job{Nodes: 2, GPUs: 1, Summaries: true}
	job.Make(t, dir)
	values := func() []string {
		drawn := read(t, dir, job.Manifest(), "", time.Hour).on(utf8At80())
		return strings.Fields(sparklines.ReplaceAllString(rowOf(t, drawn, "n002")+rowOf(t, drawn, "GPU 0"), ""))
	}
	before := values()
	for _, entry := range job.Manifest().Files {
		rig.Must(t, os.Remove(filepath.Join(dir, entry.Log)))
	}
	if diff := cmp.Diff(before, values()); diff != "" || len(before) != 17 {
		t.Error(before, diff)
	}
}

func FuzzAnyLogCanBeDrawn(f *testing.F) {
	job := synth.Job{CPUs: 2, GPUs: 1, Duration: 2 * time.Second, WholeNode: true, App: true, Marks: synth.Phases(2 * time.Second)[:2]}
	var log []byte
	for record := range job.Records(0) {
		line, _ := json.Marshal(record) // every record has a JSON form
		log = append(append(log, line...), '\n')
	}
	f.Add(log)
	for _, value := range []string{"0", "-1", "1e-300", "1e300", "99999999999", "18446744073709551615"} {
		for _, keys := range []string{`"t"`, `_pct"`, `_bytes"`, `_sec"`, `cpus"`, `gpus"`, `"(?:value|sum|count|index)"`} {
			f.Add(regexp.MustCompile(`(`+keys+`):[0-9.]+`).ReplaceAll(log, []byte("$1:"+value)))
		}
	}
	f.Fuzz(func(t *testing.T, log []byte) {
		m := job.Manifest()
		m.Booking = nil
		for _, node := range []string{"", job.Host(0)} {
			view := NewView(m, node)
			merged, _ := summary.NewReader(fstest.MapFS{m.Files[0].Log: {Data: log}}, summary.Options{Observe: view.Observe}).Read(m)
			wantFit(t, utf8At80(), scene{view, merged, synth.DefaultStart()}.on(utf8At80()))
		}
	})
}
