package logger

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"

	"github.com/jobmon/jobmon/internal/agent/config"
	"github.com/jobmon/jobmon/internal/collect/sampler"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
	"github.com/jobmon/jobmon/internal/collect/scheduler/known"
)

// noteEvents logs the sampler's less frequent records, after the sample that they belong to.
func (r *recorder) noteEvents(occasion sampler.Occasion) {
	for _, event := range r.sampler.Events(occasion) {
		r.add(event)
	}
	r.noteSources(r.sampled)
}

// watchDirectories is called once the output is open, and so after root has been given up.
func (r *recorder) watchDirectories() {
	dirs := []sampler.Directory{{Use: "workdir", Path: r.workDir()}}
	if r.Plan.Role != config.Site { // a prologue's environment is not the job's
		dirs = append(dirs,
			sampler.Directory{Use: "tmpdir", Path: r.Env.Get("TMPDIR")},
			sampler.Directory{Use: "jobfs", Path: r.Env.First(known.Each(func(t scheduler.Traits) string { return t.ScratchVariable })...)})
	}
	r.sampler.Watch(append(dirs, sampler.Directory{Use: "output", Path: r.out.dir}))
}

// workDir returns the job's working directory, or "". A logger's own is "/",
// unless it was started by hand.
func (r *recorder) workDir() string {
	if r.Plan.Role == config.Site || r.Plan.Role == config.Launched {
		return r.Plan.Job.WorkDir
	}
	dir, _ := os.Readlink(filepath.Join("/proc", strconv.Itoa(cmp.Or(r.Plan.TreePID, os.Getpid())), "cwd")) // it may have ended
	return cmp.Or(dir, r.Env.Get("PWD"))
}
