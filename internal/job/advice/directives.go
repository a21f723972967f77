package advice

import (
	"fmt"
	"strings"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/base/opt"
)

// directives spells a change for the job script, and says how the lines fit
// into it. all is every rule's change: no two findings may give one option two
// values, and each must be safe by itself, so a line brings along those that it
// depends on.
func (j *job) directives(change, all request) (lines []string, how string) {
	next := j.booked.with(all)
	switch {
	case change.walltimeSec > 0 && j.scheduler == slurm:
		return []string{"#SBATCH --time=" + clock(next.walltimeSec)}, ""
	case change.walltimeSec > 0 && j.scheduler == pbs:
		return []string{"#PBS -l walltime=" + clock(next.walltimeSec)}, ""
	case change == request{}:
	case j.uneven:
		return j.unevenLines(change)
	case j.scheduler == slurm:
		return j.slurmLines(change, all, next)
	case j.scheduler == pbs && (j.gadi || j.booked.nodes == 1):
		return j.pbsJobWideLines(change, all, next)
	case j.scheduler == pbs && next.cpus > 0:
		return pbsSelectLine(next)
	}
	return nil, ""
}

func (j *job) slurmLines(change, all, next request) (lines []string, how string) {
	var replaced []string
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
		replaced = append(replaced, "--exclusive")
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
	if opt.Value(j.booked.gpus) > 0 && laidOut {
		replaced = append(replaced, "--cpus-per-gpu")
	}
	// Memory is often booked for each CPU or GPU, and must not shrink with them.
	if next.memBytes > 0 {
		add("mem", size(next.memBytes))
		if replaced = append(replaced, "--mem-per-cpu"); opt.Value(j.booked.gpus) > 0 {
			replaced = append(replaced, "--mem-per-gpu")
		}
	}
	if replaced != nil {
		how = sentences(how, "Drop any "+strings.Join(replaced, ", ")+".")
	}
	return lines, how
}

// pbsJobWideLines gives totals, so all of them follow the number of nodes.
func (j *job) pbsJobWideLines(change, all, next request) (lines []string, how string) {
	add := func(resource string, value any) { lines = append(lines, fmt.Sprintf("#PBS -l %s=%v", resource, value)) }
	tied := j.cpusPerGPU() > 0 && all.gpus != nil && (change.cpus > 0 || change.gpus != nil)
	if next.cpus > 0 && (all.nodes > 0 || change.cpus > 0 || tied) {
		add("ncpus", next.nodes*next.cpus)
	}
	if change.gpus != nil || tied || all.nodes > 0 && opt.Value(next.gpus) > 0 {
		add("ngpus", next.nodes*opt.Value(next.gpus))
	}
	if next.memBytes > 0 && (all.nodes > 0 || change.memBytes > 0) {
		add("mem", size(uint64(next.nodes)*next.memBytes)+"B")
		if next.nodes > 1 {
			how = "PBS's mem is for all " + human.Count(next.nodes, "node") + "."
		}
	}
	if !j.gadi {
		how = "In a script that has -l select, make the change there."
	}
	return lines, how
}

// pbsSelectLine is for several nodes, where a job-wide total would have to fit on one.
func pbsSelectLine(next request) (lines []string, how string) {
	line := fmt.Sprintf("#PBS -l select=%d:ncpus=%d", next.nodes, next.cpus)
	if next.tasks > 1 {
		line += fmt.Sprint(":mpiprocs=", next.tasks)
	}
	if opt.Value(next.gpus) > 0 {
		line += fmt.Sprint(":ngpus=", *next.gpus)
	}
	if next.memBytes > 0 {
		line += ":mem=" + size(next.memBytes) + "B"
	}
	return []string{line}, "That is one chunk for each node; keep whatever else your select has."
}

// unevenLines has only memory to offer: Slurm can book that for each CPU, wherever the tasks land.
func (j *job) unevenLines(change request) (lines []string, how string) {
	if j.scheduler != slurm || change.memBytes == 0 || j.booked.cpus == 0 {
		return nil, ""
	}
	return []string{"#SBATCH --mem-per-cpu=" + size(change.memBytes/uint64(j.booked.cpus))}, "Drop any --mem."
}
