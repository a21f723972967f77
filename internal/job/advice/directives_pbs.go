package advice

import (
	"fmt"
	"strings"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/base/opt"
)

func pbsDialect() dialect {
	return dialect{
		name: "pbs", launcher: mpiLauncher, binding: mpiBinding, distinctIDs: true,
		walltime:  func(sec uint64) string { return "#PBS -l walltime=" + human.Clock(sec) },
		resources: (*job).pbsLines,
		matchesID: func(afterNumber string) bool { return strings.IndexAny(afterNumber, ".[") == 0 },
		isGadi:    func(j *job) bool { return strings.Contains(j.JobID, ".gadi-pbs") || j.queue.CoresPerNode > 0 },
	}
}

func (j *job) pbsLines(change, all, next request) (lines []string, how string) {
	switch {
	case j.uneven:
	case j.gadi || j.booked.nodes == 1:
		lines, how = j.pbsJobWideLines(change, all, next)
	case next.cpus > 0:
		lines, how = pbsSelectLine(next)
	}
	if j.exclusive && lines != nil && change.nodes == 0 {
		how = sentences(how, "Drop excl or exclhost from -l place, or the job still holds whole nodes.")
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
