package probe

import (
	"bytes"
	"os"
	"path/filepath"

	"github.com/jobmon/jobmon/internal/collect/amdgpu"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
	"github.com/jobmon/jobmon/internal/collect/scheduler/known"
	"github.com/jobmon/jobmon/schema"
)

// Program is the probe's name, on disk and among processes.
const Program = "jobmon-probe"

const library = "libnvidia-ml.so.1"

// Why no probe is started.
const (
	noLibrary = "this node has no NVIDIA library (" + library + "), and no AMD GPU"
	noProbe   = Program + " is neither beside jobmon nor on PATH"
)

// launcher finds and starts probes. Any of its methods can block on a dead mount.
type launcher struct {
	env   scheduler.Env
	guard *Guard
}

// find returns the probe's path, or why there is to be no probe for source.
func (l launcher) find(source string) (path, whyNot string) {
	if source == schema.SourceGPU && !l.hasLibrary() {
		return "", noLibrary
	}
	if self, err := os.Executable(); err == nil {
		path = filepath.Join(filepath.Dir(self), Program)
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			return path, ""
		}
	}
	path, err := l.env.Program(Program)
	if err != nil {
		return "", noProbe
	}
	return path, ""
}

// hasAMD reports whether the node's GPUs are AMD's. Beside NVIDIA's cards, one of AMD's is usually the
// CPU's own graphics. NVIDIA's library proves nothing, since nodes of both kinds may share an image.
func hasAMD(sysroot string) bool {
	nvidia, _ := os.ReadDir(filepath.Join("/", sysroot, "proc/driver/nvidia/gpus")) // without the driver there are none
	return len(nvidia) == 0 && amdgpu.Present(sysroot)
}

// hasLibrary looks where the dynamic loader would.
func (l launcher) hasLibrary() bool {
	dirs := append(l.libraryPath(), "/usr/lib64", "/usr/lib", "/usr/lib/x86_64-linux-gnu", "/usr/lib/aarch64-linux-gnu")
	for _, dir := range dirs {
		if _, err := os.Stat(filepath.Join(dir, library)); err == nil {
			return true
		}
	}
	cache, _ := os.ReadFile("/etc/ld.so.cache") // without it, the loader has only those
	return bytes.Contains(cache, []byte(library+"\x00"))
}

// libraryPath leaves out relative entries, which mean nothing from the probe's directory.
func (l launcher) libraryPath() (dirs []string) {
	for _, dir := range filepath.SplitList(l.env.Get("LD_LIBRARY_PATH")) {
		if filepath.IsAbs(dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

func (l launcher) environment() []string {
	// With the job's id, another logger would take the probe for a process of the job.
	jobIDs := known.Each(func(t scheduler.Traits) string { return t.JobVariable + "=" })
	return append(l.env.Without(jobIDs...).Without(
		// The NVML binding needs lazy symbol binding, and the job's profilers must not be loaded into the probe.
		"LD_BIND_NOW=", "LD_PRELOAD=", "LD_AUDIT=", "LD_DEBUG=",
		"GODEBUG=", "GOGC=", "GOMEMLIMIT=", "GOMAXPROCS=", "GOTRACEBACK=",
	), "GOMAXPROCS=1")
}
