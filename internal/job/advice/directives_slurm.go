package advice

import (
	"fmt"
	"slices"
	"strings"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/base/opt"
)

func slurmDialect() dialect {
	return dialect{
		name: "slurm", launcher: "srun", binding: "--cpus-per-task=%d --cpu-bind=cores", launchesApart: true,
		walltime:  func(sec uint64) string { return "#SBATCH --time=" + human.Clock(sec) },
		resources: (*job).slurmLines,
		matchesID: func(afterNumber string) bool {
			index, isTask := strings.CutPrefix(afterNumber, "_")
			return afterNumber == "" || isTask && strings.Trim(index, "0123456789") == ""
		},
	}
}

func (j *job) slurmLines(change, all, next request) (lines []string, how string) {
	if j.uneven {
		return j.slurmUnevenLines(change)
	}
	var replaced []string
	replace := func(options ...string) {
		for _, option := range options {
			if slices.Contains(j.options, option) {
				replaced = append(replaced, option)
			}
		}
	}
	add := func(option string, value any) { lines = append(lines, fmt.Sprintf("#SBATCH --%s=%v", option, value)) }
	// --mem and --gres are for each node, so they hold only while the tasks are spread as they were.
	if j.booked.nodes > 1 {
		add("nodes", next.nodes)
	}
	// Whichever of these two the script has, the other must not multiply it. Nor may CPUs go with GPUs.
	laidOut := next.cpus > 0 && (all.nodes > 0 || change.cpus > 0 || change.gpus != nil)
	if laidOut {
		add("ntasks", next.nodes*next.tasks)
		add("cpus-per-task", max(next.cpus/next.tasks, 1))
		if procs := j.program().ProcsPeak; next.tasks == 1 && procs > 1 {
			how = fmt.Sprintf("If its %d processes on a node are MPI ranks, keep a task for each.", procs)
		}
	}
	if j.booked.nodes > 1 && j.booked.tasks > 1 && (laidOut || all.cpus == 0) {
		add("ntasks-per-node", next.tasks)
	}
	if change.cpus > 0 {
		replace("--exclusive")
	}
	switch gpus := opt.Value(next.gpus); {
	case change.gpus != nil && gpus == 0:
		add("gres", "none")
	case change.gpus != nil || all.nodes > 0 && gpus > 0:
		add("gres", fmt.Sprint("gpu:", gpus))
		how = sentences(how, "If you name a type of GPU, keep it.")
	}
	if change.gpus != nil || all.nodes > 0 && opt.Value(next.gpus) > 0 {
		replaced = append(replaced, "--gpus*")
	}
	if laidOut {
		replace("--cpus-per-gpu")
	}
	// Memory is often booked for each CPU or GPU, and must not shrink with them.
	if next.memBytes > 0 {
		add("mem", size(next.memBytes))
		replace("--mem-per-cpu", "--mem-per-gpu")
	}
	if replaced != nil {
		how = sentences(how, "Drop any "+strings.Join(replaced, ", ")+".")
	}
	return lines, how
}

// slurmUnevenLines has only memory to offer: Slurm can book that for each CPU, wherever the tasks land.
func (j *job) slurmUnevenLines(change request) (lines []string, how string) {
	if change.memBytes == 0 || j.booked.cpus == 0 {
		return nil, ""
	}
	if slices.Contains(j.options, "--mem") {
		how = "Drop any --mem."
	}
	return []string{"#SBATCH --mem-per-cpu=" + size(change.memBytes/uint64(j.booked.cpus))}, how
}
