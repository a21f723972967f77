package advice_test

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/job/advice"
	"github.com/jobmon/jobmon/internal/job/billing"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/rig"
)

func anyJob(t *rapid.T) *scene {
	pick := func(name string, options ...option) option {
		return options[rapid.IntRange(0, len(options)-1).Draw(t, name)]
	}
	same := func(*scene) {}
	return newScene(
		pick("site", rates(slurmRates), openPBS, gadi, volta),
		pick("nodes", same, nodes(2), nodes(4)), pick("tasks", same, tasks(4), tasks(16)),
		pick("gpus", gpusFrom(9, 0, 0, 0), gpusFrom(1, 0, 0, 0), gpusFrom(0, 0, 0, 0)),
		func(s *scene) { s.GPUs = max(s.GPUs, rapid.IntRange(0, 1).Draw(t, "with gpus")*2) },
		pick("cpu", cores(1), cores(5), cores(12), cpu(0.2), same),
		memory(rapid.Float64Range(0.001, 0.99).Draw(t, "memory")),
		pick("idle", same, idleFrom(1), idleFrom(3)),
		pick("time", took(10*time.Minute), same, took(119*time.Minute)),
		pick("end", same, same, same, same, oomKill, exit(1), running),
	)
}

// settings returns each option that advice gives, and fails if it gives one two values.
func settings(t *rapid.T, all []schema.Advice) map[string]string {
	set, option := map[string]string{}, regexp.MustCompile(`([a-z-]+)=((?:gpu:)?[^: ]+)`)
	for _, a := range all {
		for _, line := range a.Directives {
			for _, match := range option.FindAllStringSubmatch(line, -1) {
				if earlier, given := set[match[1]]; given && earlier != match[2] {
					t.Fatalf("%s is both %s and %s in: %s", match[1], earlier, match[2], brief(all))
				}
				set[match[1]] = match[2]
			}
		}
	}
	return set
}

func TestAdviceAgreesWithItselfAndIsSafeInAnyPart(outer *testing.T) {
	rapid.Check(outer, func(t *rapid.T) {
		s := anyJob(t)
		job, site := s.loadJob(outer)
		all := advice.For(job, site)
		settings(t, all)

		has := func(code string) bool {
			return slices.ContainsFunc(all, func(a schema.Advice) bool { return a.Code == code })
		}
		for _, pair := range [][2]string{{"oom", "memory_overbooked"}, {"memory_tight", "memory_overbooked"}, {"oom", "memory_tight"}, {"idle_cores", "low_cpu"}} {
			if has(pair[0]) && has(pair[1]) {
				t.Fatalf("both of %v in: %s", pair, brief(all))
			}
		}
		for _, a := range all {
			wantSafeAlone(t, s, job, a)
		}
	})
}

// wantSafeAlone works out the booking that one piece of advice leads to, as the scheduler would.
func wantSafeAlone(t *rapid.T, s *scene, job *schema.Merged, a schema.Advice) {
	set := settings(t, []schema.Advice{a})
	number := func(name string, otherwise int) int {
		if n, err := strconv.Atoi(set[name]); err == nil {
			return n
		}
		return otherwise
	}
	size := func(name string, otherwise uint64) uint64 {
		if bytes, err := human.ParseSize(set[name]); err == nil {
			return bytes
		}
		return otherwise
	}
	before := *job.NumNodesAllocated
	var nodes, cpus int
	var bytes uint64
	switch {
	case s.Scheduler != "pbs":
		nodes, bytes = number("--nodes", before), size("--mem", s.MemBytes)
		cpus = number("--ntasks", nodes) * number("--cpus-per-task", s.CPUs) / nodes
	case set["select"] != "" || s.JobID == "7.head":
		nodes, cpus, bytes = number("select", before), number("ncpus", s.CPUs), size("mem", max(s.MemBytes, 64*gib))
	default:
		total := number("ncpus", before*48)
		if nodes = (total + 47) / 48; total > 48 && total%48 != 0 || s.Queue == "gpuvolta-exec" && total != 12*number("ngpus", before*4) {
			t.Fatalf("Gadi would refuse %v", a.Directives)
		}
		cpus, bytes = total/nodes, size("mem", uint64(before)*s.MemBytes)/uint64(nodes)
	}
	if bytes == 0 {
		bytes = 64 * gib
	}
	if bytes < *job.MemWorkingPeakBytesMaxNode || float64(cpus) < job.CPUPctSumPeakMaxNode/100-0.6 || cpus > s.CPUs {
		t.Fatalf("%v gives each node %d CPUs and %s", a.Directives, cpus, human.Bytes(bytes))
	}
	if ended := job.ExitStatus != nil && *job.ExitStatus == 0; !ended && (nodes < before || cpus < s.CPUs || bytes < *job.PerNode[0].MemLimitBytes || a.SavingSU != nil) {
		t.Fatalf("%+v is smaller, for a job that is %s", a, job.ExitReason)
	}
	if a.SavingSU != nil && (*a.SavingSU <= 0 || *a.SavingSU >= job.Cost.SU) {
		t.Fatalf("%s saves %v of %v SU", a.Code, *a.SavingSU, job.Cost.SU)
	}
}

// A saved summary can hold anything.
func FuzzFor(f *testing.F) {
	f.Add([]byte(`{"per_node":[{}],"attempts":[{}]}`))
	f.Add([]byte(`{"job_id":"1","cpu_scope":"job","mem_scope":"job","exit_status":0,"queue":"normal","booked_walltime_sec":9000,"oom_kills":0,
		"attempts":[{"hosts":["a","b"],"su_inputs":{"queue":"normal","ncpus":16,"ngpus":4,"mem_bytes":64000000000,"walltime_used_sec":99}}],
		"gpus":[{"hostname":"a","measured_sec":99,"util_pct_avg":0,"util_pct_peak":0}],"programs":[{"n_procs_peak":2,"n_threads_peak":2}],
		"per_node":[{"hostname":"a","cpu_scope":"job","mem_scope":"job","duration_sec":99,"samples":99,"cpus":8,"cpu_core_seconds":99,"mem_peak_bytes":9},
		{"hostname":"b","cpu_scope":"job","mem_scope":"job","duration_sec":99,"samples":99,"physical_cores":4,"booked_cpus":8}]}`))
	site, err := billing.Load(billing.Gadi)
	f.Fuzz(func(t *testing.T, text []byte) {
		rig.Must(t, err)
		var m schema.Merged
		if json.Unmarshal(text, &m) != nil {
			return
		}
		job := &m
		_, err := json.Marshal(append(advice.For(job, site), forArray([]*schema.Merged{{}, job}, site)...))
		rig.Must(t, err)
	})
}
