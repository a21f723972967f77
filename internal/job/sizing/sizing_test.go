package sizing

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/jobmon/jobmon/internal/job/advice"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/rig"
)

const mib, gib = 1 << 20, 1 << 30

func TestNames(t *testing.T) {
	const uuid = "0f8fad5b-d9cb-469f-a165-abcdefabcdef"
	for given, want := range map[string]string{
		"train": "train", "sim_007": "sim", "run12": "run", "job3.sh": "job.sh", "align_SRR123_sort": "align_sort", "01_prep": "prep",
		"fit-lr0.01-seed=a": "fit", "qc_sampleA": "qc", "make_samples": "make_samples", "fit (liver)": "fit", "12345": "12345", "": "unknown",
		"données_2": "données", "pipe_" + uuid: "pipe", uuid: uuid,

		"nf-RNA_ALIGN_(s1)": "nextflow RNA_ALIGN", "nf-BWA_MEM2_(a_(b))": "nextflow BWA_MEM2", "nf-BWA_MEM2": "nextflow BWA_MEM2", "nf-": "nf",
		"nf-ALIGN_s1|pbs": "nextflow ALIGN", "nf-NFCORE_RNASE|pbs": "nextflow NFCORE_RNASE*", "nf-NFCORE_RNASE": "nextflow NFCORE_RNASE",

		uuid + "||rule_bwa_mem2_wildcards_a_1": "snakemake bwa_mem2", "x_" + uuid + "||rule_all": "snakemake all", "train||rules apply": "train",
		"snakejob.step1.12.sh": "snakemake step1", "smk-align-sample=a": "snakemake align", "snakejob.sh": "snakejob.sh",
	} {
		parts := strings.Split(given+"||", "|")
		name := nameOf(schema.Identity{JobName: parts[0]}, schema.Booking{Scheduler: parts[1], Comment: parts[2]})
		got := strings.TrimSpace(name.Tool + " " + name.Text)
		if name.IsPrefix {
			got += "*"
		}
		if got != want {
			t.Errorf("%q is %q, want %q", given, got, want)
		}
	}
}

func FuzzEveryJobHasAName(f *testing.F) {
	for _, seed := range []string{"snakejob..sh", "nf-_(", "smk--", "_1", "sample\xff"} {
		f.Add(seed, "rule_")
	}
	f.Fuzz(func(t *testing.T, job, comment string) {
		if nameOf(schema.Identity{JobName: job}, schema.Booking{Scheduler: "pbs", Comment: comment}).Text == "" {
			t.Error("no name")
		}
	})
}

// ran is a run that completed with 2 of 16 CPUs, so much of 64 GiB, and an hour of 10.
func ran(memMiB float64, changes ...func(*Run)) *Run {
	r := &Run{Name: Name{Text: "a"}, jobName: "a", finished: true, nodes: 1, workingNodes: 1, tasks: 1, need: [resources]advice.Need{
		cpus: {Booked: 16, Used: 2}, memory: {Booked: 64 * gib, Used: memMiB * mib}, walltime: {Booked: 36000, Used: 3600},
	}}
	for _, change := range changes {
		change(r)
	}
	return r
}

func ended(why string, finished bool) func(*Run) {
	return func(r *Run) {
		r.finished = finished
		for of := range resources {
			r.need[of].Keep = why
		}
	}
}

func killedAt(of resource, limit float64) func(*Run) {
	return func(r *Run) {
		ended("the job was killed", false)(r)
		r.need[of].Booked, r.need[of].Used, r.need[of].Exceeded = limit, limit, true
	}
}

func took(sec float64) func(*Run) { return func(r *Run) { r.need[walltime].Used = sec } }

// inTurn advises on runs that followed each other.
func inTurn(runs ...*Run) *Kind {
	for i, r := range runs {
		r.id, r.start, r.end = strconv.Itoa(i+1), int64(2*i), int64(2*i+1)
	}
	return Advise(runs)[0]
}

func times(n int, memMiB float64) (runs []*Run) {
	for range n {
		runs = append(runs, ran(memMiB))
	}
	return runs
}

func TestTheRequest(t *testing.T) {
	failed := ended("the job failed", false)
	bookedGiB := func(n float64) func(*Run) { return func(r *Run) { r.need[memory].Booked = n * gib } }
	for name, c := range map[string]struct {
		runs       []*Run
		want, note string
	}{
		"one run":                 {times(1, 20480), "2 CPUs, 30 GiB, 2h00m", ""},
		"many that are alike":     {times(100, 20480), "2 CPUs, 26 GiB, 1h35m", ""},
		"four that are alike":     {times(4, 20480), "2 CPUs, 28 GiB, 1h45m", ""},
		"four that are spread":    {[]*Run{ran(9000), ran(20480), ran(9000), ran(9000)}, "2 CPUs, 30 GiB, 1h45m", ""},
		"a booking that fits":     {[]*Run{ran(20480, bookedGiB(26))}, "2 CPUs, 26 GiB, 2h00m", ""},
		"a booking that is not":   {[]*Run{ran(20480, bookedGiB(21))}, "2 CPUs, 30 GiB, 2h00m", ""},
		"fewer CPUs are slower":   {[]*Run{ran(100, func(r *Run) { r.slower = 0.5 })}, "2 CPUs, 256 MiB, 3h00m", ""},
		"CPUs for each task":      {[]*Run{ran(100, func(r *Run) { r.tasks, r.need[cpus].Used = 4, 5 })}, "8 CPUs, 256 MiB, 2h00m", ""},
		"a start that is unknown": {[]*Run{ran(100, func(r *Run) { r.startUnknown = true })}, "2 CPUs, 256 MiB, 2h00m", "only what was measured"},
		"more nodes":              {[]*Run{ran(900), ran(100, func(r *Run) { r.nodes = 2 })}, "4 CPUs, 3 GiB, 1h55m", "from 1 to 2 nodes"},

		"killed for memory": {[]*Run{ran(700), ran(0, killedAt(memory, gib))}, "16 CPUs, 2 GiB, 10h00m", "Job 2 ran out of memory at 1 GiB"},
		"and retried":       {[]*Run{ran(0, killedAt(memory, 4*gib)), ran(4200)}, "2 CPUs, 7 GiB, 2h00m", ""},
		"and not the same":  {[]*Run{ran(0, killedAt(memory, 4*gib)), ran(700)}, "16 CPUs, 8 GiB, 10h00m", "Keep the CPUs and time that job 1 booked"},
		"on a full node": {
			[]*Run{ran(0, killedAt(memory, 60*gib), func(r *Run) { r.nodeMemBytes = 61 * gib })}, "16 CPUs, 61 GiB, 10h00m", "may not be enough",
		},
		"timed out": {[]*Run{ran(700), ran(700, killedAt(walltime, 7200))}, "16 CPUs, 64 GiB, 4h00m", "ran out of time at 2h00m"},

		"a small failure":    {[]*Run{ran(700), ran(5, failed, took(2))}, "2 CPUs, 1.25 GiB, 2h00m", ""},
		"the largest failed": {[]*Run{ran(700), ran(3000, failed)}, "2 CPUs, 64 GiB, 2h00m", "Keep the memory that job 2 booked, because the job failed."},
		"all failed":         {[]*Run{ran(700, failed)}, "16 CPUs, 64 GiB, 10h00m", "CPUs, memory and time"},
		"one was too brief":  {[]*Run{ran(700), ran(5, ended("too little", true), took(3))}, "2 CPUs, 1.25 GiB, 2h00m", ""},
		"one was not seen":   {[]*Run{ran(700), ran(5, ended("work ran outside", true))}, "16 CPUs, 64 GiB, 10h00m", "because work ran outside"},
		"one needs its memory": {
			[]*Run{ran(700), ran(5, took(30), func(r *Run) { r.need[memory].Keep = "java" })}, "2 CPUs, 64 GiB, 2h30m", "memory that job 2 booked",
		},
		"and that is unknown": {[]*Run{ran(700), ran(5, bookedGiB(0), func(r *Run) { r.need[memory].Keep = "java" })}, "2 CPUs, 1h55m", "java"},
	} {
		k := inTurn(c.runs...)
		if notes := strings.Join(k.Notes, " "); k.String() != c.want || !strings.Contains(notes, c.note) || c.note == "" && notes != "" {
			t.Errorf("%s: got %s, want %s\n%q should have %q", name, k.Request, c.want, notes, c.note)
		}
		if k.Backtest.WouldFail != 0 {
			t.Errorf("%s: the request fails %d of its own runs", name, k.Backtest.WouldFail)
		}
	}
}

func TestSizes(t *testing.T) {
	for want, runs := range map[string][]*Run{
		"3 of 512, 2 of 13312, ":            {ran(200), ran(9000), ran(250), ran(220), ran(8000)},
		"1 of 512, 1 of 3072, 1 of 30720, ": {ran(200), ran(2000), ran(20480)},
		"2 of 512, 1 of 1024, ":             {ran(200), ran(200, func(r *Run) { r.nodes = 2 }), ran(200)},
		"1 of 512, 1 of 512, ":              {ran(200, took(60)), ran(200)},
		"":                                  append(times(20, 9000), ran(10), ran(4000)),
	} {
		var got string
		for _, s := range inTurn(runs...).Sizes {
			got += fmt.Sprintf("%d of %d, ", s.Runs, s.MemBytes/mib)
		}
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOnlyEarlierRunsCount(t *testing.T) {
	runs := []*Run{ran(100), ran(700), ran(650), ran(600, took(30000)), ran(100, func(r *Run) { r.need[cpus].Used = 16 }, took(9000))}
	if b := inTurn(runs...).Backtest; b.Score != (Score{Runs: 5}) || b.EarlierOnly != (Score{Runs: 4, WouldFail: 3}) {
		t.Errorf("got %+v; the second lacked memory, the fourth time, and the last so many CPUs that it lacked time", b)
	}
	for _, r := range runs {
		r.start = 0
	}
	if b := Advise(runs)[0].Backtest; b.EarlierOnly.Runs != 0 {
		t.Errorf("runs at one time learnt from each other: %+v", b)
	}
}

// Memory and time vary by about 25% from run to run.
func TestTheNextRunRarelyFails(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var all Score
	for range 300 {
		var runs []*Run
		for range 20 {
			runs = append(runs, ran(10000*math.Exp(0.25*random.NormFloat64()), took(3600*math.Exp(0.25*random.NormFloat64()))))
		}
		all.Add(inTurn(runs...).Backtest.EarlierOnly)
	}
	if t.Logf("%+v", all); all.WouldFail == 0 || all.WouldFail > all.Runs/50 {
		t.Error("want some, and at most 2%")
	}
}

func TestTheLookIsBounded(t *testing.T) {
	few := fstest.MapFS{}
	for _, name := range []string{"9.manifest.json", "9.summary.json", "9_n1.log.summary.json", "10.manifest.json", "5000.summary.json"} {
		few["psutil_"+name] = &fstest.MapFile{}
	}
	if got := fmt.Sprint(idsAround(few, "10")); got != "[9 5000]" {
		t.Errorf("got %s", got)
	}
	for size, want := range map[int]string{1000: "800.pbs 999.pbs", mostListed + 5000: "24900.pbs 25100.pbs"} {
		many := fstest.MapFS{}
		for id := range size {
			many[fmt.Sprintf("psutil_%d.pbs.summary.json", id)] = &fstest.MapFile{}
		}
		ids := idsAround(many, fmt.Sprint(size, ".pbs"))
		if got := ids[0] + " " + ids[len(ids)-1]; len(ids) != mostOpened || got != want {
			t.Errorf("%d ids, %s; want %s", len(ids), got, want)
		}
	}
}

func TestABrokenNeighbourIsPassedOver(t *testing.T) {
	dir := t.TempDir()
	rig.Must(t, os.WriteFile(filepath.Join(dir, "psutil_1.summary.json"), []byte("{"), 0o644))
	rig.Must(t, os.Mkdir(filepath.Join(dir, "psutil_2.manifest.json"), 0o755))
	if runs := otherRuns(os.DirFS(dir), NameOf(&schema.Merged{JobName: "a"}), idsAround(os.DirFS(dir), "3")); runs != nil {
		t.Errorf("got %v", runs)
	}
}

func TestOnlyTheSlurmExecutorShowsSnakemakesVersion(t *testing.T) {
	for name, want := range map[string]bool{"x_0f8fad5b-d9cb-469f-a165-70867728950e": true, "snakejob.a.1.sh": false} {
		if k := inTurn(ran(100, func(r *Run) { r.Name.Tool, r.jobName = Snakemake, name })); k.FromSlurmExecutor != want {
			t.Errorf("%s: %v", name, k.FromSlurmExecutor)
		}
	}
}
