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
	config := r.Plan.ProbeConfig(r.Env)
	config.Guard = r.Guard
	r.needsGPUMask = config.Mask == nil && config.NoGPU == ""
	r.probes.Start(config)
}

// addProbeOptions adds what another command wants measured. Each rank may have GPUs
// of its own. A site's logger ignores those, as they are numbered inside a device cgroup.
func (r *recorder) addProbeOptions(options *wire.ProbeOptions) {
	if options == nil {
		return
	}
	r.probes.AddEndpoints(options.Endpoints)
	if options.Mask.Narrows() && r.Plan.Role != config.Site {
		r.probes.Assign(options.Mask)
	}
}

// findGPUs reads the job's GPUs from its oldest process, if the prologue was not told them.
func (r *recorder) findGPUs(members []procfs.Member) {
	for _, m := range members {
		if !r.needsGPUMask {
			return
		}
		// One that cannot be read, or has not yet been given the job's environment, is skipped.
		text, _ := os.ReadFile(filepath.Join("/", r.Plan.Sysroot, "proc", strconv.Itoa(m.PID), "environ"))
		if env := strings.Split(string(text), "\x00"); slices.Contains(env, r.Plan.JobVariable()) {
			r.needsGPUMask = false
			r.probes.Assign(known.GPUMask(env))
		}
	}
}
