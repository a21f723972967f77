package cgroup

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Job names a job to a process that is outside it, such as a prologue.
type Job struct {
	ID    string // as the scheduler spells it: "123" or "123[4].server"
	SLUID string // Slurm's other id for it, from 25.11
	Node  string // Slurm's name for this node, which tells several slurmds on one host apart
}

// Find returns the cgroup of job, if it exists now. It reads /proc and /sys
// under sysroot, which may be empty. The error matches [ErrNotFound].
func Find(sysroot string, job Job) (Group, error) {
	mounts, err := readMounts(sysroot)
	if err != nil {
		return Group{}, fmt.Errorf("%w: %w", ErrNotFound, err)
	}
	var g Group
	for _, m := range mounts {
		if dir, ok := job.search(m.dir); ok {
			g.addControllers(dir, m.v2)
		}
	}
	if g == (Group{}) {
		return g, fmt.Errorf("%w: the scheduler has made none for job %s on this node", ErrNotFound, job.ID)
	}
	g.fromOutside, g.sysroot = true, sysroot
	return g, nil
}

// search looks only where schedulers put jobs. It compares names instead of using a glob, because an
// array subjob's id contains brackets.
func (j Job) search(top string) (string, bool) {
	if !startsWithDigit(j.ID) || strings.Contains(j.ID+j.SLUID+j.Node, "/") {
		return "", false
	}
	for _, name := range subdirs(top) {
		if name == "user.slice" {
			continue // users may make cgroups of any name there
		}
		for _, dir := range j.candidates(filepath.Join(top, name), name) {
			if info, err := os.Stat(dir); err == nil && info.IsDir() {
				return dir, true
			}
		}
	}
	return "", false
}

// candidates lists where the job would be below dir, a child of the root.
func (j Job) candidates(dir, name string) []string {
	var found []string
	add := func(parts ...string) { found = append(found, filepath.Join(dir, filepath.Join(parts...))) }
	switch {
	case name == "slurm" || name == "slurm_"+j.Node:
		for _, owner := range subdirs(dir) {
			add(owner, "job_"+j.ID)
		}
	case strings.HasSuffix(name, ".slice") && isNumber(j.ID):
		for _, scope := range []string{j.Node + "_slurmstepd.scope", "slurmstepd.scope"} {
			add(scope, "job_"+j.ID)
			if isSLUID(j.SLUID) {
				add(scope, j.SLUID)
			}
		}
	case strings.HasSuffix(name, ".slice"):
		for _, child := range subdirs(dir) {
			if id, _ := sliceJobID(name, child); id == j.ID {
				add(child)
			}
		}
	case strings.HasSuffix(name, ".service"):
		add("jobid", j.ID)
		add("jobs", j.ID)
		// PBS Professional on v2 leaves the server's name out. We do not know how it names array subjobs, so
		// those are not looked for.
		if number, _, _ := strings.Cut(j.ID, "."); isNumber(number) {
			add("jobs", number)
			add("jobs", number+".1")
		}
	case !isNumber(j.ID):
		add(j.ID)
	}
	return found
}
