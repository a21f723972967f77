package cluster

import (
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/rig"
)

// followed is what must come of a workload of testdata/advice.sh.
type followed struct {
	cgroup string // "" is v2
	// The first run's advice has these codes, and none of those that begin with "-". The second's has none of cured.
	codes, cured string
	// The second run books these CPUs, and memory between these MiB.
	cpus              int
	leastMiB, mostMiB uint64
	also              func(o outcome, first, second schema.Merged)
}

func workloads() map[string]followed {
	return map[string]followed{
		"serial":      {codes: "idle_cores memory_overbooked walltime", cured: "idle_cores", cpus: 1, mostMiB: 512, also: says("Drop any --mem-per-cpu")},
		"too_small":   {codes: "oom", cured: "oom", cpus: 1, leastMiB: 400, mostMiB: 512},
		"mapped":      {codes: "memory_overbooked", cpus: 1, leastMiB: 600, mostMiB: 1024, also: readsItsFileOnce},
		"mapped_warm": {codes: "memory_overbooked", cpus: 1, leastMiB: 600, mostMiB: 1024, also: readsItsFileOnce},
		"reread":      {codes: "memory_overbooked", cpus: 1, leastMiB: 600, mostMiB: 1024, also: readsItsFileOnce},
		"stream":      {codes: "memory_overbooked", cpus: 1, mostMiB: 256},
		"forked":      {codes: "shared_pages -memory_tight", cpus: 2, leastMiB: 1024, mostMiB: 1024},
		"blas":        {codes: "oversubscribed memory_overbooked", cured: "oversubscribed", cpus: 2, mostMiB: 512, also: says("export OPENBLAS_NUM_THREADS=1")},
		"hybrid":      {cgroup: "v1", codes: "binding -idle_cores -low_cpu", cured: "binding", cpus: 2, leastMiB: 400, mostMiB: 400},
		"lammps":      {codes: "memory_overbooked -binding -oversubscribed -small_io -starved -outside_work", cpus: 2, mostMiB: 512},
		"small_files": {codes: "small_io memory_overbooked -low_cpu", cpus: 1, mostMiB: 512},
		"daemon":      {codes: "outside_work -memory_overbooked -walltime -low_cpu", cpus: 2, leastMiB: 1500, mostMiB: 1500},
		"starved":     {codes: "starved -low_cpu -idle_cores -oversubscribed", cpus: 2, leastMiB: 400, mostMiB: 400},
		// On cgroup v2, Java 17 does not find the limit of Slurm's job.
		"java": {cgroup: "v1", codes: "memory_overbooked", cpus: 1, mostMiB: 1024, also: failsWithoutItsHeap},
		"node": {cgroup: "v1", codes: "memory_overbooked", cpus: 1, mostMiB: 1024, also: says("--max-old-space-size")},
	}
}

// TestAdvice is "make test-advice".
func TestAdvice(t *testing.T) {
	if os.Getenv("JOBMON_TEST_ADVICE") == "" {
		return
	}
	for _, program := range []string{"javac", "node", "lmp"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Fatal(err)
		}
	}
	for _, cgroup := range []string{"v2", "v1"} {
		s := setup{cgroup: cgroup, checks: map[string]func(outcome){}}
		for name, w := range workloads() {
			if (w.cgroup == "v1") == (cgroup == "v1") {
				s.checks["follow_"+name] = w.check
			}
		}
		s.scenarios = strings.Join(slices.Sorted(maps.Keys(s.checks)), " ")
		s.inCI = map[string]string{slurms()[0].version: s.scenarios}
		s.build = "mpicc -fopenmp -o bin/hybrid advice/hybrid.c; javac advice/Keep.java"
		if scenarios := s.scenariosOn(slurms()[0].version); len(scenarios) > 0 {
			t.Run(cgroup, func(t *testing.T) { boot(t, outcome{slurm: slurms()[0], setup: s}, scenarios) })
		}
	}
}

func (w followed) check(o outcome) {
	first, second := rig.Decode[schema.Merged](o.T, rig.Text(o.dir, "first.json")), rig.Decode[schema.Merged](o.T, rig.Text(o.dir, "second.json"))
	for _, m := range []schema.Merged{first, second} {
		o.Logf("%s with %d CPUs, %d MiB and %s: %v", m.Outcome, *m.SUInputs.NCPUs, *m.SUInputs.MemBytes/mib, m.BookedWalltime, codesOf(m))
	}
	for code := range strings.FieldsSeq(w.codes) {
		name, unwanted := strings.CutPrefix(code, "-")
		want(o, "advice on "+name, slices.Contains(codesOf(first), name), !unwanted)
	}
	if closing := rig.Text(o.dir, "first.txt"); !strings.Contains(closing, first.Advice[0].Message) && !strings.Contains(closing, "jobsum may have advice") {
		o.Errorf("the closing lines lack the first piece of advice:\n%s", closing)
	}
	want(o, "the second run's advice on "+w.cured, slices.Contains(codesOf(second), w.cured), false)
	want(o, "the second run's outcome", second.Outcome, schema.OutcomeCompleted)
	o.wantSlurmCompleted("second")
	want(o, "the second run's CPUs", *second.SUInputs.NCPUs, w.cpus)
	rig.Between(o.T, "the second run's MiB", *second.SUInputs.MemBytes/mib, w.leastMiB, w.mostMiB)
	if w.also != nil {
		w.also(o, first, second)
	}
}

func (o outcome) wantSlurmCompleted(run string) {
	_, record, _ := strings.Cut(rig.Text(o.dir, "jobcomp.log"), "JobId="+strings.TrimSpace(rig.Text(o.dir, run+".id"))+" ")
	if record, _, _ = strings.Cut(record, "\n"); !strings.Contains(record, "JobState=COMPLETED") {
		o.Errorf("Slurm's record of the %s run is %q", run, record)
	}
}

func codesOf(m schema.Merged) (codes []string) {
	for _, advice := range m.Advice {
		codes = append(codes, advice.Code)
	}
	return codes
}

func says(words string) func(outcome, schema.Merged, schema.Merged) {
	return func(o outcome, _, _ schema.Merged) {
		want(o, "whether the advice has "+words, strings.Contains(rig.Text(o.dir, "first.json"), words), true)
	}
}

// With too little memory the second run would complete too, but would fetch its 500 MiB again and again.
func readsItsFileOnce(o outcome, first, second schema.Merged) {
	says("for files that it mapped or kept reading")(o, first, second)
	rig.Between(o.T, "the MiB that the second run fetched", second.IOReadBytesTotal/mib, 450, 600)
}

func failsWithoutItsHeap(o outcome, _, _ schema.Merged) {
	want(o, "whether it fails without the advised heap", strings.Contains(rig.Text(o.dir, "third.txt"), "OutOfMemoryError"), true)
}
