package logger

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"

	"github.com/jobmon/jobmon/internal/agent/config"
	"github.com/jobmon/jobmon/internal/collect/sampler"
)

// noteEvents logs the sampler's slow or bulky records, after the sample that they go with.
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
			sampler.Directory{Use: "jobfs", Path: r.Env.Get("PBS_JOBFS")})
	}
	r.sampler.Watch(append(dirs, sampler.Directory{Use: "output", Path: r.out.dir}))
}

// workDir returns the job's working directory, or "". A logger's own is "/",
// unless it was started by hand.
func (r *recorder) workDir() string {
	switch r.Plan.Role {
	case config.Site:
		return r.Env.Get("SLURM_JOB_WORK_DIR")
	case config.Launched:
		// srun passes on the script's environment. A PBS task has only the job's.
		return r.Env.First("PBS_O_WORKDIR", "PWD", "SLURM_SUBMIT_DIR")
	}
	dir, _ := os.Readlink(filepath.Join("/proc", strconv.Itoa(cmp.Or(r.Plan.TreePID, os.Getpid())), "cwd")) // it may have ended
	return cmp.Or(dir, r.Env.Get("PWD"))
}
