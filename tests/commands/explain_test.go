package commands

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jobmon/jobmon/internal/job/array"
	"github.com/jobmon/jobmon/internal/job/compare"
	"github.com/jobmon/jobmon/tests/rig"
	"github.com/jobmon/jobmon/tests/synth"
)

// steadily gives a job its load without the generator's noise.
func steadily(j synth.Job, load synth.Load) synth.Job {
	j.Interval, j.Shape = j.Duration/20, func(_ int, _ time.Duration, l *synth.Load) { *l = load }
	return j
}

func TestEachAttemptIsChargedAtItsOwnBooking(t *testing.T) {
	b := newBench(t)
	first := steadily(synth.Job{CPUs: 4, Duration: time.Hour, ExitStatus: 143}, *synth.Busy())
	second := steadily(synth.Job{CPUs: 16, Duration: 30 * time.Minute, Start: synth.DefaultStart().Add(9 * time.Hour)}, *synth.Busy())
	second.Attempt = 2
	first.Make(t, b.dir+"/first")
	second.Make(t, b.dir+"/both")
	const log = "/psutil_1001_n001.log"
	b.write(map[string]string{"both" + log: b.text("first"+log) + b.text("both"+log)})
	cost := b.shown("--rates nci-gadi both").Cost
	want(t, "the cost", fmt.Sprint(cost.SU, cost.LowerBound), fmt.Sprint(2*4*1+2*16*0.5, false))
}

// writeArray writes tasks 1 to 6. Task 4 is the largest; 2, 3 and 6 fail.
func writeArray(b *bench, scheduler, arrayID string, id func(index int) string) {
	for index := 1; index <= 6; index++ {
		job := synth.Job{Scheduler: scheduler, CPUs: 4, MemBytes: 32 << 30, Duration: time.Duration(index) * 10 * time.Minute, Walltime: 2 * time.Hour}
		job.JobID, job.ArrayJobID, job.ArrayIndex = id(index), arrayID, &index
		job.ExitStatus = map[int]int{2: 1, 3: 1, 6: 2}[index]
		load := synth.Load{CPU: 0.9, Memory: 1.0 / 32}
		if index == 4 {
			load.Memory = 8.0 / 32
		}
		steadily(job, load).Make(b.T, b.dir)
	}
}

func TestAnArrayIsShownWhole(t *testing.T) {
	b := newBench(t)
	writeArray(b, "slurm", "500", func(index int) string { return fmt.Sprint(506 - index) }) // the last task has the array's id
	writeArray(b, "pbs", "7[].gadi-pbs", func(index int) string { return fmt.Sprintf("7[%d].gadi-pbs", index) })
	b.env = append(b.env, "JOBMON_RATES=nci-gadi")

	for id, line := range map[string]string{"500": "#SBATCH --mem=10G", "'7[]'": "#PBS -l mem=10GB", "'7[].gadi-pbs'": "#PBS -l mem=10GB"} {
		s := rig.Decode[array.Summary](t, b.run("jobsum show --json "+id).wantStatus(0).wantMessages().stdout)
		want(t, "the tasks", fmt.Sprint(s.NumTasks, s.FailedIndices, s.UnfinishedIndices), "6 [2 3 6] []")
		want(t, "the time", *s.Spread.DurationSec, array.Spread{Tasks: 6, Min: 600, Median: 2100, Max: 3600, MaxIndex: 6})
		want(t, "the memory", *s.Spread.MemPeakBytesMaxNode, array.Spread{Tasks: 6, Min: 1 << 30, Median: 1 << 30, Max: 8 << 30, MaxIndex: 4})
		rig.Between(t, "the cost", s.Cost.SU, 55.999, 56.001) // 2 x 8 x 3.5 h
		want(t, "the advice", fmt.Sprint(len(s.Advice), s.Advice[0].Directives, *s.Advice[0].SavingSU), "1 ["+line+"] 28")
		b.run("jobsum "+id).wantStatus(0).wantSaid("6 tasks found, 3 completed, 3 failed", "Time 10m00s 35m00s 1h00m 6",
			"Failed 2-3,6 2-3: failed with exit status 1 6: failed with exit status 2", "task 4, the largest of 6", line)
	}

	for _, id := range []string{"505", "500_1", "'7[1]'"} {
		advice := b.shown(id).Advice
		want(t, id+"'s advice", fmt.Sprint(len(advice), advice[0].Code, advice[0].Directives), "1array[]")
	}
	want(t, "the task with the array's id", b.shown("500_6").JobID, "500")

	// A task with nothing to read might have been the largest.
	rig.Must(t, os.WriteFile(filepath.Join(b.dir, "psutil_505_n001.log"), []byte("damage\n"), 0o644))
	r := b.run("jobsum show --json 500").wantStatus(0)
	s := rig.Decode[array.Summary](t, r.stdout)
	want(t, "with a damaged task", fmt.Sprint(s.UnfinishedIndices, s.Cost.LowerBound, len(s.Advice), strings.Contains(r.stderr, "job 505")), "[1] true 1 true")
	want(t, "its advice", fmt.Sprint(s.Advice[0].Code, s.Advice[0].Directives), "array[]")
}

func TestCompare(t *testing.T) {
	b := newBench(t)
	run := func(dir string, nodes int, cpu float64, read, solve time.Duration, last string, status int) {
		job := steadily(synth.Job{Nodes: nodes, Duration: read + 2*solve + time.Minute, ExitStatus: status, WholeNode: true}, synth.Load{CPU: cpu, Memory: 0.5})
		job.Interval, job.Marks = time.Minute, []synth.Mark{
			{Name: "solve"}, {At: solve, Name: "read"}, {At: solve + read, Name: "solve"}, {At: read + 2*solve, Name: last},
		}
		job.Make(t, b.dir+"/"+dir)
	}
	run("small", 1, 0.9, 9*time.Minute, 40*time.Minute, "plot", 0)
	run("large", 4, 0.6, 9*time.Minute, 10*time.Minute, "\x1b[2Jpack", 0)
	run("broken", 4, 0.6, 9*time.Minute, 10*time.Minute, "plot", 1)
	compared := func(args string) compare.Comparison {
		return rig.Decode[compare.Comparison](t, b.run("jobsum compare --json "+args).wantStatus(0).stdout)
	}

	c := compared("--rates nci-gadi small large")
	want(t, "the scaling", fmt.Sprintf("%s %v %v %v", c.ScaledBy, *c.SizeRatio, *c.Speedup, *c.ParallelEfficiencyPct), "cpus 4 3 75")
	efficiency, cost := c.Metrics["cpu_efficiency_pct_avg"], c.Metrics["su"]
	want(t, "the efficiency", fmt.Sprint(*efficiency.Difference, efficiency.ChangePct), "-30 <nil>")
	want(t, "the cost", fmt.Sprint(*cost.A, *cost.B, *cost.ChangePct), "24 32 33.333333")
	want(t, "the phases", fmt.Sprintln(c.Phases[0].Name, *c.Phases[0].Metrics["duration_sec"].A, *c.Phases[0].ParallelEfficiencyPct,
		c.Phases[1].Name, *c.Phases[1].ParallelEfficiencyPct, len(c.Phases), c.PhasesOnlyInA), "solve 4800 100 read 25 2 [plot]\n")
	if _, has := c.Metrics["gpu_util_pct_avg"]; has {
		t.Error("jobs with no GPUs have a GPU metric")
	}
	want(t, "the efficiency, the other way round", *compared("large small").ParallelEfficiencyPct, 75)
	want(t, "the efficiency at one size", compared("small small").ParallelEfficiencyPct, nil)
	want(t, "the steady time", *compared("--steady-after 10m small large").Steady.Metrics["duration_sec"].B, 1200)
	want(t, "a steady state that one run never reached", compared("--steady-after 1h small large").Steady, nil)

	c = compared("small broken")
	want(t, "the speed-ups of a run that failed", fmt.Sprintln(c.Speedup, *c.Phases[0].Speedup, c.Phases[2].Speedup), "<nil> 4 <nil>\n")

	b.run("jobsum compare small large").wantStatus(0).wantSaid("Time 1h30m 0h30m -67%", "90% 60% -30 points", "CPU energy",
		"Speed-up 3x on 4x the CPUs", "parallel efficiency is 75%", `Phases only in B: \x1b[2Jpack`)
	b.run("jobsum compare small").wantStatus(2).wantMessages("two jobs or more, not 1")
	b.run("jobsum compare small 99").wantStatus(1).wantMessages("B: no file or job")
}

// These keys are interface, though they are in no file that jobmon writes.
func TestTheKeysOfArraysAndComparisons(t *testing.T) {
	b := newBench(t)
	for index, nodes := range []int{1, 2} {
		job := synth.Job{ArrayJobID: "9", ArrayIndex: &index, Nodes: nodes, GPUs: 1, WholeNode: true, Marks: synth.Phases(time.Minute)}
		job.JobID = fmt.Sprint(10 + index)
		job.Make(t, b.dir)
	}
	manual := rig.Text(rig.Top(), "docs/reference/api.md")
	for command, keys := range map[string]string{
		"show 9": `event array_job_id user_id job_name queue project num_tasks failed_indices unfinished_indices spread duration_sec
			cpu_booking_used_pct mem_working_peak_bytes_max_node gpu_util_pct_avg su tasks min median max max_index cpu_core_hours
			reserved_core_hours cost array_index job_id state exit_status exit_reason oom_kills`,
		"compare 10 11": `figures event a b job_id job_name state num_nodes ncpus ngpus scaled_by size_ratio speedup parallel_efficiency_pct
			difference change_pct steady phases name duration_sec cpu_core_seconds cpu_booking_used_pct cpu_efficiency_pct_avg
			mem_working_peak_bytes_max_node mem_peak_bytes_max_node gpu_util_pct_avg gpu_sm_active_pct_avg gpu_mem_used_peak_bytes
			io_read_bytes io_write_bytes cpu_energy_joules gpu_energy_joules su idle_su`,
	} {
		printed := b.run("jobsum --rates nci-gadi --steady-after 5s " + command + " --json").wantStatus(0).stdout
		for key := range strings.FieldsSeq(keys) {
			if !strings.Contains(printed, `"`+key+`":`) || !strings.Contains(manual, "`"+key+"`") && !strings.Contains(manual, "`"+key+"[]`") {
				t.Errorf("%s: %s is not both printed and in the manual", command, key)
			}
		}
	}
}
