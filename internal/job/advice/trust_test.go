package advice_test

import (
	"slices"
	"testing"
	"time"

	"github.com/jobmon/jobmon/internal/job/advice"
	"github.com/jobmon/jobmon/internal/job/billing"
	"github.com/jobmon/jobmon/schema"
)

func TestAHealthyJobGetsNone(t *testing.T) {
	check(t, "Slurm", "", rates(slurmRates))
	check(t, "Gadi", "", gadi, nodes(4))
	check(t, "GPUs", "", volta, nodes(2), cpu(0.15))
	check(t, "logger-rs", "", openPBS, loggerRS)
	check(t, "nothing booked", "", cores(1), memory(0.01), merged(func(m *schema.Merged) {
		m.Attempts[0].Booking, m.Attempts[0].SUInputs = &schema.Booking{Scheduler: "none"}, schema.SUInputs{WalltimeUsedSec: 3600}
		m.PerNode[0].BookedCPUs, m.PerNode[0].MemLimitBytes = nil, nil
	}))
}

func TestWalltime(t *testing.T) {
	timedOut := merged(func(m *schema.Merged) { m.Outcome = schema.OutcomeTimeout })
	check(t, "far too long, which is free", "walltime --time=00:45:00 | not charged", took(29*time.Minute), rates(slurmRates))
	check(t, "days", "walltime -l walltime=30:00:00", gadi, took(20*time.Hour), func(s *scene) { s.Walltime = 96 * time.Hour })
	check(t, "never under ten minutes", "walltime --time=00:10:00 | brief", took(time.Minute))
	check(t, "the start is unknown", "walltime --time=00:15:00 | start is unknown", took(10*time.Minute), loggerRS)
	check(t, "nearly reached", "walltime --time=03:00:00 | close", took(116*time.Minute))
	check(t, "reached", "walltime --time=04:00:00 | ran out of time", took(2*time.Hour), exit(143), timedOut)
	requeued := merged(func(m *schema.Merged) {
		m.Attempts, m.Attempt = append(m.Attempts, m.Attempts[0]), 2
		m.SUInputs.WalltimeUsedSec += 600
	})
	check(t, "attempts add up", "walltime --time=00:30:00", took(10*time.Minute), requeued)

	check(t, "26%", "", took(31*time.Minute))
	check(t, "94%", "", took(113*time.Minute))
	check(t, "little to free", "", took(time.Minute), func(s *scene) { s.Walltime = 30 * time.Minute })
	check(t, "an attempt that was not measured", "", took(10*time.Minute), func(s *scene) { s.Attempt = 2 })
}

// wasteful has too many nodes, CPUs and GPUs, and too much memory and time.
func wasteful(s *scene) {
	for _, o := range []option{nodes(3), gpus(2), cores(2), memory(0.05), took(20 * time.Minute), idleFrom(2), gpusFrom(1, 0, 0, 0), rates(slurmRates)} {
		o(s)
	}
}

const allSmaller = "idle_node --nodes=2 --ntasks=2 --cpus-per-task=2 --gres=gpu:1 --mem=5G saves 17.33 SU; " +
	"memory_overbooked --nodes=2 --ntasks=2 --cpus-per-task=2 --gres=gpu:1 --mem=5G saves 15 SU; " +
	"idle_cores --nodes=2 --ntasks=2 --cpus-per-task=2 --gres=gpu:1 --mem=5G saves 14 SU; " +
	"idle_gpu --nodes=2 --ntasks=2 --cpus-per-task=2 --gres=gpu:1 --mem=5G saves 10 SU; walltime --time=00:30:00"

func TestNoSmallerRequestWithoutGrounds(t *testing.T) {
	check(t, "with them", allSmaller, wasteful)
	const faults = "idle_node; idle_gpu | No smaller request is given, because "
	check(t, "killed", faults+"the job was killed", wasteful, exit(143))
	check(t, "failed", faults+"the job failed", wasteful, exit(1))
	check(t, "running", faults+"the job is still running", wasteful, running)
	check(t, "a node's log stops", faults+"the job is still running, or was killed", wasteful, func(s *scene) {
		s.Killed = map[int]time.Duration{1: 19 * time.Minute}
	})
	check(t, "a node is missing", faults+"the job has a node that was not measured", wasteful, func(s *scene) { s.Missing = []int{1} })
	late := func(d time.Duration) option {
		return func(s *scene) { s.Late, s.Interval = map[int]time.Duration{0: d, 1: d, 2: d}, 20*time.Second }
	}
	check(t, "a fifth unmeasured", allSmaller, wasteful, late(4*time.Minute))
	check(t, "a third unmeasured", faults+"too little", wasteful, late(7*time.Minute))
	check(t, "attached to after a fifth", faults+"too little", wasteful, late(4*time.Minute), merged(func(m *schema.Merged) {
		m.Attempts[0].SinceJobStart = &schema.CgroupTotals{}
	}))
	check(t, "mostly unmeasured", "", wasteful, late(12*time.Minute))
	check(t, "nine seconds", "", wasteful, took(9*time.Second))
	check(t, "nine samples", "", wasteful, func(s *scene) { s.Interval = 135 * time.Second })
	check(t, "ten of each", "memory_overbooked --mem=8G; walltime --time=00:10:00 | brief", memory(0.1), func(s *scene) {
		s.Duration, s.Interval = 10*time.Second, time.Second
	})
	check(t, "srun's tasks escape a process tree", "outside_work | srun started it", cpu(0.001), memory(0.001), merged(func(m *schema.Merged) {
		m.CPUScope, m.Programs = schema.ScopeProcessTree, []schema.Program{{Name: "srun"}}
	}))
}

func TestChangesThatSaveOnlyTogether(t *testing.T) {
	check(t, "CPUs and memory", "idle_cores -l ncpus=4; memory_overbooked -l mem=24GB | with the other changes here it would have saved 84 SU",
		gadi, func(s *scene) { s.MemBytes = 192 * gib }, cores(4), memory(0.1))
}

func task(index int) option {
	return func(s *scene) { s.ArrayJobID, s.ArrayIndex = "1000", &index }
}

func TestOneTaskPointsToItsArray(t *testing.T) {
	check(t, "wasteful", "idle_node; idle_gpu; array | jobsum show 1000", wasteful, task(3))
	check(t, "only in memory, under PBS", "array | jobsum show '7[].head'", memory(0.1), openPBS, func(s *scene) { s.JobID = "7[3].head" })
	check(t, "more is safe", "oom --mem=128G; array", oomKill, task(3))
	check(t, "healthy", "", task(3))
}

func TestAnArrayIsAdvisedFromItsLargestTask(t *testing.T) {
	small := []option{cores(1), memory(0.05), took(5 * time.Minute), rates(slurmRates)}
	for name, c := range map[string]struct {
		others [][]option
		wanted string
	}{
		"each resource from its own": {
			[][]option{{cores(4)}, {memory(0.25)}, {took(20 * time.Minute)}},
			"idle_cores --ntasks=1 --cpus-per-task=4 --mem=20G saves 7 SU; memory_overbooked --mem=20G saves 6.42 SU; walltime --time=00:30:00" +
				" | task 1, the largest of 4: 4 of | task 2, the largest of 4: working | task 3, the largest of 4: it ran",
		},
		"one ended before a sample saw its memory": {[][]option{{cores(16), took(time.Hour)}, {took(time.Second), memory(0), sample(func(_ time.Duration, s *schema.Sample) {
			s.CgroupMemPeakBytes = new(uint64(50 * gib))
		})}}, ""},
		"one was mostly unmeasured": {
			[][]option{{func(s *scene) { s.Late = map[int]time.Duration{0: 4 * time.Minute} }}}, "array | too little of task 1 was measured",
		},
		"one has no memory value": {[][]option{{merged(func(m *schema.Merged) { m.MemScope = "" })}}, ""},
		"one needs it all":        {[][]option{{cores(16), memory(0.8), took(time.Hour)}}, ""},
		"one ran out of memory":   {[][]option{{}, {oomKill}}, "oom --mem=128G | task 2"},
		"one is running":          {[][]option{{running}}, "array | task 1 is still running"},
		"one was cancelled":       {[][]option{{exit(143)}}, "array | task 1 was killed | 1 of 2 tasks"},
		"most failed":             {[][]option{{exit(1), memory(0.01)}, {exit(1), memory(0.01)}}, "array | most tasks failed"},
		"booked unalike":          {[][]option{{func(s *scene) { s.MemBytes = 128 * gib }}}, ""},
		"the fullest failed":      {[][]option{{cores(16), took(time.Hour)}, {exit(1), memory(0.2)}}, "array | failed was the largest"},
		"a small one failed soon": {[][]option{{cores(16), took(time.Hour)}, {exit(1), memory(0.01), took(time.Second)}}, "memory_overbooked --mem=4G saves 16.25 SU"},
	} {
		t.Run(name, func(t *testing.T) {
			var tasks []*schema.Merged
			var site *billing.Rates
			for i, own := range append([][]option{{}}, c.others...) {
				var job *schema.Merged
				job, site = newScene(slices.Concat(small, own, []option{task(i)})...).loadJob(t)
				tasks = append(tasks, job)
			}
			wantAdvice(t, forArray(tasks, site), c.wanted)
		})
	}
}

func tasksOf(summaries []*schema.Merged, rates *billing.Rates) (tasks []advice.Task) {
	for _, m := range summaries {
		tasks = append(tasks, advice.TaskOf(m, rates))
	}
	return tasks
}

func forArray(summaries []*schema.Merged, rates *billing.Rates) []schema.Advice {
	return advice.ForArray(tasksOf(summaries, rates), func(place int) *schema.Merged { return summaries[place] }, rates)
}

func TestALargeArrayReadsOnlyTheTasksThatAdviceRestsOn(t *testing.T) {
	load := func(own ...option) (*schema.Merged, *billing.Rates) {
		return newScene(append([]option{cores(1), memory(0.05), took(5 * time.Minute), rates(slurmRates)}, own...)...).loadJob(t)
	}
	small, site := load(task(0))
	tasks := slices.Repeat([]*schema.Merged{small}, 1000)
	tasks[1], _ = load(task(1), cores(4))
	tasks[500], _ = load(task(500), memory(0.25))
	tasks[999], _ = load(task(999), took(20*time.Minute))
	// The saving is of every task: 1 SU for each five minutes.
	wantAdvice(t, forArray(tasks, site), "idle_cores --ntasks=1 --cpus-per-task=4 --mem=20G saves 1003 SU; memory_overbooked --mem=20G saves 919.42 SU; walltime --time=00:30:00"+
		" | task 1, the largest of 1000 | task 500, the largest of 1000 | task 999, the largest of 1000")

	var places []int
	revised := advice.ForArray(tasksOf(tasks, site), func(place int) *schema.Merged {
		if places = append(places, place); place == 500 {
			tasks[place], _ = load(task(500), memory(0.25), running)
		}
		return tasks[place]
	}, site)
	if !slices.Equal(places, []int{0, 1, 500, 999}) {
		t.Errorf("read tasks %v again", places)
	}
	wantAdvice(t, revised, "array | task 500 is still running | 999 of 1000 tasks")
}

func TestASuspendedJobIsNotCalledIdle(t *testing.T) {
	paused := func(share float64) option {
		return merged(func(m *schema.Merged) {
			m.Warnings = []schema.Warning{{Kind: schema.WarningSilent, Hostname: m.PerNode[0].Hostname, End: share * m.DurationSec}}
		})
	}
	check(t, "for half its time", "", cpu(0.3), paused(0.5))
	check(t, "for a moment", "low_cpu", cpu(0.3), paused(0.05))
}
