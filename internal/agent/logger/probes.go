package logger

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/jobmon/jobmon/internal/agent/config"
	"github.com/jobmon/jobmon/internal/collect/probe/wire"
	"github.com/jobmon/jobmon/internal/collect/procfs"
	"github.com/jobmon/jobmon/internal/collect/scheduler/known"
)

// startProbes waits for the output, because by then the job is booked and root has been given up.
func (r *recorder) startProbes() {
	config := r.Plan.Probing(r.Env)
	config.Guard = r.Guard
	r.seeksGPUs = config.Mask == nil && config.NoGPU == ""
	r.probes.Start(config)
}

// grant adds what another command wants measured. Ranks may each be given GPUs
// of their own; but their numbers are a device cgroup's, and not a site's logger's.
func (r *recorder) grant(wishes *wire.Wishes) {
	if wishes == nil {
		return
	}
	r.probes.Wish(wishes.Endpoints)
	if wishes.Mask.Narrows() && r.Plan.Role != config.Site {
		r.probes.Assign(wishes.Mask)
	}
}

// seekGPUs takes the job's GPUs from its oldest process, where the prologue was not told them.
func (r *recorder) seekGPUs(members []procfs.Member) {
	for _, m := range members {
		if !r.seeksGPUs {
			return
		}
		// One that cannot be read, or has not yet been given the job's environment, is passed over.
		text, _ := os.ReadFile(filepath.Join("/", r.Plan.Sysroot, "proc", strconv.Itoa(m.PID), "environ"))
		if env := strings.Split(string(text), "\x00"); slices.Contains(env, r.Plan.JobVariable()) {
			r.seeksGPUs = false
			r.probes.Assign(known.GPUMask(env))
		}
	}
}
